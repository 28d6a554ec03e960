"""The statistics that this report used, and the software."""

import platform
from collections.abc import Iterator
from importlib import metadata

from study_app.analysis.inference.everything import Analysis
from study_app.analysis.report.document import Report
from study_app.analysis.report.methods.parties import as_units
from study_app.analysis.report.sections.effects import is_plain
from study_app.analysis.report.sections.follow_ups import test_names
from study_app.analysis.report.text import ETA, listed, symbol
from study_app.analysis.statistics.bootstrap import LEAST_PEOPLE, RESAMPLES, SEED


def _tests(analysis: Analysis) -> Iterator[str]:
    found, dataset = analysis.tested, analysis.dataset
    yield from as_units(analysis)
    if not dataset.party_of and any(each.layout.counts.max(initial=0) > 1 for each in found):
        yield "A participant's values in one condition were averaged."
    yield "Yes and no counted as 1 and 0." * any(each.outcome.answers for each in found)
    if any(each.outcome.only for each in found):
        yield "Each game's own figures were analysed apart, because they are on different scales."
    if analysis.dataset.staircases:
        yield (
            "A participant's threshold is the mean level at an even number of their last reversals. "
            "The first two were left out, as far as two others remained. "
            "Where a participant's answers put it at or beyond the highest or the lowest level that "
            "they met, that level is given as a bound, and the median allows for this. "
            "The psychometric curve is a Weibull function that rises from "
            "50% to 100%, fitted by maximum likelihood to all answers."
        )
    tested = [each for each in found if each.effects]
    if any(map(is_plain, tested)):
        yield "We used repeated-measures ANOVA, always with the Greenhouse–Geisser correction."
    if not all(map(is_plain, tested)):
        yield (
            "With groups or missing values, effects were tested by Brunner's ANOVA-type statistic on the "
            "condition means, with Welch's degrees of freedom. It assumes neither sphericity nor equal "
            "variances, and its error term was never taken to be less than the pooled one."
        )
    if any(each.layout.between and len(each.layout.conditions) > 2 for each in tested):
        yield "Comparisons between groups had the smaller group's degrees of freedom."
    if any(each.layout.earlier is not None for each in tested):
        yield (
            "Those who came back may differ from those who did not. So the change from each visit to "
            "the next was estimated within the people who had both, and added to everyone's means in "
            "the first. This allows for a difference in their level, but not for people who stayed "
            "away because they were not improving, or after an unusually bad day."
        )
    if not all(each.layout.complete.all() or each.layout.earlier is not None for each in tested):
        yield "Every value was used, and gaps were taken to fall completely at random."
    if any(each.outcome.too_few_in for each in tested):
        yield "A last visit was left out of an analysis until two people had each of its conditions."
    if tested:
        yield (
            f"Levels were compared by {listed(map(test_names, tested))}, with Holm's correction for "
            "each factor of each outcome. All tests were two-sided and of type III, with α = .05, and "
            "were not corrected across outcomes. A result that is not significant does not show that "
            f"an effect is absent. The intervals of {ETA} come from the noncentral {symbol('F')} "
            "distribution."
        )
    if any(each.results.mixed_model and each.results.mixed_model.converged for each in tested):
        yield (
            "The linear mixed model that serves as a check was fitted by REML. It had a random "
            f"intercept for each {dataset.unit.one}, and one for each {dataset.unit.one} at each level "
            "of each within-subject term but the highest."
        )
    if any(each.results.binary and each.results.binary.effects for each in tested):
        yield (
            "The logistic generalised estimating equations (GEE) that serve as a check had "
            "independence as their working correlation."
        )
    yield "No outlier was removed."


def _curves(analysis: Analysis) -> Iterator[str]:
    models = {
        curve.model for each in analysis.tested if each.effects for curve in each.results.curves
    }
    if models - {"logistic"}:
        yield (
            "Curves were fitted to the means by least squares: linear, exponential and, with four levels or "
            "more, quadratic. From four levels, the one with the lowest Bayesian information criterion "
            "was chosen. Three means were joined by straight lines."
        )
    yield "Logistic curves were fitted by maximum likelihood." * ("logistic" in models)
    if models:
        yield (
            "Midpoints and the worth of a technique were read from those lines, and only "
            "within the levels tested."
        )
    many = analysis.dataset.unit.many
    resampled = ["curves"] * bool(models or analysis.psychometric or analysis.fitts)
    if resampled := resampled + ["Cronbach's α"] * bool(analysis.reliability):
        yield (
            f"The intervals of {listed(resampled)} are percentiles of {RESAMPLES:,} bootstrap resamples of "
            f"the {many} (seed {SEED}), and need at least {LEAST_PEOPLE} {many}."
        )


def add_analysis(report: Report, analysis: Analysis) -> None:
    report.heading("Analysis", 2)
    report.say(*_tests(analysis))
    report.say(*_curves(analysis))


def software() -> str:
    libraries = (f"{name} {metadata.version(name)}" for name in ("SciPy", "NumPy", "Matplotlib"))
    return (
        f"The analysis ran on Drizzle Study {metadata.version('drizzle-study')}, with Python "
        f"{platform.python_version()}, {listed(libraries)}."
    )
