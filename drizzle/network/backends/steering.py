"""Steers one port's own netem queues through time, for a delay that is more than steady.

    the port's band -> prio -> netem, up: loss and delay
                            -> netem, down: loss and delay -> netem: the bandwidth limit

netem cannot follow a curve. So a thread asks `ImpairedPath` for each direction's delay every few
milliseconds, and sets it. A change touches only the packets that come after it.

The limit has a netem of its own, because a netem's bound counts every packet that it holds, even
those that only wait out their delay. tbf would bound bytes, but it drops any packet larger than its
bucket, and loopback's are up to 64 kB.
"""

import random
import threading
import time
from typing import Any

from msgspec import structs

from drizzle.errors import LatencyError
from drizzle.network.backends.tc import TcSession
from drizzle.network.impairments.bandwidth import PACKET_BYTES, QUEUE_S
from drizzle.network.impairments.delay import Delay, Direction
from drizzle.network.impairments.path import Count, Counts, ImpairedPath

LIMIT = 50_000  # packets; netem drops past it, and its default of 1,000 is soon reached
IN_ORDER = "rate 100gbit"  # Setting a rate, however high, stops netem from reordering packets.
LOOK_EVERY_S = 1
_STEP_S = 0.01
_LEAST_QUEUE_PACKETS = 8
_ETHERNET_BYTES = 14  # tc counts this header, which no other back end sees.
_WAYS: tuple[Direction, ...] = ("up", "down")


class Steering:
    def __init__(self, delay: Delay, band: int, takes_seed: bool) -> None:
        self.fault: str | None = None
        self.fork, up, down, link = (f"d{kind}{band:02x}:" for kind in "3456")
        self._handles = {"up": up, "down": down, "link": link}
        self._parents = {"up": f"{self.fork}1", "down": f"{self.fork}2"}
        if delay.bandwidth_kbps:
            self._parents["link"] = f"{down}1"
        self._delay = delay
        self._path = ImpairedPath(structs.replace(delay, waits_for_start=True))
        self._seeds = random.Random(f"{delay.seed}/netem") if takes_seed else None
        self._set: dict[str, str] = {}
        self._seen: dict[str, Any] = {}  # each queue's options at the last look, until we change it
        self._at_start: tuple[float, dict[str, Any]] | None = None  # when, and the counters then
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._tc = TcSession()

    def build(self, band: str) -> list[str]:
        """The commands that make the queues. A packet goes down unless a filter sends it up."""
        fork = f"prio bands 2 priomap{' 1' * 16}"
        return [
            f"qdisc replace dev lo parent {band} handle {self.fork} {fork}",
            *self._commands("add", time.perf_counter()),
        ]

    def run(self) -> None:
        self._thread.start()

    def start(self, at: float) -> None:
        self._path.start(at)

    def counts(self) -> Counts:
        with self._lock:
            if self._at_start is None or self.fault:
                return Counts()
            (began, before), queues = self._at_start, self._tc.queues()
            seconds = time.perf_counter() - began

        def grown(name: str, counter: str) -> int:
            now, then = (each.get(self._handles[name], {}) for each in (queues, before))
            return int(now.get(counter, 0) - then.get(counter, 0))

        def count(way: Direction) -> Count:
            passed = grown(way, "packets")
            overflowed = grown("link", "drops") if way == "down" else 0
            lost = grown(way, "drops") - overflowed  # A queue counts its child's drops too.
            size = grown(way, "bytes") - _ETHERNET_BYTES * passed
            return Count(passed, lost, overflowed, size, held_s=None)

        return Counts(count("up"), count("down"), seconds)

    def close(self) -> None:
        self._closing.set()
        self._tc.interrupt()
        if self._thread.is_alive():
            self._thread.join()
        self._tc.close()

    def _run(self) -> None:
        look_at = 0.0
        try:
            while not self._closing.wait(_STEP_S):
                with self._lock:
                    now = time.perf_counter()
                    if commands := self._commands("change", now + _STEP_S / 2):
                        self._tc.change(*commands)
                    if self._at_start is None:
                        self._watch_for_start(now)
                    if now >= look_at:
                        self._look()
                        look_at = now + LOOK_EVERY_S
        except LatencyError as error:
            self.fault = str(error)
        finally:
            self.fault = self.fault or "Its thread has stopped."

    def _watch_for_start(self, now: float) -> None:
        if self._path.since_start(now) >= 0:
            self._at_start = now, self._tc.queues()
        elif not self._delay.waits_for_start:
            fork = self._tc.queues().get(self.fork, {})
            if any(fork.get(counter) for counter in ("packets", "qlen", "drops")):
                self._path.start(now)
                self._at_start = now, {}

    def _look(self) -> None:
        queues = self._tc.queues()
        for name in self._parents:
            options = queues.get(self._handles[name], {}).get("options")
            if options is None or self._seen.setdefault(name, options) != options:
                raise LatencyError(f"The queue {self._handles[name]} is not as it was set.")

    def _commands(self, verb: str, now: float) -> list[str]:
        commands = []
        for name, words in self._wanted(now).items():
            if self._set.get(name) != words:
                self._set[name] = words
                self._seen.pop(name, None)
                # A change seeds netem afresh, so one seed would repeat the same few draws.
                seed = f" seed {self._seeds.getrandbits(63)}" if self._seeds else ""
                place = f"parent {self._parents[name]} handle {self._handles[name]}"
                commands.append(f"qdisc {verb} dev lo {place} netem {words}{seed}")
        return commands

    def _wanted(self, now: float) -> dict[str, str]:
        """tc's words for each queue. Without a start to wait for, even the first packet can be lost."""
        delay, wanted = self._delay, {}
        begun = not delay.waits_for_start or self._path.since_start(now) >= 0
        for way in _WAYS:
            held_us = round(self._path.hold_s(way, now) * 1e6)
            loss = f"loss {delay.loss_percent * begun:f}%"
            wanted[str(way)] = f"limit {LIMIT} delay {held_us}us {loss} {IN_ORDER}"
        if delay.bandwidth_kbps:
            bits = round(delay.bandwidth_kbps * 1000)
            packets = max(round(bits / 8 * QUEUE_S / PACKET_BYTES), _LEAST_QUEUE_PACKETS)
            limited = f"limit {packets} rate {bits}bit -{_ETHERNET_BYTES}"
            wanted["link"] = limited if begun else f"limit {LIMIT} {IN_ORDER}"
        return wanted
