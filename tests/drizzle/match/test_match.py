import threading
from collections import deque

import msgspec
import pytest

from drizzle.compensation.settings import Compensation
from drizzle.engine.inputs import KeyEvent
from drizzle.errors import RecordingError
from drizzle.games.saucer_shoot.bot import SaucerBot
from drizzle.hosting.server import loop
from drizzle.hosting.server.spec import ServerSpec, pacing
from drizzle.match import protocol
from drizzle.match.match import RunningMatch
from drizzle.match.recording import Recording, replay
from drizzle.match.spec import MatchSpec
from drizzle.match.virtual import play_virtually
from drizzle.network.impairments.delay import Delay

FIRE = KeyEvent("space", True)


class Watcher(SaucerBot):
    def __init__(self):
        super().__init__(1)
        self.frames = []

    def see(self, grid):
        self.frames.append(grid.tobytes())
        return super().see(grid)


def played(time_warp, player=None, rtt_ms=200):
    match = RunningMatch(
        MatchSpec(
            seed=4,
            compensation=Compensation(time_warp=time_warp),
            limit_ticks=300,
            countdown_ticks=0,
        )
    )
    play_virtually(match, player or SaucerBot(1), Delay(rtt_ms))
    return match


@pytest.mark.parametrize("time_warp", [False, True])
def test_a_recording_replays_every_frame_that_the_player_saw(time_warp):
    match = played(time_warp, watcher := Watcher())
    recording = Recording.from_bytes(match.recording().to_bytes())
    assert [scene.grid().tobytes() for scene in replay(recording)] == watcher.frames
    assert bool(match.result().measurements.corrections_jumped) == time_warp


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"inputs": []}, "differs"),
        ({"score": 9999}, "stored 9999"),
        ({"rules_version": 0}, "rules"),
    ],
)
def test_a_replay_notices_a_changed_recording(change, message):
    with pytest.raises(RecordingError, match=message):
        list(replay(msgspec.structs.replace(played(True).recording(), **change)))


def test_a_newer_or_damaged_recording_is_refused():
    recording = played(False).recording()
    with pytest.raises(RecordingError, match="format 2"):
        Recording.from_bytes(msgspec.structs.replace(recording, format=2).to_bytes())
    with pytest.raises(RecordingError, match="not a whole"):
        Recording.from_bytes(recording.to_bytes()[:-9])


def test_input_in_flight_at_the_time_limit_still_counts():
    match = RunningMatch(
        MatchSpec(compensation=Compensation(time_warp=True), limit_ticks=10, countdown_ticks=0)
    )
    for _ in range(30):
        match.advance()
    assert not match.decided
    match.receive(protocol.Input(8, FIRE), 0)
    match.receive(protocol.Shown(10), 0)
    match.advance()
    result = match.result()
    assert (result.reason, result.ticks, result.measurements.inputs) == ("time_limit", 10, 1)


@pytest.mark.parametrize("time_warp", [False, True])
def test_a_silent_client_gets_no_result_and_no_backlog(time_warp):
    match = RunningMatch(
        MatchSpec(
            compensation=Compensation(time_warp=time_warp),
            limit_ticks=10,
            countdown_ticks=0,
            sound=False,
        )
    )
    frames = sum(len(match.advance()) for _ in range(400))
    assert (match.decided, frames) == (False, 90)


@pytest.mark.parametrize("limit_ticks", [20, 900])
def test_game_over_to_the_end_takes_as_long_in_every_condition(limit_ticks):
    def last_tick(latency_ms, time_warp):
        settle_ticks = pacing(Delay(latency_ms), 800).settle_ticks
        spec = MatchSpec(
            compensation=Compensation(time_warp=time_warp),
            limit_ticks=limit_ticks,
            settle_ticks=settle_ticks,
        )
        match, in_flight = RunningMatch(spec), deque()
        while not match.finished:
            match.advance()
            in_flight.append(match.tick)
            if len(in_flight) > latency_ms * 30 // 1000 + 1:
                match.receive(protocol.Shown(in_flight.popleft()), 0)
        return match.tick

    assert len({last_tick(ms, warp) for ms in (0, 100, 800) for warp in (False, True)}) == 1


class VirtualTime:
    """Stands in for the `time` module and the server's stop event. Waiting only moves the clock."""

    now = 0.0

    def perf_counter(self):
        return self.now

    def sleep(self, seconds):
        self.now += max(seconds, 0)

    time = perf_counter


class SilentLink:
    """A connection that notes when each frame was sent. Its client never answers."""

    fault, bytes_sent = None, 0

    def __init__(self, clock):
        self.clock, self.closed, self.frames_sent_at = clock, threading.Event(), []

    def send(self, *messages):
        if any(isinstance(each, protocol.Frame) for each in messages):
            self.frames_sent_at.append(self.clock.now)

    def received(self):
        return []

    def close(self):
        self.closed.set()


def test_the_first_frame_arrives_at_the_same_time_in_every_condition(monkeypatch):
    def arrival_s(latency_ms):
        """The client asks to connect at time 0, and the server's real loop answers."""
        delay, clock = Delay(latency_ms), VirtualTime()
        monkeypatch.setattr(loop, "time", clock)
        spec = ServerSpec(match=MatchSpec(), lead_in_s=pacing(delay, 800).lead_in_s)
        clock.now = delay.one_way_s("up")
        link = SilentLink(clock)
        loop.Loop(
            spec, RunningMatch(spec.match), link, lambda name, data: None, loop.Control()
        ).run()
        return link.frames_sent_at[0] + delay.one_way_s("down")

    slowest = arrival_s(800)
    assert 0.8 <= slowest < 1
    assert [arrival_s(0), arrival_s(100)] == pytest.approx([slowest, slowest])


def test_frames_that_were_not_reported_count_as_undrawn():
    match = RunningMatch(MatchSpec(limit_ticks=6, countdown_ticks=2))
    for _ in range(9):
        match.advance()
    for tick, time in ((-2, 0), (1, 1), (2, 1.5), (2, 1.6), (6, 2), (99, 3)):
        match.receive(protocol.Shown(tick, 4), time)
    measured = match.result().measurements
    assert match.recording().undrawn == [0, 3, 4, 5]
    assert (measured.undrawn_frames, measured.frame_rate_fps) == (4, 2)


def test_a_game_seen_to_its_end_is_decided_without_another_tick():
    match = RunningMatch(
        MatchSpec(compensation=Compensation(time_warp=True), limit_ticks=5, countdown_ticks=2)
    )
    for _ in range(12):
        match.advance()
    for key, pressed in (("enter", True), ("enter", False), ("space", True)):
        match.receive(protocol.Input(-1, KeyEvent(key, pressed)), 0)
    match.receive(protocol.Shown(5), 0)
    match.timeline.settle()
    assert (match.decided, match.result().measurements.inputs) == (True, 1)
