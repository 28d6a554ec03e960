"""What a participant was misled by, and whether the last page has told them."""

from datetime import datetime

from study_app.design.describing.deception import Deception, deception_in, deception_of
from study_app.design.statuses import Kind, ParticipantStatus
from study_app.design.steps.notice import Notice
from study_app.design.steps.step import PARTY_LOST
from study_app.storage.database import Database
from study_app.storage.models import Participant, Session, now

# Keys of a participant's history. Those who were not misled get only the second.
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


def _news(participant: Participant) -> list[str]:
    """The keys that seeing the last page adds to their history."""
    if participant.status is ParticipantStatus.WITHDRAWN or not deception_of(participant.plan):
        return []
    keys = [_SAW_LAST_PAGE, *[_DEBRIEFED] * bool(misled(participant))]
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


def was_debriefed(participant: Participant) -> bool | None:
    """None if there was nothing to tell them."""
    if _DEBRIEFED in participant.passed:
        return True
    return False if misled(participant) else None


def awaits_debrief(participant: Participant, blind: bool) -> bool:
    """To name only the misled would show their group, so a blind dashboard names all who might be."""
    if participant.kind is Kind.SIMULATED or not deception_of(participant.plan):
        return False
    if blind and participant.sessions and _SAW_LAST_PAGE not in participant.passed:
        return True
    return was_debriefed(participant) is False
