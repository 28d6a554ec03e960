"""Puts the impairments together: when a message leaves, or that it does not.

On the way to the player a message meets loss, then the link's queue, then its delay. On the way to
the server it meets loss and its delay. A spike is all on the way to the player, so that a round
trip meets the whole of it or none.

Times are seconds on the caller's clock. One thread asks when messages are due, and one reports that
they have left.
"""

import math

import msgspec

from drizzle.network.impairments.bandwidth import Bottleneck
from drizzle.network.impairments.delay import NOT_STARTED, Delay, Direction
from drizzle.network.impairments.jitter import Jitter
from drizzle.network.impairments.loss import Loss
from drizzle.network.impairments.spikes import Spikes
from drizzle.network.impairments.trace import DeliveryTrace, TracedLink


class Count(msgspec.Struct):
    """What became of one direction's packets that came after the start. A read counts as one."""

    passed: int = 0
    lost: int = 0
    overflowed: int = 0  # They found the link's queue full.
    passed_bytes: int = 0
    held_s: float | None = 0  # by the clock, summed over those that passed; None if it is not known


class Counts(msgspec.Struct):
    up: Count = msgspec.field(default_factory=Count)
    down: Count = msgspec.field(default_factory=Count)
    seconds: float = 0  # since the start


class ImpairedPath:
    """What all connections between one player and one server share: a start, a link, random draws."""

    def __init__(self, delay: Delay) -> None:
        self.delay = delay
        self._spikes = Spikes(delay)
        self._first_at: float | None = None
        self._start_at: float | None = None
        self._counts = Counts()
        ways: tuple[Direction, ...] = ("up", "down")
        swing_ms = delay.swing_ms
        self._jitters = {w: Jitter(swing_ms * delay.share(w), f"{delay.seed}/{w}") for w in ways}
        self._losses = {way: Loss(delay.loss_percent, f"{delay.seed}/{way}") for way in ways}
        self._links: list[Bottleneck | TracedLink] = []
        if delay.bandwidth_kbps:
            self._links.append(Bottleneck(delay.bandwidth_kbps))
        if isinstance(delay.trace, DeliveryTrace):
            self._links.append(TracedLink(delay.trace))

    def start(self, at: float) -> None:
        self._start_at = at

    def line(self, direction: Direction) -> "DelayLine":
        return DelayLine(self, direction)

    def counts(self, now: float) -> Counts:
        seconds = 0 if self._start_at is None else max(now - self._start_at, 0)
        return msgspec.structs.replace(self._counts, seconds=seconds)

    def count(self, direction: Direction) -> Count:
        return self._counts.up if direction == "up" else self._counts.down

    def since_start(self, now: float) -> float:
        if self._first_at is None:
            self._first_at = now
            if self._start_at is None and not self.delay.waits_for_start:
                self._start_at = now
        return NOT_STARTED if self._start_at is None else now - self._start_at

    def hold_s(self, direction: Direction, now: float) -> float:
        """The delay of a message that comes now, without any wait for the link or for others."""
        delay, time_s = self.delay, self.since_start(now)
        assert self._first_at is not None
        traced_ms = delay.round_trips.at(time_s) if delay.round_trips else 0
        held_ms = (delay.rtt_ms + traced_ms) * delay.share(direction)
        held_ms += self._jitters[direction].at(now - self._first_at) if delay.jitter_ms else 0
        held_ms += self._spikes.at(time_s) if direction == "down" else 0
        return max(held_ms, 0) / 1000

    def queue_s(self, direction: Direction, now: float, size: int) -> float:
        """Put these bytes in the link's queue, and return how long they take to get through it."""
        if direction == "up" or not self._links or (time_s := self.since_start(now)) < 0:
            return 0
        sent_s = time_s
        for link in self._links:
            sent_s = link.sent_at(sent_s, size)
        return sent_s - time_s

    def room_in_s(self, direction: Direction, now: float) -> float:
        if direction == "up" or not self._links or (time_s := self.since_start(now)) < 0:
            return 0
        return max(link.room_in_s(time_s) for link in self._links)

    def loses(self, direction: Direction, now: float) -> bool:
        return self.since_start(now) >= 0 and self._losses[direction].takes_next()


class DelayLine:
    """One direction of one connection. Nothing overtakes what came before it."""

    def __init__(self, path: ImpairedPath, direction: Direction) -> None:
        self._path, self._direction, self._count = path, direction, path.count(direction)
        self._last_due = -math.inf
        delay = path.delay
        self.has_queue = direction == "down" and delay.has_link
        is_steady = not (self.has_queue or delay.jitter_ms or delay.spike_ms or delay.trace)
        self._steady_s = delay.rtt_ms * delay.share(direction) / 1000 if is_steady else None

    def due(self, arrived: float, size: int = 0) -> float:
        """When to pass on these bytes of a stream, which can lose none.

        The caller bounds the link's queue, by reading no more until `room_in_s` is 0.
        """
        if self._steady_s is not None:  # the usual case, which is worth a short cut
            self._path.since_start(arrived)
            return arrived + self._steady_s
        sent = arrived + self._path.queue_s(self._direction, arrived, size)
        self._last_due = max(self._last_due, sent + self._path.hold_s(self._direction, sent))
        return self._last_due

    def packet_due(self, arrived: float, size: int) -> float | None:
        """When to pass on a packet, or None if it is dropped."""
        if self._path.loses(self._direction, arrived):
            self._count.lost += 1
        elif self.room_in_s(arrived):
            self._count.overflowed += 1
        else:
            return self.due(arrived, size)
        return None

    def resent_due(self, arrived: float, size: int, resend_s: float) -> float:
        """As `due`, for a model of TCP: what is lost is sent again so much later, and the rest waits."""
        while self._path.loses(self._direction, arrived):
            self._count.lost += 1
            arrived += resend_s
        return self.due(arrived, size)

    def room_in_s(self, now: float) -> float:
        """How long until the link's queue has room. 0 if it has now."""
        return self._path.room_in_s(self._direction, now)

    def passed(self, arrived: float, size: int, now: float) -> None:
        """Count what has really been sent on."""
        if self._path.since_start(arrived) >= 0:
            self._count.passed += 1
            self._count.passed_bytes += size
            self._count.held_s = (self._count.held_s or 0) + now - arrived
