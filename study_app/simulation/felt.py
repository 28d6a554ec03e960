"""What a bot's rating of a session goes by. These are assumptions, as in `raters`."""

from collections.abc import Mapping
from statistics import fmean
from typing import Any

from drizzle.browser_games import NOT_PLAYED
from drizzle.local import USUAL_SCREEN_HZ
from study_app.design.kinds import kind_of
from study_app.simulation.raters import OTHERS_RTT
from study_app.storage.models import Attempt, Session
from study_app.workflow.playing.summary import result_of

_SHARE_IF_PREDICTED = 0.4  # of its round trip that a bot feels when only its hits wait for it
_PIXELS_A_CORRECTION = 4  # of a predicting client's own player
_CORRECTIONS_A_LATE_HIT = 10  # for being hit behind cover


def felt_in(session: Session) -> tuple[Mapping[str, Any], float]:
    """The figures for a `Rater`, and the length of the session's game."""
    counted = result_of(session)
    if counted is None:
        return {}, 0
    if kind_of(counted.treatment).is_only_timed:
        return felt_of_levels(counted.treatment.game.options), counted.duration_s or 0
    if not kind_of(counted.treatment).in_frame:
        return counted.measurements, counted.duration_s or 0
    trials = session.at_its_condition(session.completed)
    others = [ms for each in trials for ms in _others_rtts_ms(each)]
    own = _planned(counted) if counted.end_reason == NOT_PLAYED else _measured(counted)
    return own | {OTHERS_RTT: fmean(others or [0])}, counted.duration_s or 0


def _planned(attempt: Attempt) -> dict[str, Any]:
    """Nothing is measured of a game that was not played, so its rating goes by its condition."""
    client = attempt.treatment.client
    return {
        "rtt_p50_ms": attempt.treatment.network.latency_ms,
        "input_lag_p50_ms": client.input_lag_ms,
        "planned_frame_rate_fps": client.frame_cap_fps or USUAL_SCREEN_HZ,
    }


def felt_of_levels(levels: Mapping[str, object]) -> dict[str, Any]:
    """Of a game that we only time, we know just its factors' names. Each in ms is felt as a lag."""
    numbers = {name: level for name, level in levels.items() if isinstance(level, int | float)}
    return {
        "rtt_p50_ms": sum(max(each, 0) for name, each in numbers.items() if name.endswith("_ms")),
        "planned_frame_rate_fps": max(numbers.get("frame_cap_fps", 0), 0) or USUAL_SCREEN_HZ,
    }


def _measured(attempt: Attempt) -> dict[str, Any]:
    measured, metrics = attempt.measurements, attempt.metrics
    is_predicted = attempt.treatment.game.options.get("self_prediction", False)
    corrections = (metrics.get("correction_distance") or 0) / _PIXELS_A_CORRECTION
    return {
        "rtt_p50_ms": _rtt_ms(attempt) * (_SHARE_IF_PREDICTED if is_predicted else 1),
        "input_lag_p50_ms": measured["input_lag_p50_ms"],
        "planned_frame_rate_fps": measured["frame_rate_fps"],
        "corrections": corrections
        + _CORRECTIONS_A_LATE_HIT * (metrics.get("hits_behind_cover") or 0),
    }


def _rtt_ms(attempt: Attempt) -> float:
    """With the time for which a server holds its traffic. A mean counts spikes, which a median hides."""
    if attempt.end_reason == NOT_PLAYED:
        return attempt.treatment.network.latency_ms
    rtt_ms = (attempt.measurements.get("rtt_mean_ms") or 0) + (attempt.metrics.get("held_ms") or 0)
    return float(max(rtt_ms, attempt.treatment.game.options.get("time_delay_ms", 0)))


def _others_rtts_ms(attempt: Attempt) -> list[float]:
    people = [_rtt_ms(each) for each in attempt.match.attempts if each is not attempt]
    return [*people, *attempt.treatment.company.bot_latencies_ms]
