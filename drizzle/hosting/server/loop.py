"""Runs a match in real time over a link."""

import math
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator
from concurrent import futures
from dataclasses import dataclass, field
from typing import Any, TypeVar

from drizzle.engine.world import FRAME_RATE
from drizzle.hosting.server.link import Link
from drizzle.hosting.server.messages import (
    Decided,
    Lateness,
    OutputFile,
    Release,
    ServerNews,
    Starting,
)
from drizzle.hosting.server.spec import Hold, ServerSpec
from drizzle.match import protocol
from drizzle.match.match import RunningMatch
from drizzle.match.output import STARTED_FILE, Keep, store
from drizzle.match.result import Reason, Result
from drizzle.network.impairments.delay import Delay
from drizzle.network.measuring.checks import is_undelayed, latency_fault
from drizzle.network.measuring.planned import Planned

SILENCE_S = 2.0
_TICK_S = 1 / FRAME_RATE
_STOP_S = 0.1
_BEHIND_THE_BEAT_S = 1e-7  # It is past already, but the other ticks of the beat go first.
_REPORTS_KEPT = 10 * FRAME_RATE
_LATENESS_TICKS = 2 * FRAME_RATE  # between two reports of it

T = TypeVar("T")
# It yields what it waits for, which is a time by `perf_counter` or some work in the background.
Waiting = Generator["float | futures.Future[Any]", None, T]
Steps = Waiting[Any]

_background = futures.ThreadPoolExecutor(2)


def in_background(work: Callable[[], T]) -> Waiting[T]:
    """Wait for work that is slow or needs the disk, without holding up other games."""
    yield (done := _background.submit(work))
    return done.result()


@dataclass
class Control:
    """How a loop and its parent reach each other."""

    tell: Callable[[ServerNews | OutputFile], None] = lambda news: None
    stop: threading.Event = field(default_factory=threading.Event)
    release: Release | None = None
    on_beat: Callable[[float], float] = float  # moves the first tick onto other games' beat
    tick_at: float | None = None  # when the latest tick was due


class Loop:
    def __init__(
        self,
        spec: ServerSpec,
        match: RunningMatch,
        link: Link,
        keep: Keep,
        control: Control,
    ) -> None:
        self._spec, self._match, self._link = spec, match, link
        self._keep, self._control = keep, control
        delay = spec.delay or Delay()
        self._up_s, self._down_s = delay.one_way_s("up"), delay.one_way_s("down")
        held_ms = spec.match.local.longest_pause_ms if spec.match.local else 0
        self._silence_s = SILENCE_S + (delay.longest_pause_ms + held_ms) / 1000
        match.telemetry.planned = Planned(delay, spec.own_rtt_ms)
        self._countdown_round_trips: list[float] = []
        self._left: Reason | None = None  # why the client has gone, once it has
        self._undelayed_ms: float | None = None
        self._stalled_at = 0.0  # when a tick last began far too late
        self._heard_at = 0.0
        self._shown: deque[tuple[int, float]] = deque(maxlen=_REPORTS_KEPT)  # each tick, and when
        self._last_ended_at: float | None = None  # when the game before a chained one was over
        self._result: Result | None = None
        self._marked: futures.Future[object] | None = None  # that play has begun
        self._waits_s: list[float] = []  # of the latest ticks, for the machine

    def run(self) -> Result:
        """Do the `steps` on this thread."""
        for awaited in self.steps():
            if isinstance(awaited, futures.Future):
                futures.wait([awaited])
            else:
                time.sleep(max(awaited - time.perf_counter(), 0))
        assert self._result is not None
        return self._result

    def steps(self) -> Steps:
        """Play the match to its end, and store the result.

        After a whole game, this waits for the last message to cross the delay. So it ends at
        the moment when the client learns of the end, whatever the latency.
        """
        try:
            unfinished = yield from self._play()
        except Exception:
            unfinished = self._match.cut_short(Reason.SERVER_ERROR, traceback.format_exc())
        if self._result is None:
            assert unfinished is not None
            yield from self._store(lambda: unfinished)
        elif unfinished is None:
            self._link.send(protocol.End())
            yield from self._until(time.perf_counter() + self._down_s)
        self._link.close()

    def _store(self, result: Callable[[], Result]) -> Steps:
        if self._marked:  # So nothing is written after the result.
            yield self._marked
        self._result = yield from in_background(lambda: store(self._keep, self._match, result()))

    def _until(self, deadline: float) -> Steps:
        """Wait, but no longer than until the loop is told to stop."""
        while (now := time.perf_counter()) < deadline and not self._control.stop.is_set():
            yield min(deadline, now + _STOP_S)

    def _play(self) -> Waiting[Result | None]:
        """Run the ticks. Return None after the closing banner, or else why the match stopped."""
        match, link = self._match, self._link
        if hold := self._spec.hold:
            if unfinished := (yield from self._wait_for_turn(hold)):
                return unfinished
            link.send(match.start_message())
            deadline = time.perf_counter()  # Its gap is exact, so it joins no beat.
        else:
            link.send(match.start_message())
            deadline = self._control.on_beat(time.perf_counter() + self._spec.lead_in_s)
            self._control.tick_at = deadline
            yield from self._until(deadline - _TICK_S)
        self._heard_at = deadline + self._up_s + self._down_s
        self._say_starting(deadline + self._spec.match.countdown_ticks * _TICK_S)
        while not match.finished:
            ready_at, self._control.tick_at = time.perf_counter(), deadline
            yield deadline
            now = time.perf_counter()
            self._note_wait(now - max(deadline, ready_at))
            if now - deadline > SILENCE_S / 2:
                self._stalled_at = now
            # We look at this first, so that the messages of a closed link are all taken below.
            closed = link.closed.is_set()
            self._take_messages()
            if closed or self._left:
                self._left = self._left or Reason.DISCONNECTED
                match.timeline.settle()  # A game that was seen to its end still counts.
            if match.decided and self._result is None and self._undelayed_ms is None:
                yield from self._store(match.result)
                self._say_decided()
            if unfinished := self._interruption(now) or self._pass_tick_zero():
                return unfinished
            messages = [each for each in match.advance() if not self._client_has(each)]
            yield deadline + _BEHIND_THE_BEAT_S
            link.send(*messages)
            if match.tick >= 0:
                match.telemetry.tick_lateness_ms.append((now - deadline) * 1000)
                match.telemetry.sent.append((now, link.bytes_sent))
            # After a stall, the game resumes at its usual pace, with no burst of ticks to catch up.
            deadline = max(deadline, now - _TICK_S / 2) + _TICK_S
        if self._result is None:
            yield from self._store(match.result)
        return None

    def _wait_for_turn(self, hold: Hold) -> Waiting[Result | None]:
        """Send only echoes until the first frame is due. Return a result if the match stops first."""
        due = time.perf_counter() + self._spec.lead_in_s + hold.least_s
        released = False
        while not released or time.perf_counter() < due:
            yield min(time.perf_counter() + _TICK_S, due if released else math.inf)
            if not released and (release := self._control.release):
                released = True
                if release.ended_at is not None:
                    ago_s = max(time.time() - release.ended_at, 0)  # Two nodes' clocks may differ.
                    self._last_ended_at = time.perf_counter() - ago_s
                    before_tick_zero_s = hold.countdown_ticks * _TICK_S + self._down_s
                    due = max(due, self._last_ended_at + hold.gap_s - before_tick_zero_s)
            if self._link.closed.is_set():
                self._left = self._left or Reason.DISCONNECTED
            self._take_messages()
            self._heard_at = time.perf_counter()  # The client has no frame to report yet.
            if unfinished := self._interruption(self._heard_at):
                return unfinished
        return None

    def _client_has(self, message: protocol.FromServer) -> bool:
        """Sending the sounds again could hold up frames for longer than a short countdown lasts."""
        return (
            isinstance(message, protocol.Asset)
            and self._spec.hold is not None
            and self._spec.hold.client_has_sounds
            and message.name in self._match.game.sounds
        )

    def _note_shown(self, tick: int, arrived: float) -> None:
        shown_at, telemetry = arrived - self._up_s, self._match.telemetry
        self._shown.append((tick, shown_at))
        if tick >= 0 and self._last_ended_at is not None and telemetry.gap_ms is None:
            telemetry.gap_ms = round((shown_at - self._last_ended_at) * 1000, 1)

    def _say_starting(self, at: float) -> None:
        self._match.telemetry.started_at = at
        self._control.tell(Starting(time.time() + at - time.perf_counter(), time.time()))

    def _say_decided(self) -> None:
        last_tick = (self._result and self._result.ticks) or 0
        shown_at = next((at for tick, at in self._shown if tick >= last_tick), self._heard_at)
        self._control.tell(Decided(time.time() - (time.perf_counter() - shown_at)))

    def _note_wait(self, wait_s: float) -> None:
        self._waits_s.append(wait_s)
        if len(self._waits_s) == _LATENESS_TICKS:
            p95_s = sorted(self._waits_s)[_LATENESS_TICKS * 95 // 100 - 1]
            self._control.tell(Lateness(round(p95_s * 1000, 1)))
            self._waits_s.clear()

    def _take_messages(self) -> None:
        match = self._match
        for arrived, message in self._link.received():
            if isinstance(message, protocol.Echo):
                if (rtt_ms := self._link.round_trip_ms(message, arrived)) is None:
                    continue
                match.measured(rtt_ms, arrived)
                if match.tick < 0:
                    self._countdown_round_trips.append(rtt_ms)
                elif self._spec.delay and is_undelayed(rtt_ms, self._spec.delay):
                    self._undelayed_ms = rtt_ms
            elif isinstance(message, protocol.Leave):
                self._left = Reason(message.reason)
            else:
                # A frozen page still answers echoes, so only frame reports break the silence.
                if isinstance(message, protocol.Shown):
                    self._heard_at = max(self._heard_at, arrived)
                    self._note_shown(message.tick, arrived)
                match.receive(message, arrived)

    def _interruption(self, now: float) -> Result | None:
        match = self._match
        if self._control.stop.is_set():
            return match.cut_short(Reason.SERVER_STOPPED)
        if self._undelayed_ms is not None and self._result is None:
            detail = f"The delay died during the game: an echo took {self._undelayed_ms:.0f} ms."
            return match.cut_short(Reason.LATENCY_LOST, detail)
        if self._link.fault:
            return match.cut_short(Reason.PROTOCOL_ERROR, str(self._link.fault))
        if self._left:
            return match.cut_short(self._left)
        if now - self._heard_at > self._silence_s:
            # If this server stood still meanwhile, the client had no frame to report.
            stalled = self._stalled_at > self._heard_at
            return match.cut_short(Reason.SERVER_STALLED if stalled else Reason.SILENCE)
        return None

    def _pass_tick_zero(self) -> Result | None:
        """At the end of the countdown, check the delay. Return a result only if the check fails."""
        spec = self._spec
        if self._match.tick != -1:
            return None
        fault = spec.delay and latency_fault(
            self._countdown_round_trips, spec.delay, spec.tolerance_ms, spec.total_ms
        )
        if fault:
            return self._match.cut_short(Reason.LATENCY_CHECK, fault)
        self._marked = _background.submit(self._keep, STARTED_FILE, b"")
        return None
