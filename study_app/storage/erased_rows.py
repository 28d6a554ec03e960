"""What an erasure takes out of a database: the study's own, or a copy from any earlier release."""

from typing import Any

import sqlalchemy as sa
from msgspec import structs

from drizzle.match import Reason
from study_app.design.statuses import LIVE, AttemptStatus, ParticipantStatus
from study_app.storage.erased_matches import has_parties
from study_app.storage.ledger import Erased, key_of
from study_app.storage.models import (
    Answer,
    Attempt,
    Change,
    Match,
    Participant,
    Party,
    Presence,
    Session,
)

KEPT = (
    *("id", "kind", "number", "consented_at", "version_id", "software", "seed"),
    *("site", "merged"),
    *("token_hash", "recruitment_hash"),  # by which they are told that they have withdrawn
)
"""The columns of a participant that stay. Any other is emptied, or says that they withdrew."""

_EMPTY: dict[str, Any] = {"notes": "", "checks": [], "passed": {}, "link_details": {}}


def _site(connection: sa.Connection) -> sa.SQLColumnExpression[str]:
    """A copy from an earlier release has no such column."""
    names = connection.execute(sa.text("SELECT * FROM participants WHERE 1 = 0"))
    with names:
        return Participant.site if "site" in list(names.keys()) else sa.literal("")


def erased_in(connection: sa.Connection) -> list[Erased]:
    own = Participant
    query = sa.select(own.kind, own.number, own.consented_at, own.ended_at, _site(connection))
    rows = connection.execute(query.where(own.erased).order_by(own.ended_at))
    return [Erased(*row[:3], row.ended_at, row[-1]) for row in rows]


def found_in(connection: sa.Connection, people: list[Erased]) -> dict[Erased, int]:
    """The ids of those whom this database knows, each with the site that they have in it."""
    own = Participant
    query = sa.select(own.kind, own.number, own.consented_at, own.id, _site(connection))
    rows = connection.execute(query.where(own.number.in_({each.number for each in people})))
    known = {key_of(kind, number, at): (key, site) for kind, number, at, key, site in rows}
    found = ((each, *known[each.key]) for each in people if each.key in known)
    return {structs.replace(each, site=site): key for each, key, site in found}


def erase_rows(connection: sa.Connection, key: int, person: Erased) -> bool:
    """Returns whether anything was left to erase."""
    theirs = sa.select(Session.id).where(Session.participant_id == key)
    played = sa.select(Attempt.match_id).where(Attempt.session_id.in_(theirs))
    shared = [
        sa.update(Match).where(Match.id.in_(played)).values(has_erased_seat=True),
        # It may quote the server, or a message that the server passed on.
        sa.update(Attempt).where(Attempt.match_id.in_(played)).values(detail=None),
        # In a backup that was made in mid-game, the match must not go on with a seat too few.
        sa.update(Attempt)
        .where(Attempt.match_id.in_(played), Attempt.status.in_(LIVE))
        .values(status=AttemptStatus.INTERRUPTED, end_reason=Reason.OTHER_SEAT, ended_at=person.at),
        sa.delete(Presence).where(Presence.participant_id == key),
    ]
    statements = [
        *(shared if has_parties(connection) else ()),
        sa.delete(Attempt).where(Attempt.session_id.in_(theirs)),
        sa.delete(Session).where(Session.participant_id == key),
        sa.delete(Answer).where(Answer.participant_id == key),
        sa.update(Change)
        .where(Change.participant_id == key, Change.detail != "")
        .values(detail=""),
    ]
    deleted = sum(connection.execute(each).rowcount for each in statements)

    known = _EMPTY | {"status": ParticipantStatus.WITHDRAWN, "erased": True}
    known |= {"active_at": person.at, "ended_at": person.at}
    names = [each["name"] for each in sa.inspect(connection).get_columns(Participant.__tablename__)]
    values = {name: known.get(name) for name in names if name not in KEPT}
    types = {each.name: each.type for each in Participant.__table__.columns}
    columns = [sa.column(name, types.get(name)) for name in values]
    table = sa.table(Participant.__tablename__, sa.column("id"), *columns)
    before = connection.execute(sa.select(*columns).where(table.c.id == key)).mappings().one()
    connection.execute(table.update().where(table.c.id == key).values(values))
    if "party_id" in names:  # What they shared stays only as long as someone else has a part in it.
        connection.execute(sa.delete(Match).where(~Match.attempts.any()))
        connection.execute(sa.delete(Party).where(~Party.members.any()))
    return bool(deleted) or dict(before) != values
