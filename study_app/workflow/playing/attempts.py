"""An attempt's life in the database: a page requests it, and the orchestrator does the rest."""

import secrets

import msgspec
import sqlalchemy as sa

from drizzle.engine import digest
from drizzle.match import Ending, Reason, Result
from drizzle.network import BACKENDS
from study_app.design.kinds import kind_of
from study_app.design.statuses import LIVE, AttemptStatus, SessionStatus, require_move
from study_app.design.steps.pages import Rating
from study_app.design.steps.play import Play
from study_app.storage.database import Database, Transaction
from study_app.storage.models import VIRTUAL_BACKEND, Attempt, Session, now
from study_app.workflow.lookup import load
from study_app.workflow.playing.flags import attempt_flags
from study_app.workflow.playing.launch import Launch, launch_of
from study_app.workflow.playing.setbacks import give_up_if_due
from study_app.workflow.procedure.progress import move_on
from study_app.workflow.procedure.screening import own_round_trip

_LIVE = sa.select(Attempt.id, Attempt.status).where(Attempt.status.in_(LIVE))
_LAST_STATUS = (
    sa.select(Attempt.status)
    .where(Attempt.session_id == sa.bindparam("session"))
    .order_by(Attempt.number.desc())
    .limit(1)
)


def game_seed(session: Session, retry: int) -> int:
    """Every game of every participant has its own, and the condition plays no part in it. So a hard
    seed is only noise: it can pass neither for an effect of a condition, nor for learning."""
    participant = session.participant
    return digest(f"{participant.seed}/{participant.code}", session.position, retry) % 2**31


def request(
    database: Database,
    participant_id: int,
    position: int | None,
    *,
    virtual: bool = False,
    own_rtt_ms: float | None = None,
) -> Launch | None:
    """The session's live attempt, which is made if there is none.

    It gives None if playing that session is not the participant's next step. The orchestrator
    leaves a virtual attempt to the caller.
    """
    with database.write() as tx:
        participant = load(tx, participant_id)
        step, session = participant.next_step, participant.session_at(position)
        if session is None or not isinstance(step, Play) or step.position != position:
            return None
        if session.live:
            return launch_of(database.folder, session.live)
        own_rtt_ms = own_round_trip(participant, own_rtt_ms)
        attempt = add(session, session.trials_played + 1, own_rtt_ms, virtual=virtual)
        tx.flush()
        return launch_of(database.folder, attempt)


def add(
    session: Session,
    trial: int,
    own_rtt_ms: float | None,
    *,
    virtual: bool = False,
    follows: Attempt | None = None,
) -> Attempt:
    retry = sum(earlier.started or earlier is follows for earlier in session.attempts)
    treatment = session.planned_for(trial).as_played_now()
    # A browser game has no server to wait for.
    live = AttemptStatus.READY if kind_of(treatment).in_frame else AttemptStatus.REQUESTED
    attempt = Attempt(
        number=len(session.attempts) + 1,
        trial=trial,
        follows=follows.id if follows else None,
        treatment=treatment,
        retry=retry,
        seed=game_seed(session, retry),
        status=AttemptStatus.VIRTUAL if virtual else live,
        backend=VIRTUAL_BACKEND if virtual else None,
        own_rtt_ms=own_rtt_ms,
        ticket=secrets.token_urlsafe(24),
    )
    session.attempts.append(attempt)
    return attempt


def follower(tx: Transaction, attempt: Attempt) -> Attempt | None:
    """The live attempt that is chained to this one."""
    query = sa.select(Attempt).where(Attempt.status.in_(LIVE), Attempt.follows == attempt.id)
    return tx.scalar(query)


def call_off(attempt: Attempt) -> None:
    """End a chained attempt before its play begins. That is no setback, and needs no explaining."""
    if attempt.status in LIVE:
        attempt.status, attempt.end_reason = AttemptStatus.INTERRUPTED, str(Reason.CALLED_OFF)
        attempt.ended_at = now()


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


def live_statuses(database: Database) -> dict[int, AttemptStatus]:
    """Each live attempt's status, by its id. The orchestrator asks often, so this builds no objects."""
    with database.read() as tx:
        return {row.id: row.status for row in tx.connection().execute(_LIVE)}


def withdrawn(database: Database, attempt_id: int) -> bool:
    """Whether a withdrawal has ended or erased the attempt."""
    with database.read() as tx:
        attempt = tx.get(Attempt, attempt_id)
        return attempt is None or attempt.end_reason == Reason.WITHDRAWN


def move(
    database: Database,
    attempt_id: int,
    old: AttemptStatus,
    new: AttemptStatus,
    backend: str | None = None,
) -> bool:
    """Change an attempt's status if it still is `old`, and say whether it was.

    `backend` is the one that now delays its path. It takes the place of "system" in the treatment.
    """
    require_move(old, new)
    with database.write() as tx:
        attempt = tx.get(Attempt, attempt_id)
        if attempt is None or attempt.status != old:
            return False
        attempt.status = new
        if backend:
            attempt.backend = backend
            attempt.treatment = attempt.treatment.as_played_now().changing(
                "network", backend=backend
            )
        return True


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
        if attempt.follows and result.status is Ending.INTERRUPTED and not result.started:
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
            give_up_if_due(session)
        elif (
            session.is_practice or attempt.trial == session.participant.plan.design.games_a_session
        ):
            steps = session.participant.steps
            rated = any(isinstance(s, Rating) and s.position == session.position for s in steps)
            session.status = SessionStatus.PLAYED if rated else SessionStatus.DONE
        move_on(database, tx, session.participant)
        if chained := follower(tx, attempt):
            step = session.participant.next_step
            is_next = isinstance(step, Play) and step.position == chained.session.position
            if result.status != Ending.COMPLETED or not is_next:
                call_off(chained)
