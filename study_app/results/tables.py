"""Reads a study's data into tables."""

from collections.abc import Iterator
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from study_app.database import Transaction
from study_app.design.questions import STANDARD
from study_app.design.settings import Settings
from study_app.design.study import PRACTICE, Study
from study_app.models import Participant, Session, Version
from study_app.results import columns
from study_app.results.columns import Cell, Column, Source


class Table(NamedTuple):
    columns: list[Column]
    rows: list[list[Cell]]


def sessions_table(tx: Transaction, kind: str) -> Table:
    """One row a session, played or not, without the practice."""
    studies = _studies(tx, kind)
    chosen = [
        columns.PARTICIPANT,
        columns.POSITION,
        *columns.factor_columns(studies),
        columns.SCORE,
        *columns.question_columns(studies, "session"),
        *columns.EXPOSURE,
        *columns.ABOUT_SESSION,
        *columns.ABOUT_ATTEMPT,
        *columns.ABOUT_PARTICIPANT,
        *columns.question_columns(studies, "before"),
    ]
    sources = (
        source._replace(session=session, attempt=session.counted)
        for source in _participants(tx, kind)
        for session in source.participant.sessions
        if session.position != PRACTICE
    )
    return Table(chosen, [[column.value(source) for column in chosen] for source in sources])


def without_sessions(tx: Transaction, kind: str) -> list[str]:
    """The codes of those who have no order yet, and so no row among the sessions."""
    query = sa.select(Participant).where(
        Participant.kind == kind, ~Participant.sessions.any(Session.position != PRACTICE)
    )
    return [participant.code for participant in tx.scalars(query.order_by(Participant.number))]


def _studies(tx: Transaction, kind: str) -> list[Study]:
    used = sa.select(Participant.version_id).where(Participant.kind == kind)
    versions = tx.scalars(
        sa.select(Version).where(Version.id.in_(used)).order_by(Version.created_at)
    )
    standard = Study(settings=Settings(), texts={}, questions=STANDARD)
    return [version.study for version in versions] or [standard]


def _participants(tx: Transaction, kind: str) -> Iterator[Source]:
    query = (
        sa.select(Participant)
        .where(Participant.kind == kind)
        .order_by(Participant.number)
        .options(
            selectinload(Participant.answers),
            selectinload(Participant.sessions).selectinload(Session.attempts),
        )
    )
    for participant in tx.scalars(query.execution_options(yield_per=100)):
        answers = {(each.position, each.question): each.value for each in participant.answers}
        yield Source(participant, answers)
