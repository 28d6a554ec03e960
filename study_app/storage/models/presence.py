"""Who is at their screen just now. Only studies with several players keep this."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from study_app.storage.models.base import Base
from study_app.storage.models.participants import Participant


class Presence(Base):
    """It is in no export, and a backup needs none of it."""

    __tablename__ = "presences"

    participant_id: Mapped[int] = mapped_column(sa.ForeignKey("participants.id"), primary_key=True)
    place: Mapped[str]  # the key of the step that they were seen at
    since: Mapped[datetime]  # when they came there
    seen_at: Mapped[datetime | None]  # None once their page has said that it is closing
    ready_since: Mapped[datetime | None]  # for their party's next match
    own_rtt_ms: Mapped[float | None]  # as their page measured it then
    input_at: Mapped[datetime | None]  # when they last used a key or the pointer, in a party

    participant: Mapped[Participant] = relationship()
