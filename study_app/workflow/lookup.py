"""Loads a participant with all that their next step depends on.

Every page does so. Building and running a query costs far more than its rows, so each is built once,
and brings the sessions along.
"""

import hashlib

import sqlalchemy as sa
from sqlalchemy.orm import joinedload

from study_app.database import Transaction
from study_app.models import Participant

_WITH_SESSIONS = sa.select(Participant).options(joinedload(Participant.sessions))
_BY_TOKEN = _WITH_SESSIONS.where(Participant.token_hash == sa.bindparam("key"))
_BY_ID = _WITH_SESSIONS.where(Participant.id == sa.bindparam("key"))


def token_hash(token: str) -> str:
    """A browser is known by a random token, of which only this is stored."""
    return hashlib.sha256(token.encode()).hexdigest()


def find(tx: Transaction, token: str) -> Participant | None:
    return tx.scalars(_BY_TOKEN, {"key": token_hash(token)}).unique().one_or_none()


def load(tx: Transaction, participant_id: int) -> Participant:
    return tx.scalars(_BY_ID, {"key": participant_id}).unique().one()
