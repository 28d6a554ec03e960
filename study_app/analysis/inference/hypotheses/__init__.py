"""Tests the plan's hypotheses, by the model of the main test, with Holm's correction over them all."""

from collections.abc import Sequence

from study_app.analysis.dataset import Dataset
from study_app.analysis.inference.hypotheses import evidence, guards
from study_app.analysis.inference.hypotheses.cells import Located, analysis_of, locate
from study_app.analysis.inference.hypotheses.differences import means_of, test_difference
from study_app.analysis.inference.hypotheses.results import (
    HypothesisResult,
    Prior,
    TestedHypothesis,
    UntestableError,
)
from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.statistics import ALPHA
from study_app.analysis.statistics.bayes import EFFECT_SCALE
from study_app.analysis.statistics.paired import holm
from study_app.design.analysis_plan import Hypothesis


def run_plan(
    dataset: Dataset, outcomes: Sequence[Analysed], *, bayes: bool = True
) -> list[TestedHypothesis]:
    """The Bayes factors take most of the time, so simulations do without them."""
    tested = [_test(dataset, outcomes, each, bayes) for each in dataset.plan.hypotheses]
    for each, p in zip(tested, holm([each.result.p for each in tested]), strict=True):
        each.result.p_holm, each.result.supported = p, p is not None and p < ALPHA
    return tested


def _test(
    dataset: Dataset, outcomes: Sequence[Analysed], hypothesis: Hypothesis, bayes: bool
) -> TestedHypothesis:
    result = HypothesisResult(hypothesis.name)
    tested = TestedHypothesis(hypothesis, result, None, at=hypothesis.at)
    try:
        whole = analysis_of(outcomes, hypothesis)
        tested = tested._replace(found=whole)
        place = locate(dataset, whole, hypothesis)
        at = hypothesis.at | place.at
        tested = tested._replace(found=place.found, weights=place.weights, at=at)
        result.n = place.n
        result.adjusted_for = place.found.adjustment.covariates * place.is_adjusted
        if len(place.weights) > 1:
            _test_effect(place, hypothesis, result, bayes)
        else:
            if len(hypothesis.factors) == 1:
                tested = tested._replace(means=means_of(place))
            if hypothesis.compare and place.is_between:
                most_df = guards.most_df(place.sizes, len(dataset.plan.hypotheses))
                tested = tested._replace(most_df=most_df)
            test_difference(place, tested, bayes)
    except UntestableError as error:
        result.untested = str(error)
    return tested


def _test_effect(
    place: Located, hypothesis: Hypothesis, result: HypothesisResult, bayes: bool
) -> None:
    if hypothesis.expect != "different":
        raise UntestableError("It has more than two levels, and does not say which to compare.")
    found = place.source.effect(place.weights)
    if found.F is None or found.df2 is None or found.p is None:
        raise UntestableError(
            f"The differences were the same for all {place.found.layout.unit.many}, so their error "
            "is unknown."
        )
    result.F, result.df1, result.df2, result.p = found.F, found.df1, found.df2, found.p
    if bayes:
        log = evidence.of_effect(place, hypothesis, found.F, found.df2)
        result.set_bayes_factor(min(log, evidence.most_at(found.p)), Prior(EFFECT_SCALE))
