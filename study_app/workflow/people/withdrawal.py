"""Withdrawal. Afterwards nothing more is written about the participant."""

import sqlalchemy as sa

from drizzle.match import Reason
from study_app.design.statuses import LIVE, AttemptStatus, ParticipantStatus
from study_app.storage.database import Database, Transaction
from study_app.storage.erased_rows import erase_rows
from study_app.storage.ledger import Erased
from study_app.storage.models import Participant, Presence, now
from study_app.workflow.experimenter.changes import log
from study_app.workflow.people import erasure
from study_app.workflow.playing import leaving
from study_app.workflow.procedure.progress import end


def withdraw(database: Database, participant_id: int, *, by_experimenter: bool = False) -> None:
    """Keeps or erases the data, as the study said when the participant consented."""
    with database.write() as tx:
        participant = tx.get_one(Participant, participant_id)
        if participant.status is ParticipantStatus.WITHDRAWN:
            return
        take_out(database, tx, participant)
        log(tx, "recorded a withdrawal" if by_experimenter else "withdrew", participant)
        erases = participant.study.settings.on_withdrawal == "erase"
        if erases:
            erase(tx, participant)
    if erases:
        erasure.finish(database, quickly=True)


def take_out(database: Database, tx: Transaction, participant: Participant) -> None:
    end(participant, ParticipantStatus.WITHDRAWN)
    participant.resume_hash = None
    launched = [attempt for session in participant.sessions for attempt in session.attempts]
    live = [each for each in launched if each.status in LIVE]
    if not participant.merged:  # Otherwise their party is dealt with where it plays.
        leaving.leave(database, tx, participant)
    for attempt in live:
        attempt.cut_short(Reason.WITHDRAWN)
        if attempt.status is AttemptStatus.INTERRUPTED:  # Leaving may have given it a reason.
            attempt.end_reason = str(Reason.WITHDRAWN)  # So its files are not kept.
    tx.execute(sa.delete(Presence).filter_by(participant_id=participant.id))


def erase(tx: Transaction, participant: Participant) -> None:
    """Only their rows. `erasure.finish` must follow."""
    tx.flush()
    person = Erased(participant.kind, participant.number, participant.consented_at, now())
    erase_rows(tx.connection(), participant.id, person)
