"""The tables of the people: participants, their parties and answers, and what was done to them."""

from __future__ import annotations

from datetime import datetime
from functools import lru_cache
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.ext.associationproxy import AssociationProxy, association_proxy
from sqlalchemy.orm import Mapped, mapped_column, object_session, relationship

from study_app.design.joining.screening import Readings
from study_app.design.joining.sites import with_site
from study_app.design.plan import Plan
from study_app.design.questions.eligibility import ruled_out_by
from study_app.design.statuses import Kind, ParticipantStatus
from study_app.design.steps.play import PRACTICE
from study_app.design.steps.step import CHOSE_TO_END, DONE, History, Slot, Step
from study_app.design.study import Study
from study_app.storage.models.base import Base, HasStatus, NumberedAtSite, now
from study_app.storage.models.sessions import Session
from study_app.storage.models.study import Version
from study_app.storage.models.visits import Visit

_CODE_PREFIXES = {Kind.REAL: "P", Kind.PILOT: "PILOT", Kind.SIMULATED: "SIM"}


@lru_cache(maxsize=256)
def _kept_plan(database: sa.Pool, version_id: str) -> list[Plan]:
    return []


class Party(NumberedAtSite, Base):
    """Those who go through the games together, in one order. Someone alone is a party of one."""

    __tablename__ = "parties"
    __table_args__ = (sa.Index(None, "site", "number", unique=True),)

    id: Mapped[int] = mapped_column(primary_key=True)
    seed: Mapped[str]  # of its order and of its matches
    group_index: Mapped[int | None]  # which of the plan's groups, from 0, if it has several
    sequence: Mapped[int | None]  # which of a balanced order's sequences it holds, from 0
    broke_up_at: Mapped[datetime | None]  # if it lost a member before its last game
    # How many people it lacked when it was formed. Bots have their seats, which are the last.
    bots: Mapped[int] = mapped_column(default=0, server_default="0")

    members: Mapped[list[Participant]] = relationship(
        back_populates="party", order_by="Participant.id"
    )

    @property
    def code(self) -> str:
        return with_site(self.site, f"PARTY{self.number or self.id:03}")


class Participant(HasStatus, Base):
    __tablename__ = "participants"
    __table_args__ = (sa.UniqueConstraint("kind", "site", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[Kind]
    number: Mapped[int]
    site: Mapped[str] = mapped_column(default="", server_default="")  # where they consented
    # Whether these rows are a copy. Their part goes on only on the machine that it came from.
    merged: Mapped[bool] = mapped_column(default=False, server_default=sa.false())
    decline_hash: Mapped[str | None]  # of a decline that they took back, which a merge may bring
    token_hash: Mapped[str] = mapped_column(unique=True)
    version_id: Mapped[str] = mapped_column(sa.ForeignKey("versions.id"))
    status: Mapped[ParticipantStatus] = mapped_column(default=ParticipantStatus.ACTIVE)
    party_id: Mapped[int | None] = mapped_column(sa.ForeignKey("parties.id"), index=True)
    seat: Mapped[int | None]  # in their party, from 1. It stays when another member is erased.
    consented_at: Mapped[datetime] = mapped_column(default=now)
    software: Mapped[str]  # the version of Drizzle Study at the time
    seed: Mapped[int]  # the study's, or that of a simulation
    active_at: Mapped[datetime] = mapped_column(default=now)
    erased: Mapped[bool] = mapped_column(default=False)
    exclusion_reason: Mapped[str | None]
    notes: Mapped[str] = mapped_column(default="")
    recruitment_id: Mapped[str | None]
    recruitment_hash: Mapped[str | None] = mapped_column(unique=True)  # It outlasts erasure.
    link_details: Mapped[dict[str, str]] = mapped_column(sa.JSON, default=dict)
    resume_hash: Mapped[str | None] = mapped_column(unique=True)
    resume_until: Mapped[datetime | None]
    checks: Mapped[list[dict[str, Any]]] = mapped_column(sa.JSON, default=list)  # each try's
    # When they got past each step, by the step's key. A session's steps are in its status instead.
    passed: Mapped[dict[str, str]] = mapped_column(sa.JSON, default=dict)
    # What they typed on a page that was refused, by the step's key and then by question. It is
    # kept only until they move on or end, and is in no export.
    refused: Mapped[dict[str, dict[str, list[str]]] | None] = mapped_column(
        sa.JSON(none_as_null=True)
    )
    ended_at: Mapped[datetime | None]
    # Both stay empty in a study of one visit, and otherwise until their first has ended.
    visit_records: Mapped[list[dict[str, Any]] | None] = mapped_column(sa.JSON(none_as_null=True))
    due_at: Mapped[datetime | None]  # from when they may begin their latest visit, or their next
    waited_s: Mapped[float | None]  # in the lobby
    left_party_at: Mapped[datetime | None]  # if their party broke up for want of them

    version: Mapped[Version] = relationship(lazy="joined", innerjoin=True)
    party: Mapped[Party | None] = relationship(back_populates="members", lazy="joined")
    group_index: AssociationProxy[int | None] = association_proxy("party", "group_index")
    sequence: AssociationProxy[int | None] = association_proxy("party", "sequence")
    sessions: Mapped[list[Session]] = relationship(
        back_populates="participant", order_by="Session.position", cascade="all, delete-orphan"
    )
    answers: Mapped[list[Answer]] = relationship(order_by="Answer.id", cascade="all, delete-orphan")

    @property
    def code(self) -> str:
        return with_site(self.site, f"{_CODE_PREFIXES[self.kind]}{self.number:03}")

    @property
    def players(self) -> list[Participant]:
        """Their party's members, in the order of their seats. Before their first game, just they."""
        return self.party.members if self.party else [self]

    @property
    def party_size(self) -> int:
        """How many people their party was formed with or, until then, is meant to have."""
        return self.study.players - (self.party.bots if self.party else 0)

    @property
    def met_bots(self) -> int:
        """The most that were in any game that they began, a practice too."""
        attempts = (each for session in self.sessions for each in session.attempts)
        return max((each.treatment.company.bots for each in attempts), default=0)

    @property
    def study(self) -> Study:
        return self.plan.study

    @property
    def plan(self) -> Plan:
        """A version never changes, so it is read from each open database only once."""
        if (tx := object_session(self)) is None or self.version_id is None:
            return self.version.plan
        if not (kept := _kept_plan(tx.get_bind().engine.pool, self.version_id)):
            kept.append(self.version.plan)
        return kept[0]

    @property
    def visit(self) -> int:
        """The one that they are in or, between two, the one that they have ended."""
        return len(self.visit_records or ()) or 1

    @property
    def visits(self) -> list[Visit]:
        """Those that they have begun."""
        return msgspec.convert(self.visit_records or [], list[Visit]) or [Visit(self.consented_at)]

    @visits.setter
    def visits(self, visits: list[Visit]) -> None:
        self.visit_records = msgspec.to_builtins(visits)

    @property
    def visits_done(self) -> int:
        """How many they have finished. In a study of one, it stays 0."""
        return sum(each["ended_at"] is not None for each in self.visit_records or ())

    @property
    def links(self) -> list[dict[str, str]]:
        """The platform's other ids in the link that each visit began by."""
        return [self.link_details, *(each.link_details for each in self.visits[1:])]

    @property
    def visit_sessions(self) -> list[Session]:
        """The ordered sessions of their latest visit."""
        sessions, visit = self.ordered_sessions, self.visit
        return sessions if visit == 1 else [each for each in sessions if each.visit == visit]

    @property
    def history(self) -> History:
        statuses = {each.position: each.status for each in self.sessions}
        return History(self.passed, statuses, self.slots, self.visit)

    @property
    def slots(self) -> tuple[Slot, ...]:
        study, sessions = self.study, self.visit_sessions
        if study.settings.design.notices:
            return tuple(each.slot.told(study, each.condition) for each in sessions)
        return tuple(each.slot for each in sessions)

    @property
    def ordered_sessions(self) -> list[Session]:
        """Those that their order gave them, so all but the practices."""
        return [each for each in self.sessions if each.position > PRACTICE]

    @property
    def steps(self) -> list[Step]:
        """Those of their latest visit, as far as its sessions have been given."""
        return self.plan.steps_of(self.slots, self.visit)

    @property
    def next_step(self) -> Step:
        is_active = self.status is ParticipantStatus.ACTIVE  # If not, their sessions stay unread.
        return self.plan.next_step(self.history) if is_active else DONE

    @property
    def fraction_done(self) -> float:
        is_over = self.status in (ParticipantStatus.FINISHED, ParticipantStatus.UNMATCHED)
        is_over |= self.status is ParticipantStatus.BETWEEN_VISITS
        return 1 if is_over else self.plan.fraction_done(self.history)

    @property
    def chose_to_end(self) -> bool:
        return CHOSE_TO_END in self.passed

    @property
    def may_try_again(self) -> bool:
        """Whether they have ended over their equipment, and may reopen their part by themselves."""
        if self.chose_to_end:
            return False
        check = self.study.settings.check
        has_tries = check is not None and len(self.checks) < check.tries
        screened_out = self.status is ParticipantStatus.SCREENED_OUT
        has_games = not (self.party and self.party.broke_up_at)
        return (self.status is ParticipantStatus.STOPPED and has_games) or (
            screened_out and has_tries and not self.ruled_out_by
        )

    @property
    def ruled_out_by(self) -> list[str]:
        """The questions whose answers made them ineligible. Only a study that screens loads any."""
        screening = [each for each in self.study.questions["before"] if each.eligible]
        answers = {each.question: each.value for each in self.answers} if screening else {}
        return ruled_out_by(screening, answers)

    def session_at(self, position: int | None) -> Session | None:
        if position is None:
            return None
        return next((each for each in self.sessions if each.position == position), None)

    @property
    def practices(self) -> int:
        """How many goes at a practice they have played to the end."""
        return sum(each.trials_played for each in self.sessions if each.is_practice)

    @property
    def readings(self) -> Readings | None:
        """What their last try at the check measured."""
        return Readings(**self.checks[-1]) if self.checks else None

    def answers_by_place(self) -> dict[tuple[int, str], Any]:
        """By position and name: their answers, and the scores that follow from those."""
        places = {(each.position, each.question): each.value for each in self.answers}
        for scale in self.study.scored_scales:
            for position in [at for at, name in places if name == scale.items[0].name]:
                page = {item.name: places.get((position, item.name)) for item in scale.items}
                places[position, scale.name] = scale.value(page)
        return places

    def failed_checks(self) -> list[Answer]:
        """Their wrong answers to attention checks. A study without any loads no answers for this."""
        checks = self.study.attention_checks
        return [
            each
            for each in (self.answers if checks else ())
            if each.question in checks and checks[each.question].is_failed_by(each.value)
        ]


class Answer(Base):
    __tablename__ = "answers"
    __table_args__ = (sa.UniqueConstraint("participant_id", "position", "question"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    participant_id: Mapped[int] = mapped_column(sa.ForeignKey("participants.id"))
    position: Mapped[int]  # of the session that it rates; 0 if it is about the participant
    question: Mapped[str]
    value: Mapped[Any] = mapped_column(sa.JSON)


class Change(Base):
    """Something that the experimenter did."""

    __tablename__ = "changes"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now)
    participant_id: Mapped[int | None] = mapped_column(sa.ForeignKey("participants.id"))
    action: Mapped[str]
    detail: Mapped[str]
    site: Mapped[str] = mapped_column(default="", server_default="")  # if it was merged from one

    participant: Mapped[Participant | None] = relationship()
