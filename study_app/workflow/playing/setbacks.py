"""What follows when a game does not reach its end.

Only a game that the player's own side interrupted after tick 0 spends one of their retries, because
only then could they have chosen to leave it. Every other setback is free, so there is a way out of
those too: it is offered after a few, and taken for them if the game keeps failing outright.

Retries are each player's own, but a session is given up for their whole party, which so stays at
one position. Whoever stops breaks the party up.
"""

from enum import StrEnum, auto
from typing import NamedTuple

from drizzle.match import Reason
from study_app.design.statuses import AttemptStatus, ParticipantStatus, SessionStatus
from study_app.design.steps.play import Play
from study_app.storage.database import Database
from study_app.storage.models import Attempt, Participant, Session
from study_app.workflow.procedure import parting
from study_app.workflow.procedure.progress import end, move_on, reopen

MAX_RETRIES = 2
_OFFER_TO_STOP_AT, _STOP_AT = 3, 6
_OUTAGES = Reason.SERVER_STOPPED, Reason.SERVER_STALLED, Reason.GATEWAY_STOPPED, Reason.NODE_LOST


class Setback(StrEnum):
    INTERRUPTED = auto()  # The only one that spends a retry.
    NOT_BEGUN = auto()
    OUTAGE = auto()
    FAILURE = auto()
    OTHER_PLAYER = auto()


class Trouble(NamedTuple):
    """What a session's page tells a participant who has to play it again."""

    last: Setback
    is_last_try: bool
    may_stop: bool


def _setback(attempt: Attempt) -> Setback | None:
    if attempt.status is AttemptStatus.FAILED:
        return Setback.FAILURE
    if attempt.status is not AttemptStatus.INTERRUPTED or attempt.was_called_off:
        return None
    if attempt.end_reason in _OUTAGES:
        return Setback.OUTAGE
    if attempt.end_reason == Reason.OTHER_SEAT:
        causes = [_setback(e) for e in attempt.match.attempts if e.end_reason != Reason.OTHER_SEAT]
        ours = (each for each in (Setback.FAILURE, Setback.OUTAGE) if each in causes)
        return next(ours, Setback.OTHER_PLAYER)
    return Setback.INTERRUPTED if attempt.started else Setback.NOT_BEGUN


def _setbacks(session: Session) -> list[Setback]:
    """Each trial starts with none."""
    return [found for each in session.tries if (found := _setback(each))]


def trouble(session: Session) -> Trouble | None:
    if not (setbacks := _setbacks(session)):
        return None
    spent = setbacks.count(Setback.INTERRUPTED)
    return Trouble(setbacks[-1], spent == MAX_RETRIES, len(setbacks) - spent >= _OFFER_TO_STOP_AT)


def give_up_if_due(session: Session) -> None:
    """Call this when a match has just ended without a result, and then move every member on."""
    participant = session.participant
    sessions = [each for one in participant.players if (each := one.session_at(session.position))]
    if any(_setbacks(each).count(Setback.INTERRUPTED) > MAX_RETRIES for each in sessions):
        for each in (each for each in sessions if each.status is SessionStatus.PENDING):
            each.status = SessionStatus.MISSING
    elif stopped := [each.participant for each in sessions if _keeps_failing(each)]:
        for member in stopped:
            end(member, ParticipantStatus.STOPPED)
        if participant.party and parting.is_needed(participant):
            parting.mark_broken(participant.party, stopped)


def _keeps_failing(session: Session) -> bool:
    """Whether its match has failed too often, and in this very seat the last time."""
    failures = _setbacks(session).count(Setback.FAILURE)
    played = [each for each in session.tries if _setback(each)]
    return (
        [each.status for each in played[-1:]] == [AttemptStatus.FAILED]
        and failures % _STOP_AT == 0  # Trying again gives as many more.
        and session.participant.status is ParticipantStatus.ACTIVE
    )


def stop(database: Database, participant_id: int) -> None:
    """Take the way out, if it is on offer."""
    with database.write() as tx:
        participant = tx.get_one(Participant, participant_id)
        step = participant.next_step
        session = participant.session_at(step.position) if isinstance(step, Play) else None
        found = trouble(session) if session and not session.live else None
        if not (session and found and found.may_stop):
            return
        if found.last is Setback.OTHER_PLAYER:  # It is the other who keeps leaving.
            seats = [each for each in session.tries if _setback(each)][-1].match.attempts
            gone = [e.session.participant for e in seats if e.end_reason != Reason.OTHER_SEAT]
        else:
            gone = [participant]
            end(participant, ParticipantStatus.STOPPED)
        if participant.party and parting.is_needed(participant):
            parting.break_up(database, tx, participant.party, gone)


def try_again(database: Database, participant_id: int) -> None:
    with database.write() as tx:
        participant = tx.get_one(Participant, participant_id)
        if participant.may_try_again:
            reopen(participant)
            move_on(database, tx, participant)
