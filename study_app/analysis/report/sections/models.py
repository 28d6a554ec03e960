"""The sections on Fitts' law and scored scales."""

from collections.abc import Iterator

from study_app.analysis.inference.everything import Analysis
from study_app.analysis.report import text
from study_app.analysis.report.document import Report, see
from study_app.analysis.report.figures import lines
from study_app.analysis.report.sections.follow_ups import MOST_IN_PROSE
from study_app.analysis.report.text import R_SQUARED, fixed, symbol
from study_app.analysis.report.wording import at_levels, level_cells, opening, series_name, titles
from study_app.design.wording.prose import capital, count, listed

_MOST_LINES = 12


def fitts_sentences(analysis: Analysis, *, in_full: bool) -> Iterator[str]:
    moves, results = analysis.dataset.movements, [each.result for each in analysis.fitts]
    if not (moves and results):
        return
    decimals = text.decimals_for(max(abs(each.b) for each in results))
    ends = [min(results, key=lambda each: each.b), max(results, key=lambda each: each.b)]
    if not in_full:
        slopes = (
            f"{moves.label.with_unit(fixed(each.b, decimals))} {at_levels(each.at, analysis.dataset.factors)}"
            for each in ends
        )
        between = listed(map(str.strip, slopes))
        yield f"By Fitts' law, each bit of difficulty took {'between ' * (len(results) > 1)}{between}."
        return
    for each in results if len(results) <= MOST_IN_PROSE else ends:
        fit = "" if each.r2 is None else f", {R_SQUARED} = {text.share(each.r2)}"
        yield capital(
            f"{opening(each.at, analysis.dataset.factors)}the slope was "
            f"{moves.label.with_unit(fixed(each.b, decimals))} a bit"
            f"{text.with_interval(each.ci95['b'], decimals)}, and the intercept "
            f"{moves.label.with_unit(fixed(each.a, decimals))}{fit}."
        )


def add_fitts(report: Report, analysis: Analysis) -> str:
    """It returns a reference to the section, if there is one."""
    moves, found = analysis.dataset.movements, analysis.fitts
    if not (moves and found):
        return ""
    section = report.heading("Fitts' law", 2)
    paragraph, noun = report.say(), moves.label.noun
    figures = [
        report.figure(
            "fitts",
            f"Mean {noun} by index of difficulty. Lines are Fitts' law.",
            lines.fitts(
                part,
                [series_name(each.result.at, analysis.dataset.factors) for each in part],
                moves.label.title,
            ),
        )
        for start in range(0, len(found), _MOST_LINES)
        if (part := found[start : start + _MOST_LINES])
    ]
    factors = [
        f for f in analysis.dataset.factors if any(f.name in each.result.at for each in found)
    ]
    decimals = text.decimals_for(max(abs(each.result.b) for each in found))
    table = report.table(
        "fitts",
        f"Fitts' law for {noun}{f', in {moves.label.unit}' * bool(moves.label.unit)}.",
        [*titles(factors), symbol("n"), "Intercept", "95% CI", "Slope a bit", "95% CI", R_SQUARED],
        (
            [
                *(*level_cells(fit.at, factors), fit.n),
                *text.estimate_cells(fit.a, fit.ci95["a"], decimals),
                *text.estimate_cells(fit.b, fit.ci95["b"], decimals),
                text.share_cell(fit.r2),
            ]
            for fit, _, _ in found
        ),
    )
    d, w = symbol("D"), symbol("W")
    paragraph.add(
        f"We fitted a line to the mean {noun} at each index of difficulty, "
        f"log{text.Style.LOW.of('2')}({d}/{w} + 1), where {d} is the target's distance and {w} its "
        f"size{see(*figures, table)}.",
        *fitts_sentences(analysis, in_full=True),
    )
    return section


def add_reliability(report: Report, analysis: Analysis) -> None:
    if not analysis.dataset.scales:
        return
    report.heading("Reliability of the scales", 2)
    paragraph = report.say()
    for scale in analysis.dataset.scales:
        found = analysis.reliability[scale.name]
        about = f"the {found.items} items of the {scale.label.noun}"
        if found.alpha is None:
            paragraph.add(f"There are too few different answers for Cronbach's α of {about}.")
            continue
        low, high = found.ci95
        interval = (
            ""
            if low is None or high is None
            else f", 95% CI [{text.share(low)}, {text.share(high)}]"
        )
        over = count(found.n, "participant")
        over = (
            f"{count(found.answers, 'set')} of answers from {over}"
            if found.answers > found.n
            else over
        )
        paragraph.add(
            f"For {about}, Cronbach's α = {text.share(found.alpha)}{interval}, over {over}."
        )
        if (within := found.alpha_within_conditions) is not None:
            paragraph.add(f"With each condition's means taken out, α = {text.share(within)}.")
