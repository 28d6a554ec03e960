"""The tables of what was played: sessions, their attempts, and the matches that those had seats in."""

from __future__ import annotations

from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa
from sqlalchemy.ext.associationproxy import AssociationProxy, association_proxy
from sqlalchemy.orm import Mapped, mapped_column, relationship

from drizzle.engine import digest
from drizzle.match import Reason
from study_app.design.factors import Condition
from study_app.design.joining.sites import with_site
from study_app.design.statuses import LIVE, AttemptStatus, SessionStatus
from study_app.design.steps.play import PRACTICE
from study_app.design.steps.step import Slot
from study_app.design.treatment import Treatment
from study_app.storage.models.base import Base, HasStatus, NumberedAtSite, now

if TYPE_CHECKING:
    from study_app.storage.models.participants import Participant

VIRTUAL_BACKEND = "virtual"


class Session(HasStatus, Base):
    """One condition of one participant. Practices are at position 0 and below."""

    __tablename__ = "sessions"
    __table_args__ = (sa.UniqueConstraint("participant_id", "position"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    participant_id: Mapped[int] = mapped_column(sa.ForeignKey("participants.id"))
    position: Mapped[int]
    condition: Mapped[Condition] = mapped_column(sa.JSON)
    block: Mapped[int] = mapped_column(default=1, server_default="1")
    visit: Mapped[int] = mapped_column(default=1, server_default="1")
    rated: Mapped[bool] = mapped_column(default=True, server_default=sa.true())  # if any is
    level_trial: Mapped[int | None]  # of a comparison: which of its two games has the level
    # The seat that meets the condition as it is written. A bot's own level follows from this.
    singled_out: Mapped[int] = mapped_column(default=1, server_default="1")
    status: Mapped[SessionStatus] = mapped_column(default=SessionStatus.PENDING)
    # How many attempts it had when the experimenter last had it redone.
    redone_after: Mapped[int] = mapped_column(default=0)
    before_redo: Mapped[dict[str, Any] | None] = mapped_column(sa.JSON(none_as_null=True))
    rated_at: Mapped[datetime | None]

    participant: Mapped[Participant] = relationship(back_populates="sessions")
    attempts: Mapped[list[Attempt]] = relationship(
        back_populates="session", order_by="Attempt.number", cascade="all, delete-orphan"
    )

    @cached_property
    def slot(self) -> Slot:
        return Slot.of(self.position, self.block, self.rated, self.condition, self.visit)

    @property
    def is_practice(self) -> bool:
        return self.position <= PRACTICE

    @property
    def completed(self) -> list[Attempt]:
        """The attempts that count: one for each trial that has been played."""
        return [each for each in self.attempts if each.status is AttemptStatus.COMPLETED]

    @property
    def trials_played(self) -> int:
        return len(self.completed)

    @property
    def tries(self) -> list[Attempt]:
        """The attempts at the trial that is next. A redo, or another go, starts with none."""
        trial = self.trials_played + 1
        return [each for each in self.attempts[self.redone_after :] if each.trial == trial]

    @property
    def planned(self) -> Treatment:
        """The treatment of the trial that is next."""
        return self.planned_for(self.trials_played + 1)

    def planned_for(self, trial: int) -> Treatment:
        plan = self.participant.plan
        if self.is_practice:
            return plan.practices[(PRACTICE - self.position) % len(plan.practices)]
        return plan.trial_treatment(self.condition, trial, self.level_trial)

    def at_its_condition(self, attempts: list[Attempt]) -> list[Attempt]:
        """These attempts, but for those at a comparison's reference."""
        return [each for each in attempts if self.level_trial in (None, each.trial)]

    @property
    def treatment(self) -> Treatment:
        """The treatment of its latest attempt at its condition or, until then, the plan's."""
        if launched := self.at_its_condition(self.attempts):
            return launched[-1].treatment
        return self.planned if self.is_practice else self.participant.plan.treatment(self.condition)

    @property
    def live(self) -> Attempt | None:
        return next((each for each in self.attempts if each.status in LIVE), None)


class Match(NumberedAtSite, Base):
    """One playing of a game by a party, with at most one server. Its id is its turn in the queue."""

    __tablename__ = "matches"
    __table_args__ = (
        sa.Index(None, "site", "number", unique=True),
        {"sqlite_autoincrement": True},  # A server may outlast an erased match.
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    seed: Mapped[int]
    follows: Mapped[int | None]  # of a chained game: the id of the match that it waited behind
    # Whether someone who had a seat in it was erased. Nothing that its server said may then be kept.
    has_erased_seat: Mapped[bool] = mapped_column(default=False, server_default=sa.false())

    attempts: Mapped[list[Attempt]] = relationship(back_populates="match", order_by="Attempt.seat")

    @property
    def code(self) -> str:
        return with_site(self.site, f"MATCH{self.number or self.id:04}")


_HOLDS_THE_TRIAL = sa.text(f"status IN {tuple(map(str, (*LIVE, AttemptStatus.COMPLETED)))}")


class Attempt(HasStatus, Base):
    """One launch of a session's trial, in one seat of a match. Every attempt is kept."""

    __tablename__ = "attempts"
    __table_args__ = (
        sa.UniqueConstraint("session_id", "number"),
        sa.UniqueConstraint("match_id", "seat"),
        sa.Index(
            "uq_attempts_live_or_completed",
            "session_id",
            "trial",
            unique=True,
            sqlite_where=_HOLDS_THE_TRIAL,
            postgresql_where=_HOLDS_THE_TRIAL,
        ),
        {"sqlite_autoincrement": True},  # An erased attempt's result must not find a new owner.
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    session_id: Mapped[int] = mapped_column(sa.ForeignKey("sessions.id"))
    number: Mapped[int]
    trial: Mapped[int] = mapped_column(default=1)
    match_id: Mapped[int] = mapped_column(sa.ForeignKey("matches.id"))
    seat: Mapped[int]  # from 1
    treatment: Mapped[Treatment]
    retry: Mapped[int]  # earlier attempts that got past tick 0
    ticket: Mapped[str]
    status: Mapped[AttemptStatus] = mapped_column(default=AttemptStatus.REQUESTED, index=True)
    backend: Mapped[str | None]  # what really added the latency: "virtual" under `simulate`
    own_rtt_ms: Mapped[float | None]  # the participant's, with nothing added
    started: Mapped[bool] = mapped_column(default=False)
    end_reason: Mapped[str | None]  # the game's own word for its end, or a `Reason`
    detail: Mapped[str | None]
    score: Mapped[int | float | None] = mapped_column(sa.JSON(none_as_null=True))
    metrics: Mapped[dict[str, Any]] = mapped_column(sa.JSON, default=dict)
    ticks: Mapped[int | None]
    duration_s: Mapped[float | None]
    measurements: Mapped[dict[str, Any]] = mapped_column(sa.JSON, default=dict)
    # Under `shown_ping_ms`: how many readings its client said that it showed, and their mean.
    pings_shown: Mapped[int | None]
    shown_ping_mean_ms: Mapped[float | None]
    flags: Mapped[list[str]] = mapped_column(sa.JSON, default=list)
    replaced_answers: Mapped[dict[str, Any]] = mapped_column(sa.JSON, default=dict)
    requested_at: Mapped[datetime] = mapped_column(default=now)
    # When its page last waited for it.
    seen_at: Mapped[datetime | None] = mapped_column(default=now)
    ended_at: Mapped[datetime | None]

    session: Mapped[Session] = relationship(back_populates="attempts")
    match: Mapped[Match] = relationship(back_populates="attempts", lazy="joined", innerjoin=True)
    seed: AssociationProxy[int] = association_proxy("match", "seed")

    def cut_short(self, reason: Reason) -> None:
        """End it with no result, if it is live."""
        if self.status in LIVE:
            self.status, self.end_reason = AttemptStatus.INTERRUPTED, str(reason)
            self.ended_at = now()

    @property
    def own_seed(self) -> int:
        """The seats share the game's seed, but must not share each spike, loss and shown ping."""
        return self.seed if self.seat == 1 else digest(self.seed, self.seat) % 2**31

    @property
    def was_called_off(self) -> bool:
        """Whether it was made ready ahead of a turn that never came. Its player never saw it."""
        return self.end_reason == Reason.CALLED_OFF

    @property
    def was_virtual(self) -> bool:
        return self.backend == VIRTUAL_BACKEND

    @property
    def expected_rtt_ms(self) -> float:
        """What its median round trip should be. Under spikes or a trace, that is not the level."""
        if (planned_ms := self.measurements.get("planned_rtt_p50_ms")) is not None:
            return float(planned_ms)
        return self.treatment.network.expected_rtt_ms(self.own_rtt_ms or 0)
