"""What the overview opens with: who is playing now, and how sound the latest games' data is."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import timedelta
from statistics import median
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from drizzle.match import Reason
from study_app.design.kinds import kind_of
from study_app.design.statuses import LIVE, AttemptStatus, Kind, ParticipantStatus
from study_app.design.steps.play import PRACTICE
from study_app.storage.database import Transaction
from study_app.storage.models import Attempt, Participant, Party, Session, now
from study_app.workflow.playing.flags import blinded, session_flags

RECENT_GAMES = 500  # The page refreshes every two seconds, so it does not read a whole study.
PRESENT_MINUTES = 10
_MOST_PRESENT = 30


def present(tx: Transaction, kind: Kind) -> list[Participant]:
    """Those who are in a game, or have done something in the last few minutes."""
    lately = Participant.active_at >= now() - timedelta(minutes=PRESENT_MINUTES)
    playing = sa.select(Attempt.session_id).where(Attempt.status == AttemptStatus.PLAYING)
    in_a_game = Participant.id.in_(sa.select(Session.participant_id).where(Session.id.in_(playing)))
    query = (
        sa.select(Participant)
        .where(Participant.kind == kind, Participant.status == ParticipantStatus.ACTIVE)
        .where(lately | in_a_game, ~Participant.merged)
        .order_by(Participant.number)
        .limit(_MOST_PRESENT)
    )
    return list(tx.scalars(query))


def playing(tx: Transaction) -> set[int]:
    """The ids of those who have a live attempt."""
    query = sa.select(Session.participant_id).join(Attempt).where(Attempt.status.in_(LIVE))
    return set(tx.scalars(query))


def broken_parties(tx: Transaction, kind: Kind) -> int:
    query = sa.select(sa.func.count(Party.id.distinct())).join_from(Party, Participant)
    return tx.scalar(query.where(Participant.kind == kind, Party.broke_up_at.is_not(None))) or 0


def screened_out_by(tx: Transaction, kind: Kind) -> Counter[str]:
    """How many each question ruled out. Those who failed the check of their computer are under ""."""
    query = sa.select(Participant).filter_by(kind=kind, status=ParticipantStatus.SCREENED_OUT)
    people = tx.scalars(query.options(selectinload(Participant.answers)))
    return Counter(name for each in people for name in each.ruled_out_by or [""])


def flags_of(tx: Transaction, people: Sequence[Participant], blind: bool) -> dict[int, list[str]]:
    """The flags of each one's sessions, by their id. Of sessions that are alike, it loads one."""
    alike = Session.status, Session.redone_after, Attempt.status, Attempt.flags.cast(sa.Text)
    samples = (
        sa.select(sa.func.min(Session.id))
        .join(Session.attempts)
        .where(Session.participant_id.in_(each.id for each in people), Session.position > PRACTICE)
        .group_by(Session.participant_id, *alike)
    )
    wanted: sa.ColumnElement[bool] = Session.id.in_(tx.scalars(samples).all())
    if told := [each.id for each in people if each.plan.shows_ping or each.plan.design.notices]:
        # Their sessions have flags that are worked out from more than that.
        theirs = sa.and_(Session.participant_id.in_(told), Session.position > PRACTICE)
        wanted = wanted | theirs
    query = sa.select(Session).where(wanted)
    raised: dict[int, list[str]] = {each.id: [] for each in people}
    for session in tx.scalars(query.order_by(Session.id).options(selectinload(Session.attempts))):
        raised[session.participant_id] += session_flags(session, blind)
    return raised


def start_error(tx: Transaction, kind: Kind) -> Attempt | None:
    """The latest attempt, if it is of a browser game that threw an error before play began."""
    ended = sa.select(Attempt).join(Session).join(Participant).where(Attempt.ended_at.is_not(None))
    last = tx.scalar(
        ended.where(Participant.kind == kind, ~Participant.merged)
        .order_by(Attempt.id.desc())
        .limit(1)
    )
    return last if last and last.end_reason == Reason.GAME_ERROR and not last.started else None


class LatencyGot(NamedTuple):
    """Each error is a game's median round trip or input lag, minus the one that was aimed at."""

    asked_ms: float  # infinite for the games whose round trip was planned to vary
    games: int
    measured_ms: float  # the median of the games' medians
    worst_error_ms: float

    @property
    def varies(self) -> bool:
        return math.isinf(self.asked_ms)


class Soundness(NamedTuple):
    games: int
    measured: str  # what `latencies` are of
    flagged: int
    flags: list[tuple[str, int]]  # the commonest first
    latencies: list[LatencyGot]

    @property
    def worst_error_ms(self) -> float | None:
        return max((abs(each.worst_error_ms) for each in self.latencies), default=None)


def soundness(tx: Transaction, kind: Kind, blind: bool) -> Soundness:
    rows = tx.execute(
        sa.select(
            Attempt.flags,
            Attempt.treatment,
            Attempt.own_rtt_ms,
            Attempt.measurements["rtt_p50_ms"].as_float(),
            Attempt.measurements["planned_rtt_p50_ms"].as_float(),
            Attempt.measurements["input_lag_p50_ms"].as_float(),
        )
        .join(Session)
        .join(Participant)
        .where(Participant.kind == kind, Participant.exclusion_reason.is_(None))
        .where(Attempt.status == AttemptStatus.COMPLETED, Session.position > PRACTICE)
        .order_by(Attempt.id.desc())
        .limit(RECENT_GAMES)
    ).all()
    raised = [blinded(row[0]) if blind else row[0] for row in rows]
    got: dict[float, list[tuple[float, float]]] = defaultdict(list)
    of_input = not any(kind_of(row[1]).networked for row in rows)
    for _, treatment, own_ms, measured_ms, planned_ms, lag_ms in rows:
        if of_input and lag_ms is not None:
            level = treatment.client.input_lag_ms
            got[level].append((lag_ms, lag_ms - level))
        elif measured_ms is not None:
            asked_ms, expected_ms = (
                (treatment.network.latency_ms, treatment.network.expected_rtt_ms(own_ms or 0))
                if planned_ms is None
                else (math.inf, planned_ms)
            )
            got[asked_ms].append((measured_ms, measured_ms - expected_ms))
    return Soundness(
        games=len(rows),
        measured="input lag" if of_input else "round trip",
        flagged=sum(map(bool, raised)),
        flags=Counter(flag for each in raised for flag in each).most_common(),
        latencies=[
            LatencyGot(
                asked, len(each), median(m for m, _ in each), max((e for _, e in each), key=abs)
            )
            for asked, each in sorted(got.items())
        ],
    )
