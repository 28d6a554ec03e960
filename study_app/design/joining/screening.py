"""The check of a participant's computer and connection, and what it takes to pass."""

from collections.abc import Collection
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

Problem = Literal[
    "keyboard", "mouse", "sound", "frame_rate", "power_saving", "video", "unreachable", "round_trip"
]

FULL_RATE_FPS = 50.0  # A screen of 60 Hz passes this, unless its browser is saving power.
MOST_RATE_FPS = 500.0
MOST_BEEPS = 6  # in each of two groups, so that a guess is right once in 36 times
_POWER_SAVING_FPS = 25, 35  # To save power, browsers draw 30 frames a second.


class Readings(Struct, frozen=True):
    """As the browser reports them. None: it could not be measured."""

    keyboard: bool = False
    frame_rate_fps: float | None = None
    rtt_ms: float | None = None
    video: bool | None = None  # whether it can decode video; None if the study streams none
    mouse: bool = False
    sound: bool | None = None  # whether they counted the beeps rightly; None if none were played


class CheckTable(Struct, kw_only=True):
    """`remote.default_check` fits these defaults to a study."""

    keyboard: bool = True
    mouse: bool = False
    min_frame_rate_fps: Annotated[float, Meta(ge=0, le=MOST_RATE_FPS)] = 29.0
    max_rtt_ms: Annotated[float, Meta(ge=1, le=2000)] = 100.0
    tries: Annotated[int, Meta(ge=1, le=100)] = 3
    sound: bool | UnsetType = UNSET  # Left out, it changes no earlier study's version.

    def asks_for_keys(self, devices: Collection[str]) -> bool:
        """`devices` are those that the game needs."""
        return self.keyboard and "keyboard" in devices

    def problems(self, readings: Readings, devices: Collection[str]) -> list[Problem]:
        rate = readings.frame_rate_fps or 0
        is_slow = rate < self.min_frame_rate_fps
        is_held = _POWER_SAVING_FPS[0] <= rate <= _POWER_SAVING_FPS[1]
        found: dict[Problem, bool] = {
            "keyboard": self.asks_for_keys(devices) and not readings.keyboard,
            "mouse": self.mouse and not readings.mouse,
            "sound": bool(self.sound) and not readings.sound,
            "frame_rate": is_slow and not is_held,
            "power_saving": is_slow and is_held,
            "video": readings.video is False,
            "unreachable": readings.rtt_ms is None,
            "round_trip": (readings.rtt_ms or 0) > self.max_rtt_ms,
        }
        return [problem for problem, is_found in found.items() if is_found]
