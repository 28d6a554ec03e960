"""Sets test traffic against the impairment that was asked for. No I/O and no clock."""

import itertools
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from drizzle.network.impairments.delay import Delay
from drizzle.network.measuring.planned import Planned, TimedEcho
from drizzle.network.measuring.traffic import Trip

LOSS_PACKETS = 10_000
_TIME_MS = 2
_MEAN_SHARE, _RATE_SHARE = 0.03, 0.05


class AskedAndGot(msgspec.Struct):
    name: str
    unit: str
    asked: float
    got: float
    low: float  # The target is from `low` to `high`.
    high: float
    samples: int
    verdict: str  # good inside the target, usable up to twice as far from `asked`, and else poor

    @classmethod
    def of(
        cls, name: str, unit: str, asked: float, got: float, target: Sequence[float], samples: int
    ) -> "AskedAndGot":
        low, high = target
        is_usable = 2 * low - asked <= got <= 2 * high - asked
        verdict = "good" if low <= got <= high else "usable" if is_usable else "poor"
        asked, got, low, high = (round(each, 3) for each in (asked, got, low, high))
        return cls(name, unit, asked, got, low, high, samples, verdict)


class Course(NamedTuple):
    """A comparison, and the course of the run that it comes from."""

    comparison: AskedAndGot
    x_label: str
    y_label: str
    x: Sequence[float]
    asked: Sequence[float]
    got: Sequence[float]


def loss(delay: Delay, trips: Sequence[Trip]) -> list[Course]:
    from scipy.stats import binom

    ways = {
        "loss to the server": [each.turned_s is None for each in trips],
        "loss to the player": [each.back_s is None for each in trips if each.turned_s is not None],
    }
    courses = []
    for name, fates in ways.items():
        lost = list(itertools.accumulate(map(int, fates[:LOSS_PACKETS])))
        count, chance = len(lost), delay.loss_percent / 100
        target = [100 * float(each) / count for each in binom.interval(0.95, count, chance)]
        comparison = AskedAndGot.of(
            name, "%", delay.loss_percent, 100 * lost[-1] / count, target, count
        )
        sent = range(1, count + 1)
        courses.append(
            Course(comparison, "Packets", "Lost", sent, [chance * n for n in sent], lost)
        )
    return courses


def rate(delay: Delay, arrivals: Sequence[tuple[float, int]]) -> list[Course]:
    """The first arrival is of no bytes, and says when the sending began."""
    times = [time_s for time_s, _ in arrivals]
    got = list(itertools.accumulate(size / 1000 for _, size in arrivals))
    asked = [(delay.most_bytes(each) - delay.most_bytes(times[0])) / 1000 for each in times]
    asked_kbps, got_kbps = (8 * each[-1] / (times[-1] - times[0]) for each in (asked, got))
    name, target = "trace" if delay.trace else "bandwidth", _around(asked_kbps, 0, _RATE_SHARE)
    comparison = AskedAndGot.of(name, "kb/s", asked_kbps, got_kbps, target, len(arrivals) - 1)
    return [Course(comparison, "Time (s)", "Received (kB)", times, asked, got)]


def spike(delay: Delay, trips: Sequence[Trip]) -> list[Course]:
    # A spike lies on the way to the player, so it meets a message when that turns.
    timed = [TimedEcho(each.turned_s or 0, each.rtt_ms) for each in trips]
    planned, target = Planned(delay), _around(delay.spike_ms, _TIME_MS)
    got_ms = planned.spike_ms(timed) or 0
    comparison = AskedAndGot.of("spike size", "ms", delay.spike_ms, got_ms, target, len(trips))
    return [_over_time(comparison, timed, [planned.level_ms(each.sent_s) for each in timed])]


def split(delay: Delay, trips: Sequence[Trip]) -> list[Course]:
    ups = [TimedEcho(each.sent_s, 1000 * ((each.turned_s or 0) - each.sent_s)) for each in trips]
    asked_ms, got_ms = 1000 * delay.one_way_s("up"), statistics.median(ms for _, ms in ups)
    target = _around(asked_ms, _TIME_MS)
    comparison = AskedAndGot.of("way to the server", "ms", asked_ms, got_ms, target, len(ups))
    return [_over_time(comparison, ups, [asked_ms] * len(ups))._replace(y_label="One way (ms)")]


def jitter(delay: Delay, trips: Sequence[Trip]) -> list[Course]:
    timed = [TimedEcho(each.sent_s, each.rtt_ms) for each in trips]
    got_ms = statistics.fmean(each.rtt_ms for each in timed)
    target = _around(delay.rtt_ms, _TIME_MS, _MEAN_SHARE)
    comparison = AskedAndGot.of("mean under jitter", "ms", delay.rtt_ms, got_ms, target, len(timed))
    return [_over_time(comparison, timed, [delay.rtt_ms] * len(timed))]


def round_trips(delay: Delay, trips: Sequence[Trip]) -> list[Course]:
    """The mean distance of the echoes from the trace, so that errors cannot cancel."""
    timed, planned = [TimedEcho(each.sent_s, each.rtt_ms) for each in trips], Planned(delay)
    off_ms = statistics.fmean(abs(each.rtt_ms - planned.rtt_ms(each)) for each in timed)
    comparison = AskedAndGot.of("distance from trace", "ms", 0, off_ms, (0, _TIME_MS), len(timed))
    return [_over_time(comparison, timed, [planned.level_ms(each.sent_s) for each in timed])]


def _around(asked: float, margin: float, share: float = 0) -> tuple[float, float]:
    margin = max(margin, share * asked)
    return asked - margin, asked + margin


def _over_time(
    comparison: AskedAndGot, timed: Sequence[TimedEcho], asked: Sequence[float]
) -> Course:
    times, got = zip(*timed, strict=True)
    return Course(comparison, "Time (s)", "Round trip (ms)", times, asked, got)
