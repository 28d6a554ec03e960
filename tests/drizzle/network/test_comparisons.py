"""Each of calibration's verdicts, on traffic that is as asked and on traffic that is not."""

import pytest

from drizzle.network import Delay, RoundTripTrace
from drizzle.network.impairments.path import ImpairedPath
from drizzle.network.measuring import comparisons
from drizzle.network.measuring.traffic import Trip

STEPS = [(0, 0), (1, 100)]


def trips(delay, count):
    path = ImpairedPath(delay)
    up, down = path.line("up"), path.line("down")
    turns = [(number / 100, up.packet_due(number / 100, 4)) for number in range(count)]
    return [Trip(sent, turned, turned and down.packet_due(turned, 4)) for sent, turned in turns]


@pytest.mark.parametrize(
    ("judge", "asked", "wrong"),
    [
        (comparisons.loss, {"loss_percent": 5}, {"loss_percent": 3.5}),
        (comparisons.spike, {"spike_ms": 200}, {"spike_ms": 195}),
        (comparisons.split, {"upstream_share": 0.8}, {"upstream_share": 0.2}),
        (
            comparisons.jitter,
            {"jitter_ms": 100},
            {"jitter_ms": 100, "spike_ms": 120, "spike_every_s": 1},
        ),
        (
            comparisons.round_trips,
            {"trace": RoundTripTrace.of(STEPS)},
            {"trace": RoundTripTrace.of([(0, 100), (1, 0)])},
        ),
    ],
)
def test_an_impairment_is_good_as_asked_and_poor_when_it_is_off(judge, asked, wrong):
    count = 11_000 if judge is comparisons.loss else 1100
    for done, verdict in ((asked, "good"), (wrong, "poor")):
        courses = judge(Delay(200, **asked), trips(Delay(200, **done), count))
        assert {course.comparison.verdict for course in courses} == {verdict}


@pytest.mark.parametrize(("size", "verdict"), [(1000, "good"), (930, "usable"), (1200, "poor")])
def test_a_rate_is_good_within_five_percent(size, verdict):
    arrivals = [(1, 0), *((1 + number / 10, size) for number in range(1, 11))]
    [course] = comparisons.rate(Delay(bandwidth_kbps=80), arrivals)
    assert (course.comparison.got, course.comparison.verdict) == (size * 0.08, verdict)
