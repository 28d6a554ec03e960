"""What someone has earned, by the rule that they were told."""

from study_app.design.joining.payment import Bonus
from study_app.design.statuses import AttemptStatus, ParticipantStatus
from study_app.storage.models import Participant
from study_app.workflow.experimenter.setting_up import takes_score

_PLAYED_OUT = AttemptStatus.COMPLETED, AttemptStatus.REPLACED


def bonus_of(participant: Participant) -> Bonus | None:
    """None if they were promised none, or if their scores are erased.

    Each trial counts once, by the last attempt that was played to its end. So a redo costs nothing
    until it is played, and whoever stops early keeps what they have earned.
    """
    payment = participant.study.settings.payment
    if not payment or participant.erased:
        return None
    scores = {
        (session.position, attempt.trial): attempt.score
        for session in participant.ordered_sessions
        for attempt in session.attempts
        if attempt.status in _PLAYED_OUT
    }
    bonus = payment.bonus(scores.values())
    return bonus._replace(amount=None) if awaits_score(participant) else bonus


def awaits_score(participant: Participant) -> bool:
    """Whether the experimenter has yet to type one, without which the sum would be too low."""
    counted = (each for session in participant.ordered_sessions for each in session.completed)
    is_open = participant.status is not ParticipantStatus.WITHDRAWN
    return is_open and any(each.score is None and takes_score(each) for each in counted)


def told_bonus(participant: Participant) -> str:
    """For their last page. It is empty if they never reached a game that counts."""
    payment, bonus = participant.study.settings.payment, bonus_of(participant)
    has_begun = bonus and any(each.attempts for each in participant.ordered_sessions)
    return payment.outcome(bonus) if payment and bonus and has_begun else ""
