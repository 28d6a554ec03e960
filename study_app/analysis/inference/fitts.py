"""Fitts' law: a movement takes a + b ID, where the index of difficulty ID is log2(D / W + 1) bits.

D is the distance to the target, and W is its size. The line goes through the mean time of each pair
of them, with each participant counting once. There is one line for each combination of the other factors.
"""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import numpy as np

from study_app.analysis.dataset import Dataset, Movements
from study_app.analysis.inference.layout import part_of
from study_app.analysis.statistics import Floats, Ints
from study_app.analysis.statistics.bootstrap import Interval, estimate, resampled_sums
from study_app.analysis.statistics.curves import means as curves
from study_app.design.factors import Condition, distinct

_MOST_PAIRS = 40  # Where each target has its own, they are put into steps of
_STEP_BITS = 0.5


class Fitts(msgspec.Struct):
    at: Condition
    n: int
    a: float
    b: float
    ci95: dict[str, Interval]
    r2: float | None  # None with two points, through which any line is perfect


class FittsLine(NamedTuple):
    result: Fitts
    bits: Floats
    times: Floats


def _same_wherever(levels: Ints, pair: Ints) -> bool:
    return len(np.unique(np.column_stack([pair, levels]), axis=0)) == len(np.unique(pair))


def fit_fitts(dataset: Dataset, moves: Movements) -> Iterator[FittsLine]:
    bits = np.log2(moves.distance / moves.size + 1)
    pair = np.unique(np.column_stack([moves.distance, moves.size]), axis=0, return_inverse=True)[1]
    pair, rows = pair.ravel(), moves.rows
    if pair.max() >= _MOST_PAIRS:
        pair = np.round(bits / _STEP_BITS).astype(np.int64)
    others = []  # A factor that only sets the distance or the size is in the index already.
    for factor in dataset.factors:
        codes = [[None, *factor.levels].index(c.get(factor.name)) for c in dataset.conditions]
        if not _same_wherever(np.array(codes)[rows.condition], pair):
            others.append(factor)
    for at in distinct(part_of(each, others) for each in dataset.conditions):
        here = np.array([part_of(each, others) == at for each in dataset.conditions])[
            rows.condition
        ]
        if not here.any():
            continue
        person, point = (np.unique(x[here], return_inverse=True)[1] for x in (rows.subject, pair))
        x = np.bincount(point, bits[here]) / np.bincount(point)
        if np.ptp(x) < 1e-9:
            continue
        sums, counts = np.zeros((2, person.max() + 1, len(x)))
        np.add.at(sums, (person, point), moves.time[here])
        np.add.at(counts, (person, point), 1)
        own = np.hstack([sums / np.maximum(counts, 1), counts > 0])
        totals, people = np.split(resampled_sums(own), 2, axis=1)
        times = totals / np.where(people, people, np.nan)
        parameters = curves.least_squares(curves.LINEAR, x, times)
        a, b = filter(None, map(estimate, parameters.T))
        is_telling = len(x) > 2 and np.ptp(times[0]) > 0
        r2 = float(np.corrcoef(x, times[0])[0, 1] ** 2) if is_telling else None
        result = Fitts(at, len(sums), a.value, b.value, {"a": a.ci95, "b": b.ci95}, r2)
        yield FittsLine(result, x, times[0])
