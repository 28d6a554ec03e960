"""Reads what a report needs of a study's own data."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from study_app.analysis.dataset import PlanChange
from study_app.analysis.flow import ParticipantFlow
from study_app.analysis.study.exclusions import flagged_sessions
from study_app.analysis.study.parties import Matching, matching_of
from study_app.analysis.study.plan_history import plan_changes
from study_app.analysis.study.selection import (
    Wording,
    rules,
    select,
    with_another_practice,
    wordings,
)
from study_app.analysis.study.targets import targets_in
from study_app.design.analysis_plan import PRACTICE_SCORE
from study_app.design.hypotheses.exclusion import flags_in_words
from study_app.design.joining.payment import PaymentTable
from study_app.design.labels import Labels
from study_app.design.orders.staircase import Walk
from study_app.design.plan import Plan
from study_app.design.statuses import Kind
from study_app.design.steps.flags import AFTER_DEBRIEF
from study_app.design.study import Study
from study_app.design.treatment import Treatment
from study_app.results.columns.column import EXPECTED_RTT, Column
from study_app.results.columns.design_columns import staircase_of
from study_app.results.columns.game_columns import factor_columns
from study_app.results.tables import Tables
from study_app.storage.database import Database
from study_app.storage.models import Decline
from study_app.workflow.experimenter.locking import DesignLock, all_locks
from study_app.workflow.experimenter.standing_plan import StandingPlan, standing_plan
from study_app.workflow.experimenter.versions import current_plan, plan_as_met
from study_app.workflow.operation import current_labels, current_operation

Row = dict[str, Any]
# The columns latency_ms and input_lag_ms will not do, since either may be a game's own option.
_ASKED = (
    Column("asked latency", "integer", "", attrgetter("treatment.network.latency_ms")),
    Column("asked input lag", "integer", "", attrgetter("treatment.client.input_lag_ms")),
    Column("asked audio lag", "integer", "", attrgetter("treatment.client.audio_lag_ms")),
)


@dataclass
class StudyData:
    kind: Kind
    plans: list[Plan]  # of those analysed, the newest first; they all have the same treatments
    treatment: Treatment  # one that was played, which has the back end that really ran
    labels: Labels
    participants: list[Row]  # everyone
    flow: ParticipantFlow
    left_out: dict[str, str]  # by code, why
    sessions: list[Row]  # of those who are not left out, as are the next three
    trials: list[Row]  # only if a session has several
    targets: list[Row]
    staircases: dict[str, Walk]
    factor_columns: dict[str, str]  # by factor
    measures: dict[str, str]  # the columns of the figures that the game gives, and what they mean
    questions: list[Wording]
    base_lag_ms: float | None  # as the study file has it now
    rules: list[str]  # each completes "We analysed those who ..."
    matching: Matching
    payments: dict[str, PaymentTable]  # by version, of those that promised a bonus
    after_debrief: list[tuple[str, int]]  # the sessions left out for it, by code and position
    flagged_out: list[tuple[str, int]]  # likewise, those that the plan's flags leave out
    standing: StandingPlan
    locks: list[DesignLock]  # all that the study has had, the oldest first
    plan_changes: list[PlanChange]
    other_practice: set[str]  # those whose practice was not like most people's

    @property
    def study(self) -> Study:
        return self.plans[0].study

    @property
    def played(self) -> list[Row]:
        return [row for row in self.sessions if row["duration_s"] is not None]

    @property
    def notes(self) -> list[str]:
        notes = [self.standing.note] * bool(self.standing.note)
        if late := self.after_debrief:
            notes.append(
                f"Sessions played or rated after the debrief were left out: {_named(late)}."
            )
        if self.flagged_out:
            which = flags_in_words(self.standing.table.exclude.flags)
            whole = ", with the rest of their matches" * (self.study.players > 1)
            notes.append(
                f"By the analysis plan, sessions {which} were left out{whole}: "
                f"{_named(self.flagged_out)}."
            )
        return notes

    @property
    def people(self) -> list[Row]:
        """Those who are analysed."""
        return [row for row in self.participants if row["participant"] not in self.left_out]


def _named(sessions: list[tuple[str, int]]) -> str:
    return ", ".join(f"session {at} of {code}" for code, at in sessions)


def read_study(database: Database, kind: Kind) -> StudyData:
    with database.read() as tx:
        tables = Tables(tx, database.folder, kind)
        participants: list[Row] = list(tables.participants().records())
        sessions: list[Row] = list(tables.sessions(EXPECTED_RTT, *_ASKED).records())
        everyone = list(tables.people())
        newest = max(everyone, key=attrgetter("consented_at"), default=None)
        standing = standing_plan(database, tx, newest.plan if newest else None)
        planned, locks = standing.table.exclude, all_locks(tx)
        declined = tx.scalar(sa.select(sa.func.count()).select_from(Decline)) or 0
        people, left_out, flow = select(everyone, planned, declined if kind is Kind.REAL else 0)
        kept_if = [each.kept for each in rules(everyone, planned)]
        matching, flagged = matching_of(tx, everyone), flagged_sessions(planned, people)
        questions = wordings(people)
        plans = list(dict.fromkeys(plan_as_met(each) for each in reversed(people)))
        if people:
            treatment = [each for each in people[-1].sessions if each.attempts][-1].treatment
        else:
            plans = [tables.versions[-1].plan if tables.versions else current_plan(database)]
            treatment = plans[0].treatments[0]
            asked = plans[0].study.reported["session"]
            questions = [Wording("session", each, {}) for each in asked if not each.is_check]
        trials: list[Row] = list(tables.trials().records()) if plans[0].design.trials > 1 else []
        targets = list(targets_in(tables))
        staircases = {each.code: walk for each in people if (walk := staircase_of(each))}
        payments = {e.id: table for e in tables.versions if (table := e.study.settings.payment)}
        labels = current_labels(database.folder, plans[0].study)
        changes = plan_changes(everyone, standing, labels) if kind is Kind.REAL else []
        is_covariate = PRACTICE_SCORE in standing.table.covariates
        other_practice = with_another_practice(people if is_covariate else [])

    late = [
        (row["participant"], row["position"])
        for row in sessions
        if AFTER_DEBRIEF in (row["flags"] or "") and row["participant"] not in left_out
    ]

    dropped = {*late, *flagged}

    def kept(rows: list[Row]) -> list[Row]:
        theirs = (row for row in rows if row["participant"] not in left_out)
        return [row for row in theirs if (row["participant"], row["position"]) not in dropped]

    factors = tables.factors if people else factor_columns([plans[0].study])
    metrics = {each.name: each.description for each in tables.metrics if each.type == "number"}
    return StudyData(
        kind,
        plans,
        treatment,
        labels,
        participants,
        flow,
        left_out,
        kept(sessions),
        kept(trials),
        kept(targets),
        staircases,
        {each.factor: each.name for each in factors},
        {"score": ""} | metrics,
        questions,
        current_operation(database.folder, plans[0].study).base_lag_ms,
        kept_if,
        matching,
        payments,
        late,
        flagged,
        standing,
        locks,
        changes,
        other_practice,
    )
