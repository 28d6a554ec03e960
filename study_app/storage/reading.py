"""Reads what a page needs of a participant's sessions, in a time that does not grow with their number."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy import orm

from study_app.design.plan import Plan
from study_app.design.settings import GAME
from study_app.design.statuses import SessionStatus
from study_app.design.steps.play import PRACTICE
from study_app.design.steps.step import Seat

AHEAD = 2  # sessions past the reach that may have a live attempt: the next, and one chained to it
_UNFINISHED = (SessionStatus.PLAYED, SessionStatus.MISSING)


def is_near(sessions: sa.FromClause, key: sa.ColumnElement[int]) -> sa.ColumnElement[bool]:
    """Picks the sessions that a `History` needs of the participant `key`, the next ones and the last.

    Each part of the union is one look-up in an index.
    """
    own = sessions.alias().c
    theirs = sa.select(own.position).where(own.participant_id == key)
    last = theirs.with_only_columns(sa.func.max(own.position).label("position"))
    last_done = last.where(own.status == SessionStatus.DONE)
    unfinished = [theirs.where(own.status == status) for status in _UNFINISHED]
    over = sa.union_all(last_done, *unfinished, sa.select(sa.literal(PRACTICE))).subquery()
    reach = sa.select(sa.func.max(over.c.position)).scalar_subquery()
    positions = sa.union_all(
        theirs.where(own.position <= PRACTICE),
        theirs.where(own.status == SessionStatus.PENDING, own.position <= reach + AHEAD),
        *unfinished,
        last_done,
        last,
    )
    return (sessions.c.participant_id == key) & sessions.c.position.in_(positions)


class _Seats(tuple[Seat, ...]):
    """A route is looked up by its seats, and a plain tuple would hash them all each time."""

    def __init__(self, _: object) -> None:
        self._hash = super().__hash__()

    def __hash__(self) -> int:
        return self._hash


_shared_seat = lru_cache(maxsize=2**16)(Seat)


@lru_cache(maxsize=1024)
def _kept(plan: Plan, whose: Hashable, count: int) -> list[tuple[Seat, ...]]:
    """A place for one participant's seats, which is empty until they have been read."""
    return []


def seats_of(
    plan: Plan,
    whose: tuple[Any, ...],
    near: Sequence[Any],
    tx: orm.Session | None,
    sessions: sa.FromClause,
) -> tuple[Seat, ...]:
    """Seats never change once they are given, so they are read once. `whose` begins with the id."""
    rows = [each for each in near if each.position > PRACTICE]
    count = rows[-1].position if rows else 0
    if not (kept := _kept(plan, whose, count)):
        by_game, own = bool(plan.study.game_levels), sessions.c
        if tx and rows:
            query = sa.select(own.position, own.block, own.rated, *[own.condition] * by_game)
            query = query.where(own.participant_id == whose[0], own.position > PRACTICE)
            rows = list(tx.execute(query.order_by(own.position)))
        seats = [
            _shared_seat(s.position, s.block, s.rated, str(s.condition[GAME]) if by_game else None)
            for s in rows
        ]
        kept.append(plan.route_of(_Seats(seats)).seats)
    return kept[0]
