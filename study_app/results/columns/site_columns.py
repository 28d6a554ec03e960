"""The columns of a study that ran on several machines. Other studies have none of them."""

import sqlalchemy as sa

from study_app.results.columns.column import Column
from study_app.storage.database import Transaction
from study_app.storage.models import Change, Participant

SITE = Column(
    "site",
    "string",
    "The machine that they enrolled on. Empty if it had no name yet.",
    lambda s: s.participant.site or None,
)
_MERGED_FROM = Column(
    "merged_from",
    "string",
    "The site whose backup brought this entry. Empty for what was done on this machine.",
    lambda change: change.site or None,
)


def site_columns(tx: Transaction, is_exported: sa.ColumnElement[bool]) -> list[Column]:
    return [SITE] * bool(
        tx.scalar(sa.select(sa.exists().where(is_exported, Participant.site != "")))
    )


def log_columns(tx: Transaction) -> list[Column]:
    return [_MERGED_FROM] * bool(tx.scalar(sa.select(sa.exists().where(Change.site != ""))))
