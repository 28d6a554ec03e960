"""The columns that say where a row stands in the design: its block, trial, group or comparison."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from study_app.design.analysis_plan import PRACTICE_SCORE
from study_app.design.factors import Condition, show_condition
from study_app.design.orders.staircase import Bound, Judged, Walk, track_of
from study_app.design.steps.play import PRACTICE
from study_app.design.study import Study
from study_app.results.columns.column import Cell, Column, Source
from study_app.storage.models import Participant, Session, Version
from study_app.workflow.experimenter.versions import has_older_jitter, plan_as_met
from study_app.workflow.playing.flags import session_flags
from study_app.workflow.procedure.ordering import past_sessions

POOL = "study_pool"
BLOCK = Column(
    "block",
    "integer",
    "Which of the participant's blocks the session is in, from 1.",
    lambda s: s.session.block,
)
TRIAL = Column(
    "trial",
    "integer",
    "Which of its session's games this is, from 1.",
    lambda s: s.attempt.trial,
)


def group_as_met(participant: Participant) -> Condition | None:
    """Their party's group, seen from their own side of it."""
    if (index := participant.group_index) is None:
        return None
    plan = participant.plan
    if not plan.keeps_sides:
        return plan.groups[index].levels
    names = plan.between
    return {k: v for k, v in participant.ordered_sessions[0].condition.items() if k in names}


def _group(source: Source) -> Cell:
    levels = group_as_met(source.participant)
    return None if levels is None else show_condition(levels)


def group_columns(studies: Sequence[Study]) -> list[Column]:
    description = "The participant's level of each between-subject factor."
    column = Column("group", "string", description, _group)
    return [column] * any(study.settings.design.between for study in studies)


def _practice_score(source: Source) -> Cell:
    practice = source.participant.session_at(PRACTICE)
    return next((each.score for each in practice.completed), None) if practice else None


FIRST_PRACTICE = Column(
    PRACTICE_SCORE,
    "number",
    "The score of their first go at the first practice, which is a covariate of the analysis plan.",
    _practice_score,
)


def pool_columns(versions: Sequence[Version]) -> list[Column]:
    description = "Those who share it met the same conditions, game and apparatus."
    column = Column(POOL, "string", description, lambda s: plan_as_met(s.participant).pool)
    plans = [each.plan for each in versions]
    return [column] * (len({each.pool for each in plans}) > 1 or any(map(has_older_jitter, plans)))


def averaged(columns: list[Column], studies: Sequence[Study]) -> list[Column]:
    """The mean of several trials' counts is not a whole number."""
    if all(study.settings.design.trials == 1 for study in studies):
        return columns
    return [
        each._replace(type="number") if each.type == "integer" and each.name != "seed" else each
        for each in columns
    ]


def staircase_of(participant: Participant) -> Walk | None:
    stairs = participant.plan.design.staircase
    return track_of(stairs, past_sessions(participant)) if stairs else None


_THRESHOLD = (
    "The least level that they could tell from the reference: the mean level at their reversals, "
    "without the first two. With a threshold_bound, it is that bound."
)
_BOUND = (
    "Empty if the staircase found the threshold. Otherwise above or below: the true threshold lies on "
    "that side of the one given."
)


def staircase_columns(studies: Sequence[Study]) -> list[Column]:
    def of_walk(value: Callable[[Walk], Cell]) -> Callable[[Source], Cell]:
        return lambda s: value(walk) if (walk := staircase_of(s.participant)) else None

    turns = "How often their staircase turned round."
    return [
        Column("threshold", "number", _THRESHOLD, of_walk(lambda walk: walk.threshold)),
        Column("threshold_bound", "string", _BOUND, of_walk(lambda walk: walk.bound)),
        Column("reversals", "integer", turns, of_walk(lambda walk: len(walk.reversals))),
    ] * any(study.settings.design.staircase for study in studies)


class ComparisonRow(NamedTuple):
    participant: Participant
    session: Session
    comparison: Judged
    threshold: float | None
    bound: Bound | None


def comparisons_of(participant: Participant) -> Iterator[ComparisonRow]:
    if track := staircase_of(participant):
        threshold = track.threshold
        for session, each in zip(participant.ordered_sessions, track.comparisons, strict=True):
            yield ComparisonRow(participant, session, each, threshold, track.bound)


COMPARISON = [
    Column(
        "comparison",
        "integer",
        "Its place in the staircase, from 1. The other tables call this position.",
        lambda c: c.session.position,
    ),
    Column(
        "level",
        "number",
        "The level of the staircase's factor.",
        lambda c: c.session.condition[c.participant.plan.design.staircase.factor],
    ),
    Column(
        "correct",
        "boolean",
        "Whether they picked the game that had the level. Empty if they did not answer.",
        lambda c: c.comparison.correct,
    ),
    Column(
        "reversal",
        "boolean",
        "Whether the level turned round after this answer.",
        lambda c: c.comparison.reversal,
    ),
    Column(
        "factor",
        "string",
        "What the staircase varied.",
        lambda c: c.participant.plan.design.staircase.factor,
    ),
    Column(
        "reference",
        "number",
        "The factor's level in the other game.",
        lambda c: c.participant.plan.design.staircase.reference,
    ),
    Column(
        "level_trial",
        "integer",
        "Which of the two games had the level: 1 or 2.",
        lambda c: c.session.level_trial,
    ),
    Column(
        "flags",
        "string",
        "Those of both games, as for a session.",
        lambda c: ";".join(session_flags(c.session)),
    ),
    Column("threshold", "number", _THRESHOLD, lambda c: c.threshold),
    Column("threshold_bound", "string", _BOUND, lambda c: c.bound),
]
