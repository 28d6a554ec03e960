"""Outcomes in which the seats of a match are tied to each other, so that some cells repeat others.

In a duel that is won or lost, a party's mean is 50% wherever both have the same latency. If it is 70% at
0 ms against 200 ms, then it is 30% at 200 ms against 0 ms. So the four cells hold one fact.

`free_directions` gives the ways in which the cells can still vary. A contrast that is 0 along all of
them says nothing, and two that are proportional along them say the same. `Said` tells those.
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
from scipy import linalg

from study_app.analysis.dataset import Rows, Tie
from study_app.analysis.statistics import Bools, Floats, Ints

_LEAST_TO_DROP_BY = 6  # whole matches. Fewer may be tied by chance, which must cost no data.
_TRIES = 4
_ROUNDING = 0.03  # of the values' SD, which is the most that the matches' means may vary by


def find_tie(rows: Rows, values: Floats, sizes: Ints) -> tuple[Tie | None, Bools]:
    """With the rows that it cannot use, because their match lacks someone's value.
    `sizes` has each party's number of members."""
    assert rows.match is not None and rows.person is not None
    given, partial = ~np.isnan(values), np.zeros(len(values), bool)
    if not given.any():
        return None, partial
    y, match = values[given], np.unique(rows.match[given], return_inverse=True)[1]
    keys = match * (rows.person.max() + 1) + rows.person[given]
    _, first, seat, counts = np.unique(keys, True, True, True)
    means = np.bincount(seat, y) / counts
    _, starts, members = np.unique(match[first], return_index=True, return_counts=True)

    def spread(of_seats: Floats | Ints) -> Floats:
        highest, lowest = (each.reduceat(of_seats, starts) for each in (np.maximum, np.minimum))
        return np.asarray(highest - lowest, float)

    wanted = sizes[rows.subject[given][first][starts]]
    is_whole = (members == wanted) & (members > 1) & (spread(counts) == 0)
    least = 2 if is_whole.all() else max(_LEAST_TO_DROP_BY, len(is_whole) / 2)
    if is_whole.sum() < least or not np.ptp(used := y[is_whole[match]]):
        return None, partial
    sums, slack = np.add.reduceat(means, starts)[is_whole], 1e-9 * float(abs(used).max())
    seats, lacking = int(members.max()), int((~is_whole).sum())
    is_rounded = np.ptp(sums) <= seats * _last_place(used) + slack
    if np.ptp(sums) <= slack or (is_rounded and sums.std() / seats <= _ROUNDING * used.std()):
        total = float(np.median(sums))
        tie = Tie(total * (abs(total) > slack), seats, slack + float(np.ptp(sums)), lacking)
    elif spread(means)[is_whole].max() <= slack:
        tie = Tie(None, seats, slack, lacking)
    else:
        return None, partial
    partial[given] = ~is_whole[match]
    return tie, partial


def _last_place(values: Floats) -> float:
    """What they were rounded to. Three shares of 33.3% are still a whole."""
    steps = (10.0**-places for places in range(9))
    return next((s for s in steps if np.allclose(values / s, (values / s).round(), 0, 1e-6)), 0)


def free_directions(tie: Tie, match: Ints, cell: Ints, means: Floats) -> Floats | None:
    """By cell and direction, or None if every cell is free. `match` and `cell` are each row's, and
    `means` is by party and cell."""
    met: dict[int, Counter[int]] = defaultdict(Counter)
    for key, place in zip(match.tolist(), cell.tolist(), strict=True):
        met[key][place] += 1
    laws = []
    for cells in sorted({tuple(sorted(each.items())) for each in met.values()}):
        for weights, wanted in _laws(tie, dict(cells), means.shape[1]):
            # A cell that also comes in matches of another sort obeys no such law.
            found = means[:, weights != 0] @ weights[weights != 0]
            if not (abs(found - wanted) > tie.slack).any():
                laws.append(weights)
    return np.asarray(linalg.null_space(np.array(laws)), float) if laws else None


def _laws(tie: Tie, seats_in: dict[int, int], cells: int) -> Iterator[tuple[Floats, float]]:
    """The weighted sums of cells that one sort of match fixes, and what each comes to."""
    first, *others = places = list(seats_in)
    if tie.total is not None:
        weights = np.bincount(places, list(seats_in.values()), cells).astype(float)
        yield weights / weights.sum(), tie.total / tie.seats
    else:
        yield from (
            (np.bincount([first, each], [1, -1], cells).astype(float), 0) for each in others
        )


class Said:
    """The contrasts that have been tested so far."""

    def __init__(self, free: Floats | None) -> None:
        self._free = free
        self._seen: Floats = np.empty((0, _TRIES))

    def is_empty(self, contrasts: Floats) -> bool:
        """Whether the tie alone makes them 0. They have a column for each cell."""
        return self._free is not None and bool(np.linalg.norm(contrasts @ self._free) < 1e-9)

    def is_new(self, contrasts: Floats) -> bool:
        """Whether they say what no earlier ones did. If so, they are noted."""
        if self._free is None:
            return True
        if self.is_empty(contrasts):
            return False
        # Two tests are the same if they give any data the same sum of squares, but for its scale.
        along = contrasts @ self._free
        sums = np.square(along @ _made_up(along.shape[1])).sum(axis=0) / np.square(along).sum()
        if (abs(self._seen - sums).max(axis=1) < 1e-9).any():
            return False
        self._seen = np.vstack([self._seen, sums])
        return True


@functools.cache
def _made_up(directions: int) -> Floats:
    """A few sets of data with no pattern, on which two different tests will not agree."""
    return np.random.default_rng(0).normal(size=(directions, _TRIES))
