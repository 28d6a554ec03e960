"""Words for a test with a p above .05. It never shows that there is no effect, so we say how large an
effect the intervals rule out.

An effect of several degrees of freedom has no one interval. We take the interval of each difference
between two of its levels (for an interaction, each difference of differences), and quote the end that
is furthest from 0. That needs no correction for their number: the largest true difference is one of
them, and it lies within its own interval 95 times in 100.
"""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy import special

from study_app.analysis.dataset import VariedFactor
from study_app.analysis.inference.comparisons import Contrast
from study_app.analysis.inference.layout import crossed
from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.report.text import decimals_for, fixed
from study_app.analysis.report.wording import Words, rather_than
from study_app.analysis.statistics import Bools, Floats
from study_app.design.treatment import Level
from study_app.design.wording.prose import capital, either, listed

Factors = Sequence[VariedFactor]  # one factor for its effect, or several for their interaction
Ends = tuple[float, float]

_MOST_CONTRASTS = 5000  # More would take seconds for each effect.
_MOST_NAMED = 3
_NO_INTERVAL = "there is no interval by which to rule out a difference"
TOO_WIDE = "the sample is too small to rule out a difference of any size"


def amount_apart(found: Analysed, difference: float, more_decimals: int = 0) -> str:
    """A difference with its unit, such as "4.1 ms". That of two percentages is in points."""
    words = Words(found)
    number = fixed(size := words.scale * difference, words.decimals + more_decimals)
    if difference and not number.strip("0."):
        number = fixed(size, decimals_for(abs(size), 1))
    if words.label.unit == "%":
        return f"{number} percentage points"
    is_rating = found.outcome.limits and not words.label.unit
    return f"{number} points" if is_rating else words.label.with_unit(number)


def cells_by_levels(
    found: Analysed, term: Factors, used: Bools | None = None
) -> dict[tuple[Level, ...], list[int]]:
    """The cells at each combination of these factors' levels, in the levels' order."""
    layout, cells = found.layout, defaultdict(list)
    is_tested = all(each in layout.factors for each in term)  # and not part of a list of conditions
    for cell, levels in enumerate(crossed(layout.factors) if is_tested else layout.conditions):
        if used is None or used[cell]:
            cells[tuple(levels[each.name] for each in term)].append(cell)
    order = itertools.product(*(each.levels for each in term))
    return {key: cells[key] for key in order if key in cells}


def _contrasts(found: Analysed, term: Factors, used: Bools | None) -> Iterator[Floats]:
    cells = cells_by_levels(found, term, used)
    levels = [dict.fromkeys(each) for each in zip(*cells, strict=True)]
    if math.prod(math.comb(len(each), 2) for each in levels) > _MOST_CONTRASTS:
        return
    for pairs in itertools.product(*(itertools.combinations(each, 2) for each in levels)):
        weights = np.zeros(len(found.layout.conditions))
        for corner in itertools.product(*(zip(pair, (-1, 1), strict=True) for pair in pairs)):
            key, signs = zip(*corner, strict=True)
            weights[cells[key]] = math.prod(signs) / len(cells[key])
        yield weights


def _around(estimates: Iterable[tuple[float, float | None]]) -> list[Ends]:
    """Of differences and half widths. One without an error is just its difference, unless all are."""
    intervals = [(x - (half or 0), x + (half or 0)) for x, half in estimates]
    return intervals * any(low < high for low, high in intervals)


def _intervals(found: Analysed, term: Factors, used: Bools | None = None) -> list[Ends]:
    assert found.source
    each = map(found.source.fit.estimate, _contrasts(found, term, used))
    return _around((x, df and float(special.stdtrit(df, 0.975)) * error) for x, error, df in each)


def _furthest(intervals: Iterable[Ends]) -> float:
    return max(abs(end) for ends in intervals for end in ends)


def _possible(found: Analysed, order: int = 1) -> float:
    """The largest difference, or difference of differences, that its scale has room for."""
    low, high = found.outcome.ends or (0, math.inf)
    return float((high - low) * 2 ** (order - 1))


def _beyond(found: Analysed, intervals: list[Ends], what: str, order: int = 1) -> str:
    """`what` has a place for "of more than 4.1"."""
    if not intervals:
        return _NO_INTERVAL
    if (most := _furthest(intervals)) >= _possible(found, order):
        return TOO_WIDE
    start = "the 95% intervals rule" if intervals[1:] else "the 95% interval rules"
    return f"{start} out " + what.replace("…", f"of more than {amount_apart(found, most)}", 1)


def beyond_ends(found: Analysed, ends: Ends, side: int = 0, order: int = 1) -> str:
    """What an interval rules out, such as "a rise of more than 4.1 or a fall of more than 1.9 ms". With
    a `side` of 1 it is only the rise, and with -1 the fall. It is empty if the scale has no such room.

    An interval can leave out 0 while its test is not significant, as after Holm's correction. Then only
    its far end is quoted, because the near one would claim what the test does not. The same goes for
    an interaction of this `order`, which is neither a rise nor a fall.
    """
    low, high = ends
    sizes = {"difference": _furthest([ends])}
    if low < 0 < high and order == 1:
        sizes = (
            {"rise": high} if side > 0 else {"fall": -low} if side else {"rise": high, "fall": -low}
        )
    said = [
        f"a {kind} of more than {amount_apart(found, size)}"
        for kind, size in sizes.items()
        if size < _possible(found, order)
    ]
    first = (re.sub(" (percentage )?points$", "", each) for each in said[:-1])
    return either([*first, *said[-1:]])


def from_to(factor: VariedFactor, levels: Sequence[Level]) -> str:
    first, second = (
        f"“{factor.label.bare(each)}”" if isinstance(each, str) else factor.label.amount(each)
        for each in levels
    )
    return f" from {first} to {second}"


def rules_out(found: Analysed, term: Factors, used: Bools | None = None) -> str:
    """A clause on a whole effect, in all cells or in those that are `used`."""
    intervals, factor = _intervals(found, term, used), term[0]
    if term[1:]:
        kind = "an interaction" if term[2:] else "a change"
        return _beyond(found, intervals, f"{kind} …{' in that effect' * (not term[2:])}", len(term))
    if len(intervals) != 1:
        which = "conditions" if factor in found.layout.lists else "levels"
        return _beyond(found, intervals, f"a difference … between any two {which}")
    if not (said := beyond_ends(found, ends := intervals[0])):
        return TOO_WIDE
    (first,), (second,) = cells_by_levels(found, term, used)
    where = f" {rather_than(factor, second, first)}" * (ends[0] < 0 < ends[1])
    return f"the 95% interval rules out {said}{where}"


def all_rule_out(found: Analysed, tests: Iterable[Contrast]) -> str:
    """A clause on some comparisons, none of which is significant."""
    intervals = _around((each.difference, each.ci95_half) for each in tests)
    return _beyond(found, intervals, "a difference …")


def with_article(factor: VariedFactor) -> str:
    """Such as "the game" and "the weapon", but "time warp" and "added latency"."""
    return "the " * isinstance(factor.levels[0], str) + factor.label.noun


def question(found: Analysed, term: Factors) -> str:
    """Such as "whether time warp changes the score"."""
    first, *others = map(with_article, term)
    if not others:
        return f"whether {first} changes {Words(found).noun}"
    if others[1:]:
        return f"whether {listed([first, *others])} interact"
    return f"whether the effect of {first} depends on {others[0]}"


def left_open(found: Analysed, term: Factors, test: str = "", start: str = "") -> str:
    """A sentence on one effect. `test` is its figures, and `start` is such as "with time warp off, "."""
    asked = question(found, term) + f", {test}" * bool(test)
    return capital(f"{start}the data leave open {asked}: {rules_out(found, term)}.")


def all_left_open(found: Analysed, terms: Sequence[Factors], start: str = "") -> Iterator[str]:
    """At most two sentences for any number of effects: one on factors, and one on interactions."""
    mains, interactions = ([t for t in terms if bool(t[1:]) is kind] for kind in (False, True))
    for own in filter(None, (mains, interactions)):
        if len(own) == 1:
            yield left_open(found, own[0], start=start)
            continue
        order = min(map(len, own))  # Differences of unlike orders have no common measure.
        each = [_intervals(found, term) for term in own if len(term) == order]
        intervals = [ends for one in each for ends in one] * all(each)
        which = ""
        if own is mains:
            factors = either(with_article(term[0]) for term in own)
            asked = f"whether {factors} changes {Words(found).noun}"
            what = "a difference … between any two levels"
        else:
            names = (" × ".join(each.label.noun for each in term) for term in own)
            asked = f"{len(own)} interactions" + f" ({', '.join(names)})" * (
                len(own) <= _MOST_NAMED
            )
            which = f"for the {order}-way interaction{'s' * bool(each[1:])}, " * (
                len(each) < len(own)
            )
            what = (
                "an interaction …"
                if order > 2
                else "a change … in one factor's effect due to another"
            )
        ruled_out = _beyond(found, intervals, what, order)
        yield capital(f"{start}the data leave open {asked}: {which}{ruled_out}.")
