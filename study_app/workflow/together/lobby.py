"""The wait for other players. `matching` has the rule, and this applies it.

Invariants:
- The rule is applied under the write lock, to what was read under it. So nobody is seated twice, and
  nobody is both seated and sent home.
- Nothing happens but by someone's asking, so no process has to keep the time. A closed tab stays active.
- A page asks every second, and each write waits for the disk. So an ask first only reads, and takes
  the lock if there is something to do.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import contains_eager

from study_app.design.statuses import Kind, ParticipantStatus
from study_app.design.steps.lobby import Lobby
from study_app.storage.database import Database, Transaction
from study_app.storage.models import Participant, Presence, now
from study_app.workflow import settings
from study_app.workflow.lookup import load
from study_app.workflow.procedure.progress import end
from study_app.workflow.together import parties
from study_app.workflow.together.matching import HERE_FOR, Ruling, Waiter, decide

_NOTE_EVERY = timedelta(seconds=3)  # well within `HERE_FOR`

_WAITING = (
    sa.select(Presence)
    .join(Presence.participant)
    .where(Presence.place == Lobby.name, Participant.kind == sa.bindparam("kind"))
    .where(Participant.status == ParticipantStatus.ACTIVE, Participant.party_id.is_(None))
    .options(contains_eager(Presence.participant).lazyload("*"))
    .order_by(Presence.since, Presence.participant_id)
)
_SEEN_LATELY = _WAITING.where(Presence.seen_at >= sa.bindparam("after"))


class Standing(NamedTuple):
    """What someone who has to go on waiting is told."""

    missing: int  # It is 0 only while the experimenter does the seating.
    left_s: float


class _Asking(NamedTuple):
    participant: Participant
    waiter: Waiter  # as they were before they asked
    ruling: Ruling
    at: datetime
    rows: dict[int, Presence]  # While these are kept, seating reads none of their people again.

    @property
    def needs_writing(self) -> bool:
        seen_at = self.waiter.seen_at
        is_noted = seen_at is not None and timedelta(0) <= self.at - seen_at < _NOTE_EVERY
        return not is_noted or self.ruling.goes_home or bool(self.ruling.parties)

    @property
    def standing(self) -> Standing:
        return Standing(self.ruling.missing, self.waiter.left_s(self.at))


def ask(database: Database, participant_id: int, *, at: datetime | None = None) -> Standing | None:
    """Someone's page shows that they are there. None means that they are in the lobby no more: they
    have a party, or their time is up, or they were not at this step. `at` is for virtual time."""
    with database.read() as tx:
        found = _look(tx, participant_id, at or now())
        if found is None:
            return None
        if not found.needs_writing:
            return found.standing
    return arrive(database, participant_id, at=at)


def arrive(
    database: Database, participant_id: int, *, at: datetime | None = None
) -> Standing | None:
    """An ask that is always written. A page that has just loaded would have something to write."""
    with database.write() as tx:
        found = _look(tx, participant_id, at or now())
        if found is None:
            return None
        participant, waiter, ruling, at, rows = found
        own = rows.get(waiter.id) or Presence(participant_id=waiter.id, since=at)
        own.place, own.seen_at = Lobby.name, at
        tx.add(own)
        # Waiting is not idling, so it keeps their place among those whom the study wants.
        participant.active_at = at
        has_missed_the_end = ruling.goes_home and waiter.seen_at is None
        if not has_missed_the_end:
            _count(participant, waiter, at)
        for party in ruling.parties:
            seat(database, tx, party, at)
        if ruling.goes_home:
            end(participant, ParticipantStatus.UNMATCHED)
        return found.standing if isinstance(participant.next_step, Lobby) else None


def _look(tx: Transaction, participant_id: int, at: datetime) -> _Asking | None:
    participant = load(tx, participant_id)
    if not isinstance(participant.next_step, Lobby):
        return None
    own = tx.get(Presence, participant_id)
    waiter = _waiter(participant, own.since if own else at, own.seen_at if own else None)
    lately = tx.scalars(_SEEN_LATELY, {"kind": participant.kind, "after": at - HERE_FOR})
    rows = {each.participant_id: each for each in (*lately, own) if each}
    others = [waiter_of(each) for each in rows.values() if each is not own]
    ruling = decide(waiter, others, at, held=is_held(tx, participant.kind))
    return _Asking(participant, waiter, ruling, at, rows)


def _waiter(participant: Participant, since: datetime, seen_at: datetime | None) -> Waiter:
    line, study = (participant.kind, participant.plan.party_identity), participant.study
    limit_s = 60 * study.lobby.wait_minutes
    return Waiter(participant.id, line, study.players, since, seen_at, limit_s, study.fills_seats)


def _count(participant: Participant, waiter: Waiter, at: datetime) -> None:
    """They may be paid by this, so a second wait never takes the place of a longer one."""
    participant.waited_s = max(participant.waited_s or 0, waiter.waited_s(at))


def waiter_of(presence: Presence) -> Waiter:
    return _waiter(presence.participant, presence.since, presence.seen_at)


def waiting(tx: Transaction, kind: Kind) -> Sequence[Presence]:
    """All who have come and have no party yet, here or not, in the order in which they came."""
    return tx.scalars(_WAITING, {"kind": kind}).all()


def seat(database: Database, tx: Transaction, waiters: Sequence[Waiter], at: datetime) -> None:
    people = [load(tx, each.id) for each in waiters]
    for person, waiter in zip(people, waiters, strict=True):
        _count(person, waiter, at)
    with tx.no_autoflush:  # Each statement lengthens the time under the lock.
        parties.seat(database, tx, people)


def settle(database: Database, participant_ids: Iterable[int]) -> None:
    """End the wait of simulated participants, at most a party of them, who know that nobody else
    will come. If they are too few, they fare as if they had waited out their time."""
    with database.write() as tx:
        at, people = now(), [load(tx, each) for each in participant_ids]
        people = [each for each in people if isinstance(each.next_step, Lobby)]
        if not people:
            return
        study = people[0].study
        is_full = len(people) == study.players
        since = at if is_full else at - timedelta(minutes=study.lobby.wait_minutes)
        waiters = [_waiter(each, since, at) for each in people]
        if is_full or study.fills_seats:
            seat(database, tx, waiters, at)
            return
        for person, waiter in zip(people, waiters, strict=True):
            _count(person, waiter, at)
            end(person, ParticipantStatus.UNMATCHED)


def leave(database: Database, participant_id: int) -> None:
    """Their page is closing, so nobody is seated with them until it is back. Their time runs on."""
    with database.write() as tx:
        participant, own = load(tx, participant_id), tx.get(Presence, participant_id)
        if own and isinstance(participant.next_step, Lobby):
            _count(participant, waiter_of(own), now())
            own.seen_at = None


def start_anew(tx: Transaction, participant: Participant) -> None:
    """If they have no party, their next ask begins a whole new wait."""
    if participant.party is None and (own := tx.get(Presence, participant.id)):
        tx.delete(own)


def held_setting(kind: Kind) -> str:
    """Each kind has its own, so that trying it out with pilots keeps no real participant waiting."""
    return f"lobby held/{kind}"


def is_held(tx: Transaction, kind: Kind) -> bool:
    return bool(settings.get(tx, held_setting(kind)))
