"""The queue of matches that wait for a server.

A waiting page keeps asking about its attempt. Someone whose page has stopped asking is *away*: their
match holds nobody up, and if they come back in time it has its old place.
"""

from datetime import timedelta
from typing import NamedTuple

import sqlalchemy as sa

from drizzle.match import Reason, Result
from study_app.design.statuses import AttemptStatus
from study_app.storage.database import Database, Transaction
from study_app.storage.models import Attempt, Match, now
from study_app.workflow.playing import attempts
from study_app.workflow.playing.launch import Launch, launch_of

_NOTED_EVERY, _AWAY, _GONE = timedelta(seconds=3), timedelta(seconds=10), timedelta(minutes=30)
_QUEUED = Attempt.status == AttemptStatus.REQUESTED


class Queue(NamedTuple):
    length: int
    longest_s: int


def _present() -> sa.ColumnElement[bool]:
    """Picks the seats of the waiting matches from which nobody is away."""
    away = sa.select(Attempt.match_id).where(_QUEUED, Attempt.seen_at <= now() - _AWAY)
    return _QUEUED & Attempt.match_id.not_in(away.correlate(None))


def queue(tx: Transaction) -> Queue:
    times = tx.scalars(sa.select(Attempt.requested_at).where(_present())).all()
    return Queue(len(times), int((now() - min(times)).total_seconds()) if times else 0)


def keep_place(database: Database, tx: Transaction, attempt: Attempt) -> int:
    """Note that the attempt's page still waits, and give its place from 1, or 0 once it is starting."""
    if attempt.status is not AttemptStatus.REQUESTED:
        return 0
    if attempt.seen_at is None or now() - attempt.seen_at > _NOTED_EVERY:
        with database.write() as write:
            write.execute(sa.update(Attempt).filter_by(id=attempt.id).values(seen_at=now()))
    count = sa.select(sa.func.count(Attempt.match_id.distinct()))
    return 1 + (tx.scalar(count.where(_present(), Attempt.match_id < attempt.match_id)) or 0)


def next_in_line(database: Database) -> list[Launch]:
    """The seats of the first match whose pages are waiting. Those who have been away too long are dropped.

    Chained games go first, because their players already have a place.
    """
    waiting = sa.select(Match).join(Attempt).where(_present())
    with database.read() as tx:
        if first := tx.scalar(waiting.order_by(Match.follows.is_(None), Match.id).limit(1)):
            return [launch_of(database.folder, each) for each in first.attempts]
        long_away = sa.select(Attempt.id, Attempt.match_id).where(
            _QUEUED, Attempt.seen_at < now() - _GONE
        )
        gone: dict[int, dict[int, Result]] = {}  # by match
        for attempt_id, match_id in tx.execute(long_away):
            gone.setdefault(match_id, {})[attempt_id] = Result.cut_short(Reason.NO_CLIENT)
    for seats in gone.values():
        attempts.record_seats(database, seats)
    return []
