"""Traces: a recorded network, which is played from a path's start and repeats.

A trace can be long, and is stored with a study and sent between processes, so it is packed.
"""

import array
import bisect
import hashlib
import itertools
import sys
import zlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Self

import msgspec

from drizzle.network.impairments.bandwidth import PACKET_BYTES

QUEUE_PACKETS = 100


def _packed(numbers: Iterable[int]) -> bytes:
    """Each number's difference from the last, as little-endian 64-bit integers, deflated."""
    steps = array.array("q", (b - a for a, b in itertools.pairwise((0, *numbers))))
    if sys.byteorder == "big":
        steps.byteswap()
    return zlib.compress(steps.tobytes())


def _unpacked(data: bytes) -> Sequence[int]:
    steps = array.array("q", zlib.decompress(data))
    if sys.byteorder == "big":
        steps.byteswap()
    return array.array("q", itertools.accumulate(steps))


class PingRun(msgspec.Struct, frozen=True):
    """What the output of `ping` showed besides its round trips, from its first reply to its last."""

    requests: int
    lost: int
    interval_s: float  # on average
    is_interval_assumed: bool

    @property
    def summary(self) -> str:
        """For `check` and the methods. It goes on from "The trace is"."""
        pace = f"{self.interval_s:g} s apart"
        if self.is_interval_assumed:
            pace = "taken to be 1 s apart because it has no times"
        losses = (
            f"It lost {self.lost} of the replies. In such a gap the last round trip holds on, "
            "and no packet is dropped."
        )
        requests = f"{self.requests} request{'s' * (self.requests > 1)}"
        return f"the output of ping for {requests}, {pace}." + f" {losses}" * bool(self.lost)


class RoundTripTrace(msgspec.Struct, frozen=True, dict=True, tag="round trips"):
    """Each level holds until the next row's time. The last holds as long as the one before it."""

    digest: str  # of the numbers, which the packed bytes may not be alike for on every machine
    packed_times: bytes  # microseconds, from 0
    packed_levels: bytes  # microseconds
    ping: PingRun | msgspec.UnsetType = msgspec.UNSET  # if that is where it came from

    @classmethod
    def of(cls, rows: Sequence[tuple[float, float]]) -> Self:
        """From rows of seconds and milliseconds, whose times rise."""
        times = [round((time_s - rows[0][0]) * 1e6) for time_s, _ in rows]
        levels = [round(level_ms * 1000) for _, level_ms in rows]
        return cls(_digest([times, levels]), _packed(times), _packed(levels))

    @cached_property
    def times_s(self) -> list[float]:
        return [each / 1e6 for each in _unpacked(self.packed_times)]

    @cached_property
    def levels_ms(self) -> list[float]:
        return [each / 1000 for each in _unpacked(self.packed_levels)]

    @property
    def period_s(self) -> float:
        times = self.times_s
        return 2 * times[-1] - times[-2] if len(times) > 1 else 1

    @property
    def longest_pause_ms(self) -> float:
        return max(self.levels_ms) - min(self.levels_ms)

    def at(self, time_s: float) -> float:
        """The round trip in milliseconds. Before the start it is the first level."""
        return self.levels_ms[self._row(time_s) % len(self.levels_ms)]

    def between(self, from_s: float, to_s: float) -> list[float]:
        """The levels that hold at some time in this span."""
        count, first = len(self.levels_ms), self._row(from_s)
        rows = range(first, min(self._row(to_s) + 1, first + count))
        return [self.levels_ms[row % count] for row in rows]

    def _row(self, time_s: float) -> int:
        """Counted on through the repeats."""
        turns, into_s = divmod(max(time_s, 0), self.period_s)
        return int(turns) * len(self.times_s) + bisect.bisect(self.times_s, into_s) - 1


class DeliveryTrace(msgspec.Struct, frozen=True, dict=True, tag="deliveries"):
    """Mahimahi's kind: the milliseconds at each of which the link can deliver 1,500 bytes."""

    digest: str
    packed_times: bytes

    @classmethod
    def of(cls, times_ms: Sequence[int]) -> Self:
        """The times never fall, and the last, which is above 0, is when the trace repeats."""
        return cls(_digest(times_ms), _packed(times_ms))

    @cached_property
    def times_ms(self) -> Sequence[int]:
        return _unpacked(self.packed_times)

    @cached_property
    def longest_pause_ms(self) -> float:
        return max(b - a for a, b in itertools.pairwise((0, *self.times_ms)))

    @property
    def mean_kbps(self) -> float:
        return len(self.times_ms) * PACKET_BYTES * 8 / self.times_ms[-1]

    def bytes_until(self, time_s: float) -> int:
        turns, into_ms = divmod(time_s * 1000, self.times_ms[-1])
        return PACKET_BYTES * (
            int(turns) * len(self.times_ms) + bisect.bisect(self.times_ms, into_ms)
        )


def _digest(numbers: object) -> str:
    return hashlib.sha256(msgspec.json.encode(numbers)).hexdigest()[:12]


class TracedLink:
    """The link that a delivery trace describes. A chance to deliver that finds no bytes is gone."""

    def __init__(self, trace: DeliveryTrace) -> None:
        self._times_ms = trace.times_ms
        self._used_bytes = 0  # of all the chances from the start on, passed or taken

    def room_in_s(self, time_s: float) -> float:
        """How long until fewer than `QUEUE_PACKETS` are waiting. 0 if that is so now."""
        oldest = self._used_bytes // PACKET_BYTES - QUEUE_PACKETS
        return max(self._time_s(oldest) - time_s, 0) if oldest >= 0 else 0

    def sent_at(self, time_s: float, size: int) -> float:
        """Queue these bytes, and return when the last of them has left."""
        turns, into_ms = divmod(time_s * 1000, self._times_ms[-1])
        passed = int(turns) * len(self._times_ms) + bisect.bisect_left(self._times_ms, into_ms)
        self._used_bytes = max(self._used_bytes, passed * PACKET_BYTES) + max(size, 1)
        return self._time_s((self._used_bytes - 1) // PACKET_BYTES)

    def _time_s(self, chance: int) -> float:
        turns, index = divmod(chance, len(self._times_ms))
        return (turns * self._times_ms[-1] + self._times_ms[index]) / 1000
