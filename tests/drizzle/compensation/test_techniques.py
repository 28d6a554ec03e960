import random
from itertools import pairwise

import pytest
from click.testing import CliRunner

from drizzle import GameObject
from drizzle.commands import main
from drizzle.compensation.settings import Compensation
from drizzle.compensation.timeline import Timeline
from drizzle.engine.inputs import KeyEvent
from drizzle.engine.simulation import Simulation
from drizzle.games.saucer_shoot.bot import SaucerBot
from drizzle.games.target_selection.bot import PointerBot
from drizzle.match.match import RunningMatch
from drizzle.match.recording import replay
from drizzle.match.spec import MatchSpec
from drizzle.match.virtual import play_virtually
from drizzle.network.impairments.delay import Delay
from tests.support.toys import Dot, Empty


class Shot(GameObject):
    sprite = "dot"
    collides_with = (Dot,)

    def on_collision(self, other):
        self.destroy()


def range_with(*targets, **techniques):
    line = Timeline(Simulation(Empty(), 1), Compensation(**techniques).technique())
    for target in targets:
        line.simulation.world.spawn(Dot, **target)
    return line, line.simulation.world


def played(delay, game="saucer-shoot", bot=SaucerBot, **techniques):
    spec = MatchSpec(
        game=game, compensation=Compensation(**techniques), limit_ticks=450, countdown_ticks=0
    )
    play_virtually(match := RunningMatch(spec), bot(1), delay)
    return match


@pytest.mark.parametrize(("weapon", "hits"), [("projectile", [0, 0, 0]), ("hitscan", [0, 1, 0])])
def test_hitscan_hits_the_first_target_in_the_step_that_fires(weapon, hits):
    line, world = range_with({"x": 75}, {"x": 60}, {"x": 90, "y": 5}, weapon=weapon)
    world.shoot(Shot, x=1, vx=2)
    world.shoot(Shot, x=1, y=5, vx=2)  # Its target is outside the world.
    line.advance()
    assert [dot.hits for dot in world.all(Dot)] == hits


@pytest.mark.parametrize("strength", [0, 0.5, 1])
def test_aim_assist_takes_its_share_off_the_miss_of_a_near_target(strength):
    near = {"x": 50, "y": 2, "vx": -3, "vy": 0.2}  # level with the shot after 10 ticks, at y = 4
    _, world = range_with(near, {"x": 9, "y": 20}, {"x": -5}, aim_assist=strength)
    assert world.shoot(Shot, vx=2).vy * 10 == pytest.approx(4 * strength)
    assert world.shoot(Shot, y=12, vx=2).vy == 0
    assert world.shoot(Shot, x=9, y=22).y == 22 - 2 * strength


@pytest.mark.parametrize("time_warp", [False, True])
def test_time_delay_turns_jitter_into_a_steady_delay(time_warp):
    def ages(time_delay_ms):
        line, _ = range_with(time_warp=time_warp, time_delay_ms=time_delay_ms)
        for tick in range(100):
            if tick % 10 == 9:
                line.receive(KeyEvent("up", True), tick - tick % 7)
            line.advance()
        return {each.applied - each.stamped - 1 for each in line.inputs}

    assert (ages(200), ages(0)) == ({6}, {0} if time_warp else set(range(7)))


def test_a_warp_limit_caps_the_rollback():
    unlimited, limited = (
        played(Delay(400), time_warp=True, warp_limit_ms=ms) for ms in (10000, 100)
    )
    assert unlimited.result().measurements.rollback_depth_max_ticks == 12
    measured = limited.result().measurements
    assert (measured.rollback_depth_max_ticks, measured.clamped_inputs) == (3, 0)


@pytest.mark.parametrize(
    ("latency_ms", "warps"), [(40, False), (60, True), (700, True), (900, False)]
)
def test_adaptive_warp_acts_only_in_its_range(latency_ms, warps):
    measured = played(Delay(latency_ms), time_warp=True, warp_adaptive=True).result().measurements
    assert (measured.rollbacks > 0, measured.clamped_inputs) == (warps, 0)


@pytest.mark.parametrize(("edge_ms", "beyond_ms"), [(50, 20), (800, 1200)])
def test_adaptive_warp_does_not_flap_at_an_edge(edge_ms, beyond_ms):
    technique, noise, warping = (
        Compensation(time_warp=True, warp_adaptive=True).technique(),
        random.Random(1),
        [],
    )
    for typical in [beyond_ms] * 20 + [edge_ms] * 500 + [beyond_ms] * 20:
        technique.observe(typical * noise.uniform(0.8, 1.2))
        warping.append(technique.step_for(1, 9) == 2)
    assert sum(before != after for before, after in pairwise(warping)) == 2


@pytest.mark.parametrize("game", ["saucer-shoot", "target-selection"])
@pytest.mark.parametrize(
    ("option", "setting"),
    [
        ("--weapon hitscan", {"weapon": "hitscan"}),
        ("--aim-assist 0.7", {"aim_assist": 0.7}),
        ("--time-delay-ms 100", {"time_delay_ms": 100}),
        ("--warp-limit-ms 70", {"warp_limit_ms": 70}),
        ("--warp-adaptive", {"warp_adaptive": True}),
    ],
)
def test_each_technique_passes_synctest_with_warp(game, option, setting, monkeypatch):
    tested, build = set(), Compensation.technique
    monkeypatch.setattr(Compensation, "technique", lambda self: tested.add(self) or build(self))
    result = CliRunner().invoke(main, f"synctest {game} --ticks 200 --time-warp {option}".split())
    assert result.exit_code == 0, result.output
    assert tested == {Compensation(time_warp=True, **setting)}


def test_all_of_them_together_replay_exactly():
    everything = {"weapon": "hitscan", "aim_assist": 0.5, "time_delay_ms": 70, "warp_limit_ms": 150}
    match = played(Delay(200, 90), time_warp=True, warp_adaptive=True, **everything)
    assert len(list(replay(match.recording()))) == match.tick + 1


def test_latency_spoils_target_selection_and_warp_mends_it():
    def metrics(latency_ms, time_warp):
        return (
            played(Delay(latency_ms), "target-selection", PointerBot, time_warp=time_warp)
            .result()
            .metrics
        )

    prompt, late, warped = metrics(0, False), metrics(300, False), metrics(300, True)
    for name in ("selection_time_ms", "error_rate"):
        assert late[name] > max(prompt[name], warped[name])
