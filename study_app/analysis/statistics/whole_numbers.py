"""The least error of a difference in whole numbers that is tested against a margin, or planned to be.

Whole numbers cannot differ by a part of one on average without varying. If 10% lose a point and nobody
gains one, a sample in which only one did so still has the error of 10%.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from study_app.analysis.statistics import Floats, Ints


class Shares(NamedTuple):
    """Of pairs of yes/no answers, those that rise and those that fall. Of two groups, those of yes."""

    shares: Floats
    sizes: Ints  # just one for pairs


def least_error(
    limit: float,
    weights: Floats,
    answers: float,
    sizes: Ints,
    is_between: bool,
    yes_or_no: Callable[[], Shares] | None,
) -> float:
    """Each cell has at most so many `answers` of one person. `sizes` are of the groups that it uses."""
    step = abs(weights).max() / answers
    if yes_or_no and step == 1 and np.count_nonzero(weights) == 2 and abs(limit) < 1:
        return _score_error(*yes_or_no(), limit)
    sides = 1 + is_between  # The people who differ may all be in one of two groups.
    step *= len(sizes) / sides
    part = abs(limit) % step
    return math.sqrt(part * (step - part) * sides / sizes.sum())


def _score_error(seen: Floats, sizes: Ints, limit: float) -> float:
    """At the likeliest shares that differ by the limit. This is Tango's error for pairs, and Farrington
    and Manning's for two groups."""
    if len(sizes) == 1:
        rises, falls = seen
        b = (2 - rises + falls) * limit - rises - falls
        fall = (math.sqrt(max(b * b + 8 * falls * limit * (1 - limit), 0)) - b) / 4
        return math.sqrt(max(2 * fall + limit * (1 - limit), 0) / sizes[0])
    apart = np.array([0, limit])

    def misfit(first: float) -> float:
        shares = first + apart
        return -float(sizes @ (special.xlogy(seen, shares) + special.xlog1py(1 - seen, -shares)))

    ends = max(-limit, 0), min(1 - limit, 1)
    shares = optimize.minimize_scalar(misfit, bounds=ends, options={"xatol": 1e-9}).x + apart
    return math.sqrt((shares * (1 - shares) / sizes).sum())
