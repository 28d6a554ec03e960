"""The impairments, in virtual time."""

import math
from statistics import fmean, pstdev

import pytest

from drizzle.errors import LatencyError
from drizzle.network.backends.registry import require_able
from drizzle.network.impairments.delay import Delay
from drizzle.network.impairments.path import ImpairedPath
from drizzle.network.impairments.trace import DeliveryTrace, RoundTripTrace
from drizzle.network.measuring.checks import latency_fault
from drizzle.network.measuring.planned import Counted, Planned, TimedEcho


def line(delay, direction="down"):
    return ImpairedPath(delay).line(direction)


def echoes(delay, rate=30, seconds=30):
    """They set out from the server, as a game's do."""
    path = ImpairedPath(delay)
    down, up = path.line("down"), path.line("up")
    times = (number / rate for number in range(round(rate * seconds)))
    return [TimedEcho(time, 1000 * (up.due(down.due(time)) - time)) for time in times]


def round_trips(*arguments, **keywords):
    return [round(each.rtt_ms, 6) for each in echoes(*arguments, **keywords)]


@pytest.mark.parametrize(("share", "up_s", "down_s"), [(0.5, 0.1, 0.1), (0.9, 0.18, 0.02)])
def test_each_direction_gets_its_share_and_nothing_accumulates(share, up_s, down_s):
    for direction, hold_s in (("up", up_s), ("down", down_s)):
        held = line(Delay(200, upstream_share=share), direction)
        times = [1, 1, 1.001]
        assert [held.due(each) - each for each in times] == pytest.approx([hold_s] * 3)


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
    for delay in (Delay(100), Delay(trace=RoundTripTrace.of([(0, 100), (1, 0)]))):
        found = latency_fault(samples, delay, 50)
        assert fault in found if fault else found is None


def test_a_total_must_be_reached_with_the_clients_own_round_trip():
    assert latency_fault([95], Delay(60), 50, total_ms=100) is None
    assert "got quicker" in latency_fault([61], Delay(60), 50, total_ms=100)


def test_zero_adds_nothing_and_video_rates_add_no_drift():
    arrivals = [number / 700 for number in range(42_000)]  # 8 Mb/s for 60 s
    for rtt_ms in (0, 800):
        held = line(Delay(rtt_ms))
        assert [held.due(time) for time in arrivals] == [time + rtt_ms / 2000 for time in arrivals]


@pytest.mark.parametrize("rate", [10, 30, 300])
@pytest.mark.parametrize(("rtt_ms", "jitter_ms"), [(200, 100), (50, 10), (100, 100), (20, 80)])
def test_jitter_is_bounded_and_does_not_move_the_mean(rate, rtt_ms, jitter_ms):
    swing_ms = min(jitter_ms, rtt_ms)
    for seed in range(4):
        got = round_trips(Delay(rtt_ms, jitter_ms, seed), rate, seconds=10)
        assert fmean(got) == pytest.approx(rtt_ms, rel=0.03)
        assert rtt_ms - swing_ms <= min(got) < max(got) <= rtt_ms + swing_ms
        assert 0.25 < pstdev(got) / swing_ms < 0.5


@pytest.mark.parametrize("impaired", [{"jitter_ms": 40}, {"spike_ms": 90}])
def test_the_seed_decides(impaired):
    first, again, other = (round_trips(Delay(100, seed=seed, **impaired)) for seed in (1, 1, 2))
    assert first == again != other


def test_loss_is_near_its_level_in_each_direction_and_is_counted():
    path = ImpairedPath(Delay(loss_percent=5, seed=3))
    lost = {}
    for direction in ("up", "down"):
        held = path.line(direction)
        dues = [held.packet_due(number / 1000, 100) for number in range(10_000)]
        lost[direction] = [number for number, due in enumerate(dues) if due is None]
        assert abs(len(lost[direction]) - 500) < 1.96 * math.sqrt(10_000 * 0.05 * 0.95)
        for due in filter(None, dues):
            held.passed(due, 100, due)
    assert lost["up"] != lost["down"]
    share = Counted.of(path.counts(10), path.delay).packet_loss_percent
    assert share == pytest.approx((len(lost["up"]) + len(lost["down"])) / 200, abs=0.001)


def test_a_bandwidth_limit_holds_its_rate_and_bounds_its_queue():
    path = ImpairedPath(Delay(100, bandwidth_kbps=800))
    down, times = path.line("down"), [number / 200 for number in range(2000)]  # 1,600 kb/s
    waits = [due - time for time in times if (due := down.packet_due(time, 1000))]
    assert len(waits) * 8 / 10.25 == pytest.approx(800, rel=0.01)
    assert (min(waits), max(waits)) == pytest.approx((0.06, 0.31), abs=0.005)
    assert path.counts(10).down.overflowed == 2000 - len(waits)
    assert path.line("up").packet_due(10, 1000) == pytest.approx(10.05)


def test_spikes_have_their_size_length_and_number_and_fall_when_the_log_says():
    delay = Delay(100, seed=5, spike_ms=300, spike_length_ms=400, spike_every_s=3)
    got, planned = echoes(delay, rate=100), Planned(delay)
    starts = planned.spike_times_s(30)
    assert [int(each // 3) for each in starts] == list(range(10))
    assert len({round(each % 3, 2) for each in starts}) > 5
    inside = [each for each in got if any(0 <= each.sent_s - start < 0.4 for start in starts)]
    assert [each.rtt_ms for each in inside] == pytest.approx([400] * 400)
    assert planned.spike_ms(got) == 300
    with pytest.raises(LatencyError, match="never end"):
        Delay(spike_ms=1, spike_length_ms=1000, spike_every_s=1)


def test_a_trace_holds_each_level_and_repeats():
    trace = RoundTripTrace.of([(7, 50), (9, 150), (10, 20)])  # The last row lasts 1 s too.
    got = echoes(Delay(10, trace=trace), rate=2, seconds=8)[1::2]
    assert [each.rtt_ms for each in got] == pytest.approx([60, 60, 160, 30] * 2)


def test_a_delivery_trace_passes_1500_bytes_at_each_of_its_times_and_repeats():
    down = line(Delay(trace=DeliveryTrace.of([10, 10, 40, 100])))
    sent = [(0, 1000), (0, 1000), (0, 1500), (0.05, 10), (0.101, 3001)]
    assert [down.due(*each) for each in sent] == pytest.approx([0.01, 0.01, 0.04, 0.1, 0.14])
    dues = [down.packet_due(1, 1500) for _ in range(150)]
    assert 100 <= len(list(filter(None, dues))) <= 102


def test_only_the_steady_part_acts_until_a_games_start():
    trace = RoundTripTrace.of([(0, 50), (1, 500)])
    path = ImpairedPath(
        Delay(50, loss_percent=50, bandwidth_kbps=1, trace=trace, waits_for_start=True)
    )
    down = path.line("down")
    assert [down.packet_due(time, 999) - time for time in range(20)] == pytest.approx([0.05] * 20)
    path.start(21)
    assert down.packet_due(20.5, 999) == pytest.approx(20.55)
    assert down.due(21, 125) == pytest.approx(21 + 1 + 0.275)


@pytest.mark.parametrize(
    "impaired",
    [
        {"spike_ms": 800, "spike_length_ms": 100, "spike_every_s": 1.5},
        {"spike_ms": 200, "jitter_ms": 50, "upstream_share": 0.9, "spike_every_s": 2},
        {"trace": RoundTripTrace.of([(0, 0), (2, 400), (3, 30), (3.1, 900), (3.3, 10)])},
    ],
)
def test_the_plan_allows_every_echo_of_its_own_path_and_not_those_of_a_steady_one(impaired):
    delay = Delay(100, seed=2, **impaired)
    planned = Planned(delay)
    assert all(planned.rtt_ms(each) == pytest.approx(each.rtt_ms) for each in echoes(delay))
    assert any(planned.rtt_ms(each) > each.rtt_ms + 100 for each in echoes(Delay(100)))
    assert any(planned.rtt_ms(each) < each.rtt_ms - 25 for each in echoes(Delay(180)))


def test_the_relay_refuses_loss_on_tcp_and_names_a_back_end_that_can():
    require_able("relay", Delay(loss_percent=1), udp=True)
    with pytest.raises(LatencyError, match=r"cannot do loss.*divert"):
        require_able("relay", Delay(loss_percent=1))


def test_netem_refuses_only_a_mahimahi_trace_and_names_the_back_ends_that_can():
    everything = {"loss_percent": 1, "bandwidth_kbps": 500, "spike_ms": 200, "upstream_share": 0.2}
    require_able("netem", Delay(100, 50, trace=RoundTripTrace.of([(0, 50), (1, 90)]), **everything))
    with pytest.raises(LatencyError, match=r"cannot do a Mahimahi trace\. Choose relay or divert"):
        require_able("netem", Delay(trace=DeliveryTrace.of([1, 2, 3])))
