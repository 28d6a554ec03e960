"""The statistics that this report used, and the software."""

import platform
from collections.abc import Iterator
from importlib import metadata

from study_app.analysis.dataset import Dataset
from study_app.analysis.inference.everything import Analysis
from study_app.analysis.report.document import Report
from study_app.analysis.report.methods.parties import as_units
from study_app.analysis.report.methods.topic import Detail, Topic
from study_app.analysis.report.sections.effects import is_plain
from study_app.analysis.report.sections.follow_ups import test_names
from study_app.analysis.report.text import ETA, gap, symbol
from study_app.analysis.statistics.bootstrap import LEAST_PEOPLE, RESAMPLES, SEED
from study_app.analysis.study.data import StudyData
from study_app.design.analysis_plan import AnalysisTable
from study_app.design.hypotheses.exclusion import failures_in_words, flags_in_words
from study_app.design.statuses import Kind
from study_app.design.wording.prose import count, listed
from study_app.workflow.experimenter.locking import DesignLock

_HASH_START = 12  # characters. The whole would not fit a line of a paper's column.
_WAYS = {
    ("different",): "a two-sided test for any difference",
    ("lower", "higher"): "a one-sided test for a predicted direction",
    ("not lower", "not higher"): "a one-sided test against the margin for non-inferiority",
    ("same",): "two one-sided tests for equivalence",
}


def _tests(analysis: Analysis) -> Iterator[str]:
    found, dataset = analysis.tested, analysis.dataset
    yield from as_units(analysis)
    if not dataset.party_of and any(each.layout.counts.max(initial=0) > 1 for each in found):
        yield "A participant's values in one condition were averaged."
    yield Detail("Yes and no counted as 1 and 0." * any(each.outcome.answers for each in found))
    if any(each.outcome.only for each in found):
        yield "Each game's own measures were analysed apart, because they are on different scales."
    if analysis.dataset.staircases:
        yield "A participant's threshold is the mean level at an even number of their last reversals."
        yield Detail(
            "A staircase's first two reversals were left out of the threshold, as far as two others "
            "remained. Where a participant's answers put the threshold at or beyond the highest or "
            "the lowest level that they met, that level is given as a bound, and the median allows "
            "for this. The psychometric curve is a Weibull function that rises from "
            "50% to 100%, fitted by maximum likelihood to all answers."
        )
    tested = [each for each in found if each.effects]
    if any(map(is_plain, tested)):
        yield "The main test was a repeated-measures ANOVA, always with the Greenhouse–Geisser correction."
    if not all(map(is_plain, tested)):
        which = (
            "With groups or missing values, it" if any(map(is_plain, tested)) else "The main test"
        )
        yield (
            f"{which} was Brunner's ANOVA-type statistic on the condition means, with Welch's "
            "degrees of freedom."
        )
        yield Detail(
            "The ANOVA-type statistic assumes neither sphericity nor equal variances, and its error "
            "term was never taken to be less than the pooled one."
        )
    if any(each.layout.between and len(each.layout.conditions) > 2 for each in tested):
        yield Detail("Comparisons between groups had the smaller group's degrees of freedom.")
    if any(each.layout.earlier is not None for each in tested):
        yield "The change from each visit to the next was estimated within the people who had both."
        yield Detail(
            "Those who came back may differ from those who did not. So each change between visits was "
            "added to everyone's means in the first. This allows for a difference in their level, "
            "but not for people who stayed away because they were not improving, or "
            "after an unusually bad day."
        )
    if not all(each.layout.complete.all() or each.layout.earlier is not None for each in tested):
        yield "Every value was used, and gaps were taken to fall completely at random."
    if any(each.outcome.too_few_in for each in tested):
        yield Detail(
            "A last visit was left out of an analysis until two people had each of its conditions."
        )
    if tested:
        yield (
            f"Levels were compared by {listed(map(test_names, tested))}, with Holm's correction for "
            "each factor of each outcome."
        )
        yield (
            f"{'The exploratory' if analysis.hypotheses else 'All'} tests were two-sided, with "
            "α = .05, and were not corrected across outcomes."
        )
        yield Detail(
            "The tests were of type III. A result that is not significant does not show that "
            f"an effect is absent. The intervals of {ETA} come from the noncentral {symbol('F')} "
            "distribution."
        )
    if any(each.results.mixed_model and each.results.mixed_model.converged for each in tested):
        yield Detail(
            "The linear mixed model that serves as a check was fitted by REML. It had a random "
            f"intercept for each {dataset.unit.one}, and one for each {dataset.unit.one} at each level "
            "of each within-subject term but the highest."
        )
    if any(each.results.binary and each.results.binary.effects for each in tested):
        yield Detail(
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


def _adjustment(analysis: Analysis) -> Iterator[str]:
    used = {name for each in analysis.tested for name in each.adjustment.covariates}
    nouns = listed(each.label.noun for each in analysis.dataset.covariates if each.name in used)
    if nouns:
        yield f"Comparisons between groups were adjusted for {nouns}, with slopes common to the groups."
    yield from analysis.on_unused_covariates
    if imputed := analysis.on_imputed_covariates:
        yield "Where a covariate's value was missing or unusable, the group's mean stood in."
        yield from map(Detail, imputed)


def all_of(number: int) -> str:
    return "both" if number == 2 else f"all {number}"


def _planned(analysis: Analysis) -> Iterator[str]:
    tested = [each for each in analysis.hypotheses if not each.result.untested]
    if not tested:
        return
    expected, several = {each.hypothesis.expect for each in tested}, len(analysis.hypotheses) > 1
    holm = f" and Holm's correction over {all_of(len(analysis.hypotheses))}" * several
    which = "Each hypothesis" if len(tested) > 1 else "The hypothesis"
    which = which if len(tested) == len(analysis.hypotheses) else "Each testable hypothesis"
    yield f"{which} was tested in the model of its outcome's main test, with α = .05{holm}."
    ways = [words for kinds, words in _WAYS.items() if expected.intersection(kinds)]
    yield f"We used {listed(ways)}."


def _exclusion(dataset: Dataset, has_checks: bool) -> Iterator[str]:
    rules, whom = dataset.plan.exclude, []
    if rules.flags:
        whom.append(
            f"{'whoever had ' * bool(dataset.staircases)}any session {flags_in_words(rules.flags)}"
        )
    if rules.attention_failures and has_checks:
        whom.append(f"whoever failed {failures_in_words(rules.attention_failures)}")
    yield f"The analysis plan excluded {', and '.join(whom)}." * bool(whom)


def _locked(data: StudyData, each: DesignLock, how: str) -> Iterator[str]:
    """A lock shows that something was fixed beforehand only for those who enrolled after it."""
    what = "design and the analysis plan were" if each.study.settings.analysis else "design was"
    earlier = sum(row["consented_at"] < each.at for row in data.participants)
    when = f"after {count(earlier, 'participant')}" if earlier else "before anyone"
    yield (
        f"The {what} {how} on {each.at.day} {each.at:%B %Y}"
        f"{f', {when} had enrolled' * (data.kind is Kind.REAL)} (hash {each.hash[:_HASH_START]})."
    )
    yield Detail(f"The whole SHA-256 hash that begins {each.hash[:_HASH_START]} is {each.hash}.")


def lock(data: StudyData) -> Iterator[str]:
    """The one that the study began under, or else its first, and the one that is in force."""
    held, start = data.standing.lock, min(row["consented_at"] for row in data.participants)
    first = [*data.locks[:1], *(each for each in data.locks if each.at <= start)][-1:]
    lifted = [each for each in first if each.lifted and data.kind is Kind.REAL]
    for each in lifted:
        yield from _locked(data, each, "first locked")
    if held:
        yield from _locked(data, held, "last locked" if lifted else "locked")
    elif lifted:
        yield "That lock no longer held when we analysed the data."
    elif data.standing.table != AnalysisTable():
        yield gap("whether and where the plan was pre-registered")
    yield data.standing.note


def add_analysis(report: Report, analysis: Analysis, *last: str, has_checks: bool = True) -> None:
    topic = Topic(report, "Analysis")
    topic.say(*_tests(analysis), *_adjustment(analysis))
    topic.say(*map(Detail, _curves(analysis)))
    excluded = _exclusion(analysis.dataset, has_checks)
    topic.say(*_planned(analysis), *excluded, *last, Detail(_software()))


def _software() -> str:
    libraries = (f"{name} {metadata.version(name)}" for name in ("SciPy", "NumPy", "Matplotlib"))
    return (
        f"The analysis ran on Drizzle Study {metadata.version('drizzle-study')}, with Python "
        f"{platform.python_version()}, {listed(libraries)}."
    )
