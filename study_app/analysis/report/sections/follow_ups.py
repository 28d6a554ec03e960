"""The comparisons between levels, as tables and as sentences."""

from collections.abc import Iterator

from study_app.analysis.dataset import VariedFactor
from study_app.analysis.inference.comparisons import Comparison, Contrast, TestT
from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.report.document import Report, see
from study_app.analysis.report.sections.effects import difference_in_words, difference_of, is_plain
from study_app.analysis.report.text import (
    NumberCell,
    degrees,
    estimate_cells,
    fixed,
    p_cell,
    p_is,
    symbol,
)
from study_app.analysis.report.unclear import all_rule_out
from study_app.analysis.report.wording import (
    Words,
    at_level,
    at_levels,
    level_cells,
    opening,
    runs,
    titles,
)
from study_app.analysis.statistics import ALPHA
from study_app.design.factors import distinct
from study_app.design.wording.prose import capital, listed

MOST_IN_PROSE = 4  # rows of means that get a sentence each


def test_names(found: Analysed) -> str:
    return (
        f"paired {symbol('t')} tests" if is_plain(found) else "contrasts of the main test's model"
    )


def _others(found: Analysed, factor: VariedFactor) -> list[VariedFactor]:
    return [each for each in found.layout.factors if each is not factor]


def pair_titles(found: Analysed, factor: VariedFactor) -> list[str]:
    return [*titles([*_others(found, factor), factor]), "Against"]


def pair_cells(found: Analysed, factor: VariedFactor, pair: Comparison[TestT]) -> list[object]:
    """Where a comparison was made, and of which two levels."""
    return [
        *level_cells(pair.at, _others(found, factor)),
        *level_cells({factor.name: pair.level}, [factor]),
        *level_cells({factor.name: pair.reference}, [factor]),
    ]


def _size_symbol(factor: VariedFactor) -> str:
    return symbol("d" if factor.between else "dz")


def _add_table(report: Report, found: Analysed, factor: VariedFactor) -> str:
    words, comparisons, p = Words(found), found.comparisons[factor.name], symbol("p")
    rows = []
    for each in comparisons:
        test = each.test
        rows.append(
            [
                *pair_cells(found, factor, each),
                *(*estimate_cells(*difference_of(found, test)), test.t),
                test.df and NumberCell(degrees(test.df), (test.df,)),
                *(p_cell(test.p), p_cell(test.p_holm), test.size),
            ]
        )
    has_exact = any(each.test.t is None and each.test.p is not None for each in comparisons)
    return report.table(
        f"{words.name}-{factor.name}-differences",
        f"{capital(words.noun)}, compared between the levels of {factor.label.noun}.",
        [
            *(*pair_titles(found, factor), "Difference", "95% CI", symbol("t"), symbol("df")),
            *(p, f"Holm's {p}", _size_symbol(factor)),
        ],
        rows,
        f"These are {test_names(found)}. Holm's correction is over this table, and the "
        "intervals are not corrected."
        + f" The differences are adjusted for the covariates, and {symbol('d')} is in units of the "
        "outcome's unadjusted spread."
        * (factor.between and bool(found.adjustment.covariates))
        + " Comparisons that only repeat another are left out." * (found.layout.free is not None)
        + f" Where everyone differs by the same amount, {p} is exact." * has_exact,
    )


def _in_words(found: Analysed, factor: VariedFactor, test: Contrast) -> str:
    """Such as "a difference of 314, 95% CI [170, 458], t(29) = 4.46, p < .001, dz = 0.81"."""
    said = difference_in_words(found, test)
    if test.t is None or test.df is None or test.p_holm is None:
        return said + ("" if test.p_holm is None else f" for everyone, exact {p_is(test.p_holm)}")
    said += f", {symbol('t')}({degrees(test.df)}) = {fixed(test.t)}, {p_is(test.p_holm)}"
    return said if test.size is None else f"{said}, {_size_symbol(factor)} = {fixed(test.size)}"


def _significant(comparisons: list[Comparison[Contrast]]) -> list[Comparison[Contrast]]:
    return [c for c in comparisons if c.test.p_holm is not None and c.test.p_holm < ALPHA]


def _unclear(found: Analysed, comparisons: list[Comparison[Contrast]], which: str) -> Iterator[str]:
    """Of those that are not significant. `which` names them."""
    significant = _significant(comparisons)
    if rest := [each.test for each in comparisons if each not in significant]:
        yield f"The data leave open {which}: {all_rule_out(found, rest)}."


def _largest(comparisons: list[Comparison[Contrast]]) -> list[Comparison[Contrast]]:
    return sorted(comparisons, key=lambda each: -abs(each.test.difference))


def _pair(factor: VariedFactor, comparison: Comparison[Contrast]) -> str:
    levels = comparison.level, comparison.reference
    return " against ".join(
        f"“{factor.label.bare(each)}”" if isinstance(each, str) else factor.label.setting(each)
        for each in levels
    )


def _along(found: Analysed, factor: VariedFactor, table: str) -> Iterator[str]:
    """Which of a factor's levels differ, at each combination of the others."""
    comparisons = found.comparisons[factor.name]
    significant, places = _significant(comparisons), distinct(c.at for c in comparisons)
    if not comparisons:
        return
    if len(comparisons) == 1:
        difference = _in_words(found, factor, comparisons[0].test)
        start = opening(comparisons[0].at, found.layout.factors)
        verb = "there was" if significant else "we estimated"
        yield capital(
            f"{start}for {_pair(factor, comparisons[0])} {verb} {difference}{see(table)}."
        )
        return
    yield (
        f"We compared the levels of {factor.label.noun} by {test_names(found)}, "
        f"with Holm's correction{see(table)}."
    )
    if significant and len(places) > MOST_IN_PROSE:
        verb = "were" if significant[1:] else "was"
        yield f"Of the {len(comparisons)} comparisons, {len(significant)} {verb} significant."
        places = []
    for at in distinct(each.at for each in significant if each.at in places):
        start = opening(at, found.layout.factors)
        own = [each for each in significant if each.at == at]
        if factor.is_numeric:
            first = own[0]
            there = f"at {factor.label.amount(first.level)} there was " * bool(own[1:])
            yield capital(
                f"{start}the difference from {factor.label.amount(first.reference)} was significant "
                f"{runs(factor, [each.level for each in own])}: "
                f"{there}{_in_words(found, factor, first.test)}."
            )
        else:
            first = _largest(own)[0]
            many = f"of the {len(own)} significant comparisons, the largest was "
            yield capital(
                f"{start}{many if own[1:] else 'the one significant comparison was '}"
                f"{_pair(factor, first)}: {_in_words(found, factor, first.test)}."
            )
    rest = len(comparisons) - len(significant)
    others = f"the other {rest} comparisons" if rest > 1 else "the other comparison"
    if whole := [at for at in places if all(each.at != at for each in significant)]:
        where = listed(at_levels(at, found.layout.factors) for at in whole)
        others += f", including all those {where}" if rest > 1 else f", {where}"
    yield from _unclear(found, comparisons, others if significant else f"all {rest} comparisons")


def _range_of_switch(
    found: Analysed, across: VariedFactor, switch: VariedFactor, table: str
) -> Iterator[str]:
    comparisons = found.along_switch
    off, on = (at_level(switch, each) for each in switch.levels)
    is_averaged = len(found.layout.factors) > 2
    yield (
        f"At each level of {across.label.noun}{', averaged over the other factors' * is_averaged}, we "
        f"compared the levels of {switch.label.noun} by {test_names(found)}, with Holm's "
        f"correction{see('' if is_averaged else table)}."
    )
    if not (significant := _significant(comparisons)):
        yield from _unclear(found, comparisons, "each of these comparisons")
        return
    for side, levels in found.switch_sides.items():
        if levels:
            where = runs(across, levels)
            yield capital(f"{where}, {Words(found).noun} came out {side} {on} than {off}.")
    largest = _largest(significant)[0]
    widest = f"The gap was widest {at_level(across, largest.at[across.name], briefly=True)}, with"
    yield f"{widest if significant[1:] else 'That was'} {_in_words(found, switch, largest.test)}."
    if rest := [each.at[across.name] for each in comparisons if each not in significant]:
        yield from _unclear(found, comparisons, f"the difference {runs(across, rest)}")


def add_follow_ups(report: Report, found: Analysed) -> None:
    layout, across, switch = found.layout, found.layout.across, found.layout.switch
    tables = {each.name: _add_table(report, found, each) for each in layout.factors}
    if across:
        paragraph = report.say(*_along(found, across, tables.pop(across.name)))
        if switch and found.along_switch:
            paragraph.add(*_range_of_switch(found, across, switch, tables[switch.name]))
        for each in layout.factors:
            if each is not across and each is not switch and tables[each.name]:
                paragraph.add(f"{tables[each.name]} compares the levels of {each.label.noun}.")
