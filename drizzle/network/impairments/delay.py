"""All that is done to one connection, as settings. `ImpairedPath` acts on them."""

import math
from typing import Literal

import msgspec

from drizzle.errors import LatencyError
from drizzle.network.impairments.trace import DeliveryTrace, RoundTripTrace

MAX_RTT_MS = 5000
_QUEUEING_PAUSE_MS = 8000
"""How long loss or a thin link may hold up a stream. TCP takes so long to resend four times in a row."""

Direction = Literal["up", "down"]
"""Up is towards the server, and down is towards the player."""


class Delay(msgspec.Struct, frozen=True):
    """A connection's *start* is the moment from which all of its impairments act.

    Before it, only the round trip and its jitter act. A game starts at its first tick, so its
    countdown and its latency check meet no loss, limit or spike, and look alike in all conditions.
    """

    rtt_ms: float = 0
    jitter_ms: float = 0  # the round trip stays within this much either side
    seed: int = 0
    upstream_share: float = 0.5
    loss_percent: float = 0
    bandwidth_kbps: float = 0  # 0 is no limit
    spike_ms: float = 0
    spike_length_ms: float = 500
    spike_every_s: float = 10
    trace: RoundTripTrace | DeliveryTrace | None = None
    waits_for_start: bool = False
    """If true, `Backend.start` will say when the start is. If false, the first packet is the start."""

    def __post_init__(self) -> None:
        if self.spike_ms and self.spike_length_ms >= 1000 * self.spike_every_s:
            raise LatencyError(
                f"Spikes of {self.spike_length_ms:g} ms every {self.spike_every_s:g} s would never "
                "end. Make them shorter or rarer."
            )

    @property
    def round_trips(self) -> RoundTripTrace | None:
        return self.trace if isinstance(self.trace, RoundTripTrace) else None

    @property
    def steady_ms(self) -> float:
        """The round trip before the start, which is what the latency check expects."""
        return self.rtt_ms + (self.round_trips.at(0) if self.round_trips else 0)

    @property
    def lowest_ms(self) -> float:
        """The shortest round trip at any time, but for jitter."""
        return self.rtt_ms + (min(self.round_trips.levels_ms) if self.round_trips else 0)

    @property
    def swing_ms(self) -> float:
        """The jitter that there is room for. A round trip cannot swing below 0 and keep its mean."""
        return min(self.jitter_ms, self.lowest_ms)

    @property
    def has_link(self) -> bool:
        """Whether the size of a message matters."""
        return bool(self.bandwidth_kbps) or isinstance(self.trace, DeliveryTrace)

    @property
    def link_kbps(self) -> float:
        """What the link carries on average. Without one, it is infinite."""
        traced = self.trace.mean_kbps if isinstance(self.trace, DeliveryTrace) else math.inf
        return min(self.bandwidth_kbps or math.inf, traced)

    @property
    def queues(self) -> bool:
        """Whether the traffic itself decides how long a message takes, so that no plan can say."""
        return bool(self.loss_percent) or self.has_link

    @property
    def varies(self) -> bool:
        """Whether it has an impairment that acts only from the start on."""
        return bool(self.queues or self.spike_ms or self.trace)

    @property
    def longest_pause_ms(self) -> float:
        """For how long the impairments alone may hold up a stream of frames."""
        traced_ms = self.trace.longest_pause_ms if self.trace else 0
        return 2 * self.swing_ms + self.spike_ms + traced_ms + _QUEUEING_PAUSE_MS * self.queues

    def most_bytes(self, seconds: float) -> float:
        """What the link can carry in so long from the start."""
        limited = self.bandwidth_kbps * 125 * seconds if self.bandwidth_kbps else math.inf
        traced = (
            self.trace.bytes_until(seconds) if isinstance(self.trace, DeliveryTrace) else math.inf
        )
        return min(limited, traced)

    def share(self, direction: Direction) -> float:
        return self.upstream_share if direction == "up" else 1 - self.upstream_share

    def one_way_s(self, direction: Direction) -> float:
        return self.steady_ms * self.share(direction) / 1000


NOT_STARTED = -math.inf
"""Stands for the time since the start, on a path that has not started yet."""
