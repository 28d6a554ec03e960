"""Reads a study's data into tables."""

import itertools
from collections.abc import Callable, Collection, Iterator
from decimal import Decimal
from operator import itemgetter
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from study_app.design.compiling.studyfile import default_plan
from study_app.design.statuses import AttemptStatus, Kind
from study_app.design.steps.play import PRACTICE
from study_app.errors import StudyError
from study_app.results.bonuses import BONUSES, bonus_columns, payroll
from study_app.results.columns import column as columns
from study_app.results.columns import design_columns, timelines
from study_app.results.columns.answer_columns import (
    attention_columns,
    consent_columns,
    question_columns,
    screening_columns,
)
from study_app.results.columns.browser_columns import uses_frames
from study_app.results.columns.column import Cell, Column, Source, Table
from study_app.results.columns.game_columns import (
    attempt_columns,
    factor_columns,
    metric_columns,
    timeline_factors,
)
from study_app.results.columns.impairment_columns import sound_check_columns
from study_app.results.columns.labelling import with_labels
from study_app.results.columns.party_columns import party_columns
from study_app.results.columns.site_columns import log_columns, site_columns
from study_app.results.columns.told_columns import debrief_columns
from study_app.results.columns.visit_columns import visit_columns
from study_app.results.logs import Logs
from study_app.results.rows import numbered, sessions_of, table_of, timeline_of
from study_app.results.spool import Spool
from study_app.results.wide import wide_table
from study_app.storage.database import Transaction
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Attempt, Change, Participant, Session, Version
from study_app.workflow.experimenter.locking import lock_hash_of
from study_app.workflow.experimenter.standing_plan import asks_for_practice_score
from study_app.workflow.operation import current_labels


class Tables:
    """The tables of one kind of participant, as one transaction sees them. Kinds never mix."""

    is_dated = True  # whether a package says when it was made

    def __init__(
        self,
        tx: Transaction,
        folder: StudyFolder,
        kind: Kind,
        with_ids: bool = False,
        without: Collection[int] = (),
    ) -> None:
        """`without` has the ids of participants who are to be in no table."""
        self._tx, self.kind, self._with_ids = tx, kind, with_ids
        self._is_ours = sa.and_(Participant.kind == kind, Participant.id.not_in(list(without)))
        self.remarks: list[str] = []  # what a format has to tell whoever asked for it
        self.paid: dict[str, Decimal] = {}  # by id, what comes off the list of bonuses
        self.logs = Logs(folder)
        self._spooled: dict[str, Table] = {}  # those that another table is made from
        used = sa.select(Participant.version_id).where(self._is_ours)
        query = sa.select(Version).where(Version.id.in_(used)).order_by(Version.created_at)
        self.versions = tx.scalars(query).all()
        self.studies = [version.study for version in self.versions] or [default_plan().study]
        self._labels = current_labels(folder, self.studies[-1])
        self._about_attempt = attempt_columns(self.studies)
        self._party = party_columns(self.studies)
        self._visits = visit_columns(self.studies, with_ids)
        self._site = site_columns(tx, self._is_ours)
        wanted = asks_for_practice_score(tx, folder, [each.plan for each in self.versions])
        self._practice = [design_columns.FIRST_PRACTICE] * wanted
        taken = [each.name for each in self._site + self._practice]
        self.factors = factor_columns(self.studies, *taken)
        stored = sa.select(Attempt.metrics).join(Session).join(Participant).where(self._is_ours)
        stored = stored.order_by(Attempt.id).execution_options(yield_per=1000)
        self.metrics = metric_columns(self.studies, tx.scalars(stored), *taken)

    def sessions(self, *more: Column) -> Table:
        """One row a session, played or not, with the means of its trials. `more` adds columns."""
        chosen = [
            columns.PARTICIPANT,
            columns.POSITION,
            *self._visits.of_session,
            *self.factors,
            columns.SCORE,
            *self.metrics,
            *question_columns(self.studies, "session"),
            *question_columns(self.studies, "block"),
            *columns.EXPOSURE,
            design_columns.BLOCK,
            *self._party.of_match,
            *columns.ABOUT_SESSION,
            *design_columns.averaged(self._about_attempt, self.studies),
            *self._about_participant(),
            *more,
        ]
        return table_of(chosen, (row for each in self._participants() for row in sessions_of(each)))

    def trials(self) -> Table:
        """One row for each game that counts, without the practice."""
        chosen = [
            columns.PARTICIPANT,
            columns.POSITION,
            *self._visits.of_session,
            design_columns.TRIAL,
            *self.factors,
            columns.SCORE,
            *self.metrics,
            *columns.EXPOSURE,
            design_columns.BLOCK,
            *self._party.of_seat,
            *self._party.of_match,
            *(each for each in columns.LAUNCH if each.name in ("attempt", "flags")),
            *self._about_attempt,
            *self._standing(),
        ]
        return table_of(chosen, self.counted())

    def comparisons(self) -> Table:
        """One row for each step of a staircase."""
        chosen = [columns.PARTICIPANT, *design_columns.COMPARISON, *self._standing()]
        rows = (row for each in self.people() for row in design_columns.comparisons_of(each))
        return table_of(chosen, rows)

    def attempts(self) -> Table:
        chosen = [
            columns.PARTICIPANT,
            columns.KIND,
            *self._site,
            columns.POSITION,
            *self._visits.of_session,
            *columns.LAUNCH,
            design_columns.TRIAL,
            *self.factors,
            columns.SCORE,
            *self.metrics,
            *columns.EXPOSURE,
            *self._party.of_seat,
            *self._party.of_match,
            *self._about_attempt,
        ]
        return table_of(chosen, self._attempts())

    def inputs(self) -> Table:
        own = timelines.INPUT + timelines.BROWSER_INPUT * uses_frames(self.studies)
        shared = self._which_game()
        rows = (
            row
            for source, each in self.logs.recordings(self._attempts())
            for row in numbered([c.value(source) for c in shared], timelines.inputs_of(each))
        )
        return timeline_of(shared, own, rows)

    def events(self) -> Table:
        """Their fields make the columns, so all the events are read before the first row."""
        shared = self._which_game()
        rows = Spool(
            row
            for source in self._attempts()
            for row in numbered([c.value(source) for c in shared], self.logs.events_of(source))
        )
        by_attempt = ([e for *_, e in own] for _, own in itertools.groupby(rows, itemgetter(0)))
        return timeline_of(shared, timelines.event_columns(by_attempt, self.studies), rows)

    def participants(self) -> Table:
        chosen = [
            columns.PARTICIPANT,
            *self._about_participant(),
            *design_columns.staircase_columns(self.studies),
            *bonus_columns(self.studies),
            *debrief_columns(self.studies),
            *self._visits.record,
            *columns.RECORD_OF_PARTICIPANT,
            *sound_check_columns(self.studies),
        ]
        return table_of(chosen, self._participants())

    def used_versions(self) -> Table:
        lock_hash = Column(
            "lock_hash",
            "string",
            "The hash that `lock` gave this design and these texts. Empty if they were never locked.",
            lambda version: lock_hash_of(self._tx, version.study),
        )
        return table_of([*columns.VERSION, lock_hash], self.versions)

    def log(self) -> Table:
        return table_of([*columns.LOG, *log_columns(self._tx)], self._changes())

    def _changes(self) -> Iterator[Change]:
        """What is about these participants, and what is about the whole study."""
        ours = Change.participant_id.is_(None) | Change.participant.has(self._is_ours)
        query = sa.select(Change).where(ours).options(selectinload(Change.participant))
        yield from self._tx.scalars(query.order_by(Change.id).execution_options(yield_per=500))

    def wide(self) -> Table:
        """One row a participant, with a column for each outcome in each condition."""
        asked = {stage: question_columns(self.studies, stage) for stage in ("session", "block")}
        outcomes = [columns.SCORE, *self.metrics, *asked["session"]]
        outcomes += self._party.of_match
        return wide_table(
            self._kept("participants"),
            self._kept("sessions"),
            self.studies,
            self._labels,
            by_session={"duration_s", "flags", *(each.name for each in outcomes)},
            by_block={each.name for each in asked["block"]},
        )

    def bonuses(self) -> Table:
        """It has ids, so it is not among `TABLES`, and is given only when it is asked for."""
        if self.versions and not any(each.settings.payment for each in self.studies):
            raise StudyError(
                f"No {self.kind} participant was promised a bonus. A study promises one with "
                "bonus_per_point under [payment], to those who enrol from then on."
            )
        table, remarks = payroll(self.people(), self.paid)
        self.remarks += remarks
        return table

    def named(self, name: str) -> Table:
        if name == BONUSES:
            return self.bonuses()
        if name == CODEBOOK:
            return self.all()[name]
        entry = TABLES[name]
        return entry.read(self) if entry.is_derived else self._released(name, entry.read(self))

    def _kept(self, name: str) -> Table:
        """A table that is read from the database once, however often it is needed."""
        if name not in self._spooled:
            table = self.named(name)
            self._spooled[name] = table._replace(rows=Spool(table.rows))
        return self._spooled[name]

    def _released(self, name: str, table: Table) -> Table:
        """The table as it may leave the study: here, with its factors' and outcomes' labels."""
        explained = (self._visits.explained(self._party.explained(e)) for e in table.columns)
        table = table._replace(columns=list(explained))
        own = (columns.SCORE, *self.metrics, *self.factors)
        return with_labels(table, {each.name for each in own}, self.studies, self._labels)

    def all(self) -> dict[str, Table]:
        """Every table, and then their codebook."""
        shared = ("sessions", "participants")  # with the wide table
        tables = {name: self._kept(name) if name in shared else self.named(name) for name in TABLES}
        entries: list[list[Cell]] = [
            [name, column.name, column.type, column.description]
            for name, table in tables.items()
            for column in table.columns
        ]
        return tables | {CODEBOOK: Table(columns.CODEBOOK, entries)}

    def document(self, version: Version) -> str:
        """A version in full, as JSON."""
        return version.document

    def without_sessions(self) -> list[str]:
        """The codes of those who have no order, and so no row among the sessions."""
        ordered = Participant.sessions.any(Session.position > PRACTICE)
        return [each.code for each in self._tx.scalars(self._everyone().where(~ordered))]

    def _which_game(self) -> list[Column]:
        return [
            columns.PARTICIPANT,
            columns.POSITION,
            *self._visits.of_session[:1],
            design_columns.TRIAL,
            *columns.WHICH_ATTEMPT,
            *timeline_factors(self.studies),
        ]

    def _attempts(self) -> Iterator[Source]:
        return (
            source._replace(session=session, attempt=attempt, treatment=attempt.treatment)
            for source in self._participants()
            for session in source.participant.sessions
            for attempt in session.attempts
        )

    def counted(self) -> Iterator[Source]:
        """The games that count, without the practice."""
        return (
            each
            for each in self._attempts()
            if each.attempt
            and each.attempt.status is AttemptStatus.COMPLETED
            and not each.attempt.session.is_practice
        )

    def _standing(self) -> list[Column]:
        """What decides whether a participant's rows are analysed, and with whose."""
        wanted = ("participant_status", "excluded")
        return [
            columns.KIND,
            *self._site,
            *(each for each in columns.ABOUT_PARTICIPANT if each.name in wanted),
            *self._party.standing,
            *self._visits.standing,
            *design_columns.pool_columns(self.versions),
            *design_columns.group_columns(self.studies),
        ]

    def _about_participant(self) -> list[Column]:
        return [
            columns.KIND,
            *self._site,
            *columns.PLATFORM_IDS * self._with_ids,
            *columns.ABOUT_PARTICIPANT,
            *self._party.of_person,
            *self._visits.standing,
            *design_columns.pool_columns(self.versions),
            *design_columns.group_columns(self.studies),
            *consent_columns(self.studies),
            *attention_columns(self.studies),
            *screening_columns(self.studies),
            *self._practice,
            *question_columns(self.studies, "before"),
            *question_columns(self.studies, "end"),
        ]

    def _everyone(self) -> "sa.Select[Participant]":
        return (
            sa.select(Participant)
            .where(self._is_ours)
            .order_by(Participant.site, Participant.number)
        )

    def _participants(self) -> Iterator[Source]:
        return (Source(each, each.answers_by_place()) for each in self.people())

    def people(self) -> Iterator[Participant]:
        query = self._everyone().options(
            selectinload(Participant.answers),
            selectinload(Participant.sessions).selectinload(Session.attempts),
        )
        yield from self._tx.scalars(query.execution_options(yield_per=100))


class TableEntry(NamedTuple):
    read: Callable[[Tables], Table]
    key: list[str]  # the columns that tell its rows apart
    parent: str | None = None  # the table that its rows belong to, whose key they hold
    is_derived: bool = False  # whether it is made from other tables as they are exported


_ATTEMPT_KEY = ["participant", "position", "attempt"]

TABLES = {
    "sessions": TableEntry(Tables.sessions, ["participant", "position"], "participants"),
    "attempts": TableEntry(Tables.attempts, _ATTEMPT_KEY, "participants"),
    "participants": TableEntry(Tables.participants, ["participant"], "versions"),
    "versions": TableEntry(Tables.used_versions, ["study_version"]),
    "log": TableEntry(Tables.log, ["entry"], "participants"),
    "events": TableEntry(Tables.events, [*_ATTEMPT_KEY, "entry"], "attempts"),
    "inputs": TableEntry(Tables.inputs, [*_ATTEMPT_KEY, "entry"], "attempts"),
    "trials": TableEntry(Tables.trials, ["participant", "position", "trial"], "sessions"),
    "comparisons": TableEntry(Tables.comparisons, ["participant", "comparison"], "participants"),
    "wide": TableEntry(Tables.wide, ["participant"], "participants", is_derived=True),
}
"""The exported tables. `--table`, the workbook, the package and the codebook all follow this."""

MAIN_TABLE, WIDE_TABLE, CODEBOOK = "sessions", "wide", "codebook"
