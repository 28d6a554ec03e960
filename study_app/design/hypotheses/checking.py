"""Checks a plan against the study that is to test it, and gives it the study's own names."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec import UNSET, structs

from study_app.design.analysis_plan import AnalysisTable, Hypothesis
from study_app.design.factors import Condition, show_condition, show_level
from study_app.design.hypotheses.cells import cells_of, narrowed
from study_app.design.hypotheses.covariates import study_covariates
from study_app.design.hypotheses.fitting import fit_all, names_like, require_room
from study_app.design.hypotheses.outcomes import (
    SCORE,
    PlannedOutcome,
    conditions_of,
    factors_of,
    names_metrics_later,
    of_game,
    outcomes_of,
)
from study_app.design.lessons import MODE, Lesson, lesson_number
from study_app.design.plan import Plan
from study_app.design.questions.branching import is_met, rule_in_words
from study_app.design.questions.question import Question
from study_app.design.reading.problems import Problem
from study_app.design.reading.values import show
from study_app.design.settings import GAME


class GameYields(NamedTuple):
    """What only each game's own files tell. Where it is not known, nothing is refused for it."""

    metrics: Mapping[tuple[str, str], Collection[str]] = {}  # by game, and mode or ""
    lacks_score: Mapping[str, str] = {}  # by game, a sentence on why


def with_analysis(plan: Plan, written: AnalysisTable, yields: GameYields) -> Plan:
    """It reports whatever the study cannot do, and leaves that out."""
    table = _checked(written, plan, yields)
    is_empty = table == AnalysisTable()  # That is no plan, and must not make a new version.
    settings = structs.replace(plan.study.settings, analysis=UNSET if is_empty else table)
    return Plan(structs.replace(plan.study, settings=settings))


def _checked(written: AnalysisTable, plan: Plan, yields: GameYields) -> AnalysisTable:
    outcomes = outcomes_of(plan)
    if any(names_metrics_later(plan.study, each) for each in plan.study.games.values()):
        for name in (each.outcome for each in written.hypotheses):
            if name.startswith("game_") or not names_like(name, outcomes):
                outcomes.setdefault(name, of_game(plan, name))

    def testable(hypothesis: Hypothesis, key: str) -> Hypothesis:
        outcome = outcomes[hypothesis.outcome]
        _require_dependence(hypothesis, key, outcome, plan)
        conditions = conditions_of(plan, outcome.over)
        hypothesis = narrowed(hypothesis, key, conditions)
        cells = cells_of(hypothesis, conditions)
        if outcome.question:
            _require_asked(outcome.question, key, cells, outcome.over)
            require_room(hypothesis, key, outcome.question.parts[0].limits, outcome.is_yes_or_no)
        elif outcome.metric:
            lesson = _only_lesson(hypothesis, key, cells, plan)
            _require_given(outcome.metric, key, lesson, plan, yields)
        return hypothesis

    hypotheses = fit_all(written.hypotheses, factors_of(plan), outcomes, testable)
    covariates = study_covariates(written.covariates, plan, yields.lacks_score)
    return AnalysisTable(hypotheses=hypotheses, covariates=covariates, exclude=written.exclude)


def _require_dependence(
    hypothesis: Hypothesis, key: str, outcome: PlannedOutcome, plan: Plan
) -> None:
    name, stairs = hypothesis.outcome, plan.design.staircase
    if outcome.refusal:
        raise Problem(f"{key}.outcome", f"{name} {outcome.refusal}.")
    for part, factors in (("factor", hypothesis.factors), ("at", hypothesis.at)):
        for factor in factors:
            if stairs and factor == stairs.factor:
                raise Problem(
                    f"{key}.{part}",
                    f"The staircase varies {factor}, so each person meets other levels of it. "
                    "A hypothesis can compare the threshold between groups.",
                )
            if factor not in outcome.over:
                message = (
                    f"{name} {outcome.limited}, so it has no value for each level of {factor}."
                )
                raise Problem(f"{key}.{part}", message)


def _require_asked(
    question: Question, key: str, cells: Sequence[Condition], over: list[str]
) -> None:
    for item in question.parts:
        rules = [(name, levels) for name, levels in item.rules.items() if name in over]
        for cell in cells:
            if not is_met(rules, cell):
                raise Problem(
                    f"{key}.outcome",
                    f"{item.name} is asked only if {rule_in_words(item)}, and so not where "
                    f"{show_condition(cell)}. Use compare and at to keep to where it is asked.",
                )


def _only_lesson(
    hypothesis: Hypothesis, key: str, cells: Sequence[Condition], plan: Plan
) -> Lesson:
    """Each game's or mode's own figures are analysed apart."""
    numbers = (
        lesson_number(plan.lessons, str(each.get(GAME, "")), str(each.get(MODE, "")))
        for each in cells
    )
    first, *others = (plan.lessons[each] for each in dict.fromkeys(numbers))
    if not others:
        return first
    factor = GAME if any(each.game.name != first.game.name for each in others) else MODE
    why = f"Each {factor}'s {hypothesis.outcome} has a scale of its own"
    if factor in hypothesis.factors:
        raise Problem(f"{key}.factor", f"{why}, so they cannot be compared. A rating can be.")
    example = show(show_level(cells[0][factor]))
    raise Problem(f"{key}.at", f"{why}. Say which is meant, as in at = {{ {factor} = {example} }}.")


def _require_given(metric: str, key: str, lesson: Lesson, plan: Plan, yields: GameYields) -> None:
    game = lesson.game
    if metric == SCORE:
        if why := yields.lacks_score.get(game.name):
            raise Problem(f"{key}.outcome", f"There will be no score, because {why}")
    elif not names_metrics_later(plan.study, game):
        own = yields.metrics.get((game.name, lesson.mode), plan.study.metrics)
        if metric not in own:
            where = f"The {lesson.mode} mode of {game.name}" if lesson.mode else game.name
            message = f"{where} has no metric {metric}. It gives: {', '.join([SCORE, *own])}."
            raise Problem(f"{key}.outcome", message)
