"""A participant's way through their plan.

Whatever moves a participant on first checks, under the write lock, that they are at the step that
it is for. So a double click or a stale form does nothing.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa
from msgspec import structs
from sqlalchemy.orm.attributes import set_committed_value

from study_app.design.questions.branching import answers_shown
from study_app.design.questions.eligibility import ruled_out_by
from study_app.design.questions.question import Question, Value
from study_app.design.statuses import Kind, ParticipantStatus, SessionStatus, require_move
from study_app.design.steps.pages import Page, Rating
from study_app.design.steps.play import Play, Practice
from study_app.design.steps.step import CHOSE_TO_END, DONE, PARTY_LOST, Step
from study_app.storage.database import Database, Transaction
from study_app.storage.models import Answer, Participant, Session, now
from study_app.workflow.lookup import find, load
from study_app.workflow.procedure.asking import has_none_left, questions_of
from study_app.workflow.procedure.ordering import add_sessions

_ADD_ANSWER = sa.insert(Answer)
_RATED = sa.update(Session).where(Session.id == sa.bindparam("key"))
_ACTIVE = sa.update(Participant).where(Participant.id == sa.bindparam("key"))


def submit_page(
    database: Database,
    token: str,
    name: str,
    position: int | None,
    answers_to: Callable[[Sequence[Question]], Mapping[str, Value] | None],
) -> Step | None:
    """Store a page's answers, and return the step that follows. None means that nothing was stored.

    The questions are those of the participant's own plan, so the caller is asked for its answers in
    here. That makes the commonest request of all a single transaction.
    """
    with database.write() as tx:
        participant = find(tx, token)
        if participant is None:
            return None
        step = participant.next_step
        if not isinstance(step, Page) or (step.name, step.position) != (name, position):
            return None
        questions = questions_of(participant, step)
        values = None if seconds_to_wait(participant, step) else answers_to(questions)
        if values is None:  # Eligibility plays no part in a refusal, so nobody can try it out.
            return None
        values = answers_shown(questions, values)
        if ruled_out := ruled_out_by(questions, values):
            # They may be a child, whose consent counts for nothing. So only the reason is kept.
            values = {name: values[name] for name in ruled_out}
        place = {"participant_id": participant.id, "position": position or 0}
        if rows := [{**place, "question": key, "value": value} for key, value in values.items()]:
            tx.connection().execute(_ADD_ANSWER, rows)
            tx.expire(participant, ["answers"])  # The next page may depend on these.
        if ruled_out:
            end(participant, ParticipantStatus.SCREENED_OUT)
        elif isinstance(step, Rating):
            _mark_rated(tx, participant, step)
            if type(following := participant.next_step) is Play:
                return following
        else:
            mark_passed(participant, step)
        move_on(database, tx, participant)
        return participant.next_step


def _began(step: Step) -> str:
    """The key under which a participant's history has the time at which they came to a step."""
    return f"began {step.key}"


def seconds_to_wait(participant: Participant, step: Page) -> float:
    """Until a page may be left. It runs from the step before, so a reload neither skips nor restarts it."""
    if not step.least_seconds or participant.kind is Kind.SIMULATED:
        return 0
    began = datetime.fromisoformat(participant.passed[_began(step)])
    return max(step.least_seconds - (now() - began).total_seconds(), 0)


def keep_refused(
    database: Database, participant_id: int, step: Page, typed: dict[str, list[str]]
) -> None:
    """Keep what was typed on a page that has to be asked again."""
    with database.write() as tx:
        participant = load(tx, participant_id)
        if participant.next_step.key == step.key:
            participant.refused, participant.active_at = {step.key: typed}, now()


def _mark_rated(tx: Transaction, participant: Participant, step: Rating) -> None:
    """This uses plain statements, because flushing the objects would take a seventh of the step."""
    session, done = participant.session_at(step.position), SessionStatus.DONE
    assert session is not None
    require_move(session.status, done)
    tx.connection().execute(_RATED, {"key": session.id, "status": done, "rated_at": now()})
    tx.connection().execute(_ACTIVE, {"key": participant.id, "active_at": now(), "refused": None})
    set_committed_value(session, "status", done)


def mark_passed(participant: Participant, step: Step) -> None:
    participant.passed = participant.passed | {step.key: now().isoformat()}


def _pass_over(participant: Participant, step: Step) -> None:
    if isinstance(step, Rating) and (session := participant.session_at(step.position)):
        session.status = SessionStatus.DONE
    else:
        mark_passed(participant, step)


def end(participant: Participant, status: ParticipantStatus) -> None:
    participant.status, participant.ended_at = status, now()
    participant.refused = None


def reopen(participant: Participant) -> None:
    participant.status, participant.ended_at = ParticipantStatus.ACTIVE, None
    participant.passed = {key: at for key, at in participant.passed.items() if key != CHOSE_TO_END}


def _end_visit(participant: Participant) -> None:
    """A visit that was reopened keeps the time of its end, unless they have played since."""
    design, (*earlier, last) = participant.plan.design, participant.visits
    launches = (e.requested_at for session in participant.visit_sessions for e in session.attempts)
    ended_at = last.ended_at
    if ended_at is None or any(each > ended_at for each in launches):
        ended_at = now()
    participant.visits = [*earlier, structs.replace(last, ended_at=ended_at)]
    if participant.visit == design.visit_count:
        end(participant, ParticipantStatus.FINISHED)
    else:
        participant.status = ParticipantStatus.BETWEEN_VISITS
        participant.due_at = ended_at + timedelta(hours=design.visit_gap_hours or 0)


def move_on(database: Database, tx: Transaction, participant: Participant) -> None:
    """Make whatever the participant's next step needs. Every change to their history ends with this.

    When they have run out of sessions, their order is asked for more. When no step is left, they
    have finished, or have ended a visit.
    """
    participant.active_at, participant.refused = now(), None
    if participant.status is not ParticipantStatus.ACTIVE:
        return
    has_party = PARTY_LOST not in participant.passed
    if participant.next_step.closes and has_party:
        add_sessions(database, tx, participant)
    step = participant.next_step
    if step is DONE and participant.plan.design.visits:
        _end_visit(participant)
    elif step is DONE:
        end(participant, ParticipantStatus.FINISHED if has_party else ParticipantStatus.UNMATCHED)
    elif isinstance(step, Practice) and not participant.session_at(step.position):
        practice = Session(position=step.position, condition={}, visit=participant.visit)
        participant.sessions.append(practice)
        tx.flush()
        tx.expire(participant, ["sessions"])  # They are read again, in their order.
    elif has_none_left(participant, step):
        _pass_over(participant, step)
        move_on(database, tx, participant)
    elif isinstance(step, Page) and step.least_seconds:
        participant.passed = {_began(step): now().isoformat()} | participant.passed
