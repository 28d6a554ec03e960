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
from study_app.workflow.steps import next_step


def answer_demographics(
    database: Database, participant_id: int, values: Mapping[str, Value]
) -> None:
    with database.write() as tx:
        participant = tx.get_one(Participant, participant_id)
        if next_step(participant).name == "demographics":
            _store(tx, participant, 0, values)
            participant.surveyed_at = now()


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


def rate(
    database: Database, participant_id: int, position: int, values: Mapping[str, Value]
) -> None:
    with database.write() as tx:
        participant = tx.get_one(Participant, participant_id)
        step = next_step(participant)
        if step.name == "rate" and step.session and step.position == position:
            _store(tx, participant, position, values)
            step.session.status, step.session.rated_at = "done", now()
            move_on(tx, participant)


def move_on(tx: Transaction, participant: Participant) -> None:
    """When nothing is left to do, give the participant their order, or else finish."""
    if participant.status != "active" or next_step(participant).name != "done":
        return
    if all(session.position == PRACTICE for session in participant.sessions):
        assign_order(tx, participant)
    else:
        participant.status, participant.ended_at = "finished", now()


def _store(
    tx: Transaction, participant: Participant, position: int, values: Mapping[str, Value]
) -> None:
    tx.add_all(
        Answer(participant_id=participant.id, position=position, question=name, value=value)
        for name, value in values.items()
    )
