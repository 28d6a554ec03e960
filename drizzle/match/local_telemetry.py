"""What the player's own machine did with input and frames, beside what was planned.

The client gives the time of each input and of each drawing by its own clock. The server knows which
frame first had an input applied, so it can subtract the one from the other.
"""

import statistics
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from drizzle.compensation.timeline import PlacedInput
from drizzle.engine.inputs import PointerEvent
from drizzle.engine.world import FRAME_RATE
from drizzle.local.pacer import Pacer
from drizzle.local.settings import LocalImpairments
from drizzle.match import protocol
from drizzle.match.cursor import first_frame
from drizzle.match.percentiles import percentile
from drizzle.match.sound_telemetry import SoundTelemetry


class LocalMeasurements(Struct, frozen=True):
    input_lag_p50_ms: float | None = None
    input_lag_p95_ms: float | None = None
    input_to_frame_p50_ms: float | None = None
    input_to_frame_p95_ms: float | None = None
    planned_input_to_frame_p50_ms: float | None = None
    refresh_rate_hz: float | None = None
    frame_time_sd_ms: float | None = None
    lost_frames_percent: float | None = None
    planned_frame_rate_fps: float | None = None
    planned_frame_gap_max_ms: float | None = None
    planned_frame_time_sd_ms: float | None = None
    planned_lost_frames_percent: float | None = None
    frames_over_cap: int | None = None
    move_lag_p50_ms: float | None = None
    move_lag_p95_ms: float | None = None
    audio_lag_p50_ms: float | None = None
    audio_lag_p95_ms: float | None = None
    delayed_sounds: int | None = None
    undelayed_sounds: int | None = None
    audio_output_latency_ms: float | None = None


class _Given(NamedTuple):
    at_ms: float  # on the client's clock
    lag_ms: float
    arrived_s: float  # on the server's
    frame: int  # the first that has it applied


@dataclass
class LocalTelemetry:
    asked: LocalImpairments = field(default_factory=LocalImpairments)
    sound: SoundTelemetry = field(default_factory=SoundTelemetry)
    _presses: list[_Given] = field(default_factory=list)  # and releases
    _moves: list[_Given] = field(default_factory=list)
    _drawn_ms: dict[int, float] = field(default_factory=dict)  # by tick
    _refreshes_ms: list[float] = field(default_factory=list)

    def took(self, message: protocol.Input, placed: PlacedInput, now: float) -> None:
        if message.at_ms is not None and message.stamp >= 0:
            is_move = isinstance(message.event, PointerEvent) and message.event.button is None
            given = _Given(message.at_ms, message.lag_ms, now, first_frame(placed))
            (self._moves if is_move else self._presses).append(given)

    def shown(self, message: protocol.Shown) -> None:
        if message.heard:
            self.sound.heard(message.heard)
        if message.refresh_ms:
            self._refreshes_ms.append(message.refresh_ms)
        if message.at_ms is not None and message.tick >= 0:
            self._drawn_ms[message.tick] = message.at_ms

    def summary(
        self, round_trips: Sequence[tuple[int, float]], made_at: Callable[[int], float]
    ) -> dict[str, Any]:
        """Its part of the `Measurements`. `made_at` gives a frame's time on the server's clock."""
        found = {"refresh_rate_hz": refresh_rate_hz(self._refreshes_ms)} | self.sound.summary()
        if not self._drawn_ms:
            return found
        plan = _holds_ms(self.asked, max(self._drawn_ms))
        return found | self._of_input(plan, round_trips, made_at) | self._of_frames(plan)

    def _of_input(
        self,
        plan: dict[int, float],
        round_trips: Sequence[tuple[int, float]],
        made_at: Callable[[int], float],
    ) -> dict[str, float | None]:
        """A client sends only the last move before each frame, so moves count only if they are all."""
        inputs = self._presses or self._moves
        drawn, due, echoed = list(self._drawn_ms), list(plan), [tick for tick, _ in round_trips]
        to_frame, planned = [], []
        for each in inputs:
            if each.frame > drawn[-1]:
                continue
            to_frame.append(self._drawn_ms[_first_from(drawn, each.frame)] - each.at_ms)
            if round_trips:
                frame = _first_from(due, each.frame)
                rtt_ms = round_trips[min(bisect_left(echoed, each.frame), len(echoed) - 1)][1]
                waited_ms = (made_at(frame) - each.arrived_s) * 1000
                planned.append(self.asked.input_lag_ms + rtt_ms + waited_ms + plan[frame])
        lags = [each.lag_ms for each in inputs]
        move_lags = [each.lag_ms for each in self._moves]
        return {
            "input_lag_p50_ms": percentile(lags, 50),
            "input_lag_p95_ms": percentile(lags, 95),
            "move_lag_p50_ms": percentile(move_lags, 50),
            "move_lag_p95_ms": percentile(move_lags, 95),
            "input_to_frame_p50_ms": percentile(to_frame, 50),
            "input_to_frame_p95_ms": percentile(to_frame, 95),
            "planned_input_to_frame_p50_ms": percentile(planned, 50),
        }

    def _of_frames(self, plan: dict[int, float]) -> dict[str, float | None]:
        drawn = self._drawn_ms
        admitted = _holds_ms(replace(self.asked, frame_loss_percent=0), max(drawn)).keys()
        found = {
            "frame_time_sd_ms": standard_deviation([b - a for a, b in pairwise(drawn.values())]),
            "lost_frames_percent": round(100 * len(admitted - drawn.keys()) / len(admitted), 2),
        }
        if not self.asked.changes_frames:
            return found
        times_ms = [tick * 1000 / FRAME_RATE + hold_ms for tick, hold_ms in plan.items()]
        gaps_ms = [b - a for a, b in pairwise(times_ms)]
        return found | {
            "frames_over_cap": len(drawn.keys() - admitted),
            "planned_frame_rate_fps": round(1000 / statistics.fmean(gaps_ms), 2)
            if gaps_ms
            else None,
            "planned_frame_gap_max_ms": percentile(gaps_ms, 100),
            "planned_frame_time_sd_ms": standard_deviation(gaps_ms),
            "planned_lost_frames_percent": round(100 - 100 * len(plan) / len(admitted), 2),
        }


def _holds_ms(local: LocalImpairments, last_tick: int) -> dict[int, float]:
    """By tick, for the frames that should be drawn."""
    pacer = Pacer(local)
    holds = ((tick, pacer.hold_ms(tick)) for tick in range(last_tick + 1))
    return {tick: hold_ms for tick, hold_ms in holds if hold_ms is not None}


def _first_from(ticks: Sequence[int], tick: int) -> int:
    return ticks[min(bisect_left(ticks, tick), len(ticks) - 1)]


def standard_deviation(values: Sequence[float]) -> float | None:
    return round(float(np.std(values)), 2) if len(values) > 1 else None


def refresh_rate_hz(intervals_ms: Sequence[float]) -> float | None:
    """Some browsers round their clock to 1 ms, so this is the mean of those near the median."""
    if not intervals_ms:
        return None
    usual = statistics.median_low(intervals_ms)
    near = (each for each in intervals_ms if abs(each - usual) <= usual / 3)
    return round(1000 / statistics.fmean(near), 1)
