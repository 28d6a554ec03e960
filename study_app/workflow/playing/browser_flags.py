"""The flags for a browser game whose frames were not as asked."""

from drizzle.local import LocalImpairments
from drizzle.match import Measurements
from study_app.workflow.playing.local_flags import (
    LOWEST_RATE_PERCENT,
    LOWEST_REFRESH_HZ,
    lag_is_off,
)

_OVER_CAP_PERCENT = 110

MEANINGS = {"game_error": "a browser game threw an error during play"}


def raised(got: Measurements, asked: LocalImpairments) -> dict[str, bool]:
    """A game that draws without animation frames escapes the cap, or has no frames to count."""
    rate, planned = got.frame_rate_fps, got.planned_frame_rate_fps
    return {
        "input_lag_off": lag_is_off(got, asked),
        "frame_cap_off": bool(asked.frame_cap_fps)
        and (rate is None or 100 * rate > _OVER_CAP_PERCENT * asked.frame_cap_fps),
        "frame_jitter_off": (got.frame_time_sd_ms or 0) < (got.planned_frame_time_sd_ms or 0) / 2,
        "low_frame_rate": 100 * (rate or 0) < LOWEST_RATE_PERCENT * (planned or 0)
        or (got.refresh_rate_hz or LOWEST_REFRESH_HZ) < LOWEST_REFRESH_HZ,
        "game_error": bool(got.game_errors),
    }
