"""Measures the latency that a back end adds, through the gateway that games use."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from drizzle.network.backends.registry import delays_packets
from drizzle.network.gateway.process import GatewayProcess
from drizzle.network.impairments.delay import Delay
from drizzle.network.measuring.comparisons import AskedAndGot
from drizzle.network.measuring.traffic import echoes, open_ends

# Each verdict, with the largest error in ms that it allows at the median and at the 99th percentile.
_VERDICTS = (("good", 2, 5), ("usable", 5, 25))
_RATE = 30  # echoes a second, as a game has frames
_WARM_UP_ROUND_TRIPS = 4


class Reading(msgspec.Struct):
    requested_ms: float
    jitter_ms: float
    samples: int
    median_ms: float
    p95_ms: float
    p99_ms: float
    verdict: str

    @classmethod
    def of(cls, delay: Delay, round_trips_ms: Sequence[float]) -> "Reading":
        median, p95, p99 = np.percentile(round_trips_ms, [50, 95, 99]).round(2).tolist()
        off, worst = (abs(ms - delay.rtt_ms) - delay.swing_ms for ms in (median, p99))
        verdict = next((name for name, a, b in _VERDICTS if off <= a and worst <= b), "poor")
        return cls(delay.rtt_ms, delay.jitter_ms, len(round_trips_ms), median, p95, p99, verdict)


def overall_verdict(readings: Sequence[Reading | AskedAndGot]) -> str:
    return max((reading.verdict for reading in readings), key=["good", "usable", "poor"].index)


def measure(backend: str, delays: Sequence[Delay], seconds: float) -> Iterator[list[float]]:
    """The round trips at each delay, one delay after another."""
    gateway = GatewayProcess()
    try:
        for delay in delays:
            warm_up_s = delays_packets(backend) * _WARM_UP_ROUND_TRIPS * delay.rtt_ms / 1000
            skipped = round(warm_up_s * _RATE)
            with open_ends(gateway, backend, delay, udp=False) as ends:
                trips = echoes(ends, _RATE, skipped + round(seconds * _RATE))
            yield [trip.rtt_ms for trip in trips[skipped:]]
    finally:
        gateway.stop()
