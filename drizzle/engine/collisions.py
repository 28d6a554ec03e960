"""Swept collisions between boxes.

A saucer and a bullet close by over five cells a tick, more than a box is wide, so what is tested
is the whole path. Boxes that only touch do not collide.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drizzle.engine.columns import HALF_SIZE, POSITION, Floats, Rows

# Up to this many pairs, testing them all is quicker than sorting.
_ALL_PAIRS_LIMIT = 20_000
_EPSILON = 1e-9  # A stopped object may overlap its wall by a rounding error.

Flags = NDArray[np.bool_]


class Contacts(NamedTuple):
    time: Floats  # the fraction of the step at which the boxes first overlap
    first: Rows
    second: Rows
    axis: Rows  # along which they came together
    fresh: Flags  # whether they were apart when the step began


class Sweep:
    """The paths that the table's objects are about to take."""

    def __init__(self, table: Floats, movement: Floats) -> None:
        self._table, self._movement = table, movement
        half_step = movement * 0.5
        middle = table[POSITION] + half_step
        reach = table[HALF_SIZE] + abs(half_step)
        self._bounds = np.concatenate((middle - reach, middle + reach))

    def contacts(self, rows: Rows, others: Rows) -> Contacts | None:
        """Which of `rows` meet which of `others` in this step, or None."""
        ours, theirs = self._bounds.take(rows, 1), self._bounds.take(others, 1)
        few = len(rows) * len(others) <= _ALL_PAIRS_LIMIT
        i, j = _all_pairs(ours, theirs) if few else _neighbours(ours, theirs)
        return self._first_overlap(rows[i], others[j]) if len(i) else None

    def _first_overlap(self, a: Rows, b: Rows) -> Contacts | None:
        """On each axis the boxes overlap for an interval; they meet where the intervals do."""
        position, half = self._table[POSITION], self._table[HALF_SIZE]
        gap = position.take(b, 1) - position.take(a, 1)
        reach = half.take(a, 1) + half.take(b, 1)
        closing = self._movement.take(a, 1) - self._movement.take(b, 1)
        # Without relative motion an interval is everything or nothing, as a tiny speed also gives.
        still = abs(closing) < 1e-12
        closing[still] = 1e-12
        one, other = (gap - reach) / closing, (gap + reach) / closing
        enter, leave = np.minimum(one, other), np.maximum(one, other)
        apart = still & (abs(gap) >= reach - _EPSILON)
        entered = np.maximum(enter[0], enter[1])
        time = np.maximum(entered, 0)
        lasts = np.minimum(np.minimum(leave[0], leave[1]), 1) - time > _EPSILON
        hit = (lasts & (a != b) & ~(apart[0] | apart[1])).nonzero()[0]
        if not len(hit):
            return None
        axis = (enter[1, hit] > enter[0, hit]).astype(np.intp)
        return Contacts(time[hit], a[hit], b[hit], axis, entered[hit] > -_EPSILON)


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
    # The search has settled x but for the sizes, so y rules out far more: test it first.
    near = ((ours[1][i] < theirs[3][j]) & (theirs[1][j] < ours[3][i])).nonzero()[0]
    i, j = i[near], j[near]
    near = ((ours[0][i] < theirs[2][j]) & (theirs[0][j] < ours[2][i])).nonzero()[0]
    return i[near], j[near]


def spread(start: Rows, count: Rows) -> tuple[Rows, Rows]:
    """Unroll ranges: for each member of each range, the range's index and the member."""
    owner = np.arange(len(count)).repeat(count)
    return owner, np.arange(len(owner)) + (start - count.cumsum() + count)[owner]
