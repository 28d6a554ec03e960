"""What every table shares."""

from datetime import UTC, datetime
from typing import Any, ClassVar

import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, validates

from study_app.design.statuses import (
    AttemptStatus,
    Kind,
    ParticipantStatus,
    SessionStatus,
    Status,
    require_move,
)
from study_app.design.treatment import Treatment
from study_app.storage.types import PlainText, StoredTreatment, UTCDateTime, Word


def now() -> datetime:
    return datetime.now(UTC)


class Base(DeclarativeBase):
    metadata = sa.MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        datetime: UTCDateTime,
        str: PlainText,
        Treatment: StoredTreatment,
        **{each: Word(each) for each in (Kind, ParticipantStatus, SessionStatus, AttemptStatus)},
    }


class HasStatus:
    @validates("status")
    def _check_move(self, _: str, new: Status) -> Status:
        if (old := getattr(self, "status", None)) is not None:
            require_move(old, new)
        return new


class NumberedAtSite:
    """A merge gives a row another id, so one that was made at a site has a number for its code."""

    site: Mapped[str] = mapped_column(default="", server_default="")
    number: Mapped[int | None]  # Without a site, its id serves.

    @classmethod
    def next_at(cls, tx: Session, site: str) -> dict[str, Any]:
        """These two columns of a new row."""
        if not site:
            return {}
        last = tx.scalar(sa.select(sa.func.max(cls.number)).where(cls.site == site))
        return {"site": site, "number": (last or 0) + 1}
