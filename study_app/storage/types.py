"""Column types that mean the same on SQLite and on PostgreSQL."""

from datetime import UTC, datetime
from enum import StrEnum

import msgspec
import sqlalchemy as sa

from study_app.design.kinds import read_treatment
from study_app.design.treatment import Treatment


class UTCDateTime(sa.TypeDecorator[datetime]):
    """SQLite keeps no time zone, so times go in as UTC and come out marked as such."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class PlainText(sa.TypeDecorator[str]):
    """PostgreSQL's text cannot hold NUL, which a game's log may. Answers are JSON, which can."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd")


class Word(sa.TypeDecorator[StrEnum]):
    """An enum as plain text, so that a new member needs no migration."""

    impl = sa.Text
    cache_ok = True

    def __init__(self, members: type[StrEnum]) -> None:
        super().__init__()
        self.members = members

    def process_bind_param(self, value: StrEnum | None, dialect: sa.Dialect) -> str | None:
        return value and self.members(value).value

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> StrEnum | None:
        return None if value is None else self.members(value)


class StoredTreatment(sa.TypeDecorator[Treatment]):
    """A treatment as JSON, with its defaults written out."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Treatment | None, dialect: sa.Dialect) -> str | None:
        return msgspec.json.encode(value).decode() if value else None

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Treatment | None:
        return read_treatment(value) if value else None
