"""What was measured of the player's own machine."""

from collections.abc import Sequence

from study_app.design.study import Study
from study_app.results.columns.column import Column, measured

_ALWAYS = {
    "input_lag_p50_ms": "Median time from the device's event until the client sent it to the game.",
    "input_lag_p95_ms": "Its 95th percentile.",
    "input_to_frame_p50_ms": "Median time from the device's event to the drawing of the first frame "
    "that had it applied. The device's and the screen's own lag are not in it.",
    "input_to_frame_p95_ms": "Its 95th percentile.",
    "planned_input_to_frame_p50_ms": "What that median would be if encoding, decoding and drawing "
    "took no time.",
    "refresh_rate_hz": "The screen's refresh rate. A browser that cannot keep up gives a lower one.",
    "frame_time_sd_ms": "The standard deviation of the time between two drawn frames.",
    "lost_frames_percent": "The share of frames that were not drawn, among those that any cap allowed.",
}
_PLANNED = {
    "planned_frame_rate_fps": "What frame_rate_fps should be, with the frames' impairments.",
    "planned_frame_gap_max_ms": "The same for frame_gap_max_ms.",
    "planned_frame_time_sd_ms": "The same for frame_time_sd_ms.",
    "planned_lost_frames_percent": "The same for lost_frames_percent.",
}
_OVER_CAP = measured("frames_over_cap", "integer", "Drawn frames that the cap forbade.")
_FRAME_FACTORS = {"frame_cap_fps", "frame_jitter_ms", "frame_loss_percent"}


def local_columns(studies: Sequence[Study]) -> list[Column]:
    """Only a study that impairs frames has their plan."""
    is_planned = any(_FRAME_FACTORS & study.settings.design.factors.keys() for study in studies)
    described = _ALWAYS | _PLANNED if is_planned else _ALWAYS
    numbers = [measured(name, "number", text) for name, text in described.items()]
    return numbers + [_OVER_CAP] * is_planned
