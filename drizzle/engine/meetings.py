"""Which objects meet in a step, and how far hard objects get before they are stopped."""

from collections.abc import Iterable, Sequence

import numpy as np

from drizzle.engine import columns
from drizzle.engine.collisions import Contacts, Sweep
from drizzle.engine.columns import Floats, Solidness
from drizzle.engine.state import State

Rivals = Sequence[tuple[int, int]]  # pairs of classes, by number, whose collisions matter

_MARGIN = 0.001  # for rounding errors
_HARD = int(Solidness.HARD)  # NumPy is slow to compare with an enum.
_ROUNDS = 8  # A stopped object may stop the one behind it, and so on.


def stop_hard_objects(table: Floats, movement: Floats) -> tuple[Floats, list[Contacts]]:
    """How much of its `movement` each object makes, with the contacts that shortened any.

    An object stops only on the axis of the contact, so it slides along a wall. Objects that
    already overlap do not stop each other, so they can move apart.
    """
    hard = (table[columns.SOLIDNESS] == _HARD).nonzero()[0]
    if len(hard) < 2:
        return movement, []
    movement, stops = movement.copy(), []
    for round_number in range(4 * _ROUNDS):
        moving = hard[movement[:, hard].any(axis=0)]
        found = Sweep(table, movement).contacts(moving, hard) if len(moving) else None
        if found is None:
            break
        row, axis = found.first, found.axis
        gap = table[axis, found.second] - table[axis, row]
        blocked = found.fresh & (gap * movement[axis, row] > 0)
        if not blocked.any():
            break
        stops.append(Contacts(*(part[blocked] for part in found)))  # type: ignore[arg-type]
        # Only the earliest contact counts: after it the object is on another path.
        earliest = np.ones(table.shape[1])
        np.minimum.at(earliest, row[blocked], found.time[blocked])
        now = blocked & (found.time == earliest[row])
        movement[axis[now], row[now]] *= found.time[now] * (round_number < _ROUNDS)
    return movement, stops


def _any_near(state: State, movement: Floats, rivals: Rivals) -> bool:
    """A quick, generous test of whether any rivals can meet in this step. Mostly none can."""
    pairs = [(state.rows_of(kind), state.rows_of(other)) for kind, other in rivals]
    if not (pairs := [(rows, others) for rows, others in pairs if rows and others]):
        return False
    x, y, _, _, _, _, across, down = state.table[: columns.ID, : state.count].tolist()
    dx, dy = movement.tolist()
    for rows, others in pairs:
        for a in rows:
            reach_x, reach_y = across[a] + abs(dx[a]) + _MARGIN, down[a] + abs(dy[a]) + _MARGIN
            for b in others:
                if (
                    abs(y[a] - y[b]) < reach_y + down[b] + abs(dy[b])
                    and abs(x[a] - x[b]) < reach_x + across[b] + abs(dx[b])
                    and a != b
                ):
                    return True
    return False


def find_meetings(
    state: State, movement: Floats, rivals: Rivals, stops: list[Contacts]
) -> Iterable[tuple[int, int]]:
    """The pairs of rows whose objects collide in this step, each pair once, earliest first."""
    if state.count <= columns.FEW_ROWS and not stops and not _any_near(state, movement, rivals):
        return []
    table = state.table[:, : state.count]
    solid = table[columns.KIND] * (table[columns.SOLIDNESS] > 0)
    rows = {kind: (solid == kind).nonzero()[0] for pair in rivals for kind in pair}
    sweep, found = None, list(stops)
    for kind, other in rivals:
        if len(rows[kind]) and len(rows[other]):
            sweep = sweep or Sweep(table, movement)
            fewer, more = sorted((rows[kind], rows[other]), key=len)
            if contacts := sweep.contacts(fewer, more):
                found.append(contacts)
    if not found:
        return []
    time, first, second = (np.concatenate([each[i] for each in found]) for i in range(3))
    low, high = np.minimum(first, second), np.maximum(first, second)
    order = np.lexsort((low * table.shape[1] + high, time))
    pairs = zip(low[order].tolist(), high[order].tolist(), strict=True)
    # A pair can be found twice only within one class, or if it was also a stop.
    return dict.fromkeys(pairs) if stops or any(a == b for a, b in rivals) else pairs
