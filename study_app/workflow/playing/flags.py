"""Marks on a session whose data may not be what it seems. Nothing flagged is ever dropped."""

from drizzle.browser_games import NOT_PLAYED, TASKS
from drizzle.match import Result
from drizzle.network import Delay
from study_app.design.kinds import kind_of
from study_app.design.statuses import SessionStatus
from study_app.design.treatment import Treatment
from study_app.storage.models import Answer, Session
from study_app.workflow.playing import browser_flags, local_flags, network_flags

SHORT_S = 5
STALL_MS = 300

MEANINGS = {
    "retried": "an earlier attempt was cut short after play had begun",
    "missing": "a game was not completed, after two retries",
    "redone": "the experimenter had the session played again",
    "short": f"the game lasted under {SHORT_S} s, although its limit was longer",
    "no_input": "the player pressed nothing",
    "focus_lost": "the game lost the keyboard",
    **network_flags.MEANINGS,
    **local_flags.MEANINGS,
    **browser_flags.MEANINGS,
    "stalled": f"the picture stood still for over {STALL_MS} ms more than was planned",
    "clamped_input": "some input came too late to be put where it belonged",
    "attention": "the participant failed an attention check that bears on this session",
}
_SOME_IMPAIRMENT = "impairment_off"
BLIND_MEANINGS = {_SOME_IMPAIRMENT: "an impairment was not as asked"}


def attempt_flags(
    result: Result, treatment: Treatment, delay: Delay, retry: int, own_rtt_ms: float = 0
) -> list[str]:
    """What was asked for raises no flag: a planned spike is neither drift nor a stall."""
    game, asked = treatment.game, treatment.client.local()
    if not result.started or result.reason == NOT_PLAYED:
        return []
    measured, duration_s = result.measurements, result.duration_s
    pause_ms = delay.longest_pause_ms + local_flags.planned_pause_ms(measured)
    is_even = not (delay.varies or delay.swing_ms)
    raised = {
        "retried": retry > 0,
        # Our tasks end with their last target, and to be quick is their aim.
        "short": duration_s is not None
        and duration_s < SHORT_S < game.session_seconds
        and game.name not in TASKS,
        "no_input": measured.inputs == 0,
        "focus_lost": bool(measured.focus_losses),
        **network_flags.raised(measured, delay, own_rtt_ms, duration_s or 0),
        **(
            browser_flags.raised(measured, asked)
            if kind_of(treatment).in_frame
            else local_flags.raised(measured, asked, is_even)
        ),
        "stalled": (measured.frame_gap_max_ms or 0) > STALL_MS + pause_ms,
        "clamped_input": bool(measured.clamped_inputs),
    }
    return [flag for flag, is_raised in raised.items() if is_raised]


def session_flags(session: Session, blind: bool = False) -> list[str]:
    flags = ["missing"] * (session.status is SessionStatus.MISSING) + ["redone"] * bool(
        session.redone_after
    )
    flags += dict.fromkeys(flag for each in session.completed for flag in each.flags)
    if any(_bears_on(each, session) for each in session.participant.failed_checks()):
        flags.append("attention")
    return blinded(flags) if blind else flags


def blinded(flags: list[str]) -> list[str]:
    """A short game hints at its condition, and so does the name of an impairment that was off."""
    shown = (
        _SOME_IMPAIRMENT if flag.endswith("_off") else flag for flag in flags if flag != "short"
    )
    return list(dict.fromkeys(shown))


def _bears_on(answer: Answer, session: Session) -> bool:
    """An answer bears on its session, on its block, or else on all of the participant's sessions."""
    person = session.participant
    if any(each.name == answer.question for each in person.study.questions["block"]):
        last = person.session_at(answer.position)
        return last is not None and last.block == session.block
    return answer.position in (0, session.position)
