"""The short report's paragraph on one outcome."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from study_app.analysis.dataset import VariedFactor
from study_app.analysis.inference.comparisons import Contrast, compare
from study_app.analysis.inference.hypotheses.results import TestedHypothesis
from study_app.analysis.inference.layout import are_at
from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.report.sections import curves, effects, sides
from study_app.analysis.report.sections.effects import Verdict
from study_app.analysis.report.sections.results import CAPPED, mean_in_words
from study_app.analysis.report.unclear import all_left_open, left_open, with_article
from study_app.analysis.report.wording import Words, at_level, opening, rather_than, runs
from study_app.design.wording.prose import capital, count, listed

Planned = dict[str, list[str]]  # by effect, the hypotheses whose test is that effect's

_MOST_INTERACTIONS = 2  # that are told in full
_MOST_ROWS = 3
_MOST_READINGS = 2  # midpoints of curves, and what techniques are worth


def _figures(test: Verdict) -> str:
    return test.in_apa(with_interval=False)


def _planned(found: Analysed, hypotheses: Sequence[TestedHypothesis]) -> Planned:
    names: Planned = {}
    own = found.outcome.name, found.outcome.only
    for test, each in itertools.product(effects.verdicts(found.layout, found.effects), hypotheses):
        plan, other = each.hypothesis, each.found and each.found.outcome
        is_whole = not plan.compare or len(test.factors[0].levels) == 2
        if (
            other
            and (other.name, other.only) == own
            and set(plan.factors) == {factor.name for factor in test.factors}
            and is_whole
            and plan.at.items() <= found.outcome.at.items()
        ):
            names.setdefault(test.test.effect, []).append(each.result.name)
    return names


def _amount(found: Analysed, test: Contrast) -> str:
    """Such as "314, 95% CI [170, 458]"."""
    return effects.difference_in_words(found, test).removeprefix("a difference of ")


def _on_average(found: Analysed, switch: VariedFactor) -> str:
    assert found.source
    off, on = switch.levels
    rises = compare(found.layout, found.source, switch, on, off, {}).test.difference > 0
    side = "higher" if rises else "lower"
    return f"{Words(found).noun} came out {side} on average {at_level(switch, on, briefly=True)}"


def _range_of_switch(found: Analysed, across: VariedFactor, switch: VariedFactor) -> str:
    off, on = switch.levels
    everywhere = f"at every level of {with_article(across)}"
    where = [
        f"{side} {runs(across, at) if len(at) < len(across.levels) else everywhere}"
        for side, at in found.switch_sides.items()
        if at
    ]
    levels = [level for at in found.switch_sides.values() for level in at]
    clear = (each for each in found.along_switch if each.at[across.name] in levels)
    widest = max(clear, key=lambda each: abs(each.test.difference))
    said = f"{rather_than(switch, on, off)}, {Words(found).noun} came out {', and '.join(where)}"
    if len(levels) == 1:
        return f"{said}, {effects.difference_in_words(found, widest.test)}"
    at = at_level(across, widest.at[across.name], briefly=True, again=True)
    return f"{said}. The largest difference, {at}, was {_amount(found, widest.test)}"


def _simple_effects(found: Analysed, factor: VariedFactor, other: VariedFactor) -> str:
    """The step from its first level that the other factor changes most, where it is least and most."""
    assert found.source
    first, *rest = factor.levels
    steps = [
        [
            compare(found.layout, found.source, factor, level, first, {other.name: at})
            for at in other.levels
        ]
        for level in rest
    ]
    for each in steps:
        each.sort(key=lambda one: one.test.difference)
    low, *_, high = max(steps, key=lambda each: each[-1].test.difference - each[0].test.difference)
    ends = sorted((low, high), key=lambda each: other.levels.index(each.at[other.name]))
    said = (
        f"{_amount(found, each.test)} {at_level(other, each.at[other.name], briefly=True)}"
        for each in ends
    )
    return f"{rather_than(factor, low.level, first)}, the difference was {', and '.join(said)}"


def _rows_of_list(found: Analysed) -> Iterator[str]:
    """Conditions that are not crossed may still vary one factor at a time. It gives each such row's ends."""
    assert found.source
    layout = found.layout
    rows = [each for each in found.trends if each.factor not in layout.factors]
    for row in rows * (len(rows) <= _MOST_ROWS):
        factor = row.factor
        first, last = (
            next(e for e in factor.levels if factor.quantity(e) == x) for x in row.x[[0, -1]]
        )
        these, those = (
            np.flatnonzero(are_at(layout.conditions, row.at | {factor.name: each}))
            for each in (last, first)
        )
        test = found.source.test(these, those, factor.between)
        yield capital(
            f"{opening(row.at, layout.originals)}a change in {factor.label.noun} from "
            f"{factor.label.amount(first)} to {factor.label.amount(last)} made "
            f"{effects.difference_in_words(found, test)}."
        )


def _across_first(found: Analysed, test: Verdict) -> list[VariedFactor]:
    return sorted(test.factors, key=lambda each: each is not found.layout.across)


def _is_by_level(found: Analysed, test: Verdict) -> bool:
    """Whether it is the interaction that the switch's range of benefit tells of."""
    pair = found.layout.across, found.layout.switch
    is_pair = len(test.factors) == 2 and all(each in pair for each in test.factors)
    return is_pair and test.is_significant and any(found.switch_sides.values())


def _interaction(found: Analysed, test: Verdict, figures: str, *, is_first: bool) -> Iterator[str]:
    """The first sentence on an outcome names it."""
    across, switch = found.layout.across, found.layout.switch
    on = f" on {Words(found).noun}" * is_first
    if test.factors[2:]:
        yield capital(
            f"the effects of {listed(map(with_article, test.factors))}{on} interacted{figures}."
        )
        return
    factor, other = _across_first(found, test)
    yield f"The effect of {with_article(factor)}{on} depended on {with_article(other)}{figures}."
    if across and switch and _is_by_level(found, test):
        yield capital(f"{_range_of_switch(found, across, switch)}.")
    else:
        yield capital(f"{_simple_effects(found, factor, other)}.")


def _pooled(factor: VariedFactor, clear: Sequence[Verdict]) -> str:
    """Such as "pooled over time warp, ". Where a factor interacts, no line of the figure has its means."""
    others = (
        f for each in clear if factor in each.factors for f in each.factors if f is not factor
    )
    names = listed(map(with_article, others))
    return f"pooled over {names}, " * bool(names)


def _tests(found: Analysed, planned: Planned, *, in_full: bool) -> Iterator[str]:
    words, layout, settled = Words(found), found.layout, sides.without_test(found)
    told = [e for e in effects.verdicts(layout, found.effects) if e.test.effect not in settled]
    if found.sides:  # They have said what the list of conditions would.
        told = [each for each in told if each.factors[0] not in layout.lists or each.factors[1:]]
    told.sort(key=lambda each: (len(each.factors), each.factors[0] is not layout.across))
    clear = [each for each in told if each.is_significant]
    start = opening(dict(found.outcome.held), (found.whole or found).layout.originals)

    def figures(test: Verdict) -> str:
        names = planned.get(test.test.effect)
        return f" (see {listed(names)})" if names else f", {_figures(test)}"

    subject = capital(start + words.noun)
    for each in (each for each in told if len(each.factors) == 1):
        [factor] = each.factors
        if not each.is_tested and effects.differs(found, factor):
            yield f"{subject} {effects.course(found, factor, in_full=False)}."
            yield f"No {layout.unit.one} departed from that, so it has no error to be tested against."
        elif each.is_significant:
            # Where the switch interacts, its mean over all levels would hide where it helps and harms.
            if factor is layout.switch and any(_is_by_level(found, test) for test in clear):
                yield capital(f"{start}{_on_average(found, factor)}{figures(each)}.")
                subject = "It"
                continue
            rows = list(_rows_of_list(found)) if factor in layout.lists and in_full else []
            is_new = not rows and (each.test.effect not in planned or len(factor.levels) > 2)
            if pooled := _pooled(factor, clear):
                subject = capital(start + pooled + words.noun)
            yield f"{subject} {effects.course(found, factor, in_full=is_new)}{figures(each)}."
            yield from rows
            subject = capital(words.noun) if rows else "It"
    interactions = [each for each in clear if each.factors[1:]]
    interactions.sort(key=lambda each: (len(each.factors), not _is_by_level(found, each)))
    most = _MOST_INTERACTIONS if in_full else 1
    for each in interactions[:most]:
        yield from _interaction(found, each, figures(each), is_first=each is clear[0])
    if more := interactions[most:]:
        which = (
            f"{count(len(more), 'further interaction')} were" if more[1:] else f"{more[0].name} was"
        )
        yield f"In addition, {which} significant{'' if more[1:] else figures(more[0])}."
    unclear = [
        e for e in told if e.is_tested and not e.is_significant and e.test.effect not in planned
    ]
    said: list[str] = []
    for is_interaction in (False, True):
        own = [each for each in unclear if bool(each.factors[1:]) is is_interaction]
        if len(own) == 1:
            said.append(left_open(found, _across_first(found, own[0]), _figures(own[0]), start))
        else:
            said += all_left_open(found, [each.factors for each in own], start)
    yield from said[:1]
    yield from (each.replace("data leave open", "data also leave open", 1) for each in said[1:])
    if in_full and (clear or found.sides):
        readings = itertools.chain(
            curves.worth_sentences(found, in_full=False),
            curves.midpoint_sentences(found, in_full=False),
        )
        yield from itertools.islice(readings, _MOST_READINGS)


def findings(
    found: Analysed, hypotheses: Sequence[TestedHypothesis], *, in_full: bool
) -> Iterator[str]:
    """An outcome of several games shares its paragraph, so each is not told `in_full`."""
    words, layout = Words(found), found.layout
    if not layout.factors:
        yield f"{mean_in_words(found)}."
        return
    if found.outcome.is_only_described:
        yield found.outcome.untested
        return
    if not found.effects:
        yield f"Tests of {words.noun} need at least two {layout.unit.many} in each condition."
        return
    yield from sides.tie_sentences(found, in_full=False)
    planned = _planned(found, hypotheses)
    said = [*sides.side_findings(found), *_tests(found, planned, in_full=in_full)]
    yield from said
    if not said and not any(each.p is not None for each in found.effects):
        yield f"The data on {words.noun} vary too little for any test."
    elif not said and planned:
        yield f"For the tests of {words.noun}, see {listed(itertools.chain(*planned.values()))}."
    if said and found.outcome.has_bounds:
        yield CAPPED
