"""The section on staircases."""

from collections.abc import Iterator

from study_app.analysis.dataset import Staircases
from study_app.analysis.inference.everything import Analysis
from study_app.analysis.inference.psychometric import Fitted
from study_app.analysis.report import text
from study_app.analysis.report.document import Report
from study_app.analysis.report.figures import lines
from study_app.analysis.report.sections.results import left_out_of, named
from study_app.analysis.report.text import fixed, number_cell, symbol
from study_app.analysis.report.wording import level_cells, opening, series_name, titles
from study_app.design.wording.prose import capital, count, listed


def _decimals(stairs: Staircases) -> int:
    levels = [one.level for each in stairs.tracks for one in each.walk.comparisons]
    return text.decimals_for(max(levels, default=1) - stairs.reference, 4)


def _percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"


def definition(stairs: Staircases) -> str:
    return (
        f"A threshold estimates the {stairs.label.noun} at which a participant answers correctly "
        f"{_percent(stairs.target)} of the time."
    )


def add_psychometric_figure(report: Report, analysis: Analysis, stairs: Staircases) -> str:
    if not (fits := analysis.psychometric):
        return ""
    has_lines = any(each.result.scale and each.result.shape for each in fits)
    curves = " Each curve is" if fits[1:] else " The curve is"
    names = [series_name(each.result.at, analysis.dataset.factors) for each in fits]
    return report.figure(
        "psychometric",
        f"Right answers at each level of {stairs.label.noun}. Larger marks stand for more answers."
        f"{f'{curves} a fitted Weibull function.' * has_lines} The grey line is "
        f"{_percent(stairs.target)}.",
        lines.psychometric(stairs, fits, names),
    )


def median_sentences(analysis: Analysis, stairs: Staircases) -> Iterator[str]:
    decimals = _decimals(stairs)
    for found, beyond in analysis.medians:
        start = opening(found.at, analysis.dataset.factors)
        if found.median is None:
            yield capital(f"{start}the median threshold cannot be told.")
            continue
        amount = stairs.label.with_unit(fixed(found.median, decimals))
        said = f"{start}the {'median' if found.n > 1 else 'one'} threshold was "
        said += f"{found.bound} {amount}" if found.bound else amount
        if found.ci95 != (None, None):
            said += text.with_interval(found.ci95, decimals, beyond)
        yield capital(f"{said}.")
    sides = {
        "above the highest level that they met": sum(e.result.above for e in analysis.medians),
        "below the lowest level that they met": sum(e.result.below for e in analysis.medians),
    }
    for side, people in sides.items():
        if people:
            yield f"For {count(people, 'participant')} in all, the threshold is known only to lie {side}."


def _fit_in_words(analysis: Analysis, stairs: Staircases, fitted: Fitted) -> str:
    fit, tested = fitted.result, (float(fitted.levels[0]), float(fitted.levels[-1]))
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
    interval = text.with_interval(fit.ci95["threshold"], decimals, tested)
    return capital(f"{start} reached {target} at {amount}{interval}.")


def add_staircases(report: Report, analysis: Analysis, stairs: Staircases, figure: str) -> str:
    factors, decimals, label = analysis.dataset.factors, _decimals(stairs), stairs.label
    section = report.heading("Staircases", 2)
    paragraph, fits = report.say(), [each.result for each in analysis.psychometric]
    walked = [each for each in stairs.tracks if each.walk.comparisons]
    figures = [
        report.figure(
            "staircase-tracks",
            "Each participant's track. A filled dot is a right answer and an open one a wrong one. "
            "A dashed line is their threshold, and a dotted one a bound on it.",
            lines.tracks(stairs, walked[start : start + lines.TRACKS_A_FIGURE]),
        )
        for start in range(0, len(walked), lines.TRACKS_A_FIGURE)
    ]
    threshold, scale = (label._replace(text=name).title for name in ("Threshold", "Scale"))
    people = report.table(
        "thresholds",
        "Each participant's threshold.",
        ["Participant", *titles(factors), "Comparisons", "Reversals", threshold, "Bound"],
        (
            [
                *(each.subject, *level_cells(each.group, factors), len(each.walk.comparisons)),
                *(len(each.walk.reversals), number_cell(each.walk.threshold, decimals)),
                each.walk.bound,
            ]
            for each in stairs.tracks
        ),
    )
    table = report.table(
        "psychometric",
        "The psychometric curves.",
        [
            *(*titles(factors), symbol("n"), "Answers"),
            *(threshold, "95% CI", scale, "95% CI", "Shape", "95% CI"),
        ],
        (
            [
                *(*level_cells(fit.at, factors), fit.n, fit.answers),
                *text.estimate_cells(fit.threshold, fit.ci95.get("threshold"), decimals),
                *text.estimate_cells(fit.scale, fit.ci95.get("scale"), decimals),
                *text.estimate_cells(fit.shape, fit.ci95.get("shape"), 2),
            ]
            for fit in fits
        ),
        "People differ, so a curve through everyone's answers is flatter than each person's own.",
    )
    paragraph.add(*median_sentences(analysis, stairs))
    paragraph.add(f"For each participant, see {listed([*figures, people])}.")
    [outcome] = (each.outcome for each in analysis.outcomes if each.outcome.name == "threshold")
    paragraph.add(*left_out_of("the median", outcome.left_out))
    if short := [
        each.subject
        for each in stairs.tracks
        if len(each.walk.reversals) < stairs.reversals and not each.walk.bound
    ]:
        paragraph.add(
            f"Of the staircases that gave no bound, {len(short)} ended before the planned "
            f"{stairs.reversals} reversals, which makes a threshold less sure: {named(short)}."
        )
    paragraph.add(*(_fit_in_words(analysis, stairs, each) for each in analysis.psychometric))
    paragraph.add(f"{figure} shows the answers, and {table} the parameters." * bool(fits))
    return section
