"""Who is not in an anonymous export, and why."""

import contextlib

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from drizzle import DrizzleError
from study_app.design.joining.consent import not_needed_to_publish
from study_app.design.reading.toml import read_toml
from study_app.design.statuses import Kind, ParticipantStatus
from study_app.storage.database import Transaction
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Participant

WITHDREW, NOT_ELIGIBLE = "withdrew", "did not meet the criteria"


def left_out_of_publication(tx: Transaction, folder: StudyFolder, kind: Kind) -> dict[int, str]:
    """The first reason that applies to each, by their id."""
    waived: set[str] = set()
    with contextlib.suppress(DrizzleError):  # Without a file that says otherwise, all are needed.
        waived = not_needed_to_publish(read_toml(folder.study_file))
    query = sa.select(Participant).where(Participant.kind == kind).order_by(Participant.number)
    query = query.options(selectinload(Participant.answers)).execution_options(yield_per=100)
    reasons = ((each.id, _objection(each, waived)) for each in tx.scalars(query))
    return {key: reason for key, reason in reasons if reason}


def _objection(person: Participant, waived: set[str]) -> str | None:
    if person.status is ParticipantStatus.WITHDRAWN:
        return WITHDREW
    if person.ruled_out_by:  # They may be a child, and what is kept may be about their health.
        return NOT_ELIGIBLE
    answers = person.answers_by_place()
    for item in person.study.settings.consent.items:
        if not (item.required or item.column in waived or answers.get((0, item.column))):
            return f"did not tick {item.column}"
    return None
