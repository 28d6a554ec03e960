"""The report's opening: each hypothesis with its verdict and figures, and how the plan stands."""

import bisect
import itertools
from collections.abc import Iterator

from study_app.analysis.dataset import Dataset, VariedFactor
from study_app.analysis.inference.everything import Analysis
from study_app.analysis.report import text
from study_app.analysis.report.document import Report, see
from study_app.analysis.report.hypotheses.tables import (
    BF01,
    BF10,
    MOST_SHOWN,
    add_tests_table,
    add_verdicts_table,
)
from study_app.analysis.report.hypotheses.verdicts import Conclusion, WeighedHypothesis
from study_app.analysis.report.methods.statistics import all_of
from study_app.analysis.report.text import fixed, p_is, symbol
from study_app.analysis.report.unclear import amount_apart, cells_by_levels, from_to
from study_app.analysis.report.wording import Words, at_level
from study_app.analysis.statistics.bayes import CONTRAST_SCALE, EFFECT_SCALE
from study_app.analysis.statistics.effect_size import partial_eta_squared
from study_app.design.statuses import Kind
from study_app.design.treatment import Level
from study_app.design.wording.prose import capital, listed

_MOST_IN_PROSE = 6  # hypotheses. The figures of more are easier to read in a table.
_STRENGTHS = {1: "weak", 3: "moderate", 10: "strong", 30: "very strong", 100: "extreme"}


def _means_by_levels(weighed: WeighedHypothesis) -> dict[tuple[Level, ...], float]:
    found, weights = weighed.found, weighed.tested.weights
    assert found.source and weights is not None
    means = found.source.fit.fit_for(weights).means
    cells = cells_by_levels(found, weighed.factors, weighed.used)
    return {levels: float(means[own].mean()) for levels, own in cells.items()}


def _at(weighed: WeighedHypothesis, factor: VariedFactor, level: Level) -> str:
    """Its sentence has just named the factor, so an amount with a unit says enough."""
    if factor.label.unit and not factor.label.word(level):
        return at_level(factor, level, again=True)
    return weighed.where({factor.name: level})


def _means(weighed: WeighedHypothesis) -> str:
    """What the difference is between, as a sentence's start. An interaction of many cells has none."""
    found, factors, means = weighed.found, weighed.factors, _means_by_levels(weighed)
    words, start = Words(found), f"adjusted for {weighed.covariates}, " * bool(weighed.covariates)
    if len(factors) == 1:
        levels = weighed.hypothesis.compare or [level for (level,) in means]
        pair = levels[::-1] if len(levels) == 2 else sorted(levels, key=lambda x: means[x,])
        first, last = (
            f"{words.amount(means[x,])} {_at(weighed, factors[0], x)}" for x in (pair[0], pair[-1])
        )
        noun = "rates" if found.outcome.answers else "means"
        if found.layout.earlier is not None:  # They allow for those who missed a visit.
            noun = f"estimated {noun}"
        said = f"were {first} and {last}" if len(levels) == 2 else f"ran from {first} to {last}"
        return f"{start}the {noun} {said}"
    if len(means) > 4:
        return start.removesuffix(", ")
    (low, one), (_, other), (high, _), _ = means
    changes = (
        f"by {amount_apart(found, means[high, x] - means[low, x])} {weighed.where({factors[1].name: x})}"
        for x in (other, one)
    )
    return (
        f"{start}{from_to(factors[0], (low, high)).strip()} {words.noun} changed {listed(changes)}"
    )


def _difference(weighed: WeighedHypothesis) -> str:
    words = Words(weighed.found)
    more = weighed.decimals - words.decimals
    kind = "a difference" if len(weighed.factors) < 3 else "an interaction"
    said = f"{kind} of {amount_apart(weighed.found, weighed.result.estimate or 0, more)}"
    if weighed.result.t is None:
        said += " without exception"
    if not weighed.ends:
        return said
    low, high = (words.scale * each for each in weighed.ends)
    return f"{said}, {weighed.percent}% CI {text.bounds((low, high), weighed.decimals)}"


def _statistic(weighed: WeighedHypothesis) -> str:
    result = weighed.result
    if result.F is not None and result.df1 and result.df2:
        degrees = f"{text.degrees(result.df1)}, {text.degrees(result.df2)}"
        return f"{symbol('F')}({degrees}) = {fixed(result.F)}"
    if result.t is None or result.df is None or result.is_exact:
        return ""
    return f"{symbol('t')}({text.degrees(result.df)}) = {fixed(result.t)}"


def _test(weighed: WeighedHypothesis, is_one_of_many: bool) -> Iterator[str]:
    result, hypothesis = weighed.result, weighed.hypothesis
    assert result.p is not None and result.p_holm is not None
    if any(hypothesis.limits):
        yield f"against the {'nearer ' * (hypothesis.expect == 'same')}margin"
    yield _statistic(weighed)
    kind = ("exact " if result.t is None else "conservative ") * result.is_exact
    yield f"{kind}{'one-sided ' * (weighed.percent == 90)}{p_is(result.p)}"
    yield f"Holm's {p_is(result.p_holm)}" * is_one_of_many
    if result.F is not None and result.df1 and result.df2:
        yield f"{text.ETA} = {text.share(partial_eta_squared(result.F, result.df1, result.df2)[0])}"


def bayes_factor(log10: float) -> str:
    """The way round in which it is at least 1, such as "BF01 = 6.2"."""
    name, size = BF10 if log10 >= 0 else BF01, 10 ** min(abs(log10), 4)
    return (
        f"{name} > {MOST_SHOWN}" if size > MOST_SHOWN else f"{name} = {size:.{int(size < 99.95)}f}"
    )


def _evidence(weighed: WeighedHypothesis) -> str:
    if (log10 := weighed.result.log10_bf10) is None:
        return ""
    shown = round(10 ** min(abs(log10), 4), 1)
    strength = list(_STRENGTHS.values())[bisect.bisect(list(_STRENGTHS), shown) - 1]
    if (
        weighed.hypothesis.expect == "same"
    ):  # It weighs any difference against none, not the margin.
        side = "for some difference" if log10 > 0 else "for a difference of 0"
    else:
        side = f"{'for' if log10 > 0 else 'against'} the hypothesis"
    said = f"{strength} evidence {side}" if shown > 1 else "evidence for neither side"
    return f"{bayes_factor(log10)} ({said})"


def _figures(weighed: WeighedHypothesis, is_one_of_many: bool) -> str:
    difference = "" if weighed.result.estimate is None else _difference(weighed)
    test = ", ".join(filter(None, (*_test(weighed, is_one_of_many), _evidence(weighed))))
    if len(weighed.factors) > 1 and len(_means_by_levels(weighed)) > 4:
        found = ", ".join(filter(None, (difference, test)))
        return capital(", ".join(filter(None, (_means(weighed), f"the test gave {found}."))))
    return capital(f"{', '.join(filter(None, (_means(weighed), difference)))}; {test}.")


def _how_tested(every: list[WeighedHypothesis], references: str) -> Iterator[str]:
    results = [each.result for each in every]
    if all(each.p is None for each in results):
        return
    is_many, p = len(every) > 1, symbol("p")
    holm, bare = "Holm's " * is_many, "; intervals are uncorrected" * is_many
    over = f", over {all_of(len(every))} hypotheses" * is_many
    yield f"Support needs {holm}{p} < .05{over}{bare}{references}."
    if any(each.is_exact and each.t is not None for each in results):
        yield f"A conservative {symbol('p')} allows for results that are just wins and losses, or skewed."
    priors = [each.prior for each in results if each.prior]
    uses = {CONTRAST_SCALE: " for differences", EFFECT_SCALE: " for whole effects"}
    if scales := sorted({each.scale for each in priors}, reverse=True):
        said = listed(f"{round(x, 3)}{uses[x] * (len(scales) > 1)}" for x in scales)
        sided = ", truncated if one-sided" * any(each.side for each in priors)
        yield f"Bayes factors use the default JZS prior (Cauchy, scale {said}{sided})."


def _standing(dataset: Dataset, kind: Kind | None) -> Iterator[str]:
    if dataset.plan_changes:
        yield "The analysis plan was changed after the first participant had enrolled."
        for when, changes in itertools.groupby(dataset.plan_changes, lambda each: each.when):
            yield capital(f"{when}, {listed(each.what for each in changes)}.")
    elif kind is Kind.REAL:
        yield "The analysis plan was fixed before the first participant enrolled."
    elif kind is None and not dataset.simulated:  # Anyone's table has no history.
        yield text.gap("whether the plan was fixed before the data were collected")


def add_hypotheses(report: Report, analysis: Analysis, kind: Kind | None) -> None:
    """`kind` is that of a study's participants, and None for anyone's table."""
    dataset = analysis.dataset
    if not (every := [WeighedHypothesis(each, dataset) for each in analysis.hypotheses]):
        if dataset.plan_changes:
            report.heading("Analysis plan")
            report.say(*_standing(dataset, kind))
        return
    report.heading("Hypotheses")
    is_in_prose = len(every) <= _MOST_IN_PROSE
    for each in every:
        paragraph = report.say(each.opening)
        if is_in_prose and each.conclusion is not Conclusion.UNTESTED:
            paragraph.add(_figures(each, len(every) > 1))
        paragraph.add(*each.meaning())
    paragraph = report.say(*_standing(dataset, kind))
    section = report.supplement.heading("Hypotheses")
    table = add_verdicts_table(report.supplement if is_in_prose else report, every)
    add_tests_table(report.supplement, every)
    paragraph.add(*_how_tested(every, see(table * (not is_in_prose), section)))
