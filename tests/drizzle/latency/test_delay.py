import pytest

from drizzle.latency.delay import Delay, DelayLine, latency_fault


def test_each_direction_gets_half_and_nothing_accumulates():
    line = DelayLine(Delay(200), "up")
    assert [line.due(time) for time in (1, 1, 1.001)] == pytest.approx([1.1, 1.1, 1.101])


@pytest.mark.parametrize(
    ("samples", "fault"),
    [
        ([], "No echo"),
        ([1, 2, 3], "missing"),
        ([101, 300, 400], "too slow"),
        ([101, 102, 400], None),
    ],
)
def test_the_latency_check(samples, fault):
    found = latency_fault(samples, Delay(100), 50)
    assert fault in found if fault else found is None
