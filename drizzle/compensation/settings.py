"""The techniques by name. Each field is a study factor, and an option of `drizzle play`."""

import math
from typing import Annotated, Literal

from msgspec import Meta, Struct

from drizzle.compensation.adaptive_warp import AdaptiveWarp
from drizzle.compensation.aim_assist import AimAssist
from drizzle.compensation.hitscan import Hitscan
from drizzle.compensation.technique import Technique
from drizzle.compensation.time_delay import TimeDelay
from drizzle.compensation.time_warp import WINDOW_TICKS, TimeWarp
from drizzle.compensation.warp_limit import WarpLimit
from drizzle.engine.world import FRAME_RATE

_WINDOW_MS = WINDOW_TICKS * 1000 // FRAME_RATE
Milliseconds = Annotated[int, Meta(ge=0, le=_WINDOW_MS)]

DESCRIPTIONS = {
    "time_warp": "Whether the server rolls back for late input.",
    "warp_limit_ms": "Time warp rolls back no further than this.",
    "warp_adaptive": "Time warp acts only while the measured round trip is in its range.",
    "warp_min_ms": "The low end of adaptive warp's range.",
    "warp_max_ms": "The high end of adaptive warp's range.",
    "time_delay_ms": "Each input is held until it is this old.",
    "weapon": "Whether a shot travels, or has its effect at once.",
    "aim_assist": "From 0 to 1, how strongly a shot is drawn to a near target.",
}


class Compensation(Struct, frozen=True, kw_only=True):
    time_warp: bool = False
    warp_limit_ms: Milliseconds = _WINDOW_MS
    warp_adaptive: bool = False
    warp_min_ms: Milliseconds = 50
    warp_max_ms: Milliseconds = 800
    time_delay_ms: Milliseconds = 0
    weapon: Literal["projectile", "hitscan"] = "projectile"
    aim_assist: Annotated[float, Meta(ge=0, le=1)] = 0.0

    @property
    def modifies_warp(self) -> bool:
        return self.warp_adaptive or self.warp_limit_ms < _WINDOW_MS

    def technique(self) -> Technique:
        """The order matters: a delay holds with warp off too, and aim follows a shot's final speed."""
        technique = Technique()
        if self.time_warp:
            technique = WarpLimit(TimeWarp(), self.warp_limit_ms * FRAME_RATE // 1000)
            if self.warp_adaptive:
                technique = AdaptiveWarp(technique, self.warp_min_ms, self.warp_max_ms)
        if self.time_delay_ms:
            technique = TimeDelay(technique, math.ceil(self.time_delay_ms * FRAME_RATE / 1000))
        if self.weapon == "hitscan":
            technique = Hitscan(technique)
        return AimAssist(technique, self.aim_assist) if self.aim_assist else technique
