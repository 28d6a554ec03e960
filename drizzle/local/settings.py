"""The impairments of the player's own machine, each declared once. See `drizzle.impairment`."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar, Literal

from msgspec import Struct

from drizzle.engine.world import FRAME_RATE
from drizzle.errors import LatencyError
from drizzle.impairment import Columns, Impairment, Measured, Setting, Venue, flag
from drizzle.local.frame_loss import longest_run

USUAL_SCREEN_HZ = 60
LAG_P50_MS, LAG_P95_MS = 10, 25
_EXTRA_LAG_MS = 30  # just under one frame, so that a decoder which holds back one is caught
_OVER_CAP_PERCENT = 110
_SLOW_SCREEN_PERCENT = 98  # of a cap
_LOSS_POINTS = 10
_LONGEST_PAUSE_MS = 5000
_FIRST_READING_MS = 1000  # by which a sound's lag has been measured, once that lag is over

_FRAMES: Columns = {
    "planned_frame_rate_fps": (
        "number",
        "What frame_rate_fps should be, with the frames' impairments.",
    ),
    "planned_frame_gap_max_ms": ("number", "The same for frame_gap_max_ms."),
    "planned_frame_time_sd_ms": ("number", "The same for frame_time_sd_ms."),
    "planned_lost_frames_percent": ("number", "The same for lost_frames_percent."),
    "frames_over_cap": ("integer", "Drawn frames that the cap forbade."),
}


class LocalImpairment(Impairment["LocalImpairments"]):
    in_shim: ClassVar[bool] = False  # whether the shim does it, so that a browser game can have it


class LaggedInput(LocalImpairment):
    input_lag_ms = Setting(
        "How long the client held each of the devices' events.", (0, 2000), "--input-lag"
    )
    in_shim = True
    method = "Input lag held each of the devices' events in the client, and no technique undid it."

    @flag(
        f"the input lag was off its level by over {LAG_P50_MS} ms at the median, "
        f"or {LAG_P95_MS} ms at the 95th percentile"
    )
    def input_lag_off(self, asked: LocalImpairments, got: Measured, venue: Venue) -> object:
        """With no press, the figures are of moves, each of which also waits for the next frame."""
        if got.input_lag_p50_ms is None or got.input_lag_p95_ms is None:
            return False
        latest_ms = asked.input_lag_ms + (0 if got.inputs else 1000 / FRAME_RATE)
        # A Drizzle game's frames come over the network, so its moves may wait for any time.
        moves_over_ms = (got.move_lag_p50_ms or 0) - asked.input_lag_ms if venue.in_frame else 0
        return (
            not asked.input_lag_ms - LAG_P50_MS <= got.input_lag_p50_ms <= latest_ms + LAG_P50_MS
            or got.input_lag_p95_ms > latest_ms + LAG_P95_MS
            or moves_over_ms > 1000 / FRAME_RATE + LAG_P50_MS
        )

    @flag("the player used a text field, a list, a slider or a scroll bar, which no lag can delay")
    def control_lag_off(self, asked: LocalImpairments, got: Measured, venue: Venue) -> object:
        return asked.input_lag_ms and got.undelayed_inputs

    @flag(
        f"input took over {_EXTRA_LAG_MS} ms longer to show than the condition, the network "
        "and the ticks explain"
    )
    def extra_lag(self, asked: LocalImpairments, got: Measured, venue: Venue) -> object:
        """On an uneven network an echo says too little of a frame's way, so only the client's counts."""
        took_ms, planned_ms = got.input_to_frame_p50_ms, got.planned_input_to_frame_p50_ms
        if venue.is_even and got.inputs and took_ms and planned_ms:
            return took_ms - planned_ms > _EXTRA_LAG_MS
        return (got.display_wait_p50_ms or 0) - asked.frame_jitter_ms / 2 > _EXTRA_LAG_MS

    def notes(self, asked: LocalImpairments, venue: Venue) -> Iterator[str]:
        if venue.has_time_warp:
            yield "Input lag: time warp makes up for the network alone, and leaves this lag as it is."


class CursorDelay(LocalImpairment):
    cursor = Setting(
        "local, or delayed: the player saw only the cursor that the game had.",
        option="--cursor",
        help="[default: delayed in pointing, and else local]",
    )
    in_shim = True
    method = "A delayed cursor was drawn in each frame, where the game had the pointer."

    def misfit(self, asked: LocalImpairments, venue: Venue) -> str | None:
        return None if venue.has_pointer else f"{venue.name} has no pointer, so no cursor to delay."


class CappedFrames(LocalImpairment):
    frame_cap_fps = Setting(
        "The most frames drawn a second. 0 is no cap.",
        (0, 1000),
        "--frame-cap",
        none="no cap",
        lower_is_worse=True,
    )
    in_shim = True
    columns = _FRAMES
    method = "Under a frame cap the client left frames out, and the game kept its speed."
    method_in_frame = (
        "Under a frame cap the game got only some of the screen's refreshes, so the time between "
        "two frames was a whole number of those."
    )

    @flag(
        "the client drew frames that the cap forbade, or a browser game escaped the cap or had a "
        "screen too slow for it"
    )
    def frame_cap_off(self, asked: LocalImpairments, got: Measured, venue: Venue) -> object:
        """A game that draws without animation frames escapes the cap, or has no frames to count."""
        if not venue.in_frame:
            return got.frames_over_cap
        rate, cap = got.frame_rate_fps, asked.frame_cap_fps
        is_screen_slow = 100 * (got.refresh_rate_hz or cap) < _SLOW_SCREEN_PERCENT * cap
        return cap and (is_screen_slow or rate is None or 100 * rate > _OVER_CAP_PERCENT * cap)

    def idle(self, used: Sequence[tuple[LocalImpairments, Venue]]) -> str | None:
        ticking = [asked for asked, venue in used if not venue.in_frame]
        if ticking and not any(asked.is_capped for asked in ticking):
            return f"the game has {FRAME_RATE} frames a second"
        return None

    def notes(self, asked: LocalImpairments, venue: Venue) -> Iterator[str]:
        cap = asked.frame_cap_fps
        rate = USUAL_SCREEN_HZ if venue.in_frame else FRAME_RATE
        steps = rate / cap  # from frame to frame
        is_uneven = abs(steps - round(steps)) > 0.01
        if steps < 1 and venue.in_frame:
            yield f"Frame cap: {cap:g} needs a screen so fast. A slower one fails the check, or is flagged."
        elif steps < 1:
            yield f"Frame cap: {cap:g} is the same as none, since the game has {FRAME_RATE} frames a second."
        elif is_uneven:
            short, long = (1000 * (int(steps) + more) / rate for more in (0, 1))
            yield (
                f"Frame cap: {cap:g} does not divide {rate}, so "
                f"{'on a screen of that rate ' * venue.in_frame}frames are now {short:.0f} ms "
                f"and now {long:.0f} ms apart."
            )


class FrameJitter(LocalImpairment):
    frame_jitter_ms = Setting(
        "The most by which the time between two frames varies.", (0, 1000), "--frame-jitter"
    )
    in_shim = True
    columns = _FRAMES
    method = "Frame jitter drew each frame late by a uniformly random time from 0 to its level."

    @flag("the time between frames varied far less or far more than planned")
    def frame_jitter_off(self, asked: LocalImpairments, got: Measured, venue: Venue) -> object:
        sd_ms, planned_ms = got.frame_time_sd_ms, got.planned_frame_time_sd_ms
        if venue.in_frame:
            # The plan also has the unevenness of the cap on this screen, which is no jitter.
            return (sd_ms or 0) < asked.frame_jitter_ms / math.sqrt(6) / 2
        if not asked.frame_jitter_ms or sd_ms is None or planned_ms is None:
            return False
        refresh_ms = 1000 / (got.refresh_rate_hz or USUAL_SCREEN_HZ)  # Frames wait for the screen.
        return sd_ms < planned_ms / 2 or (venue.is_even and sd_ms > planned_ms + refresh_ms)

    def misfit(self, asked: LocalImpairments, venue: Venue) -> str | None:
        apart_ms = 1000 / (asked.frame_cap_fps or 1) if venue.in_frame else asked.frame_time_ms
        if asked.frame_jitter_ms <= apart_ms:
            return None
        return (
            f"frames are {apart_ms:.0f} ms apart, so frame_jitter_ms cannot be more than that. "
            "Lower it, or set a lower frame_cap_fps."
        )

    def notes(self, asked: LocalImpairments, venue: Venue) -> Iterator[str]:
        if venue.in_frame and not asked.frame_cap_fps:
            yield "Frame jitter: with no frame cap it also lowers the frame rate. Add frame_cap_fps = [30]."


class FrameLoss(LocalImpairment):
    frame_loss_percent = Setting("Frames that are not drawn.", (0, 50), "--frame-loss")
    columns = _FRAMES
    method = "Frames were lost independently, in the client."

    @flag(f"fewer frames were lost than planned, or over {_LOSS_POINTS} in 100 more")
    def frame_loss_off(self, asked: LocalImpairments, got: Measured, venue: Venue) -> object:
        lost, planned = got.lost_frames_percent, got.planned_lost_frames_percent
        if not asked.frame_loss_percent or lost is None or planned is None:
            return False
        more = lost - planned
        return more < -0.02 or (venue.is_even and more > _LOSS_POINTS)  # Both figures are rounded.

    def misfit(self, asked: LocalImpairments, venue: Venue) -> str | None:
        if asked.longest_pause_ms <= _LONGEST_PAUSE_MS:
            return None
        return (
            f"the picture could stand still for {asked.longest_pause_ms / 1000:.1f} s, and the most "
            f"is {_LONGEST_PAUSE_MS // 1000} s. Lower frame_loss_percent, or raise frame_cap_fps."
        )


class LaggedSound(LocalImpairment):
    audio_lag_ms = Setting(
        "How long after the picture the game's sound came.", (0, 2000), "--audio-lag"
    )
    in_shim = True
    columns: ClassVar[Columns] = {
        "audio_lag_p50_ms": (
            "number",
            "Median delay of the sound, measured on a signal that went through the same delay. "
            "It is empty for a bot, which hears nothing, and so are the next four columns.",
        ),
        "audio_lag_p95_ms": ("number", "Its 95th percentile."),
        "delayed_sounds": (
            "integer",
            "Sounds that went into the delay. In a web game, sounds that overlap count as one.",
        ),
        "undelayed_sounds": (
            "integer",
            "Sounds that did not get their lag: speech, a media stream, or one that the game "
            "suspended before it had been heard.",
        ),
        "audio_output_latency_ms": (
            "number",
            "The browser's estimate of the time from it to the loudspeaker, which comes on top of "
            "every level. It may leave out Bluetooth.",
        ),
    }
    method = (
        "Audio lag delayed all of the game's sound in the client, and not the picture. Sound took "
        "the same path at every level."
    )

    @flag(
        f"the sound's lag was off its level by over {LAG_P50_MS} ms at the median, or some sound, "
        "such as speech, could not be delayed"
    )
    def audio_lag_off(self, asked: LocalImpairments, got: Measured, venue: Venue) -> object:
        if asked.audio_lag_ms and got.undelayed_sounds:
            return True
        if got.audio_lag_p50_ms is not None:
            return abs(got.audio_lag_p50_ms - asked.audio_lag_ms) > LAG_P50_MS
        return got.delayed_sounds and 1000 * venue.seconds > asked.audio_lag_ms + _FIRST_READING_MS

    @flag("in a study of audio lag, the game made no sound, or the computer would not play it")
    def no_sound(self, asked: LocalImpairments, got: Measured, venue: Venue) -> object:
        return got.delayed_sounds == 0 and not got.undelayed_sounds

    def misfit(self, asked: LocalImpairments, venue: Venue) -> str | None:
        return venue.silence and f"audio_lag_ms would change nothing, because {venue.silence}."


class LocalLevels(Struct, frozen=True, kw_only=True):
    """The levels as a study stores them."""

    input_lag_ms: Annotated[int, LaggedInput.input_lag_ms.meta] = 0
    cursor: Annotated[Literal["local", "delayed"], CursorDelay.cursor.meta] = "local"
    frame_cap_fps: Annotated[float, CappedFrames.frame_cap_fps.meta] = 0.0
    frame_jitter_ms: Annotated[int, FrameJitter.frame_jitter_ms.meta] = 0
    frame_loss_percent: Annotated[float, FrameLoss.frame_loss_percent.meta] = 0.0
    audio_lag_ms: Annotated[int, LaggedSound.audio_lag_ms.meta] = 0


class LocalImpairments(LocalLevels, frozen=True, kw_only=True):
    """The levels as the server tells them to its client. Four take more values than a study has."""

    input_lag_ms: float = 0  # type: ignore[assignment]
    frame_jitter_ms: float = 0  # type: ignore[assignment]
    audio_lag_ms: float = 0  # type: ignore[assignment]
    cursor: Literal["system", "local", "delayed"] = "system"  # type: ignore[assignment]
    """`local` is as quick as the system's, and looks like `delayed`, so that looks tell nothing."""
    routes_sound: bool = False
    """Whether sound goes through the delay even with no lag, because other conditions have some."""
    seed: int = 0  # of 32 bits

    def __post_init__(self) -> None:
        if 0 < self.frame_cap_fps < 1:
            raise LatencyError("frame_cap_fps must be at least 1, or 0 for no cap.")

    @property
    def is_capped(self) -> bool:
        return 0 < self.frame_cap_fps < FRAME_RATE

    @property
    def delays_sound(self) -> bool:
        return self.routes_sound or bool(self.audio_lag_ms)

    @property
    def changes_frames(self) -> bool:
        return self.is_capped or bool(self.frame_jitter_ms or self.frame_loss_percent)

    @property
    def frame_time_ms(self) -> float:
        """The mean time between two frames that the cap lets through."""
        return 1000 / (self.frame_cap_fps if self.is_capped else FRAME_RATE)

    @property
    def longest_pause_ms(self) -> float:
        """How much longer than a tick the picture may stand still."""
        frames = 1 + longest_run(self.frame_loss_percent)
        ticks = math.ceil(round(frames * self.frame_time_ms * FRAME_RATE / 1000, 6))
        return (ticks - 1) * 1000 / FRAME_RATE + self.frame_jitter_ms

    @property
    def late_end_ms(self) -> float:
        """How late the player may see or hear that the game is over."""
        return max(self.longest_pause_ms, self.audio_lag_ms)


LOCAL_IMPAIRMENTS = [each(LocalImpairments()) for each in LocalImpairment.__subclasses__()]
