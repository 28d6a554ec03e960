"""Joining and leaving. A browser is known by a random token, of which only a hash is stored."""

import hashlib
from importlib import metadata

import msgspec
import sqlalchemy as sa

from study_app.database import Database, Transaction
from study_app.design.study import Study
from study_app.models import Decline, Participant, Version, now


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def find(tx: Transaction, token: str) -> Participant | None:
    return tx.scalar(sa.select(Participant).where(Participant.token_hash == _hash(token)))


def enrol(database: Database, study: Study, token: str, kind: str = "real") -> int:
    """Record consent, and return the participant's id. One token enrols once."""
    with database.write() as tx:
        if participant := find(tx, token):
            return participant.id
        version = tx.get(Version, study.version) or Version(
            id=study.version,
            consent_version=study.consent_version,
            design_version=study.design_version,
            document=msgspec.json.encode(study).decode(),
            software=metadata.version("drizzle-study"),
        )
        last = tx.scalar(sa.select(sa.func.max(Participant.number)).where(Participant.kind == kind))
        participant = Participant(
            kind=kind, number=(last or 0) + 1, token_hash=_hash(token), version=version
        )
        tx.add(participant)
        tx.flush()
        return participant.id


def decline(database: Database, token: str) -> None:
    with database.write() as tx:
        # Hashed apart from a participant's token, so that it links to nobody who later agrees.
        tx.merge(Decline(token_hash=_hash(f"declined/{token}")))


def abandon(database: Database, participant_id: int) -> None:
    """End an unfinished run. Its data is kept, and its place in the order is freed."""
    with database.write() as tx:
        participant = tx.get_one(Participant, participant_id)
        if participant.status == "active":
            participant.status, participant.ended_at = "abandoned", now()
