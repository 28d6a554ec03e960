"""The player's own machine, in virtual time."""

import statistics

import pytest

from drizzle.compensation.settings import Compensation
from drizzle.engine.inputs import KeyEvent, PointerEvent
from drizzle.engine.player import Player
from drizzle.local import LocalImpairments, LocalLevels
from drizzle.local.pacer import Pacer
from drizzle.match import protocol
from drizzle.match.match import RunningMatch
from drizzle.match.recording import Recording, cursors
from drizzle.match.spec import MatchSpec
from drizzle.match.virtual import play_virtually
from drizzle.network.impairments.delay import Delay
from tests.support.flags import flags_of
from tests.support.toys import Empty

TICK_MS = 1000 / 30


class ActsOnce(Player):
    def __init__(self, tick, event):
        self.due = iter([[]] * tick + [[event]])

    def see(self, grid):
        return next(self.due, [])


def played(event, rtt_ms, time_warp=False, **local):
    """The player gives one event, during frame 10."""
    spec = MatchSpec(
        compensation=Compensation(time_warp=time_warp),
        local=LocalImpairments(**local),
        limit_ticks=25,
        countdown_ticks=0,
    )
    match = RunningMatch(spec, Empty())
    play_virtually(match, ActsOnce(10, event), Delay(rtt_ms))
    return match


def holds(**local):
    pacer = Pacer(LocalImpairments(**local))
    return [pacer.hold_ms(tick) for tick in range(3000)]


def test_frames_are_capped_lost_and_held_as_asked_and_by_the_seed():
    drawn = [tick for tick, hold_ms in enumerate(holds(frame_cap_fps=10)) if hold_ms is not None]
    assert drawn == list(range(0, 3000, 3))
    lossy = holds(frame_loss_percent=20, seed=1)
    assert lossy.count(None) == pytest.approx(600, abs=66)  # three standard deviations
    assert lossy != holds(frame_loss_percent=20, seed=2)
    uneven = holds(frame_jitter_ms=30)
    assert statistics.quantiles(uneven) == pytest.approx([7.5, 15, 22.5], abs=1)
    assert 0 <= min(uneven) < max(uneven) < 30


@pytest.mark.parametrize(("time_warp", "step"), [(True, 14), (False, 17)])
def test_time_warp_undoes_the_network_and_not_the_input_lag(time_warp, step):
    match = played(KeyEvent("up", True), 100, time_warp, input_lag_ms=100)
    [placed] = match.timeline.inputs
    assert (placed.stamped, placed.applied) == (13, step)
    got = match.result().measurements
    assert got.input_lag_p50_ms == got.input_lag_p95_ms == 100
    assert got.input_to_frame_p50_ms == pytest.approx(7 * TICK_MS, abs=0.01)
    assert got.planned_input_to_frame_p50_ms == pytest.approx(7 * TICK_MS, abs=0.01)


def test_input_shows_only_in_a_frame_that_is_drawn():
    got = played(KeyEvent("up", True), 0, frame_cap_fps=5).result().measurements
    assert got.input_to_frame_p50_ms == pytest.approx(2 * TICK_MS, abs=0.01)
    assert (got.frame_rate_fps, got.lost_frames_percent) == (pytest.approx(5, abs=0.1), 0)


def test_a_delayed_cursor_is_behind_by_the_lag_and_the_round_trip():
    match = played(PointerEvent(7, 3), 100, True, input_lag_ms=100, cursor="delayed")
    places = cursors(Recording.from_bytes(match.recording().to_bytes()))
    assert places[:19] == [None] * 17 + [(7, 3)] * 2


def through_a_decoder(held, asked):
    """What is measured of a client that draws every frame, each when `held` more have come."""
    match = RunningMatch(MatchSpec(local=asked, limit_ticks=60, countdown_ticks=0), Empty())
    while not match.decided:
        match.advance()
        now_s = match.tick / 30 + 0.002
        match.measured(2, now_s)
        if (tick := match.tick - held) >= 0:
            match.receive(protocol.Shown(tick, at_ms=now_s * 1000 - 1), now_s)
            key = KeyEvent("up", tick % 2 == 0)
            match.receive(protocol.Input(tick, key, now_s * 1000 + 9), now_s + 0.01)
    got = match.result().measurements
    levels = {name: getattr(asked, name) for name in LocalLevels.__struct_fields__}
    return got, set(flags_of(got, Delay(2), **levels))


@pytest.mark.parametrize("held", [0, 1, 4])
def test_a_decoder_that_holds_frames_back_shows_in_input_to_frame_and_is_flagged(held):
    got, flags = through_a_decoder(held, LocalImpairments())
    assert got.input_to_frame_p50_ms == pytest.approx((1 + held) * TICK_MS - 10, abs=0.01)
    assert flags == ({"extra_lag"} if held else set())


@pytest.mark.parametrize(
    ("asked", "flag"),
    [
        ({"input_lag_ms": 50}, "input_lag_off"),
        ({"frame_cap_fps": 10}, "frame_cap_off"),
        ({"frame_jitter_ms": 20}, "frame_jitter_off"),
        ({"frame_loss_percent": 20}, "frame_loss_off"),
    ],
)
def test_a_client_that_ignores_its_impairment_is_flagged(asked, flag):
    assert through_a_decoder(0, LocalImpairments(**asked))[1] == {flag}
