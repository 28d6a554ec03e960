"""The sections on staircases, Fitts' law and scored scales."""

from collections.abc import Iterator
from statistics import median

from study_app.analysis.dataset import Staircases
from study_app.analysis.everything import Analysis
from study_app.analysis.layout import in_words
from study_app.analysis.psychometric import Psychometric
from study_app.analysis.report import text
from study_app.analysis.report.document import Report, see
from study_app.analysis.report.figures import lines
from study_app.analysis.report.follow_ups import MOST_IN_PROSE
from study_app.analysis.report.results import named
from study_app.analysis.report.text import R_SQUARED, capital, count, fixed, number_cell, symbol
from study_app.analysis.report.wording import at_levels, level_cells, opening, titles
from study_app.design.factors import Condition

_MOST_LINES = 12


def _name(analysis: Analysis, at: Condition) -> str:
    return capital(", ".join(in_words(at, analysis.dataset.factors)))


def _decimals(stairs: Staircases) -> int:
    levels = [one.level for each in stairs.tracks for one in each.walk.comparisons]
    return text.decimals_for(max(levels, default=1) - stairs.reference, 4)


def _percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"


def add_psychometric_figure(report: Report, analysis: Analysis, stairs: Staircases) -> str:
    if not (fits := analysis.psychometric):
        return ""
    return report.figure(
        "psychometric",
        f"Right answers at each level of {stairs.label.noun}. Larger marks have more answers. Lines are "
        f"the fitted Weibull curves, and the grey line is {_percent(stairs.target)}.",
        lines.psychometric(stairs, fits, [_name(analysis, each.result.at) for each in fits]),
    )


def _fit_in_words(analysis: Analysis, stairs: Staircases, fit: Psychometric) -> str:
    start = opening(fit.at, analysis.dataset.factors)
    start += f"a Weibull curve through all {count(fit.answers, 'answer')}"
    target, decimals = f"{_percent(fit.target)} right answers", _decimals(stairs)
    if not fit.converged:
        return capital(
            f"{start} did not converge, because the right answers do not rise along a curve."
        )
    if fit.threshold is None:
        return capital(
            f"{start} does not pass {target} within the levels tested, and is not extrapolated."
        )
    amount = stairs.label.with_unit(fixed(fit.threshold, decimals))
    return capital(
        f"{start} reached {target} at {amount}{text.with_interval(fit.ci95['threshold'], decimals)}."
    )


def add_staircases(report: Report, analysis: Analysis, stairs: Staircases, figure: str) -> None:
    factors, decimals, label = analysis.dataset.factors, _decimals(stairs), stairs.label
    report.heading("Staircases", 2)
    paragraph, fits = report.say(), [each.result for each in analysis.psychometric]
    walked = [each for each in stairs.tracks if each.walk.comparisons]
    figures = [
        report.figure(
            "staircase-tracks",
            "Each participant's track. A filled dot is a right answer and an open one a wrong one. "
            "The dashed line is their threshold.",
            lines.tracks(stairs, walked[start : start + lines.TRACKS_A_FIGURE]),
        )
        for start in range(0, len(walked), lines.TRACKS_A_FIGURE)
    ]
    people = report.table(
        "thresholds",
        "Each participant's threshold.",
        [
            "Participant",
            *titles(factors),
            "Comparisons",
            "Reversals",
            label._replace(text="Threshold").title,
        ],
        (
            [
                *(each.subject, *level_cells(each.group, factors), len(each.walk.comparisons)),
                *(len(each.walk.reversals), number_cell(each.walk.threshold, decimals)),
            ]
            for each in stairs.tracks
        ),
        aside=True,
    )
    table = report.table(
        "psychometric",
        "The psychometric curves.",
        [
            *(*titles(factors), symbol("n"), "Answers"),
            *(
                x
                for name in ("Threshold", "Scale")
                for x in (label._replace(text=name).title, "95% CI")
            ),
            *("Shape", "95% CI"),
        ],
        (
            [
                *(*level_cells(fit.at, factors), fit.n, fit.answers),
                *(
                    cell
                    for name, places in (("threshold", decimals), ("scale", decimals), ("shape", 2))
                    for cell in (
                        number_cell(getattr(fit, name), places),
                        text.interval_cell(fit.ci95.get(name), places),
                    )
                ),
            ]
            for fit in fits
        ),
        "People differ, so a curve through everyone's answers is flatter than each person's own.",
    )
    if found := [x for each in stairs.tracks if (x := each.walk.threshold) is not None]:
        middle, low, high = (label.with_unit(fixed(f(found), decimals)) for f in (median, min, max))
        spread = f"ran from {low} to {high}, with a median of {middle}"
        paragraph.add(
            (
                f"The participants' thresholds {spread}"
                if found[1:]
                else f"The one threshold was {middle}"
            )
            + f"{see(*figures, people)}."
        )
    if short := [
        each.subject for each in stairs.tracks if len(each.walk.reversals) < stairs.reversals
    ]:
        paragraph.add(
            f"Of the {count(len(stairs.tracks), 'staircase')}, {len(short)} ended before the planned "
            f"{stairs.reversals} reversals, which makes a threshold less sure: {named(short)}."
        )
    paragraph.add(*(_fit_in_words(analysis, stairs, each) for each in fits))
    paragraph.add(f"{figure} shows the answers, and {table} the parameters." * bool(fits))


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
        between = text.listed(map(str.strip, slopes))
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


def add_fitts(report: Report, analysis: Analysis) -> None:
    moves, found = analysis.dataset.movements, analysis.fitts
    if not (moves and found):
        return
    report.heading("Fitts' law", 2)
    paragraph, noun = report.say(), moves.label.noun
    figures = [
        report.figure(
            "fitts",
            f"Mean {noun} by index of difficulty. Lines are Fitts' law.",
            lines.fitts(
                part, [_name(analysis, each.result.at) for each in part], moves.label.title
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
                *(number_cell(fit.a, decimals), text.interval_cell(fit.ci95["a"], decimals)),
                *(number_cell(fit.b, decimals), text.interval_cell(fit.ci95["b"], decimals)),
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
