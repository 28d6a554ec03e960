"""Takes people out of a party that may be in the middle of a match. The caller holds the write lock."""

from collections.abc import Sequence

from study_app.design.statuses import SessionStatus
from study_app.storage.database import Database, Transaction
from study_app.storage.models import Participant, Party
from study_app.workflow.playing import browser_attempts
from study_app.workflow.procedure import parting
from study_app.workflow.procedure.progress import move_on


def leave(database: Database, tx: Transaction, participant: Participant) -> None:
    """Call this when someone's part has been ended, so that nobody waits for them."""
    if participant.party and parting.is_needed(participant):
        go_on_without(database, tx, participant.party, [participant])


def go_on_without(
    database: Database, tx: Transaction, party: Party, gone: Sequence[Participant]
) -> None:
    """The others keep a game that they have finished. If that was their last, nothing breaks."""
    sessions = [session for each in party.members for session in each.sessions]
    for match_id in sorted({each.live.match_id for each in sessions if each.live}):
        browser_attempts.settle_without(database, tx, match_id, [each.id for each in gone])
    staying = [each for each in party.members if each not in gone]
    if not staying or any(parting.is_needed(each) for each in staying):
        parting.break_up(database, tx, party, gone)
        return
    for session in (each for each in sessions if each.status is SessionStatus.PENDING):
        session.status = SessionStatus.MISSING
        move_on(database, tx, session.participant)
