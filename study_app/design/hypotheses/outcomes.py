"""What a study will measure, and which factors each outcome can depend on, before there is any data."""

from collections.abc import Iterator
from typing import NamedTuple

from study_app.design.chosen_game import ChosenGame
from study_app.design.factors import Condition, distinct
from study_app.design.hypotheses.reading import Levels
from study_app.design.plan import Plan
from study_app.design.questions.branching import behind, by_name
from study_app.design.questions.question import Question, Stage
from study_app.design.settings import VISIT
from study_app.design.study import Study
from study_app.design.treatment import BUILT_IN

SCORE, THRESHOLD = "score", "threshold"


class PlannedOutcome(NamedTuple):
    over: list[str]  # the factors that it can depend on
    limited: str = ""  # a clause on why those are not all
    refusal: str = ""  # a clause on why no hypothesis can be about it
    question: Question | None = None
    metric: str = ""  # the game's own name for it, if it is the score or a metric

    @property
    def is_yes_or_no(self) -> bool:
        return bool(self.question and self.question.no_and_yes)


def factors_of(plan: Plan) -> Levels:
    """Those with only one level too."""
    visits = list(range(1, plan.design.visit_count + 1))
    return plan.levels | ({VISIT: visits} if visits[1:] else {})


def conditions_of(plan: Plan, over: list[str]) -> list[Condition]:
    """Those of every visit, told apart only by these factors."""
    visits = [{VISIT: each} for each in factors_of(plan).get(VISIT, ())] or [{}]
    every = (each | visit for each in plan.conditions for visit in visits)
    return distinct({name: each[name] for name in over if name in each} for each in every)


def names_metrics_later(study: Study, game: ChosenGame) -> bool:
    """Whether we learn the game's metrics only when it is played."""
    return not study.kind(game).declares_metrics and game.name not in BUILT_IN


def of_game(plan: Plan, metric: str) -> PlannedOutcome:
    refusal = f"is not analysed in a staircase, whose outcome is the {THRESHOLD}"
    over = list(factors_of(plan))
    return PlannedOutcome(over, refusal=refusal * bool(plan.design.staircase), metric=metric)


def outcomes_of(plan: Plan) -> dict[str, PlannedOutcome]:
    """Those that are known, with every question. A metric whose name is taken has its column's."""
    study, found = plan.study, {}
    if plan.design.staircase:
        found[THRESHOLD] = PlannedOutcome(sorted(plan.between), "is one number for each person")
    for metric in (SCORE, *study.metrics):
        name = f"{metric}_measured" if metric in plan.levels else metric
        is_taken = name in found or name in study.answer_names
        found["game_" * is_taken + name] = of_game(plan, metric)
    for stage, asked in study.reported.items():
        found |= {each.name: _of_question(plan, stage, each) for each in asked}
    return found


def _of_question(plan: Plan, stage: Stage, question: Question) -> PlannedOutcome:
    between = sorted(plan.between)
    over, limited = {
        "session": (list(factors_of(plan)), ""),
        "block": ([*between, plan.design.block_by, VISIT], "is asked only after each block"),
    }.get(stage, (between, "is asked only once, at the end"))
    return PlannedOutcome(over, limited, next(_refusals(plan, stage, question), ""), question)


def _refusals(plan: Plan, stage: Stage, question: Question) -> Iterator[str]:
    study = plan.study
    if question.is_check:
        yield "is an attention check"
    if stage == "before":
        yield "is asked before the games, so no factor can change it. It could be a covariate"
    if stage == "session" and plan.design.staircase:
        yield of_game(plan, SCORE).refusal
    if not (question.is_numeric or question.no_and_yes):
        yield f"is a {question.type} question, whose answer is neither a number nor one of two"
    known, before = by_name(study.questions), {each.name for each in study.questions["before"]}
    deciding = {name for each in question.parts for name in behind(each, known) if name in known}
    if later := sorted(deciding - before):
        yield (
            f"is asked only after some answers to {' and '.join(later)}, so who answers it can "
            "differ between conditions"
        )
