"""The tables that belong to no participant."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from study_app.design.plan import Plan, plan_of_document
from study_app.design.study import Study
from study_app.storage.models.base import Base, now


class StudySetting(Base):
    """What belongs to the whole study, such as its seed."""

    __tablename__ = "settings"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[Any] = mapped_column(sa.JSON)


class Version(Base):
    """The study as it was when someone consented. It never changes."""

    __tablename__ = "versions"

    id: Mapped[str] = mapped_column(primary_key=True)
    consent_version: Mapped[str]
    document: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def plan(self) -> Plan:
        return plan_of_document(self.document)

    @property
    def study(self) -> Study:
        return self.plan.study


class Decline(Base):
    """Someone who did not consent. They are only counted.

    The key is a hash of a random number, so that a double click does not count twice.
    """

    __tablename__ = "declines"

    token_hash: Mapped[str] = mapped_column(primary_key=True)


class FormerBrowser(Base):
    """A browser that a participant has left for another. It is told so, and can do nothing more."""

    __tablename__ = "former_browsers"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    left_at: Mapped[datetime] = mapped_column(default=now)
