"""Having a session played again, and taking that back. Both go for the whole party.

Nothing is lost by a redo. The session's result and ratings stay on its attempt, and the rest of
what it changes is kept in `before_redo`, from which an undo puts everything back.
"""

from datetime import datetime

import msgspec

from study_app.design.statuses import AttemptStatus, ParticipantStatus, SessionStatus
from study_app.errors import StudyError
from study_app.storage.database import Database, Transaction
from study_app.storage.models import Answer, Participant, Session
from study_app.workflow.experimenter.changes import log, playing_here
from study_app.workflow.procedure import debriefing, parting
from study_app.workflow.procedure.progress import move_on, reopen


class _Before(msgspec.Struct):
    status: SessionStatus
    rated_at: datetime | None
    redone_after: int
    finished_at: datetime | None  # the participant's, if only redos keep them from being finished


def redo(database: Database, participant_id: int, position: int) -> None:
    with database.write() as tx:
        participant = playing_here(tx, participant_id)
        if not can_redo(participant):
            raise StudyError(
                f"{participant.code}'s party has lost a player, so no session can be played again."
            )
        for each in participant.players:
            _redo(database, tx, each, position)


def can_redo(participant: Participant) -> bool:
    """Someone alone can be asked back however they ended, but a party needs all its members."""
    if participant.party_size == 1 or participant.party is None:
        return True
    return not participant.party.broke_up_at and parting.missing_members(participant) is None


def _redo(database: Database, tx: Transaction, participant: Participant, position: int) -> None:
    session = _idle_session(participant, position)
    if session.status is SessionStatus.PENDING:
        return
    if participant.plan.order.adaptive:
        raise StudyError("A comparison cannot be redone, because later levels depend on it.")
    if session.visit < participant.visit:
        raise StudyError(
            f"Session {position} belongs to visit {session.visit}, and {participant.code} has "
            "begun a later one. Played now, it would count for the wrong day."
        )
    before = _Before(
        session.status, session.rated_at, session.redone_after, _finished_at(participant)
    )
    rated = {each.name for each in participant.study.questions["session"]}
    answers = [a for a in participant.answers if a.position == position and a.question in rated]
    if counted := session.completed:
        counted[-1].replaced_answers = {each.question: each.value for each in answers}
    for attempt in counted:
        attempt.status = AttemptStatus.REPLACED
    for answer in answers:
        participant.answers.remove(answer)
    session.status, session.rated_at = SessionStatus.PENDING, None
    session.redone_after = len(session.attempts)
    session.before_redo = msgspec.to_builtins(before)
    debriefing.repeat_notice(participant, session)
    if participant.status in (ParticipantStatus.FINISHED, ParticipantStatus.BETWEEN_VISITS):
        reopen(participant)
    move_on(database, tx, participant)
    log(tx, f"ordered session {position} redone", participant)


def can_undo(session: Session) -> bool:
    """Once the session has been launched again, a choice between its results could be biased."""
    since = session.attempts[session.redone_after :]
    return session.before_redo is not None and all(each.was_called_off for each in since)


def undo(database: Database, participant_id: int, position: int) -> None:
    with database.write() as tx:
        for each in playing_here(tx, participant_id).players:
            if each.status is not ParticipantStatus.WITHDRAWN:
                _undo(database, tx, each, position)


def _undo(database: Database, tx: Transaction, participant: Participant, position: int) -> None:
    session = _idle_session(participant, position)
    if session.before_redo is None and session.status is not SessionStatus.PENDING:
        return  # a double click
    if not can_undo(session):
        raise StudyError(
            f"Session {position} has no redo that can be undone. That is possible only until "
            "the session is launched again."
        )
    finished_at = _finished_at(participant)
    before = msgspec.convert(session.before_redo, _Before)
    session.status, session.rated_at = before.status, before.rated_at
    session.redone_after, session.before_redo = before.redone_after, None
    for attempt in session.attempts[before.redone_after :]:
        if attempt.status is AttemptStatus.REPLACED:
            participant.answers += [
                Answer(position=position, question=question, value=value)
                for question, value in attempt.replaced_answers.items()
            ]
            attempt.status, attempt.replaced_answers = AttemptStatus.COMPLETED, {}
    parting.mend(participant)
    history = participant.history
    all_done = all(step.is_done(history) for step in participant.steps)
    if before.finished_at and all_done and participant.status is not ParticipantStatus.ACTIVE:
        reopen(participant)  # They were given up only for want of this session.
    move_on(database, tx, participant)
    if finished_at and participant.status is ParticipantStatus.FINISHED:
        participant.ended_at = finished_at
    log(tx, f"undid the redo of session {position}", participant)


def _idle_session(participant: Participant, position: int) -> Session:
    session = participant.session_at(position)
    if session is None or session.is_practice:
        raise StudyError(f"{participant.code} has no session {position}.")
    if any(each.live for each in participant.sessions):
        raise StudyError(f"{participant.code} is playing. Try again when the game has ended.")
    return session


def _finished_at(participant: Participant) -> datetime | None:
    """When they finished, provided that they have launched no game since."""
    if participant.status is ParticipantStatus.FINISHED:
        return participant.ended_at
    launches = [attempt.requested_at for each in participant.sessions for attempt in each.attempts]
    for session in filter(can_undo, participant.sessions):
        finished_at = msgspec.convert(session.before_redo, _Before).finished_at
        if finished_at and finished_at >= max(launches):
            return finished_at
    return None
