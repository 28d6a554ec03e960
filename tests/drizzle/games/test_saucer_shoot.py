from collections import Counter

import pytest

from drizzle import games
from drizzle.bench.game import Idle
from drizzle.compensation.settings import Compensation
from drizzle.compensation.synctest import synctest
from drizzle.engine.inputs import KeyEvent
from drizzle.engine.simulation import Simulation
from drizzle.games.saucer_shoot import thesis
from drizzle.games.saucer_shoot.bot import SaucerBot
from drizzle.games.saucer_shoot.convoys import ConvoySaucer
from drizzle.games.saucer_shoot.objects import Bullet, Saucer, Ship, launch_saucer
from drizzle.match.match import RunningMatch
from drizzle.match.recording import replay
from drizzle.match.spec import MatchSpec
from drizzle.match.virtual import play_virtually
from drizzle.network.impairments.delay import Delay


def after(ticks, *events, saucer_lane=None):
    simulation = Simulation(games.load("saucer-shoot"), 1)
    if saucer_lane:
        launch_saucer(simulation.world, saucer_lane, saucer_lane)
    simulation.step(events)
    for _ in range(ticks - 1):
        simulation.step()
    return simulation.world


def played(player, latency_ms=0, time_warp=False, **spec):
    compensation = Compensation(time_warp=time_warp)
    match = RunningMatch(MatchSpec(compensation=compensation, countdown_ticks=0, **spec))
    play_virtually(match, player, Delay(latency_ms))
    return match


def test_a_saucer_is_worth_ten_points_and_a_second_one():
    world = after(30, KeyEvent("space", True), KeyEvent("space", False), saucer_lane=12)
    assert (world.score, world.all(Bullet)) == (11, [])


def test_one_hit_destroys_ship_and_saucer():
    world = after(29, saucer_lane=13)
    assert (world.over, world.all(Ship), world.all(Saucer), world.score) == (True, [], [], 0)


def test_a_saucer_crosses_the_screen_in_800_ms():
    start, end = (after(ticks, saucer_lane=3).all(Saucer)[0].x for ticks in (1, 25))
    assert start - end == pytest.approx(80)


@pytest.mark.parametrize(("key", "lane"), [("up", 2), ("down", 23), ("right", 12)])
def test_the_ship_moves_up_and_down_and_stays_on_screen(key, lane):
    [ship] = after(40, KeyEvent(key, True)).all(Ship)
    assert (ship.x, ship.y) == (6, lane)


def test_saucers_grow_in_number():
    simulation, first_seen = Simulation(games.load("saucer-shoot"), 1, practice=True), {}
    for tick in range(1800):
        simulation.step()
        for saucer in simulation.world.all(ConvoySaucer):
            first_seen.setdefault(saucer.id, tick // 600)
    launched = list(Counter(first_seen.values()).values())  # in each 20 s
    assert launched[0] < launched[1] < launched[2]


@pytest.mark.parametrize("seed", range(3))
def test_a_ship_that_stands_still_outlasts_the_convoys_and_falls_to_a_raider(seed):
    result = played(Idle(seed), seed=seed, limit_ticks=1800).result()
    assert (result.reason, 22 < result.duration_s < 24) == ("destroyed", True)


@pytest.mark.parametrize(("latency_ms", "frames"), [(0, 0), (200, 6), (800, 24)])
def test_the_bot_learns_its_lag_from_what_it_sees(latency_ms, frames):
    played(bot := SaucerBot(1), latency_ms, limit_ticks=450)
    assert bot._learner.lag == frames


def test_latency_costs_points_and_warp_wins_them_back():
    def score(*condition):
        return played(SaucerBot(1), *condition, seed=1, limit_ticks=600).result().score

    assert score(800) < score(400) < score(200) < min(score(0), score(200, True))


@pytest.mark.parametrize("rules", ["paper", "thesis"])
def test_the_practice_lasts_its_time_with_a_new_ship_after_each_hit(rules):
    simulation = Simulation(games.load("saucer-shoot", {"rules": rules}), 1, 600, practice=True)
    world, ships = simulation.world, set()
    while not world.over:
        for ship in world.all(Ship):
            ships.add(ship.id)
            world.spawn(Saucer, x=ship.x, y=ship.y)
        simulation.step()
    assert (world.tick, len(ships) > 10) == (600, True)


def test_a_practice_shows_raiders_and_replays():
    match = played(Idle(1), 100, True, practice=True, limit_ticks=450)
    recording = match.recording()
    assert [each.name for each in recording.events].count("crash") >= 2
    assert (match.result().ticks, len(list(replay(recording))) > 450) == (450, True)


def test_each_shot_and_hit_is_recorded_once_under_warp():
    match = played(SaucerBot(1), 400, True, limit_ticks=300)
    events = match.recording().events
    shots, hits = ([e.fields["shot"] for e in events if e.name == n] for n in ("shot", "hit"))
    assert match.result().score == 10 + 10 * len(hits) > 10
    assert len(set(shots)) == len(shots)
    assert set(hits) < set(shots)


def thesis_game(*keys):
    simulation = Simulation(games.load("saucer-shoot", {"rules": "thesis"}), 1)
    simulation.step([KeyEvent(key, True) for key in keys])
    return simulation, simulation.world


def test_the_thesis_ship_moves_four_ways_and_has_health():
    simulation, world = thesis_game("right", "up")
    simulation.step([KeyEvent("right", False), KeyEvent("up", False)])
    [ship] = world.all(Ship)
    assert (ship.x, ship.y) == (7, 11)
    for health in (4, 3, 2, 1, 0):
        assert not world.over
        world.spawn(Saucer, x=7, y=11)
        simulation.step()
        assert world.all(thesis.Health)[0].value == health
    assert world.over


def test_thesis_saucers_are_worth_one_point_and_multiply_up_to_a_cap_for_15_s():
    simulation, world = thesis_game("space")
    counts, scores = [], []
    while not world.over:
        simulation.step()
        counts.append(len(world.all(Saucer)))
        scores.append(world.score)
    assert (counts[0], max(counts), counts == sorted(counts)) == (2, 4, True)
    assert (world.tick, set(scores)) == (450, set(range(world.score + 1)))
    assert world.score > 0
    assert len(list(synctest(world.game, 500, 6, 1))) == 500
