"""Another go at the practice. Each go is one more trial of the practice's session, for the whole party."""

from study_app.design.statuses import SessionStatus
from study_app.design.steps.play import Play, Practice
from study_app.storage.database import Database
from study_app.storage.models import Participant, Session
from study_app.workflow.procedure.debriefing import repeat_notice
from study_app.workflow.procedure.progress import move_on

MOST_PRACTICES = 5


def _practice_just_played(participant: Participant) -> Session | None:
    """Once the session after it has been launched, more would fall between two conditions."""
    if not any(each.is_practice for each in participant.sessions):
        return None
    step, steps = participant.next_step, participant.steps
    if type(step) is not Play:
        return None
    games = [each for each in steps[: steps.index(step)] if isinstance(each, Play)]
    if not games or not isinstance(games[-1], Practice):
        return None
    following = participant.session_at(step.position)
    return None if following and following.attempts else participant.session_at(games[-1].position)


def may_practise_again(participant: Participant) -> bool:
    practice = _practice_just_played(participant)
    return practice is not None and practice.trials_played < MOST_PRACTICES


def practise_again(database: Database, participant_id: int) -> None:
    with database.write() as tx:
        participant = tx.get_one(Participant, participant_id)
        practice = _practice_just_played(participant)
        if practice and may_practise_again(participant):
            position = participant.next_step.position
            for member in participant.players:
                if following := member.session_at(position):
                    repeat_notice(member, following)
                if own := member.session_at(practice.position):
                    own.status, own.redone_after = SessionStatus.PENDING, len(own.attempts)
                move_on(database, tx, member)
