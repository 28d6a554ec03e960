"""The techniques that go by the measured round trip: attribute scaling and latency exposure."""

import msgspec
import numpy as np
import pytest
from click.testing import CliRunner

from drizzle import GameObject, Solidness, games, streaming
from drizzle.commands import main
from drizzle.compensation.gauge import RoundTripGauge
from drizzle.compensation.settings import Compensation
from drizzle.compensation.synctest import random_input, synctest
from drizzle.compensation.timeline import Timeline
from drizzle.engine.simulation import Simulation
from drizzle.errors import RecordingError
from drizzle.match import protocol
from drizzle.match.match import RunningMatch
from drizzle.match.recording import Recording, replay
from drizzle.match.spec import MatchSpec
from tests.support.toys import Dot, Empty

BUILT_IN = ["saucer-shoot", "target-selection"]


class Prey(Dot):
    pass


class Dart(GameObject):
    collides_with = (Prey,)


class Hunt(Empty):
    scaled_targets = (Prey,)


def hunt(round_trip_ms, strength=1, **more):
    technique = Compensation(attribute_scaling=strength, **more).technique()
    line = Timeline(Simulation(Hunt(), 1), technique)
    line.observe(round_trip_ms, 0)
    return line, line.simulation.world


def top_row(scene):
    return bytes(scene.grid()[0].astype(np.uint8)).decode("cp437")


def shaky_match(game, **techniques):
    """Input comes late, and the round trip keeps changing. Also gives the frames from tick 0."""
    compensation = Compensation(time_warp=True, **techniques)
    match = RunningMatch(MatchSpec(game=game, compensation=compensation, countdown_ticks=20))
    frames = []
    while match.tick < 130:
        if match.tick % 3 == 0:
            match.measured(300.4 + 3 * match.tick)
        for event in random_input(0, match.tick):
            match.receive(protocol.Input(match.tick - 9, event), 0)
        match.receive(protocol.Shown(match.tick - 9), 0)
        match.advance()
        frames += [match.scene().grid()] * (match.tick >= 0)
    return match, frames


def test_the_gauge_ignores_a_stray_echo_follows_a_change_and_leaves_the_past_alone():
    gauge, as_it_was = RoundTripGauge(), []
    for tick in range(90):
        if tick % 3 == 2:
            gauge.observe(900 if tick == 17 else 100.3 if tick < 45 else 250, tick)
        as_it_was.append(gauge.at(tick))
    assert list(dict.fromkeys(as_it_was)) == [None, 100, 250]
    assert as_it_was == [gauge.at(tick) for tick in range(90)]


@pytest.mark.parametrize(
    ("strength", "round_trip_ms", "pace"),
    [(0, 400, 1), (1, 0, 1), (1, 200, 0.8), (0.5, 400, 0.8), (1, 800, 0.5), (1, 5000, 0.5)],
)
def test_targets_slow_with_the_round_trip_and_nothing_else_does(strength, round_trip_ms, pace):
    line, world = hunt(round_trip_ms, strength)
    prey, other = world.spawn(Prey, vx=2, vy=1), world.spawn(Dot, y=9, vx=2)
    line.advance()
    assert (prey.x, prey.y, world.pace_of(prey)) == pytest.approx((2 * pace, pace, pace))
    assert (prey.vx, other.x, world.pace_of(other)) == (2, 2, 1)


def test_a_slowed_target_that_falls_keeps_its_path():
    def height_at_20(round_trip_ms):
        line, world = hunt(round_trip_ms)
        prey = world.spawn(Prey, vx=0.5, ay=0.02)
        while prey.x < 20:
            line.advance()
        return prey.y

    assert height_at_20(800) == pytest.approx(height_at_20(0), rel=0.02)


@pytest.mark.parametrize("solidness", [Solidness.SOFT, Solidness.HARD])
def test_a_slowed_target_is_hit_where_it_is_drawn_and_not_where_it_would_have_been(solidness):
    line, world = hunt(800)
    prey = world.spawn(Prey, x=10.5, y=5.5, vx=8, solidness=solidness)
    world.spawn(Dart, x=18.5, y=5.5, sprite="dot", solidness=solidness)
    line.advance()
    assert (prey.hits, line.scene(1).grid()[5].nonzero()[0].tolist()) == (0, [14, 18])
    line.advance()
    assert prey.hits == 1


def test_aim_assistance_leads_a_slowed_target_by_its_true_speed():
    line, world = hunt(800, aim_assist=1)
    line.advance()
    world.spawn(Prey, x=50, y=2, vx=-6, vy=0.4)  # level with the shot after 10 ticks, at y = 4
    assert world.shoot(Dart, vx=2).vy * 10 == pytest.approx(4)


def test_a_slowed_target_is_not_sent_again_on_every_frame():
    (line, world), encoder = hunt(800), streaming.find("sprites").encoder()
    world.spawn(Prey, y=5, vx=4)
    sizes = []
    for tick in range(1, 6):
        line.advance()
        sizes.append(len(encoder.encode(line.scene(tick))))
    assert set(sizes[1:]) == {20}  # the five counts alone


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_targets_of_a_built_in_game_slow_down(name):
    match = RunningMatch(MatchSpec(game=name, compensation=Compensation(attribute_scaling=1)))
    match.measured(800)
    world, [kind] = match.timeline.simulation.world, match.game.scaled_targets
    while not world.all(kind) and match.tick < 300:
        match.advance()
    before = world.all(kind)[0].x
    match.advance()
    target = world.all(kind)[0]
    assert target.x - before == pytest.approx(target.vx / 2)
    assert target.vx


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_frame_replays_as_it_was_streamed(name):
    match, frames = shaky_match(name, attribute_scaling=0.7, latency_exposure=True)
    recording = Recording.from_bytes(match.recording().to_bytes())
    scenes = list(replay(recording))
    assert match.telemetry.rollback_depths
    assert np.array_equal([scene.grid() for scene in scenes], frames)
    assert len({top_row(scene)[30:50] for scene in scenes}) > 5
    with pytest.raises(RecordingError, match="differs"):
        list(replay(msgspec.structs.replace(recording, readings=recording.readings[:1])))


def test_exposure_changes_the_picture_alone():
    (plain, _), (exposed, _) = (shaky_match(BUILT_IN[1], latency_exposure=on) for on in (0, 1))
    assert plain.recording().checksums == exposed.recording().checksums
    assert "PING" not in top_row(plain.scene())


def test_a_recording_has_no_readings_unless_a_technique_went_by_them():
    (match := RunningMatch(MatchSpec())).measured(100)
    assert not Recording.from_bytes(match.recording().to_bytes()).readings


def test_the_round_trip_shows_from_the_countdown_on():
    match = RunningMatch(MatchSpec(compensation=Compensation(latency_exposure=True)))
    match.advance()
    assert "PING  ... ms" in top_row(match.scene())
    match.measured(203.4)
    match.advance()
    assert "PING  203 ms" in top_row(match.scene())


@pytest.mark.parametrize("name", BUILT_IN)
def test_scaling_passes_synctest(name):
    both = Compensation(time_warp=True, attribute_scaling=1, aim_assist=0.5)
    assert len(list(synctest(games.load(name), 90, 3, 1, both))) == 90


@pytest.mark.parametrize("command", ["play", "serve", "synctest"])
def test_a_game_without_targets_is_refused(command, tmp_path):
    (path := tmp_path / "bare.py").write_text("import drizzle\nclass Bare(drizzle.Game): pass")
    result = CliRunner().invoke(main, [command, str(path), "--attribute-scaling", "0.5"])
    assert (result.exit_code, "scaled_targets" in result.stderr) == (1, True)
