"""Works out a trial's result and measurements from its play log."""

import math
from bisect import bisect_left
from itertools import pairwise
from typing import Any

from drizzle.browser_games.log import PlayLog
from drizzle.local.settings import LocalImpairments
from drizzle.match.local_telemetry import refresh_rate_hz, standard_deviation
from drizzle.match.percentiles import percentile
from drizzle.match.result import Ending, Reason, Result
from drizzle.match.sound_telemetry import of_sound
from drizzle.match.telemetry import Measurements

_ANIMATED_SHARE = 0.9  # A game that asks for a frame in fewer refreshes draws only when it must.
_GIVE = 0.005  # by which a cap gives way to the screen's rate, in clients/web/local/frame-gate.js


def result_of(log: PlayLog, asked: LocalImpairments) -> Result:
    if not log.started:
        return Result.cut_short(Reason(log.stopped or Reason.CLOSED), log.detail)
    # Our own reasons decide what becomes of an attempt, so a game's word must not pass for one.
    word = f"game_{log.reason}" if log.reason in tuple(Reason) else log.reason
    size = log.size
    return Result(
        status=Reason(log.stopped).ending if log.stopped else Ending.COMPLETED,
        reason=log.stopped or word,
        detail=log.detail,
        started=True,
        score=_whole(log.score),
        duration_s=round(log.duration_ms / 1000, 3),
        metrics={name: int(v) if isinstance(v, bool) else v for name, v in log.metrics.items()},
        measurements=Measurements(
            **_of_input(log),
            **_of_frames(log, asked),
            **_of_sound(log),
            focus_losses=log.focus_losses,
            pointer_lock_losses=log.pointer_lock_losses,
            undelayed_inputs=log.undelayed_inputs,
            game_errors=log.errors,
            gap_ms=log.gap_ms,
            load_s=None if log.load_ms is None else round(log.load_ms / 1000, 3),
            picture_width_px=size.width_px if size else None,
            picture_height_px=size.height_px if size else None,
            pixel_ratio=size.pixel_ratio if size else None,
        ),
    )


def _whole(score: float | None) -> int | float | None:
    return int(score) if score is not None and score.is_integer() and abs(score) < 2**53 else score


def _of_input(log: PlayLog) -> dict[str, Any]:
    """A browser itself holds moves until its next frame, so they have figures of their own."""
    played = [each for each in log.inputs if each.at_ms >= 0]
    presses = [each for each in played if each.pressed is not None]
    timed, frames = presses or played, log.frames_ms
    lags = [each.lag_ms for each in timed]
    to_frame = [
        frames[first] - each.at_ms + each.lag_ms
        for each in timed
        if (first := bisect_left(frames, each.at_ms)) < len(frames)
    ]
    move_lags = [each.lag_ms for each in played if each.kind == "move"]
    pointers = {each.pointer_type for each in presses} & {"mouse", "touch", "pen"}
    return {
        "inputs": sum(bool(each.pressed) for each in presses),
        "pointer_type": ";".join(sorted(map(str, pointers))) or None,
        "input_lag_p50_ms": percentile(lags, 50),
        "input_lag_p95_ms": percentile(lags, 95),
        "move_lag_p50_ms": percentile(move_lags, 50),
        "move_lag_p95_ms": percentile(move_lags, 95),
        "input_to_frame_p50_ms": percentile(to_frame, 50),
        "input_to_frame_p95_ms": percentile(to_frame, 95),
    }


def _of_sound(log: PlayLog) -> dict[str, Any]:
    if log.delayed_sounds is None:
        return {}
    return of_sound(
        log.delayed_sounds, log.undelayed_sounds, log.sound_lags_ms, log.sound_outputs_ms
    )


def _of_frames(log: PlayLog, asked: LocalImpairments) -> dict[str, Any]:
    gaps_ms = [later - earlier for earlier, later in pairwise(log.frames_ms)]
    refresh_hz = refresh_rate_hz([each for each in log.refreshes_ms if each > 0])
    cap, jitter_ms = asked.frame_cap_fps, asked.frame_jitter_ms
    refreshes = log.asked_refreshes + log.unasked_refreshes
    is_animated = log.asked_refreshes >= _ANIMATED_SHARE * refreshes
    # With no cap, jitter has no spare refreshes to move frames into, so it also drops some.
    planned_fps = cap or (None if jitter_ms else refresh_hz)
    longest_ms, uneven_ms = _spacing_ms(cap, refresh_hz) if cap else (0, 0)
    return {
        "frame_rate_fps": round(1000 * len(gaps_ms) / sum(gaps_ms), 2)
        if sum(gaps_ms) >= 1
        else None,
        "frame_gap_max_ms": log.gap_max_ms,
        "frame_time_sd_ms": standard_deviation(gaps_ms),
        "refresh_rate_hz": refresh_hz,
        "frames_over_cap": log.frames_over_cap if cap else None,
        "planned_frame_rate_fps": planned_fps if is_animated else None,
        "planned_frame_gap_max_ms": round(longest_ms + jitter_ms, 2) if cap else None,
        # The time between two frames varies by the difference of two uniform delays.
        "planned_frame_time_sd_ms": round(math.hypot(jitter_ms / math.sqrt(6), uneven_ms), 2)
        if cap or jitter_ms
        else None,
    }


def _spacing_ms(cap_fps: float, refresh_hz: float | None) -> tuple[float, float]:
    """The longest time between two frames under a cap, and the standard deviation of those times.

    A cap of 60 at 144 Hz is a frame to 2.4 refreshes, so 4 frames in 10 wait for a third.
    """
    refresh_hz = refresh_hz or cap_fps
    steps, refresh_ms = max(refresh_hz / cap_fps, 1), 1000 / refresh_hz
    if math.isclose(steps, round(steps), rel_tol=_GIVE):
        steps = round(steps)
    share = steps % 1
    return math.ceil(steps) * refresh_ms, math.sqrt(share * (1 - share)) * refresh_ms
