"""The techniques by name. Each field is a study factor, and an option of `drizzle play`."""

import math
from typing import Annotated, Literal

from msgspec import Meta, Struct

from drizzle.compensation.adaptive_warp import AdaptiveWarp
from drizzle.compensation.aim_assist import AimAssist
from drizzle.compensation.attribute_scaling import AttributeScaling
from drizzle.compensation.hitscan import Hitscan
from drizzle.compensation.latency_concealment import Cue
from drizzle.compensation.latency_exposure import LatencyExposure
from drizzle.compensation.technique import Technique
from drizzle.compensation.time_delay import TimeDelay
from drizzle.compensation.time_warp import WINDOW_TICKS, TimeWarp
from drizzle.compensation.warp_limit import WarpLimit
from drizzle.engine.game import Game
from drizzle.engine.world import FRAME_RATE
from drizzle.impairment import NOT_IN_PRACTICE

_WINDOW_MS = WINDOW_TICKS * 1000 // FRAME_RATE
Milliseconds = Annotated[int, Meta(ge=0, le=_WINDOW_MS)]


class Compensation(Struct, frozen=True, kw_only=True):
    time_warp: Annotated[
        bool,
        Meta(description="Whether the server rolls back for late input.", extra=NOT_IN_PRACTICE),
    ] = False
    warp_limit_ms: Annotated[
        Milliseconds, Meta(description="Time warp rolls back no further than this.")
    ] = _WINDOW_MS
    warp_adaptive: Annotated[
        bool, Meta(description="Time warp acts only while the measured round trip is in its range.")
    ] = False
    warp_min_ms: Annotated[
        Milliseconds, Meta(description="The low end of adaptive warp's range.")
    ] = 50
    warp_max_ms: Annotated[
        Milliseconds, Meta(description="The high end of adaptive warp's range.")
    ] = 800
    time_delay_ms: Annotated[
        Milliseconds,
        Meta(description="Each input is held until it is this old.", extra=NOT_IN_PRACTICE),
    ] = 0
    weapon: Annotated[
        Literal["projectile", "hitscan"],
        Meta(description="Whether a shot travels, or has its effect at once."),
    ] = "projectile"
    aim_assist: Annotated[
        float,
        Meta(ge=0, le=1, description="From 0 to 1, how strongly a shot is drawn to a near target."),
    ] = 0.0
    attribute_scaling: Annotated[
        float,
        Meta(
            ge=0,
            le=1,
            description="From 0 to 1, how strongly targets slow with the measured round trip.",
        ),
    ] = 0.0
    latency_exposure: Annotated[
        bool, Meta(description="Whether the player is shown their measured round trip.")
    ] = False
    latency_concealment: Annotated[
        bool,
        Meta(description="Whether the client answers a press at once, with a flash and a click."),
    ] = False

    @property
    def modifies_warp(self) -> bool:
        return self.warp_adaptive or self.warp_limit_ms < _WINDOW_MS

    @property
    def sets_warp_range(self) -> bool:
        usual = Compensation()
        return (self.warp_min_ms, self.warp_max_ms) != (usual.warp_min_ms, usual.warp_max_ms)

    @property
    def reads_gauge(self) -> bool:
        """Whether the world or the picture depends on the measured round trip."""
        return self.attribute_scaling > 0 or self.latency_exposure

    def misfit(self, game: Game) -> str | None:
        """Why a technique that is on would do nothing in this game, if one would."""
        if self.attribute_scaling and not game.scaled_targets:
            return (
                f"attribute_scaling slows a game's moving targets, and {game.title} has none to "
                "slow. A game lists their classes in its Game class, as in "
                "`scaled_targets = (Star,)`, and they need a speed above 0."
            )
        return None

    def cue(self, game: Game) -> Cue | None:
        """How the client is to answer a press, if at all."""
        return Cue(keys=game.uses_keyboard) if self.latency_concealment else None

    def technique(self) -> Technique:
        """The techniques that are on, each wrapped round the one before.

        The order matters. Time delay must hold input with warp off too, and aim assistance must
        see a shot's final speed.
        """
        technique = Technique()
        if self.time_warp:
            technique = WarpLimit(TimeWarp(), self.warp_limit_ms * FRAME_RATE // 1000)
            if self.warp_adaptive:
                technique = AdaptiveWarp(technique, self.warp_min_ms, self.warp_max_ms)
        if self.time_delay_ms:
            technique = TimeDelay(technique, math.ceil(self.time_delay_ms * FRAME_RATE / 1000))
        if self.weapon == "hitscan":
            technique = Hitscan(technique)
        if self.aim_assist:
            technique = AimAssist(technique, self.aim_assist)
        if self.attribute_scaling:
            technique = AttributeScaling(technique, self.attribute_scaling)
        return LatencyExposure(technique) if self.latency_exposure else technique
