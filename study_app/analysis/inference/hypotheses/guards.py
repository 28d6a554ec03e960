"""What keeps the level of a difference's t test where the t distribution alone would not.

`scripts/false_support.py` measures them, and `report/r/hypotheses.R` has the same in R.
"""

import math

import numpy as np
from scipy import optimize, special

from study_app.analysis.inference.hypotheses.cells import Located
from study_app.analysis.statistics.paired import skewed_p, two_way_p

# Holm's correction reads a p far out in the tail, where Welch's df are too many for a small group.
# From 6 people on, or with two hypotheses, the family's error stays close to 5% without a cap.
_SMALL_GROUP, _MANY_HYPOTHESES = 5, 3


def most_df(place: Located, hypotheses: int) -> float | None:
    """Of a contrast between groups: those of the smallest, as in the main test's follow-ups."""
    sizes = place.sizes
    if place.is_between and hypotheses >= _MANY_HYPOTHESES and sizes.min() <= _SMALL_GROUP:
        return float(sizes.min() - 1) * len(sizes) / 2
    return None


def exact_p(place: Located, limit: float) -> float:
    """What the two-sided p of a contest must not be less than, as in the main test."""
    layout, [row] = place.found.layout, place.weights
    if not (layout.is_contest and layout.tie):
        return 0
    own = layout.means[:, row != 0] @ row[row != 0] - limit
    if not len(own := own[~np.isnan(own)]):
        return 0
    return max(two_way_p(own[:, None], np.ones((1, 1))), skewed_p(own) * (layout.tie.seats > 2))


def least_error(place: Located, limit: float) -> float:
    """Whole numbers cannot differ by a part of one on average without varying. If 10% lose a point
    and nobody gains one, a sample in which only one did so still has the error of 10%."""
    layout, outcome = place.found.layout, place.found.outcome
    if not limit or (np.nan_to_num(outcome.values) % 1).any():
        return 0
    step = abs(place.weights).max() / layout.counts[place.has].max()
    is_single = step == 1 and np.count_nonzero(place.weights) == 2
    if outcome.answers and is_single and not layout.tie and abs(limit) < 1:
        return _score_error(place, limit)
    # The people who differ may all be in one of two groups.
    sides, groups = 1 + place.is_between, len(place.sizes)
    return math.sqrt(least_variance(limit, step * groups / sides) * sides / place.n)


def least_variance(mean: float, step: float) -> float:
    """Of multiples of `step` that have this mean."""
    part = abs(mean) % step
    return part * (step - part)


def _score_error(place: Located, limit: float) -> float:
    """Of a difference in single yes/no answers, at the likeliest shares that differ by the limit. This
    is Tango's error for pairs, and Farrington and Manning's for two groups."""
    layout, [row] = place.found.layout, place.weights
    both = layout.in_all_cells(layout.means)[:, [row.argmin(), row.argmax()]]
    changes = np.diff(both[~np.isnan(both).any(axis=1)])
    if len(changes):
        rises, falls = np.mean(changes > 0), np.mean(changes < 0)
        b = (2 - rises + falls) * limit - rises - falls
        fall = (math.sqrt(max(b * b + 8 * falls * limit * (1 - limit), 0)) - b) / 4
        return math.sqrt(max(2 * fall + limit * (1 - limit), 0) / len(changes))
    n, yes, apart = (~np.isnan(both)).sum(axis=0), np.nansum(both, axis=0), np.array([0, limit])

    def misfit(first: float) -> float:
        shares = first + apart
        return -float(np.sum(special.xlogy(yes, shares) + special.xlog1py(n - yes, -shares)))

    ends = max(-limit, 0), min(1 - limit, 1)
    shares = optimize.minimize_scalar(misfit, bounds=ends, options={"xatol": 1e-9}).x + apart
    return math.sqrt((shares * (1 - shares) / n).sum())
