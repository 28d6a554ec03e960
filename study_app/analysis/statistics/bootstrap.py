"""A seeded bootstrap over participants.

A *batch* is an array whose first row comes from the data as it is, and each further row from one
resample. Fits take a batch and give one, so an estimate and its interval come from the same code.
"""

import math
from typing import NamedTuple

import numpy as np

from study_app.analysis.statistics import Floats, Ints

RESAMPLES = 2000
SEED = 1
LEAST_PEOPLE = 5  # With fewer, resamples are too much alike to say anything.
_AT_ONCE = 10**6  # draws

Interval = tuple[float | None, float | None]


class Estimate(NamedTuple):
    """An end of the 95% interval is None if it lies outside what was tested, or is not known."""

    value: float
    ci95: Interval = (None, None)


def resampled_sums(data: Floats, groups: Ints | None = None) -> Floats:
    """The batch of the columns' sums. Each group keeps its size."""
    groups = np.zeros(len(data), np.int64) if groups is None else groups
    if len(data) < LEAST_PEOPLE or np.bincount(groups)[groups].min() < 2:
        return np.atleast_2d(data.sum(axis=0))
    random, sums = np.random.default_rng(SEED), np.zeros((RESAMPLES, data.shape[1]))
    for group in np.unique(groups):
        n = len(rows := data[groups == group])
        for part in np.array_split(sums, math.ceil(n * RESAMPLES / _AT_ONCE)):
            part += random.multinomial(n, np.full(n, 1 / n), len(part)) @ rows
    return np.vstack([data.sum(axis=0), sums])


def estimate(batch: Floats) -> Estimate | None:
    """With its percentile interval. NaN is a fit that failed, and infinity a value out of range."""
    if not math.isfinite(batch[0]):
        return None
    found = np.sort(batch[1:][~np.isnan(batch[1:])])
    if len(found) < 0.95 * RESAMPLES:
        return Estimate(float(batch[0]))
    tail = int(0.025 * len(found))
    low, high = (float(each) if math.isfinite(each) else None for each in found[[tail, -1 - tail]])
    return Estimate(float(batch[0]), (low, high))
