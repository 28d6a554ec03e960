"""Finds the participant whom a recruitment id belongs to. Letter case plays no part in an id."""

import hmac

import sqlalchemy as sa

from study_app.design.statuses import Kind
from study_app.storage.database import Transaction
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Participant
from study_app.workflow.lookup import token_hash


def id_hash(folder: StudyFolder, recruitment_id: str) -> str:
    """This is all that erasure leaves of an id. Without the study's key it cannot be reversed by
    trying every id, which would take a moment for SONA's."""
    plain = token_hash(recruitment_id).encode()
    return hmac.digest(folder.secret_key().encode(), plain, "sha256").hex()


def owner_of(folder: StudyFolder, tx: Transaction, recruitment_id: str) -> Participant | None:
    """Only real participants own an id, so a pilot run never uses one up.

    Release 0.1.0 hashed ids as they were typed, and could enrol one id in two spellings. So the usual
    spellings are tried, and an exact match goes first.
    """
    spellings = {recruitment_id, recruitment_id.lower(), recruitment_id.upper()}
    hashed = Participant.recruitment_hash.in_([id_hash(folder, each) for each in spellings])
    named = sa.func.lower(Participant.recruitment_id) == recruitment_id.lower()
    query = sa.select(Participant).where(Participant.kind == Kind.REAL, hashed | named)
    found = tx.scalars(query.order_by(Participant.id)).all()
    return min(found, key=lambda each: each.recruitment_id != recruitment_id, default=None)
