"""Loads a participant with all that their next step depends on.

Every page does so. Building and running a query costs far more than its rows, so each is built once,
and brings the sessions along.
"""

import hashlib

import sqlalchemy as sa
from sqlalchemy.orm import joinedload, lazyload, load_only

from study_app.storage.database import Transaction
from study_app.storage.models import Participant, Session

# The join repeats the participant on each row, so the rest of what they have loads only if used.
_BY_TOKEN = (
    sa.select(Participant)
    .where(Participant.token_hash == sa.bindparam("key"))
    .options(
        load_only(
            Participant.version_id,
            Participant.status,
            Participant.passed,
            Participant.refused,
            Participant.visit_records,
        ),
        lazyload("*"),
        joinedload(Participant.sessions).load_only(
            Session.position,
            Session.status,
            Session.block,
            Session.rated,
            Session.condition,
            Session.visit,
        ),
    )
)


def token_hash(token: str) -> str:
    """A browser is known by a random token. Only this hash of it is stored."""
    return hashlib.sha256(token.encode()).hexdigest()


def find(tx: Transaction, token: str) -> Participant | None:
    return tx.scalars(_BY_TOKEN, {"key": token_hash(token)}).unique().one_or_none()


def load(tx: Transaction, participant_id: int) -> Participant:
    return tx.get_one(Participant, participant_id)
