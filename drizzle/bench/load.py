"""Measures how long the server takes for a frame when each frame brings input 200 ms late."""

import gc
import time

import msgspec
import numpy as np

from drizzle.bench.baseline import baseline_frame_ms
from drizzle.bench.scenes import Crowd
from drizzle.bench.stopwatch import Stopwatch
from drizzle.compensation.settings import Compensation
from drizzle.engine.inputs import KeyEvent
from drizzle.match import protocol
from drizzle.match.match import RunningMatch
from drizzle.match.spec import MatchSpec
from drizzle.match.wire import Wire

LATE_TICKS = 6
_WARM_UP_TICKS = 15


class Load(msgspec.Struct):
    objects: int  # alive at the end
    scene: str
    streaming: str
    frame_ms: dict[str, float]  # means
    frame_p95_ms: float
    in_view: int
    collisions_per_tick: float
    rollback_depth: float
    snapshot_mb: float  # of one snapshot
    snapshots: int  # held at once
    baseline_frame_ms: dict[str, float]


def measure_load(objects: int, scene: str, mode: str, frames: int) -> Load:
    game = Crowd(objects=objects, scene=scene)
    match = RunningMatch(
        MatchSpec(streaming=mode, compensation=Compensation(time_warp=True), countdown_ticks=0),
        game,
    )
    wire, watch, timeline = Wire(mode), Stopwatch(), match.timeline

    def frame() -> float:
        began = time.perf_counter()
        if (seen := match.tick - LATE_TICKS) >= 0:
            match.receive(protocol.Shown(seen), 0)
            match.receive(protocol.Input(seen, KeyEvent("down", seen % 2 == 0)), 0)
        for message in match.advance():
            wire.payload_bytes(message)
        return time.perf_counter() - began

    for _ in range(_WARM_UP_TICKS):
        frame()
    gc.freeze()  # as a server does
    watch.watch(timeline, replay_late_input="warp")
    watch.watch(timeline.simulation, step="update", snapshot="copy")
    watch.watch(match, _measure_rollback="warp", scene="stream")
    watch.watch(match._encoder, encode="stream")
    watch.watch(wire, payload_bytes="stream")
    hits_before = timeline.head.score
    times_s = [frame() for _ in range(frames)]
    gc.unfreeze()
    return Load(
        objects=timeline.head.count,
        scene=scene,
        streaming=mode,
        frame_ms=watch.frame_ms(sum(times_s), frames),
        frame_p95_ms=round(float(np.percentile(times_s, 95)) * 1000, 3),
        in_view=len(match.scene().objects.ids),
        collisions_per_tick=round((timeline.head.score - hits_before) / frames, 1),
        rollback_depth=sum(match.telemetry.rollback_depths[-frames:]) / frames,
        snapshot_mb=round(timeline.confirmed.table.nbytes / 1e6, 3),
        snapshots=timeline.snapshot_count,
        baseline_frame_ms=baseline_frame_ms(objects, game.world_size, LATE_TICKS),
    )
