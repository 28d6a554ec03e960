"""The comparisons between levels, as tables and as sentences."""

from collections.abc import Iterator

from study_app.analysis.comparisons import Comparison, Contrast, reading
from study_app.analysis.dataset import VariedFactor
from study_app.analysis.outcomes import Analysed, Method
from study_app.analysis.report.document import Report, see
from study_app.analysis.report.effects import difference_in_words, difference_of
from study_app.analysis.report.text import (
    capital,
    count,
    interval_cell,
    number_cell,
    p_cell,
    share_cell,
    symbol,
)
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
from study_app.analysis.statistics.independent import Independent
from study_app.design.factors import distinct

MOST_IN_PROSE = 4  # rows of means that get a sentence each


def test_names(found: Analysed, comparisons: list[Comparison]) -> str:
    test = comparisons[0].test
    if isinstance(test, Contrast):
        return "contrasts of the model"
    if isinstance(test, Independent):
        return "Mann–Whitney tests" if found.by_rank else f"Welch's {symbol('t')} tests"
    return "exact Wilcoxon signed-rank tests" if found.by_rank else f"paired {symbol('t')} tests"


def _add_table(report: Report, found: Analysed, factor: VariedFactor) -> str:
    words, comparisons = Words(found), found.comparisons[factor.name]
    others = [each for each in found.layout.factors if each is not factor]
    readings = [reading(each.test, found.by_rank) for each in comparisons]
    usual = min(readings, key=lambda each: each.symbol != "t")
    has_df, has_size = usual.df is not None, bool(usual.size_symbol)
    rows = []
    for each, one in zip(comparisons, readings, strict=True):
        value, ends, decimals = difference_of(found, each.test)
        one = one if one.symbol == usual.symbol else one._replace(statistic=None, size=None)
        by_rank = usual.size_symbol == "r"
        rows.append(
            [
                *level_cells(each.at, others),
                *(level_cells({factor.name: x}, [factor])[0] for x in (each.level, each.reference)),
                *(number_cell(value, decimals), interval_cell(ends, decimals)),
                number_cell(one.statistic, 1 if by_rank else 2),
                *[one.df] * has_df,
                *(p_cell(one.p), p_cell(one.p_holm)),
                *[share_cell(one.size) if by_rank else one.size] * has_size,
            ]
        )
    header = [*titles([*others, factor]), "Against"]
    header += ["Odds ratio" if found.method is Method.GEE else "Difference", "95% CI"]
    header += [symbol(usual.symbol), *[symbol("df")] * has_df, symbol("p"), f"Holm's {symbol('p')}"]
    return report.table(
        f"{words.name}-{factor.name}-differences",
        f"{capital(words.noun)}, compared between the levels of {factor.label.noun}.",
        header + ([symbol(usual.size_symbol)] if has_size else []),
        rows,
        f"These are {test_names(found, comparisons)}. Holm's correction is over this table, and the "
        "intervals are not corrected."
        + f" {symbol('r')} is the rank-biserial correlation."
        * (usual.size_symbol == "r"),
        aside=True,
    )


def _add_friedman(report: Report, found: Analysed) -> None:
    by_name, words, p = (
        {each.name: each for each in found.layout.factors},
        Words(found),
        symbol("p"),
    )
    report.table(
        f"{words.name}-friedman",
        f"Friedman tests of {words.noun} ({count(found.results.n, 'participant')}).",
        ["Factor", "Where", "χ²", symbol("df"), p, f"Exact {p}", f"Kendall's {symbol('W')}"],
        (
            [
                *(by_name[f["factor"]].label.text, at_levels(f["at"], by_name.values()) or None),
                *(
                    f["chisq"],
                    f["df"],
                    p_cell(f["p"]),
                    p_cell(f["p_exact"]),
                    share_cell(f["kendall_w"]),
                ),
            ]
            for f in found.results.friedman
        ),
        f"They are corrected for ties. An exact {p} is given where there are few enough ratings to "
        "count their every order.",
        aside=True,
    )


def _significant(found: Analysed, comparisons: list[Comparison]) -> list[Comparison]:
    corrected = (reading(each.test, found.by_rank).p_holm for each in comparisons)
    return [c for c, p in zip(comparisons, corrected, strict=True) if p is not None and p < ALPHA]


def _largest(comparisons: list[Comparison]) -> list[Comparison]:
    return sorted(comparisons, key=lambda each: -abs(each.test.difference))


def _pair(factor: VariedFactor, comparison: Comparison) -> str:
    levels = comparison.level, comparison.reference
    return " against ".join(
        f"“{factor.label.bare(each)}”" if isinstance(each, str) else factor.label.setting(each)
        for each in levels
    )


def _along(found: Analysed, factor: VariedFactor, table: str) -> Iterator[str]:
    """Which of a factor's levels differ, at each combination of the others."""
    comparisons = found.comparisons[factor.name]
    significant, places = _significant(found, comparisons), distinct(c.at for c in comparisons)
    if len(comparisons) == 1:
        difference = difference_in_words(found, comparisons[0].test)
        yield f"For {_pair(factor, comparisons[0])} there was {difference}{see(table)}."
        return
    yield (
        f"We compared the levels of {factor.label.noun} by {test_names(found, comparisons)}, "
        f"with Holm's correction{see(table)}."
    )
    if len(places) > MOST_IN_PROSE or not significant:
        verb = "was" if len(significant) < 2 else "were"
        yield f"Of the {len(comparisons)} comparisons, {len(significant) or 'none'} {verb} significant."
        return
    for at in places:
        start = opening(at, found.layout.factors)
        own = [each for each in significant if each.at == at]
        if not own:
            yield capital(f"{start}no comparison was significant.")
        elif factor.is_numeric:
            first = own[0]
            yield capital(
                f"{start}the difference from {factor.label.amount(first.reference)} was significant "
                f"{runs(factor, [each.level for each in own])}, {'starting with' if own[1:] else 'with'} "
                f"{difference_in_words(found, first.test)}."
            )
        else:
            first = _largest(own)[0]
            many = f"{len(own)} comparisons were significant, and the largest was "
            yield capital(
                f"{start}{many if own[1:] else 'the one significant comparison was '}"
                f"{_pair(factor, first)}: {difference_in_words(found, first.test)}."
            )


def _range_of_switch(
    found: Analysed, across: VariedFactor, switch: VariedFactor, table: str
) -> Iterator[str]:
    comparisons = found.along_switch
    off, on = (at_level(switch, each) for each in switch.levels)
    is_averaged = len(found.layout.factors) > 2
    yield (
        f"At each level of {across.label.noun}{', averaged over the other factors' * is_averaged}, we "
        f"compared the levels of {switch.label.noun} by {test_names(found, comparisons)}, with Holm's "
        f"correction{see('' if is_averaged else table)}."
    )
    if not (significant := _significant(found, comparisons)):
        yield "No such comparison was significant."
        return
    for side, levels in found.switch_sides.items():
        if levels:
            yield capital(
                f"{runs(across, levels)}, {Words(found).noun} came out {side} {on} than {off}."
            )
    largest = _largest(significant)[0]
    yield (
        f"The {'widest ' * (len(significant) > 1)}gap, "
        f"{at_level(across, largest.at[across.name], briefly=True)}, was "
        f"{difference_in_words(found, largest.test)}."
    )
    if rest := [each.at[across.name] for each in comparisons if each not in significant]:
        yield f"The difference was not significant {runs(across, rest)}."


def add_follow_ups(report: Report, found: Analysed, *, in_prose: bool) -> None:
    layout, across, switch = found.layout, found.layout.across, found.layout.switch
    tables = {each.name: _add_table(report, found, each) for each in layout.factors}
    if found.outcome.points:
        _add_friedman(report, found)
    if in_prose and across:
        paragraph = report.say(*_along(found, across, tables.pop(across.name)))
        if switch:
            paragraph.add(*_range_of_switch(found, across, switch, tables[switch.name]))
        for each in layout.factors:
            if each is not across and each is not switch:
                paragraph.add(f"{tables[each.name]} compares the levels of {each.label.noun}.")
