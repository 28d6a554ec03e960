"""Swept collisions between boxes.

A saucer and a bullet close by over five cells a tick, more than a box is wide, so what is tested
is the whole path. Boxes that only touch do not collide.
"""

from typing import NamedTuple

import numpy as np

from drizzle.engine.columns import HALF_SIZE, POSITION, VELOCITY, Floats, Rows

# Up to this many pairs, testing them all is quicker than sorting.
_ALL_PAIRS_LIMIT = 20_000


class Contacts(NamedTuple):
    time: Floats  # the fraction of the step at which the boxes first overlap
    first: Rows
    second: Rows


class Sweep:
    """The paths that the table's objects are about to take."""

    def __init__(self, table: Floats) -> None:
        self._table = table
        half_step = table[VELOCITY] * 0.5
        middle = table[POSITION] + half_step
        reach = table[HALF_SIZE] + abs(half_step)
        self._bounds = np.concatenate((middle - reach, middle + reach))

    def contacts(self, rows: Rows, others: Rows) -> Contacts | None:
        """Which of `rows` meet which of `others` in this step, or None."""
        ours, theirs = self._bounds.take(rows, 1), self._bounds.take(others, 1)
        few = len(rows) * len(others) <= _ALL_PAIRS_LIMIT
        i, j = _all_pairs(ours, theirs) if few else _neighbours(ours, theirs)
        if not len(i):
            return None
        first, second = rows[i], others[j]
        time, hit = _first_overlap(self._table[:8].take(first, 1), self._table[:8].take(second, 1))
        hit &= first != second
        return Contacts(time[hit], first[hit], second[hit]) if hit.any() else None


def _all_pairs(ours: Floats, theirs: Floats) -> tuple[Rows, Rows]:
    near = (ours[:2, :, None] < theirs[2:, None]) & (theirs[:2, None] < ours[2:, :, None])
    i, j = (near[0] & near[1]).nonzero()
    return i, j


def _neighbours(ours: Floats, theirs: Floats) -> tuple[Rows, Rows]:
    """The same pairs in n log n: sort `theirs` by band and left edge, and search each band."""
    width, height = np.maximum((theirs[2:] - theirs[:2]).max(axis=1), 1)
    left = min(ours[0].min(), theirs[0].min()) - width - 1
    stride = max(ours[2].max(), theirs[2].max()) - left + 1
    keys = np.floor(theirs[1] / height) * stride + (theirs[0] - left)
    order = keys.argsort()
    keys = keys[order]

    top = np.floor(ours[1] / height) - 1
    owner, band = spread(
        top.astype(np.intp), (np.floor(ours[3] / height) - top + 1).astype(np.intp)
    )
    base = band * stride - left
    start = keys.searchsorted(base + ours[0, owner] - width)
    stop = keys.searchsorted(base + ours[2, owner], "right")
    search, found = spread(start, stop - start)
    i, j = owner[search], order[found]
    a, b = ours.take(i, 1), theirs.take(j, 1)
    near = (a[0] < b[2]) & (b[0] < a[2]) & (a[1] < b[3]) & (b[1] < a[3])
    return i[near], j[near]


def spread(start: Rows, count: Rows) -> tuple[Rows, Rows]:
    """Unroll ranges: for each member of each range, the range's index and the member."""
    owner = np.arange(len(count)).repeat(count)
    return owner, np.arange(len(owner)) + (start - count.cumsum() + count)[owner]


def _first_overlap(a: Floats, b: Floats) -> tuple[Floats, np.typing.NDArray[np.bool_]]:
    """On each axis the boxes overlap for an interval; they meet where the intervals do."""
    gap = b[POSITION] - a[POSITION]
    reach = a[HALF_SIZE] + b[HALF_SIZE]
    closing = a[VELOCITY] - b[VELOCITY]
    # Without relative motion an interval is everything or nothing, as a tiny speed also gives.
    still = abs(closing) < 1e-12
    closing[still] = 1e-12
    one, other = (gap - reach) / closing, (gap + reach) / closing
    enter = np.maximum(np.minimum(one, other).max(axis=0), 0)
    leave = np.minimum(np.maximum(one, other).min(axis=0), 1)
    return enter, (enter < leave) & ~(still & (abs(gap) >= reach)).any(axis=0)
