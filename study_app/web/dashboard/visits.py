"""Who is due when, in a study of several visits."""

from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from study_app.design.statuses import Kind, ParticipantStatus
from study_app.storage.database import Transaction
from study_app.storage.models import Participant, now
from study_app.workflow.procedure.ordering import OVERDUE_DAYS

_MOST_LISTED = 50  # The page refreshes every two seconds.


class Due(NamedTuple):
    people: list[Participant]
    at: datetime

    def state(self, person: Participant) -> str:
        assert person.due_at
        if person.due_at < self.at - timedelta(days=OVERDUE_DAYS):
            return f"over {OVERDUE_DAYS} days late, so their place is free"
        return "due" if person.due_at <= self.at else "not yet due"


def due_back(tx: Transaction, kind: Kind) -> Due:
    """The earliest first, but those who have lost their place last."""
    at = now()
    is_overdue = Participant.due_at < at - timedelta(days=OVERDUE_DAYS)
    query = (
        sa.select(Participant)
        .where(Participant.kind == kind, Participant.status == ParticipantStatus.BETWEEN_VISITS)
        .where(~Participant.merged)  # They come back to their own site.
        .order_by(is_overdue, Participant.due_at)
        .limit(_MOST_LISTED)
    )
    return Due(list(tx.scalars(query)), at)
