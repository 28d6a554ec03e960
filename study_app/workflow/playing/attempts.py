"""What is asked about attempts, and how each gets its result."""

import msgspec
import sqlalchemy as sa

from drizzle.match import Ending, Reason, Result
from drizzle.network import BACKENDS
from study_app.design.kinds import kind_of
from study_app.design.statuses import LIVE, AttemptStatus, SessionStatus
from study_app.design.steps.pages import Rating
from study_app.design.steps.play import Play
from study_app.storage.database import Database, Transaction
from study_app.storage.models import Attempt, now
from study_app.workflow.playing import matches
from study_app.workflow.playing.flags import attempt_flags
from study_app.workflow.playing.launch import Launch, launch_of
from study_app.workflow.playing.setbacks import give_up_if_due
from study_app.workflow.procedure.progress import move_on

_LAST_STATUS = (
    sa.select(Attempt.status)
    .where(Attempt.session_id == sa.bindparam("session"))
    .order_by(Attempt.number.desc())
    .limit(1)
)


def with_status(database: Database, *statuses: AttemptStatus) -> list[Launch]:
    """The attempts that have one of these statuses, oldest first."""
    with database.read() as tx:
        query = sa.select(Attempt).where(Attempt.status.in_(statuses)).order_by(Attempt.id)
        return [launch_of(database.folder, attempt) for attempt in tx.scalars(query)]


def last_status(tx: Transaction, session_id: int) -> AttemptStatus | None:
    """The status of a session's latest attempt. Every game page asks, so this builds no objects."""
    return tx.connection().scalar(_LAST_STATUS, {"session": session_id})


def backends_used(database: Database) -> list[str]:
    with database.read() as tx:
        return [
            name for name in tx.scalars(sa.select(Attempt.backend).distinct()) if name in BACKENDS
        ]


def withdrawn(database: Database, attempt_id: int) -> bool:
    """Whether a withdrawal has ended or erased the attempt."""
    with database.read() as tx:
        attempt = tx.get(Attempt, attempt_id)
        return attempt is None or attempt.end_reason == Reason.WITHDRAWN


def awaits_result(attempt: Attempt) -> bool:
    """A browser game that we stopped waiting for does so too, until anything takes its place."""
    if attempt.end_reason != Reason.DISCONNECTED:
        return attempt.status in LIVE
    session = attempt.session
    step = session.participant.next_step
    is_next = isinstance(step, Play) and step.position == session.position
    is_last = session.tries[-1:] == [attempt]
    return kind_of(attempt.treatment).in_frame and is_next and is_last


def record(database: Database, attempt_id: int, result: Result) -> None:
    """Import a server's result. Doing so twice changes nothing."""
    with database.write() as tx:
        attempt = tx.get(Attempt, attempt_id)
        if attempt is None or not awaits_result(attempt):
            return
        if attempt.status not in LIVE and result.status is not Ending.COMPLETED:
            return
        if attempt.match.follows and result.status is Ending.INTERRUPTED and not result.started:
            result = Result.cut_short(Reason.CALLED_OFF)
        session = attempt.session
        retries = sum(each.started for each in session.tries if each is not attempt)
        if result.rules_version is not None:  # An installed game may have been upgraded mid-study.
            attempt.treatment = attempt.treatment.changing(
                "game", rules_version=result.rules_version
            )
        attempt.status, attempt.started = AttemptStatus(result.status), result.started
        attempt.end_reason, attempt.detail = str(result.reason), result.detail or None
        attempt.score, attempt.ticks = result.score, result.ticks
        attempt.duration_s, attempt.metrics = result.duration_s, result.metrics
        attempt.measurements = msgspec.to_builtins(result.measurements)
        own_ms = attempt.own_rtt_ms or 0
        delay = session.participant.plan.delay(attempt.treatment, own_ms)
        attempt.flags = attempt_flags(result, attempt.treatment, delay, retries, own_ms)
        attempt.ended_at = now()
        if result.status != Ending.COMPLETED:
            matches.interrupt_others(attempt)
            give_up_if_due(session)
        elif (
            session.is_practice or attempt.trial == session.participant.plan.design.games_a_session
        ):
            steps = session.participant.steps
            rated = any(isinstance(s, Rating) and s.position == session.position for s in steps)
            session.status = SessionStatus.PLAYED if rated else SessionStatus.DONE
        move_on(database, tx, session.participant)
        if chained := matches.follower(tx, attempt):
            step = session.participant.next_step
            is_next = isinstance(step, Play) and step.position == chained.session.position
            if result.status != Ending.COMPLETED or not is_next:
                matches.call_off(chained.match)
