"""Coming back for another visit.

Invariants:
- Only `begin` starts a later visit, and only a click or a bot calls it.
- The gap runs from the end of one visit to the start of the next. Only bots need not wait.
- Nothing here asks whether the study is open, because those who come back are no newcomers.
"""

from msgspec import structs

from study_app.design.joining.recruitment import RecruitLink
from study_app.design.statuses import Kind, ParticipantStatus
from study_app.storage.database import Database
from study_app.storage.models import Participant, Visit, now
from study_app.workflow.procedure.progress import move_on, reopen


def is_due(participant: Participant) -> bool:
    """Whether they may begin their next visit now."""
    if participant.status is not ParticipantStatus.BETWEEN_VISITS:
        return False
    assert participant.due_at
    return participant.kind is Kind.SIMULATED or participant.due_at <= now()


def is_new_link(participant: Participant, link: RecruitLink) -> bool:
    """Whether the link has their id, with other ids than any that they have come by."""
    is_theirs = link.id.lower() == (participant.recruitment_id or "").lower()
    return is_theirs and link.details not in ({}, *participant.links)


def begin(
    database: Database, participant_id: int, visit: int, link: RecruitLink | None = None
) -> bool:
    """Whether it has begun. The visit is named, so that an old page begins no later one."""
    with database.write() as tx:
        participant = tx.get_one(Participant, participant_id)
        if visit != participant.visit + 1 or not is_due(participant):
            return False
        *earlier, last = participant.visits
        details = link.details if link and is_new_link(participant, link) else {}
        last = structs.replace(last, checks=participant.checks)
        participant.visits = [*earlier, last, Visit(now(), link_details=details)]
        participant.checks = []  # A new day may be a new computer, which gets all its tries.
        reopen(participant)
        move_on(database, tx, participant)
        return True
