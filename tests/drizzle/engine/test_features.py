import logging
import random

import pytest

from drizzle import DrizzleError, Sound
from drizzle.compensation.synctest import synctest
from drizzle.compensation.time_warp import TimeWarp
from drizzle.compensation.timeline import Timeline
from drizzle.engine import columns
from drizzle.engine.inputs import KeyEvent, PointerEvent
from drizzle.engine.simulation import Simulation
from drizzle.match import protocol
from drizzle.match.match import RunningMatch
from drizzle.match.spec import MatchSpec
from tests.support.toys import Coin, Coins, Dot, Empty, Everything, lines, simulate

EDGES = [(0, 0), (0, 12), (80, 12), (40, 24), (80, 24)]


class Wide(Empty):
    world_size = (200, 60)
    sounds = Everything.sounds


def test_every_part_is_safe_under_rollback():
    assert len(list(synctest(Everything(), ticks=200, depth=7, seed=1))) == 200


def test_the_view_follows_with_slack_and_stays_in_the_world():
    simulation = simulate((Dot, {"x": 40.5, "y": 12.5, "vx": 5}), game=Wide)
    world, lefts = simulation.world, []
    world.follow(world.all(Dot)[0], slack=(10.5, 1))
    for _ in range(31):
        simulation.step()
        lefts.append(world.view[0])
    assert (lefts[:4], lefts[-1]) == ([0, 0, 5, 10], 120)
    assert lines(simulation.scene().grid())[12] == " " * 75 + "o"


def test_the_pointer_is_placed_in_the_world():
    simulation = Simulation(Everything(), 1)
    left, top = simulation.world.view
    simulation.step([PointerEvent(2, 3, "left", True)])
    assert (left, top, simulation.world.pointer) == (57, 17, (59, 20))
    assert (59, 20) in [(coin.x, coin.y) for coin in simulation.world.all(Coin)]


def test_a_timer_rings_once_and_not_for_a_destroyed_object():
    class Alarm(Dot):
        def on_timer(self, name):
            self.hits += self.world.tick

    simulation = simulate((Alarm, {"x": 1}), (Alarm, {"x": 9}))
    first, second = simulation.world.all(Alarm)
    first.after(3, "a")
    second.after(4, "b")
    first.destroy()
    for _ in range(9):
        simulation.step()
    assert [alarm.hits for alarm in simulation.world.all(Alarm)] == [4]


def test_an_event_reaches_a_display_which_keeps_its_corner():
    simulation = simulate((Coins, {}), game=Wide)
    simulation.world.view = (50, 20)
    simulation.world.emit("paid", 12)
    shown = lines(simulation.scene().grid())
    assert [line[69:] for line in shown[21:]] == ["┌────────┐", "│COINS 12│", "└────────┘"]


class Noisy(Wide):
    def on_step(self, world):
        if world.tick == (6 if world.is_down("up") else 5):
            world.play_sound("ping")
            world.log(f"up is {world.is_down('up')}")
        if world.tick == 3 and world.is_down("a"):
            world.play_sound("ping")


@pytest.mark.parametrize(("key", "expected"), [("space", 1), ("up", 1), ("a", 2)])
def test_a_sound_is_sent_once_when_replayed_moved_or_new_in_a_replay(key, expected, caplog):
    caplog.set_level(logging.INFO)
    line, heard = Timeline(Simulation(Noisy(), 1), TimeWarp()), []
    for tick in range(14):
        if tick >= 8:
            line.receive(KeyEvent(key, True), 1)
        line.advance()
        heard += line.effects.take_sounds()
    assert (len(heard), caplog.messages) == (expected, [])
    line.report(14)
    line.advance()
    assert caplog.messages == ["tick 6: up is True" if key == "up" else "tick 5: up is False"]


def test_a_match_sends_its_sounds_and_then_music_once():
    match, sent = RunningMatch(MatchSpec(countdown_ticks=2)), []
    for _ in range(9):
        sent += [message for message in match.advance() if not isinstance(message, protocol.Frame)]
    assert [Sound(asset.wav).seconds > 0.05 for asset in sent[:4]] == [True] * 4
    assert sent[4:] == [protocol.Music("theme")]


def test_a_wrong_sound_is_named():
    with pytest.raises(DrizzleError, match="uncompressed WAV"):
        Sound(b"OggS" * 9)
    with pytest.raises(DrizzleError, match="no sound 'pong'"):
        simulate(game=Wide).world.play_sound("pong")


@pytest.mark.parametrize("seed", range(3))
def test_a_small_table_gives_the_same_states_and_pictures_as_a_large_one(monkeypatch, seed):
    def play(few_rows):
        monkeypatch.setattr(columns, "FEW_ROWS", few_rows)
        simulation, chance, seen = Simulation(Everything(), seed), random.Random(seed), []
        for _ in range(80):
            place = zip(chance.choice(EDGES), simulation.world.view, strict=True)
            x, y = (edge + view + chance.uniform(-3, 3) for edge, view in place)
            simulation.world.spawn(
                Coin, x=x, y=y, vx=chance.uniform(-3, 3), vy=chance.uniform(-1, 1)
            )
            simulation.step([KeyEvent(chance.choice(["right", "down"]), chance.random() < 0.7)])
            seen.append((simulation.state.checksum(), simulation.scene().grid().tobytes()))
        return seen

    assert play(10_000) == play(0)
