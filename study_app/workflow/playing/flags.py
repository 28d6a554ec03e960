"""Marks on a session whose data may not be what it seems. The export drops nothing flagged."""

from collections.abc import Iterable

from drizzle import FRAME_RATE
from drizzle.browser_games import NOT_PLAYED, TASKS
from drizzle.impairment import Venue
from drizzle.match import Measurements, Result
from drizzle.network import Delay
from study_app.design.kinds import kind_of
from study_app.design.statuses import Kind, SessionStatus
from study_app.design.steps.flags import (
    AFTER_DEBRIEF,
    ALL_MEANINGS,
    LOWEST_RATE_PERCENT,
    LOWEST_REFRESH_HZ,
    MEANINGS,
    OF_TOLD,
    OTHER_SEAT,
    QUIET_S,
    SHORT_S,
    SOME_IMPAIRMENT,
    STALL_MS,
)
from study_app.design.treatment import Treatment, impairments
from study_app.storage.models import Answer, Session
from study_app.workflow.procedure.debriefing import is_after_debrief


def attempt_flags(
    result: Result, treatment: Treatment, delay: Delay, retry: int, own_rtt_ms: float = 0
) -> list[str]:
    """What was asked for raises no flag: a planned spike is neither drift nor a stall."""
    game = treatment.game
    if not result.started or result.reason == NOT_PLAYED:
        return []
    measured, duration_s = result.measurements, result.duration_s
    planned_gap_ms = measured.planned_frame_gap_max_ms or 0
    pause_ms = delay.longest_pause_ms + max(planned_gap_ms - 1000 / FRAME_RATE, 0)
    venue = Venue(
        seconds=duration_s or 0,
        in_frame=kind_of(treatment).in_frame,
        own_rtt_ms=own_rtt_ms,
        is_even=not (delay.varies or delay.swing_ms),
    )
    raised = {
        "retried": retry > 0,
        # Some of our tasks end with their last target, and to be quick is their aim.
        "short": duration_s is not None
        and duration_s < SHORT_S < game.session_seconds
        and not (game.name in TASKS and TASKS[game.name].ends_early),
        "no_input": measured.inputs == 0,
        "focus_lost": bool(measured.focus_losses),
        "pointer_lock_lost": bool(measured.pointer_lock_losses),
        "path_quiet": (measured.quiet_end_s or 0) > max(QUIET_S, venue.seconds / 2),
        "server_stall": bool(measured.server_stall_ms),
        "low_frame_rate": _draws_too_few(measured, venue),
        "game_error": bool(measured.game_errors),
        "stalled": (measured.frame_gap_max_ms or 0) > STALL_MS + pause_ms,
        "clamped_input": bool(measured.clamped_inputs),
    }
    for impairment, asked in impairments(delay, treatment.client.local()).items():
        raised |= dict.fromkeys(impairment.raised(asked, measured, venue), True)
    return [flag for flag in MEANINGS if raised.get(flag)]


def met_by_others(flags: Iterable[str]) -> list[str]:
    """What these flags, of a match's other seats, become on a seat's own row."""
    met = {OTHER_SEAT + flag for flag in flags}
    return [flag for flag in ALL_MEANINGS if flag in met]


def _draws_too_few(got: Measurements, venue: Venue) -> bool:
    share = LOWEST_RATE_PERCENT / 100
    is_screen_slow = (got.refresh_rate_hz or LOWEST_REFRESH_HZ) < LOWEST_REFRESH_HZ
    if venue.in_frame:
        return is_screen_slow or (got.frame_rate_fps or 0) < share * (
            got.planned_frame_rate_fps or 0
        )
    if not venue.is_even:
        return is_screen_slow
    return (got.frame_rate_fps or FRAME_RATE) < share * (got.planned_frame_rate_fps or FRAME_RATE)


def session_flags(session: Session, blind: bool = False) -> list[str]:
    flags = ["missing"] * (session.status is SessionStatus.MISSING) + ["redone"] * bool(
        session.redone_after
    )
    flags += dict.fromkeys(flag for each in session.completed for flag in each.flags)
    if any(_bears_on(each, session) for each in session.participant.failed_checks()):
        flags.append("attention")
    # The last ones are raised only in some conditions, which they would give away.
    return blinded(flags) if blind else flags + _told_flags(session)


def _told_flags(session: Session) -> list[str]:
    """What these go by may be stored after the game's result, so they are not kept with that."""
    person, games = session.participant, session.completed
    raised = {
        "ping_not_shown": person.kind is not Kind.SIMULATED  # Bots have no screen.
        and any(
            each.treatment.told.shown_ping_ms
            and 2 * (each.pings_shown or 0) < (each.duration_s or 0)
            for each in games
        ),
        AFTER_DEBRIEF: is_after_debrief(session),
    }
    return [flag for flag in OF_TOLD if raised[flag]]


def blinded(flags: list[str]) -> list[str]:
    """A short game hints at its condition, and so does the name of an impairment that was off."""
    shown = (
        OTHER_SEAT * flag.startswith(OTHER_SEAT) + SOME_IMPAIRMENT
        if flag.endswith("_off")
        else flag
        for flag in flags
        if flag.removeprefix(OTHER_SEAT) != "short"
    )
    return list(dict.fromkeys(shown))


def _bears_on(answer: Answer, session: Session) -> bool:
    """An answer bears on its session, on its block, or else on all of the participant's sessions."""
    person = session.participant
    if any(each.name == answer.question for each in person.study.questions["block"]):
        last = person.session_at(answer.position)
        return last is not None and (last.visit, last.block) == (session.visit, session.block)
    return answer.position in (0, session.position)
