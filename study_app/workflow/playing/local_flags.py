"""The flags for a player's machine that did not do as asked."""

from drizzle import FRAME_RATE
from drizzle.local import LocalImpairments
from drizzle.match import Measurements

LAG_P50_MS, LAG_P95_MS = 10, 25
EXTRA_LAG_MS = 30  # just under one frame, so that a decoder which holds back one is caught
LOWEST_RATE_PERCENT = 90
LOWEST_REFRESH_HZ = 27
LOSS_POINTS = 10
_USUAL_REFRESH_HZ = 60

MEANINGS = {
    "input_lag_off": f"the input lag was off its level by over {LAG_P50_MS} ms at the median, "
    f"or {LAG_P95_MS} ms at the 95th percentile",
    "extra_lag": f"input took over {EXTRA_LAG_MS} ms longer to show than the condition, the network "
    "and the ticks explain",
    "frame_cap_off": "the client drew frames that the cap forbade, or a browser game escaped it",
    "frame_jitter_off": "the time between frames varied far less or far more than planned",
    "frame_loss_off": f"fewer frames were lost than planned, or over {LOSS_POINTS} in 100 more",
    "low_frame_rate": f"the client drew under {LOWEST_RATE_PERCENT}% of the planned frames a second "
    f"or, on an uneven network, its screen refreshed under {LOWEST_REFRESH_HZ} times a second",
}


def raised(got: Measurements, asked: LocalImpairments, is_even: bool) -> dict[str, bool]:
    """`is_even` is false if the network was planned to bunch frames, which no client draws all of."""
    lowest_fps = (got.planned_frame_rate_fps or FRAME_RATE) * LOWEST_RATE_PERCENT / 100
    return {
        "input_lag_off": lag_is_off(got, asked),
        "extra_lag": _extra_lag_ms(got, asked, is_even) > EXTRA_LAG_MS,
        "frame_cap_off": bool(got.frames_over_cap),
        "frame_jitter_off": bool(asked.frame_jitter_ms) and _jitter_is_off(got, is_even),
        "frame_loss_off": bool(asked.frame_loss_percent) and _loss_is_off(got, is_even),
        "low_frame_rate": (got.frame_rate_fps or FRAME_RATE) < lowest_fps
        if is_even
        else (got.refresh_rate_hz or FRAME_RATE) < LOWEST_REFRESH_HZ,
    }


def planned_pause_ms(got: Measurements) -> float:
    """How much longer than a tick the picture was meant to stand still, at the most."""
    return max((got.planned_frame_gap_max_ms or 0) - 1000 / FRAME_RATE, 0)


def lag_is_off(got: Measurements, asked: LocalImpairments) -> bool:
    """With no press, the figures are of moves, each of which also waits for the next frame."""
    if got.input_lag_p50_ms is None or got.input_lag_p95_ms is None:
        return False
    latest_ms = asked.input_lag_ms + (0 if got.inputs else 1000 / FRAME_RATE)
    return (
        not asked.input_lag_ms - LAG_P50_MS <= got.input_lag_p50_ms <= latest_ms + LAG_P50_MS
        or got.input_lag_p95_ms > latest_ms + LAG_P95_MS
    )


def _extra_lag_ms(got: Measurements, asked: LocalImpairments, is_even: bool) -> float:
    """On an uneven network an echo says too little of a frame's way, so only the client's part counts."""
    if is_even and got.inputs and got.input_to_frame_p50_ms and got.planned_input_to_frame_p50_ms:
        return got.input_to_frame_p50_ms - got.planned_input_to_frame_p50_ms
    return (got.display_wait_p50_ms or 0) - asked.frame_jitter_ms / 2


def _jitter_is_off(got: Measurements, is_even: bool) -> bool:
    sd_ms, planned_ms = got.frame_time_sd_ms, got.planned_frame_time_sd_ms
    if sd_ms is None or planned_ms is None:
        return False
    refresh_ms = 1000 / (got.refresh_rate_hz or _USUAL_REFRESH_HZ)  # Frames wait for the screen.
    return sd_ms < planned_ms / 2 or (is_even and sd_ms > planned_ms + refresh_ms)


def _loss_is_off(got: Measurements, is_even: bool) -> bool:
    if got.lost_frames_percent is None or got.planned_lost_frames_percent is None:
        return False
    more = got.lost_frames_percent - got.planned_lost_frames_percent
    return more < -0.02 or (is_even and more > LOSS_POINTS)  # Both figures are rounded.
