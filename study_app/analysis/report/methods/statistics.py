"""The statistics that this report used, and the software."""

import platform
from collections.abc import Iterator
from importlib import metadata

from study_app.analysis.everything import Analysis
from study_app.analysis.outcomes import Method
from study_app.analysis.report.document import Report
from study_app.analysis.report.effects import test_name
from study_app.analysis.report.follow_ups import test_names
from study_app.analysis.report.text import ETA, listed, symbol
from study_app.analysis.statistics.bootstrap import LEAST_PEOPLE, RESAMPLES, SEED


def _tests(analysis: Analysis) -> Iterator[str]:
    found = analysis.outcomes
    methods = {each.method for each in found}
    if any(each.layout.counts.max(initial=0) > 1 and not each.outcome.answers for each in found):
        yield "A participant's values in one condition were averaged."
    if any(each.outcome.only for each in found):
        yield "Each game's own figures were analysed apart, because they are on different scales."
    if analysis.dataset.staircases:
        yield (
            "A participant's threshold is the mean level at an even number of their last reversals. "
            "The first two were left out, as far as two others remained. "
            "The psychometric curve is a Weibull function that rises from "
            "50% to 100%, fitted by maximum likelihood to all answers."
        )
    anovas = [
        (e.layout, tests)
        for e in found
        if (tests := e.effects if e.method is Method.ANOVA else e.results.anova)
    ]
    if anovas:
        yield f"We used {listed(test_name(*each) for each in anovas)} with sums of squares of type III."
    if any(len(f.levels) > 2 and not f.between for layout, _ in anovas for f in layout.factors):
        yield "Effects within subjects always had the Greenhouse–Geisser correction."
    if Method.MIXED_MODEL in methods:
        yield (
            "Where a participant lacked a condition, we fitted a linear mixed model to everyone's condition "
            "means by REML, with Satterthwaite's degrees of freedom. It had a random intercept for each "
            "participant, and one for each participant at each level of each within-subject term but the "
            "highest. It assumes that values are missing at random."
        )
    if Method.GEE in methods:
        yield (
            "Yes/no outcomes were analysed by logistic generalised estimating equations (GEE) "
            "on all answers, "
            "with independence as the working correlation, and Wald tests with the robust covariance. The "
            f"small-sample {symbol('p')} treats the Wald statistic as Hotelling's {symbol('T')}²."
        )
    if names := [
        test_names(e, family) for e in found if e.effects for family in e.comparisons.values()
    ]:
        yield (
            f"Levels were compared by {listed(names)}, with Holm's correction for each factor of "
            "each outcome."
        )
        yield "Wilcoxon's tests allow for ties, and drop zero differences." * any(
            "Wilcoxon" in each for each in names
        )
        yield (
            "All tests were two-sided, with α = .05, and were not corrected across outcomes. A "
            "result that is "
            "not significant does not show that an effect is absent."
        )
    if methods & {Method.ANOVA, Method.MIXED_MODEL}:
        yield f"The intervals of {ETA} come from the noncentral {symbol('F')} distribution."
    yield "No outlier was removed."


def _curves(analysis: Analysis) -> Iterator[str]:
    models = {
        curve.model for each in analysis.outcomes if each.effects for curve in each.results.curves
    }
    if models - {"logistic"}:
        yield (
            "Curves were fitted to the means by least squares: linear, exponential and, with four levels or "
            "more, quadratic. The best is the one with the lowest Bayesian information criterion."
        )
    yield "Logistic curves were fitted by maximum likelihood." * ("logistic" in models)
    if models:
        yield (
            "Midpoints and the worth of a technique were read from the best curves, and only "
            "within the levels tested."
        )
    resampled = ["curves"] * bool(models or analysis.psychometric or analysis.fitts)
    if resampled := resampled + ["Cronbach's α"] * bool(analysis.reliability):
        yield (
            f"The intervals of {listed(resampled)} are percentiles of {RESAMPLES:,} bootstrap resamples of "
            f"the participants (seed {SEED}), and need at least {LEAST_PEOPLE} participants."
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
