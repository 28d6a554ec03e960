"""What every table shares."""

from datetime import UTC, datetime
from typing import Any, ClassVar

import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, validates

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
