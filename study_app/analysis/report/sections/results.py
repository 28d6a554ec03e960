"""The supplement's section on one outcome."""

from collections.abc import Iterator, Mapping

import numpy as np

from study_app.analysis.dataset import PARTICIPANT, Dataset, Unit
from study_app.analysis.inference.cells import CellSummary
from study_app.analysis.inference.layout import are_at
from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.output.jobs import Looks
from study_app.analysis.report.document import Report, see
from study_app.analysis.report.figures import counts, means
from study_app.analysis.report.sections import effects, sides
from study_app.analysis.report.sections.cross_checks import add_cross_checks
from study_app.analysis.report.sections.curves import add_curves
from study_app.analysis.report.sections.follow_ups import add_follow_ups
from study_app.analysis.report.text import NumberCell, interval_cell, symbol, with_interval
from study_app.analysis.report.unclear import all_left_open, left_open
from study_app.analysis.report.wording import (
    Words,
    at_levels,
    level_cells,
    series_name,
    titles,
    units,
)
from study_app.design.wording.prose import capital, listed

_MOST_NAMED, _MOST_EFFECTS, _MOST_BARS, _MOST_POINTS = 30, 7, 40, 11
CAPPED = (
    "Here a threshold beyond the levels is capped at its bound. A difference between capped "
    "thresholds shows that the groups differ, but not by how much their true thresholds do."
)


def named(people: list[str]) -> str:
    more = len(people) - _MOST_NAMED
    return listed([*people[:_MOST_NAMED], *[f"{more} more"] * (more > 0)])


def left_out_of(what: str, reasons: Mapping[str, str], unit: Unit = PARTICIPANT) -> Iterator[str]:
    for reason in dict.fromkeys(reasons.values()):
        people = [code for code, why in reasons.items() if why == reason]
        who = capital(unit.one) if len(people) == 1 else f"Each of the {unit.many}"
        yield f"{who} {named(people)} {reason}, and is left out of {what}."


def add_means_figures(report: Report, found: Analysed, looks: Looks) -> list[str]:
    """Only the first goes into `report`, and the others into its supplement."""
    layout, name, across = found.layout, Words(found).name, found.layout.across
    if not across:
        return []
    figures = [(f"{name}-means", each) for each in means.means(found, across, looks)]
    has_curves = across.is_numeric and any(each.factor is across for each in found.trends)
    for factor in layout.originals * (not has_curves):
        drawn = means.curves(found, factor, looks)
        figures += ((f"{name}-{factor.name}-curves", each) for each in drawn)
    return [
        (report.supplement if place else report).figure(title, *each)
        for place, (title, each) in enumerate(figures)
    ]


def mean_in_words(found: Analysed) -> str:
    """Of an outcome with only one condition."""
    words, [cell], spread = Words(found), found.cells, ""
    if cell.ci95:
        ends = (words.scale * cell.ci95[0], words.scale * cell.ci95[1])
        spread = f", {symbol('SD')} = {words.plain(cell.sd)}" if cell.sd is not None else ""
        spread += with_interval(ends, words.decimals)
    return f"{capital(words.noun)} averaged {words.amount(cell.mean)}{spread}"


def _add_means_table(report: Report, found: Analysed) -> str:
    words, factors = Words(found), found.layout.originals
    has_cm = any(each.cm95_half is not None for each in found.cells)
    has_sd = not found.outcome.answers
    rows = [
        [
            *level_cells(c.levels, factors),
            *(c.n, words.cell(c.mean), *[words.cell(c.sd)] * has_sd, words.cell(c.se)),
            _ends(words, c),
            *[words.cell(c.cm95_half)] * has_cm,
        ]
        for c in found.cells
    ]
    header = [
        *titles(factors),
        symbol("n"),
        symbol("M") if has_sd else "Rate",
        *[symbol("SD")] * has_sd,
    ]
    note = (
        f"Cousineau–Morey intervals leave out the differences between {found.layout.unit.many}."
        * has_cm
    )
    return report.table(
        f"{words.name}-means",
        f"{words.heading}{words.axis.removeprefix(words.label.text)}{' in each condition' * bool(factors)}.",
        [*header, symbol("SE"), "95% CI", *["± Cousineau–Morey"] * has_cm],
        rows,
        note,
    )


def _add_adjusted_means(report: Report, dataset: Dataset, found: Analysed) -> Iterator[str]:
    words, factors, used = Words(found), found.layout.originals, found.adjustment.covariates
    if not used:
        return
    nouns = listed(each.label.noun for each in dataset.covariates if each.name in used)
    table = report.table(
        f"{words.name}-adjusted-means",
        f"{words.heading}{words.axis.removeprefix(words.label.text)}, adjusted for {nouns}.",
        [*titles(factors), "Adjusted mean", symbol("SE"), "95% CI"],
        (
            [*level_cells(c.levels, factors), words.cell(c.mean), words.cell(c.se), _ends(words, c)]
            for c in found.adjustment.cells
        ),
        f"Each is the mean to be expected of {found.layout.unit.many} with average covariates."
        + " The adjustment is linear, so a rate can leave 0% to 100%."
        * bool(found.outcome.answers),
    )
    yield (
        f"Wherever groups are compared, their means are adjusted for {nouns}{see(table)}. The other "
        "means, the figures and any curves are as observed."
    )


def _ends(words: Words, cell: CellSummary) -> NumberCell | None:
    ends = cell.ci95 and (words.scale * cell.ci95[0], words.scale * cell.ci95[1])
    return interval_cell(ends, words.decimals)


def _add_distribution(report: Report, dataset: Dataset, found: Analysed) -> None:
    outcome, layout, points = found.outcome, found.layout, found.outcome.points
    if not points or len(points) > _MOST_POINTS or len(layout.conditions) > _MOST_BARS:
        return
    tallies = []
    for levels in layout.conditions:
        given = outcome.values[are_at(dataset.conditions, levels)[outcome.rows.condition]]
        tallies.append([np.count_nonzero(given == point) for point in points])
    labels = [series_name(each, layout.originals) or "All" for each in layout.conditions]
    figure = counts.distribution(labels, points, np.array(tallies, float))
    caption = f"How often each point of {Words(found).noun} was given."
    report.figure(f"{Words(found).name}-distribution", caption, figure)


def _about_the_data(dataset: Dataset, found: Analysed) -> Iterator[str]:
    """Who and what is missing."""
    layout, outcome = found.layout, found.outcome
    yield outcome.asked_if
    if late := outcome.too_few_in:
        which = f"visit{'s' * (len(late) > 1)} {listed(map(str, late))}"
        yield f"Too few people have every condition in {which}, so this analysis ends before that."
    absent = {who: outcome.left_out.get(who, "has no value") for who in layout.absent}
    yield from left_out_of("this analysis", outcome.left_out if dataset.party_of else {})
    yield from left_out_of("this analysis", absent, layout.unit)
    yield from sides.tie_sentences(found, in_full=True)
    if layout.unobserved and layout.subjects:
        where = "; ".join(at_levels(each, dataset.factors) for each in layout.unobserved[:6])
        yield f"Nobody has a value {where}{'; and more' * bool(layout.unobserved[6:])}."
        yield "So the other conditions form one factor." * bool(layout.lists)
    yield CAPPED * outcome.has_bounds
    if outcome.answers and outcome.answers != ("0", "1"):
        yield f"The rate is that of the answer “{outcome.answers[1]}”."
    partial = [
        who for who, whole in zip(layout.subjects, layout.complete, strict=True) if not whole
    ]
    if dataset.split and len(partial) == found.n > 0:
        yield "No party met every condition. Each mean is that of the parties that have the condition."
    elif partial:
        yield (
            f"Of the {units(found, found.n)}, {len(partial)} lacked some condition: "
            f"{named(partial)}."
        )
        if found.is_modelled:
            yield "A later visit's mean is the last one's, plus the change in those who had both."
        else:
            yield "Each mean is that of those who have the condition."


def _main_tests(found: Analysed, references: str) -> Iterator[str]:
    layout, noun = found.layout, Words(found).noun
    among = "subjects" if layout.unit is PARTICIPANT else layout.unit.many
    factors = listed(
        each.label.noun
        + f" ({'between' if each.between else 'within'} {among})"
        * (0 < len(layout.between) < len(layout.factors))
        for each in layout.factors
    )
    yield (
        f"For {units(found, found.n)}, we analysed {noun} by "
        f"{effects.test_name(found)}, with the factor{'s' * (len(layout.factors) > 1)} "
        f"{factors}{references}."
    )
    settled = sides.without_test(found)
    tests = [e for e in effects.verdicts(layout, found.effects) if e.test.effect not in settled]
    untested = [each for each in tests if not each.is_tested]
    minor = [
        e for e in tests if len(tests) > _MOST_EFFECTS and e.factors[1:] and not e.is_significant
    ]
    for each in (each for each in tests if each not in untested + minor):
        if each.is_significant:
            yield f"{capital(each.name)} was significant, {each.in_apa()}."
        else:
            yield left_open(found, each.factors, each.in_apa())
        if len(each.factors) == 1 and (each.is_significant or len(each.factors[0].levels) == 2):
            yield f"{capital(noun)} {effects.course(found, each.factors[0], in_full=True)}."
    yield from all_left_open(found, [each.factors for each in minor if each not in untested])
    if untested:
        why = "the outcome is constant, or differs between conditions in the same way for everyone"
        where = "within each group, " * bool(layout.between)
        yield f"There is no test of {listed(each.name for each in untested)}: {where}{why}."


def add_outcome(
    report: Report, dataset: Dataset, found: Analysed, looks: Looks, figures: list[str] | None
) -> str:
    """`figures` are references, if its figures have been made already. It returns one to itself."""
    words, layout = Words(found), found.layout
    if found.outcome.has_bounds and not layout.factors:  # Its median has said all that can be said.
        return ""
    section = report.heading(words.heading, 2)
    paragraph = report.say(*_about_the_data(dataset, found))
    if not layout.subjects:
        paragraph.add(f"There are no values of {words.noun}, so there is nothing to show yet.")
        return section
    figure = "; ".join(add_means_figures(report, found, looks) if figures is None else figures)
    table = "; ".join([*sides.add_grids(report, found), _add_means_table(report, found)])
    _add_distribution(report, dataset, found)
    if not layout.factors:
        paragraph.add(f"{mean_in_words(found)}{see(table)}.")
    elif not found.effects:
        paragraph.add(
            f"Tests need at least two {layout.unit.many} in each condition{see(figure, table)}."
        )
    elif len(sides.without_test(found)) == len(found.effects):
        paragraph.add(f"There is nothing to test{see(figure, table)}.")
    else:
        paragraph.add(*_add_adjusted_means(report, dataset, found))
        tests = effects.add_main_table(report, words.name, words.noun, found)
        paragraph.add(*_main_tests(found, see(figure, table, tests)))
        sides.add_sides(report, found)
        if any(e.test.p is not None for family in found.comparisons.values() for e in family):
            add_follow_ups(report, found)
        add_curves(report, found)
        if any(each.p is not None for each in found.effects):
            report.say(*add_cross_checks(report, found))
    return section


def add_items(report: Report, items: list[Analysed]) -> None:
    """The items of a score are only described. Testing each would test the score again and again."""
    if not (items := [each for each in items if each.cells]):
        return
    report.heading("Items of the scores", 2)
    tables = listed(_add_means_table(report, each) for each in items)
    report.say(f"The items were not tested one by one. For their means, see {tables}.")


def add_untested(report: Report, found: list[Analysed]) -> None:
    """The game's measures that repeat another, only show that a condition was met, or were always 0."""
    if not found:
        return
    report.heading("Measures that were not tested", 2)
    paragraph = report.say()
    for why in dict.fromkeys(each.outcome.untested for each in found):
        own = (e for e in found if e.outcome.untested == why and any(c.mean for c in e.cells))
        tables = [_add_means_table(report, each) for each in own]
        paragraph.add(f"{why.removesuffix('.')}{see(*tables)}.")
