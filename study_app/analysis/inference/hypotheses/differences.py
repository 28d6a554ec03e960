"""Tests a hypothesis about one difference: against 0, or against either end of a margin."""

import math

import numpy as np
from scipy import special

from study_app.analysis.inference.comparisons import Contrast
from study_app.analysis.inference.hypotheses import evidence, guards, skew
from study_app.analysis.inference.hypotheses.cells import Located
from study_app.analysis.inference.hypotheses.results import (
    HypothesisResult,
    Prior,
    TestedHypothesis,
    UntestableError,
)
from study_app.analysis.statistics import Floats
from study_app.analysis.statistics.bayes import CONTRAST_SCALE
from study_app.design.analysis_plan import Hypothesis

Limit = tuple[float, int]  # a difference, and 1 or -1 if the true one is said to be above or below


def means_of(place: Located) -> tuple[float, float]:
    [row], means = place.weights, place.source.fit.fit_for(place.weights).means
    return float(means[row < 0].mean()), float(means[row > 0].mean())


def test_difference(place: Located, tested: TestedHypothesis, bayes: bool) -> None:
    hypothesis, result = tested.hypothesis, tested.result
    limits = [
        (x, side) for x, side in zip(hypothesis.limits, (1, -1), strict=True) if x is not None
    ]
    estimate, error, df = place.source.fit.estimate(place.weights[0])
    plain = _against_zero(place, hypothesis)
    result.estimate, result.size = estimate, plain.size
    if df is None or error < 1e-12:
        _without_variance(place, limits, plain.p, result)
        return

    def guarded(limit: float) -> float:
        return (
            guards.exact_p(place.found.layout, place.weights[0], limit) if limit else plain.p or 0
        )

    nearest = min((x for x, _ in limits), key=lambda x: abs(estimate - x), default=0)
    result.se = max(error, guards.least_error(place, nearest))
    result.df = df = min(df, tested.most_df or df)
    tests = []
    for limit, side in limits or [(0, 0)]:
        t = (estimate - limit) / result.se
        own = float(special.stdtr(df, -side * t) if side else 2 * special.stdtr(df, -abs(t)))
        tests.append((max(own, guarded(limit) / (1 + abs(side))), own, t))
    result.p, own, result.t = max(tests)
    result.is_exact = result.p > own * (1 + 1e-6)
    wide, narrow = special.stdtrit(df, [0.975, 0.95]) * result.se
    result.ci95 = estimate - float(wide), estimate + float(wide)
    result.ci90 = estimate - float(narrow), estimate + float(narrow)
    if hypothesis.margin:
        allowing = (skew.p_of(place, (estimate - x) / result.se, df, side) for x, side in limits)
        result.p_skewed = max(filter(None, allowing), default=None)
    if not bayes:
        return

    null, side = limits[0] if len(limits) == 1 else (0, 0)
    t = (estimate - null) / (result.se if null else error)
    if (p := guarded(null)) > 2 * special.stdtr(df, -abs(t)) * (1 + 1e-6):
        t = math.copysign(special.stdtrit(df, p / 2), t)  # It claims no more than an exact p.
    prior = Prior(CONTRAST_SCALE, side, null)
    result.set_bayes_factor(evidence.of_contrast(place, t, df, side), prior)


def _against_zero(place: Located, hypothesis: Hypothesis) -> Contrast:
    """The main test's follow-up or, for a whole effect, the main test itself."""
    [row], found = place.weights, Contrast(0)
    if len(hypothesis.factors) == 1:
        found = place.source.test(
            np.flatnonzero(row > 0), np.flatnonzero(row < 0), place.is_between
        )
    if not hypothesis.compare:
        found.p = place.source.effect(place.weights).p or found.p
    return found


def _without_variance(
    place: Located, limits: list[Limit], two_sided: float | None, result: HypothesisResult
) -> None:
    """Everyone has the same difference. The true mean can then be elsewhere only through people whom
    the sample missed, and on a scale with ends there must be a good share of those."""
    layout, outcome, estimate = place.found.layout, place.found.outcome, result.estimate or 0
    estimate = result.estimate = round(estimate, 12) + 0.0
    ends = outcome.ends
    farthest = (ends[1] - ends[0]) * float(abs(place.weights).sum()) / 2 if ends else None
    whole = ~(place.used[layout.groups] & (layout.counts == 0)).any(axis=1)
    n = int(np.bincount(layout.groups, whole)[place.used.any(axis=1)].min())
    if two_sided and not any(limit for limit, _ in limits):
        result.p = two_sided
        if limits:
            result.p = two_sided / 2 if estimate * limits[0][1] > 0 else 1
    elif farthest and n:
        reach: Floats = np.array([-farthest, farthest]) - estimate
        result.ci95 = tuple((estimate + reach * (1 - 0.025 ** (1 / n))).tolist())
        result.ci90 = tuple((estimate + reach * (1 - 0.05 ** (1 / n))).tolist())
        shares = [
            min(max(side * (estimate - limit), 0) / max(farthest + side * estimate, 1e-12), 1)
            for limit, side in limits or [(0, 1 if estimate > 0 else -1)]
        ]
        result.p = min((1 - min(shares)) ** n * (1 if limits else 2), 1)
    else:
        raise UntestableError(
            f"The difference was the same for all {layout.unit.many}, so its error is unknown."
        )
    result.is_exact = True
