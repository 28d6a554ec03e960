"""What may be a covariate: something that everyone has, and that no condition can have changed."""

from collections.abc import Callable, Collection, Mapping, Sequence

from study_app.design.analysis_plan import ANALYSIS, PRACTICE_SCORE
from study_app.design.hypotheses.fitting import find_name, names_like
from study_app.design.lessons import MODE
from study_app.design.plan import Plan
from study_app.design.questions.branching import rule_in_words
from study_app.design.questions.question import Question, Stage
from study_app.design.reading.problems import Problem, at
from study_app.design.settings import GAME


def fit_covariates(
    typed: Sequence[str], known: Collection[str], refusal: Callable[[str], str]
) -> list[str]:
    """Their true names. It reports each that is unknown or repeated, or has a `refusal`."""
    found: list[str] = []
    for number, each in enumerate(typed, 1):
        with at(key := f"{ANALYSIS}.covariates[{number}]"):
            offered = known if names_like(each, known) else [x for x in known if not refusal(x)]
            name = find_name(key, each, offered, "possible covariate")
            if why := "it is given twice." if name in found else refusal(name):
                raise Problem(key, f"{name} cannot be a covariate, because {why}")
            found.append(name)
    return found


def study_covariates(typed: Sequence[str], plan: Plan, lacks_score: Mapping[str, str]) -> list[str]:
    refusals = {
        each.name: _why_not_question(stage, each)
        for stage, asked in plan.study.reported.items()
        for each in asked
    }
    refusals[PRACTICE_SCORE] = _why_not_practice(plan, lacks_score)
    return fit_covariates(typed, refusals, refusals.__getitem__)


def _why_not_question(stage: Stage, question: Question) -> str:
    if stage != "before":
        return "it is asked after games, whose conditions may change the answer."
    if question.is_check:
        return "it is an attention check."
    if not (question.is_numeric or question.type == "choice"):
        return f"it is a {question.type} question, whose answer is neither a number nor one choice."
    if hidden := [each for each in question.parts if each.rules]:
        return f"it is asked only if {rule_in_words(hidden[0])}, so some people would lack it."
    return ""


def _why_not_practice(plan: Plan, lacks_score: Mapping[str, str]) -> str:
    """A study's only practice is the same for all, and its first go comes before any notice."""
    (game, *_), *others = plan.lessons
    if others:
        factor = GAME if len(plan.study.games) > 1 else MODE
        if factor in plan.design.between:
            return f"each group practises another {factor}, so the group changes that score."
        return f"each {factor} has its own practice, and some come after sessions."
    if not game.practice_seconds:
        return "game.practice_seconds is 0, so there is no practice."
    return lacks_score.get(game.name, "")
