"""How many participants or parties each hypothesis of a study's plan needs."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from study_app.analysis.dataset import Dataset
from study_app.analysis.planning.chance import Prospect
from study_app.analysis.planning.comparison import Compared, UnplannableError, compared_in
from study_app.analysis.planning.pilot import Spread, pilot_of
from study_app.analysis.planning.power import MOST
from study_app.analysis.statistics.whole_numbers import Shares, least_error
from study_app.design.analysis_plan import Hypothesis
from study_app.design.hypotheses.outcomes import PlannedOutcome, of_game, outcomes_of
from study_app.design.plan import Plan
from study_app.design.settings import VISIT
from study_app.design.wording.numerals import in_full
from study_app.errors import StudyError


@dataclass
class Requirement:
    """As much as could be worked out for one hypothesis."""

    hypothesis: Hypothesis
    is_yes_or_no: bool
    effect: float | None
    compared: Compared | None = None
    spread: Spread | None = None  # if it is the pilot's
    visits: int | None = None  # over which that was taken, if the study has more
    no_spread: str = ""  # why the pilot gives none
    seen: float | None = None  # the pilot's difference, if the hypothesis has no effect
    prospect: Prospect | None = None
    least: int | None = None  # participants or parties, as is the next
    at_highest: int | None = None  # if the SD is at the upper end of its interval
    problem: str = ""  # why there is no answer, unless it is for want of an effect or a spread

    @property
    def sd(self) -> float | None:
        return self.spread.sd if self.spread else self.hypothesis.sd


def needs_of(
    plan: Plan, read_pilot: Callable[[], Dataset], alpha: float, power: float
) -> list[Requirement]:
    """`alpha` is each test's. `read_pilot` is called only for what the plan leaves open, and may
    raise a `UnplannableError`."""
    table, outcomes, needs = plan.study.settings.analysis, outcomes_of(plan), []
    for hypothesis in table.hypotheses if table else ():
        outcome = outcomes.get(hypothesis.outcome) or of_game(plan, hypothesis.outcome)
        needs.append(need := Requirement(hypothesis, outcome.is_yes_or_no, _effect(hypothesis)))
        try:
            need.compared = compared_in(plan, hypothesis, outcome)
        except UnplannableError as error:
            need.problem = str(error)
            continue
        if need.effect is None or need.sd is None:
            _consult_pilot(need, plan, outcome, read_pilot)
        _require_possible(need, outcome)
        if prospect := _prospect(need, plan, outcome):
            need.prospect, need.least = prospect, prospect.needed(alpha, power)
            if need.least is None:
                units = "participants" if plan.study.players == 1 else "parties"
                need.problem = f"With so much spread, it needs over {MOST:,} {units}."
            elif need.spread:
                worse = prospect._replace(sd=max(need.spread.highest, prospect.sd))
                need.at_highest = worse.needed(alpha, power)
    return needs


def _effect(hypothesis: Hypothesis) -> float | None:
    """The second level minus the first. Where `expect` gives the direction, its sign plays no part."""
    effect, (low, high) = hypothesis.effect, hypothesis.limits
    if hypothesis.margin is None:
        if effect == 0:
            raise StudyError(
                f"{hypothesis.name} has effect = 0, and no sample can find that. Give the least "
                'difference that is worth finding. To show that there is none, use expect = "same".'
            )
        return effect and abs(effect) * (-1 if hypothesis.expect == "lower" else 1)
    effect = effect or 0.0
    if (low is not None and effect <= low) or (high is not None and effect >= high):
        ends = (("above", low), ("below", high))
        allowed = " and ".join(f"{word} {in_full(end)}" for word, end in ends if end is not None)
        raise StudyError(
            f"{hypothesis.name} has effect = {in_full(effect)}, at which it would be false. With a "
            f"margin, effect is the true difference that you assume, so it must be {allowed}. "
            "Without it, 0 is assumed."
        )
    return effect


def _require_possible(need: Requirement, outcome: PlannedOutcome) -> None:
    hypothesis, question = need.hypothesis, outcome.question
    low, high = question.limits if question and question.parts == [question] else (None, None)
    if need.is_yes_or_no:
        low, high = 0, 1
    if low is None or high is None:
        return
    widest = (high - low) * 2 ** (len(hypothesis.factors) - 1)
    for key, value in (("effect", hypothesis.effect), ("sd", hypothesis.sd)):
        if value and abs(value) > widest:
            why = (
                f"is a yes or a no, so {key} is a share, such as 0.1 for 10 percentage points"
                if need.is_yes_or_no
                else f"runs only from {in_full(low)} to {in_full(high)}"
            )
            said = f"{hypothesis.name} has {key} = {in_full(value)}"
            raise StudyError(f"{said}, but {hypothesis.outcome} {why}.")


def _consult_pilot(
    need: Requirement, plan: Plan, outcome: PlannedOutcome, read_pilot: Callable[[], Dataset]
) -> None:
    """A pilot seldom has every visit. A mean over fewer varies no less, so those that it has will do."""
    hypothesis, every = need.hypothesis, plan.design.visit_count
    is_averaged = VISIT in outcome.over and VISIT not in (*hypothesis.factors, *hypothesis.at)
    for visits in range(every, 0, -1) if is_averaged else [every]:
        try:
            compared = compared_in(plan, hypothesis, outcome, visits)
            pilot = pilot_of(read_pilot(), hypothesis, compared)
            need.is_yes_or_no |= bool(pilot.outcome.answers)
            if need.effect is None:
                need.seen = pilot.difference(hypothesis)
            if need.sd is None:
                need.spread, need.visits = pilot.spread(), visits if visits < every else None
        except UnplannableError as error:
            need.no_spread = str(error)
        else:
            if need.spread or need.seen is not None:
                return


def _prospect(need: Requirement, plan: Plan, outcome: PlannedOutcome) -> Prospect | None:
    if need.effect is None or need.sd is None or need.compared is None:
        return None
    prospect = Prospect(need.compared.shape, need.hypothesis.limits, need.effect, need.sd)
    if (least := _least_sd(prospect, need.compared, plan, outcome)) > need.sd:
        prospect = prospect._replace(sd=least)
    if (
        need.hypothesis.compare
        and need.compared.is_between
        and (table := plan.study.settings.analysis)
    ):
        prospect = prospect._replace(family=len(table.hypotheses))
    if spread := need.spread:
        return prospect._replace(covariates=spread.slopes, epsilon=spread.epsilon, jump=spread.jump)
    return prospect._replace(covariates=_slopes(plan) * need.compared.is_between)


def _slopes(plan: Plan) -> int:
    """How many the plan's covariates take. A choice takes one for each category but the first."""
    table, asked = plan.study.settings.analysis, plan.study.reported["before"]
    counts = {each.name: len(each.choices) - 1 for each in asked if not each.is_numeric}
    return sum(counts.get(name, 1) for name in table.covariates) if table else 0


def _least_sd(prospect: Prospect, compared: Compared, plan: Plan, outcome: PlannedOutcome) -> float:
    """Against a margin, the test gives answers in whole numbers no less error than this does."""
    question, design, effect = outcome.question, plan.design, prospect.effect
    limits = [each for each in prospect.limits if each]
    if not (limits and question and (question.points or question.no_and_yes)):
        return 0
    answers = design.repetitions if design.rate == "every" and not outcome.limited else 1
    answers *= 1 if plan.other_factors else plan.study.players
    sizes = np.ones(compared.shape.used, int)

    def shares() -> Shares:
        """Those that have this effect and this SD."""
        half = np.array([effect, -effect]) / 2
        if not compared.is_between:
            return Shares((min(prospect.sd**2 + effect**2, 1) / 2 + half).clip(0), sizes)
        middle = 0.5 + math.sqrt(max(0.25 - prospect.sd**2 - effect**2 / 4, 0))
        return Shares((middle - half).clip(0, 1), sizes)

    nearest = min(limits, key=lambda each: abs(effect - each))
    yes_or_no = shares if question.no_and_yes else None
    error = least_error(nearest, compared.weights, answers, sizes, compared.is_between, yes_or_no)
    return error / math.sqrt(compared.shape.weight)
