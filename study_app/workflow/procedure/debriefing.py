"""What a participant was misled by, and whether the last page has told them.

Nobody is debriefed while they can go on by themselves. They may choose to end, and are then told.
Only the experimenter can bring them back, and the report leaves out what they do after that.
"""

from datetime import datetime

from study_app.design.describing.deception import Deception, deception_in, deception_of
from study_app.design.statuses import Kind, ParticipantStatus
from study_app.design.steps.notice import Notice
from study_app.design.steps.pages import Page
from study_app.design.steps.step import CHOSE_TO_END, PARTY_LOST
from study_app.storage.database import Database
from study_app.storage.models import Participant, Session, now
from study_app.workflow.procedure.progress import end

# Keys of a participant's history. Those whose last page had no debrief get only the second.
_DEBRIEFED, _SAW_LAST_PAGE = "debriefed", "saw last page"


def _notice_key(session: Session) -> str:
    return Notice(heading="", position=session.position).key


def _earlier(key: str) -> str:
    return f"earlier {key}"


def repeat_notice(participant: Participant, session: Session) -> None:
    """Have it shown again, because something has come between it and its game."""
    key = _notice_key(session)
    if key in participant.passed:
        passed = participant.passed.items()
        participant.passed = {_earlier(each) if each == key else each: at for each, at in passed}


def misled(participant: Participant) -> Deception:
    """A notice counts from when its page is due, since they may have read it and gone no further."""
    plan = participant.plan
    if not deception_of(plan):
        return Deception()
    passed = participant.passed.keys() - {PARTY_LOST}
    reached = {*passed, plan.next_step(participant.history._replace(passed=passed)).key}
    read = (
        plan.treatment(each.condition)
        for each in participant.ordered_sessions
        if reached & {_notice_key(each), _earlier(_notice_key(each))}
    )
    attempts = (each for session in participant.sessions for each in session.attempts)
    begun = (each.treatment for each in attempts if not each.was_called_off)
    return Deception(
        deception_in(plan.study, begun).by_ping, deception_in(plan.study, read).by_notice
    )


def is_held_back(participant: Participant) -> bool:
    """Whether their debrief has to wait, because they can still go on by themselves."""
    if participant.status is ParticipantStatus.BETWEEN_VISITS:
        return True
    return bool(
        participant.may_try_again and participant.sessions and deception_of(participant.plan)
    )


def choose_to_end(database: Database, participant_id: int) -> None:
    """Unlike a withdrawal, this leaves their data in the analysis."""
    with database.write() as tx:
        participant = tx.get_one(Participant, participant_id)
        if is_held_back(participant):
            if participant.status is ParticipantStatus.BETWEEN_VISITS:
                end(participant, ParticipantStatus.ABANDONED)
            participant.passed = participant.passed | {CHOSE_TO_END: now().isoformat()}
            participant.active_at = now()


def _news(participant: Participant) -> list[str]:
    """The keys that seeing the last page adds to their history."""
    if participant.status is ParticipantStatus.WITHDRAWN or not deception_of(participant.plan):
        return []
    # debrief.md gives the deception away to those who did not meet it, too.
    is_told = participant.status is ParticipantStatus.FINISHED or bool(misled(participant))
    is_told |= participant.chose_to_end or PARTY_LOST in participant.passed
    keys = [_SAW_LAST_PAGE, *[_DEBRIEFED] * is_told]
    return [each for each in keys if each not in participant.passed]


def note_last_page(database: Database, participant: Participant) -> None:
    """They are being sent it. Nothing is written unless that is news."""
    if _news(participant):
        with database.write() as tx:
            stored = tx.get_one(Participant, participant.id)
            if news := _news(stored):
                stored.passed = stored.passed | dict.fromkeys(news, now().isoformat())
                stored.active_at = now()  # By this, `merge` knows which copy of them is newer.


def debriefed_at(participant: Participant) -> datetime | None:
    at = participant.passed.get(_DEBRIEFED)
    return datetime.fromisoformat(at) if at else None


def is_after_debrief(session: Session) -> bool:
    """Whether it was begun or rated by someone who knew. That goes for all the seats of its match."""
    person = session.participant
    if not deception_of(person.plan):
        return False
    for player in person.players if person.study.players > 1 else [person]:
        told_at, own = debriefed_at(player), player.session_at(session.position)
        if told_at and own:
            times = [own.rated_at, *(each.requested_at for each in own.completed)]
            if any(each and each > told_at for each in times):
                return True
    return False


def answered_after_debrief(participant: Participant) -> set[str]:
    """The names of such questions, but for those of a session."""
    if not (told_at := debriefed_at(participant)):
        return set()
    late = {key for key, at in participant.passed.items() if datetime.fromisoformat(at) > told_at}
    pages = (each for each in participant.steps if isinstance(each, Page) and each.key in late)
    return {question.name for page in pages for question in page.questions}


def was_debriefed(participant: Participant) -> bool | None:
    """None if there was nothing to tell them."""
    return _DEBRIEFED in participant.passed if misled(participant) else None


def awaits_debrief(participant: Participant, blind: bool) -> bool:
    """To name only the misled would show their group, so a blind dashboard names all who might be."""
    if participant.kind is Kind.SIMULATED or not deception_of(participant.plan):
        return False
    if blind and participant.sessions and _SAW_LAST_PAGE not in participant.passed:
        return True
    return was_debriefed(participant) is False
