"""Gives a participant their order.

Invariants:
- It happens once, after the practice, so that those who leave early never hold a place.
- A place is held by whoever is active or has finished. It is counted, never stored, so leaving
  frees it.
- Each kind of participant, and each set of conditions, is balanced apart.
- The caller's transaction holds the write lock, so no two people see the same counts.
"""

import random

import sqlalchemy as sa

from study_app.database import Transaction
from study_app.design.orders import least_filled, williams
from study_app.models import Participant, Session, Version
from study_app.workflow.settings import study_seed


def places_taken(tx: Transaction, kind: str, design_version: str) -> dict[int, int]:
    """How many people hold each sequence."""
    rows = tx.execute(
        sa.select(Participant.sequence, sa.func.count())
        .join(Version)
        .where(Participant.kind == kind, Version.design_version == design_version)
        .where(Participant.status.in_(("active", "finished")))
        .group_by(Participant.sequence)
    )
    return {sequence: count for sequence, count in rows if sequence is not None}


def assign_order(tx: Transaction, participant: Participant) -> None:
    conditions = participant.study.conditions
    chance = random.Random(f"{study_seed(tx)}/{participant.code}")
    if participant.study.settings.design.order == "williams":
        sequences = williams(len(conditions))
        taken = places_taken(tx, participant.kind, participant.version.design_version)
        participant.sequence = least_filled(len(sequences), taken, chance)
        order = sequences[participant.sequence]
    else:
        order = chance.sample(range(len(conditions)), len(conditions))
    participant.sessions += [
        Session(position=position, condition=conditions[index], status="pending")
        for position, index in enumerate(order, 1)
    ]
