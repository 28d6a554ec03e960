"""Sets a connection's echoes and counts against what was planned for it. No I/O and no clock."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from drizzle.network.impairments.bandwidth import PACKET_BYTES
from drizzle.network.impairments.delay import Delay
from drizzle.network.impairments.path import Counts
from drizzle.network.impairments.spikes import Spikes

_EDGE_S = 0.03  # The two ends' clocks, and an echo's way to the delay, may be off by this much.


class TimedEcho(NamedTuple):
    sent_s: float  # since the path's start
    rtt_ms: float


class Planned:
    def __init__(self, delay: Delay, own_rtt_ms: float = 0) -> None:
        self.varies = delay.varies
        self._delay, self._own_ms, self._spikes = delay, own_rtt_ms, Spikes(delay)
        traced_ms = delay.round_trips.longest_pause_ms if delay.round_trips else 0
        self._rise_s = (traced_ms + delay.spike_ms) / 1000  # the most that the delay can rise

    def rtt_ms(self, echo: TimedEcho) -> float:
        """The round trip nearest to this echo's that the plan allows.

        That is one value while the delay is steady. When it falls, an echo may still wait behind
        what was sent before it, so just after a spike anything up to the spike's size is allowed.
        """
        delay, trace = self._delay, self._delay.round_trips
        from_s, to_s = echo.sent_s - _EDGE_S, echo.sent_s + echo.rtt_ms / 1000 + _EDGE_S
        lows = trace.between(from_s, to_s) if trace else [0]
        highs = trace.between(from_s - self._rise_s, to_s) if trace else [0]
        touched = self._spikes.starts(from_s - self._rise_s, to_s)
        steady_ms = delay.rtt_ms + self._own_ms
        low = steady_ms + min(lows) + delay.spike_ms * self._inside_spike(echo) - delay.swing_ms
        high = steady_ms + max(highs) + delay.spike_ms * bool(touched) + delay.swing_ms
        return min(max(echo.rtt_ms, low), math.inf if delay.queues else high)

    def level_ms(self, time_s: float) -> float:
        """The round trip that is asked for at this time, but for jitter and queues."""
        traced_ms = trace.at(time_s) if (trace := self._delay.round_trips) else 0
        return self._delay.rtt_ms + self._own_ms + traced_ms + self._spikes.at(time_s)

    def spike_ms(self, echoes: Sequence[TimedEcho]) -> float | None:
        """How much longer than without a spike the echoes took that were sent well inside one."""
        trace = self._delay.round_trips
        extras = [
            each.rtt_ms - (trace.at(each.sent_s) if trace else 0)
            for each in echoes
            if self._inside_spike(each)
        ]
        usual = [
            each.rtt_ms - (trace.at(each.sent_s) if trace else 0)
            for each in echoes
            if not self._spikes.starts(each.sent_s - self._rise_s - _EDGE_S, each.sent_s + _EDGE_S)
        ] or [self._delay.rtt_ms + self._own_ms]
        return round(statistics.median(extras) - statistics.median(usual), 2) if extras else None

    def spike_times_s(self, until_s: float) -> list[float] | None:
        return self._spikes.starts(0, until_s) if self._delay.spike_ms else None

    def _inside_spike(self, echo: TimedEcho) -> bool:
        """The echo must set out on the way to the player, as a server's does."""
        return all(self._spikes.at(echo.sent_s + edge) for edge in (-_EDGE_S, 0, _EDGE_S))


class Counted(NamedTuple):
    """What a path's counts come to. A figure is None when there was nothing to count."""

    packets: int | None = None
    packet_loss_percent: float | None = None
    queue_drops: int | None = None
    delivered_kbps: float | None = None
    link_use_percent: float | None = None
    upstream_wait_ms: float | None = None
    downstream_wait_ms: float | None = None

    @classmethod
    def of(cls, counts: Counts, delay: Delay) -> "Counted":
        ways = counts.up, counts.down
        packets = sum(each.passed + each.lost + each.overflowed for each in ways)
        if not (packets and counts.seconds):
            return cls()
        up_ms, down_ms = (
            round(1000 * each.held_s / each.passed, 2)
            if each.passed and each.held_s is not None
            else None
            for each in ways
        )
        room = max(delay.most_bytes(counts.seconds), PACKET_BYTES)
        return cls(
            packets,
            round(100 * sum(each.lost for each in ways) / packets, 3),
            counts.down.overflowed,
            round(counts.down.passed_bytes * 8 / 1000 / counts.seconds, 2),
            round(100 * counts.down.passed_bytes / room, 1) if delay.has_link else None,
            up_ms,
            down_ms,
        )
