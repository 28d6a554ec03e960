"""Loads a participant with all that their next step depends on.

Every page does so. Building and running a query costs far more than its rows, so each is built once,
and brings the nearby sessions along.
"""

import hashlib

import sqlalchemy as sa
from sqlalchemy.orm import aliased, load_only

from study_app.storage.database import Transaction
from study_app.storage.models import Participant, Session
from study_app.storage.reading import is_near

_OWNER = aliased(Participant)
_OWNERS_ID = sa.select(_OWNER.id).where(_OWNER.token_hash == sa.bindparam("key")).scalar_subquery()
# The join repeats the participant on each row, so the rest of their columns load only if used.
_BY_TOKEN = (
    sa.select(Participant, Session)
    .outerjoin_from(Participant, Session, is_near(Session.__table__, _OWNERS_ID))
    .where(Participant.token_hash == sa.bindparam("key"))
    .order_by(Session.position)
    .options(
        load_only(
            Participant.version_id,
            Participant.status,
            Participant.passed,
            Participant.refused,
            Participant.consented_at,
            Participant.group_index,
            Participant.sequence,
        ),
        load_only(Session.position, Session.status),
    )
)


def token_hash(token: str) -> str:
    """A browser is known by a random token. Only this hash of it is stored."""
    return hashlib.sha256(token.encode()).hexdigest()


def find(tx: Transaction, token: str) -> Participant | None:
    if not (rows := tx.execute(_BY_TOKEN, {"key": token_hash(token)}).all()):
        return None
    participant: Participant = rows[0][0]
    participant.near = [session for _, session in rows if session]
    return participant


def load(tx: Transaction, participant_id: int) -> Participant:
    return tx.get_one(Participant, participant_id)
