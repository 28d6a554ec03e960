"""What is asked about attempts, and how each gets its result.

Invariants:
- A match has one outcome. Its seats are completed in one write, once each has a completed result.
  Until then such a result is *held*: it is on its attempt's row, and the attempt is still live.
- Any other result ends the match for all its seats at once. The others' reason is `other_seat`, which
  costs no retry. Only when a party breaks up do some seats count without the rest, if the game ran to
  its end for all and just the leavers' logs are missing.
- A match has started for all its seats or for none, so all get the same seed at their next try.
"""

from collections.abc import Mapping

import msgspec
import sqlalchemy as sa

from drizzle.match import Ending, Reason, Result
from drizzle.network import BACKENDS
from study_app.design.kinds import kind_of
from study_app.design.statuses import LIVE, AttemptStatus, SessionStatus
from study_app.design.steps.pages import Rating
from study_app.design.steps.play import Play
from study_app.storage.database import Database, Transaction
from study_app.storage.models import Attempt, Match, now
from study_app.workflow.playing import matches
from study_app.workflow.playing.flags import attempt_flags, met_by_others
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
    """A browser game that we stopped waiting for does so too, until anything takes its place.

    One of several seats does not, because its match is over for the others.
    """
    if attempt.end_reason != Reason.DISCONNECTED or attempt.treatment.company.people > 1:
        return attempt.status in LIVE
    session = attempt.session
    step = session.participant.next_step
    is_next = isinstance(step, Play) and step.position == session.position
    is_last = session.tries[-1:] == [attempt]
    return kind_of(attempt.treatment).in_frame and is_next and is_last


def is_held(attempt: Attempt) -> bool:
    """Whether it has a completed result, which waits for those of the other seats."""
    return attempt.status in LIVE and attempt.ended_at is not None


def record(database: Database, attempt_id: int, result: Result) -> None:
    """Import one seat's result. Doing so twice changes nothing."""
    record_seats(database, {attempt_id: result})


def record_seats(database: Database, results: Mapping[int, Result]) -> None:
    """The same for several seats of one match, by attempt. Each that ended early keeps its own reason."""
    with database.write() as tx:
        found = ((tx.get(Attempt, key), result) for key, result in results.items())
        news = {each: result for each, result in found if each and _is_news(each, result)}
        if not news:
            return
        match = next(iter(news)).match
        endings = {each.status for each in news.values()}
        if endings == {Ending.COMPLETED} and any(
            each.status in LIVE and each not in news and not is_held(each)
            for each in match.attempts
        ):
            for attempt, result in news.items():
                _note(attempt, result)
            return
        close(match, news)
        if endings != {Ending.COMPLETED}:
            give_up_if_due(match.attempts[0].session)
        go_on(database, tx, match)


def _is_news(attempt: Attempt, result: Result) -> bool:
    if result.status == Ending.COMPLETED:
        return awaits_result(attempt) and not is_held(attempt)
    return attempt.status in LIVE


def close(match: Match, results: Mapping[Attempt, Result], *, for_all: bool = True) -> None:
    """Give each open seat its last status. `go_on` must follow.

    Unless `for_all`, which is only for a party's last match, a completed result counts whatever the
    others are.
    """
    seats = [each for each in match.attempts if each in results or each.status in LIVE]
    for attempt, result in results.items():
        _note(attempt, result)
    early = {each: one.status for each, one in results.items() if one.status != Ending.COMPLETED}
    started = any(each.started for each in seats)
    is_called_off = match.follows and not started and set(early.values()) == {Ending.INTERRUPTED}
    raised = {each: each.flags for each in seats}
    for attempt in seats:
        attempt.started = started
        attempt.flags = raised[attempt] + met_by_others(
            flag for other in seats if other is not attempt for flag in raised[other]
        )
        if is_called_off:
            attempt.cut_short(Reason.CALLED_OFF)
            attempt.detail = None
        elif attempt in early:
            attempt.status = AttemptStatus(early[attempt])
        elif early and for_all:
            attempt.cut_short(Reason.OTHER_SEAT)
        else:
            _complete(attempt)


def _note(attempt: Attempt, result: Result) -> None:
    """Store all of a result but its status."""
    session = attempt.session
    retries = sum(each.started for each in session.tries if each is not attempt)
    if result.rules_version is not None:  # An installed game may have been upgraded mid-study.
        attempt.treatment = attempt.treatment.changing("game", rules_version=result.rules_version)
    attempt.started = result.started
    attempt.end_reason, attempt.detail = str(result.reason), result.detail or None
    if result.score is not None or not kind_of(attempt.treatment).is_only_timed:
        attempt.score = result.score  # Otherwise the experimenter may have typed one during play.
    attempt.ticks = result.ticks
    attempt.duration_s, attempt.metrics = result.duration_s, result.metrics
    attempt.measurements = msgspec.to_builtins(result.measurements)
    own_ms = attempt.own_rtt_ms or 0
    delay = session.participant.plan.delay(attempt.treatment, own_ms)
    attempt.flags = attempt_flags(result, attempt.treatment, delay, retries, own_ms)
    attempt.ended_at = now()


def _complete(attempt: Attempt) -> None:
    attempt.status, session = AttemptStatus.COMPLETED, attempt.session
    if session.is_practice or attempt.trial == session.participant.plan.design.games_a_session:
        steps = session.participant.steps
        rated = any(isinstance(s, Rating) and s.position == session.position for s in steps)
        session.status = SessionStatus.PLAYED if rated else SessionStatus.DONE


def go_on(database: Database, tx: Transaction, ended: Match) -> None:
    """Move its players on, and call off the match that follows unless that is the next game of all."""
    for attempt in ended.attempts:
        move_on(database, tx, attempt.session.participant)
    for attempt in ended.attempts:
        if chained := matches.follower(tx, attempt):
            step = attempt.session.participant.next_step
            is_next = isinstance(step, Play) and step.position == chained.session.position
            if attempt.status is not AttemptStatus.COMPLETED or not is_next:
                matches.call_off(chained.match)
