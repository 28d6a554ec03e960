"""A participant's way through the pages.

Each function first checks, under the write lock, that the participant is at its step. So a double
click or a stale form does nothing.
"""

from collections.abc import Mapping

from study_app.database import Database, Transaction
from study_app.design.questions import Value
from study_app.design.study import PRACTICE
from study_app.models import Answer, Participant, Session, now
from study_app.workflow.ordering import assign_order
from study_app.workflow.steps import StepName, has_order, next_step


def answer(
    database: Database,
    participant_id: int,
    name: StepName,
    position: int | None,
    values: Mapping[str, Value],
) -> None:
    """Store one page of questions."""
    with database.write() as tx:
        participant = tx.get_one(Participant, participant_id)
        step = next_step(participant)
        if (step.name, step.position) != (name, position):
            return
        tx.add_all(
            Answer(participant_id=participant.id, position=position or 0, question=key, value=value)
            for key, value in values.items()
        )
        if step.session:
            step.session.status, step.session.rated_at = "done", now()
        elif name == "demographics":
            participant.surveyed_at = now()
        else:
            participant.questioned_at = now()
        move_on(tx, participant)


def read_instructions(database: Database, participant_id: int) -> None:
    with database.write() as tx:
        participant = tx.get_one(Participant, participant_id)
        if next_step(participant).name == "instructions":
            participant.instructed_at = now()
            if participant.study.settings.game.practice_seconds:
                participant.sessions.append(
                    Session(position=PRACTICE, condition={}, status="pending")
                )
            move_on(tx, participant)


def move_on(tx: Transaction, participant: Participant) -> None:
    """When nothing is left to do, give the participant their order, or else finish."""
    participant.active_at = now()
    if participant.status != "active" or next_step(participant).name != "done":
        return
    if not has_order(participant):
        assign_order(tx, participant)
    else:
        participant.status, participant.ended_at = "finished", now()
