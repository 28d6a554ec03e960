"""The median of a group's thresholds, which allows for those that are known only as bounds.

Of the thresholds 40, 60 and "above 200", the median is 60 whatever the third really is. So it is
worked out twice, with every bound at its lowest and at its highest. If the two differ, the median is
itself a bound.
"""

import math
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

import msgspec
from scipy import stats

from study_app.analysis.dataset import Staircases
from study_app.analysis.statistics.bootstrap import Interval
from study_app.design.factors import Condition, distinct
from study_app.design.orders.staircase import Bound


class Median(msgspec.Struct):
    at: Condition
    n: int
    above: int  # how many of the thresholds are such bounds
    below: int
    median: float | None = None  # None if half are above the levels, and half below
    bound: Bound | None = None
    ci95: Interval = (None, None)  # between two of the thresholds. An end that is a bound is None.


class Summarised(NamedTuple):
    result: Median
    beyond: Interval  # the bounds that the interval's open ends lie beyond


def medians(stairs: Staircases) -> Iterator[Summarised]:
    for group in distinct(each.group for each in stairs.tracks):
        walks = (each.walk for each in stairs.tracks if each.group == group)
        found = [(each.threshold, each.bound) for each in walks if each.threshold is not None]
        if not found:
            continue
        lows = sorted(-math.inf if bound == "below" else x for x, bound in found)
        highs = sorted(math.inf if bound == "above" else x for x, bound in found)
        result = Median(group, len(found), highs.count(math.inf), lows.count(-math.inf))
        low, high = median(lows), median(highs)
        if math.isfinite(high):
            result.median, result.bound = high, None if low == high else "below"
        elif math.isfinite(low):
            result.median, result.bound = low, "above"
        beyond: Interval = None, None
        rank = int(stats.binom.ppf(0.025, len(found), 0.5))  # 0 with fewer than six people
        if rank and low == high:
            first, last = (x if math.isfinite(x) else None for x in (lows[rank - 1], highs[-rank]))
            result.ci95, beyond = (first, last), (highs[rank - 1], lows[-rank])
        yield Summarised(result, beyond)
