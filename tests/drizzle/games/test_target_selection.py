import math
import random

import numpy as np
import pytest

from drizzle import PointerEvent, games
from drizzle.compensation.settings import Compensation
from drizzle.display.raster import place_of
from drizzle.engine.cells import COLUMNS, ROWS, color_number
from drizzle.engine.simulation import Simulation
from drizzle.games.target_selection.bot import PointerBot
from drizzle.match import MatchSpec, replay
from drizzle.match.match import RunningMatch
from drizzle.match.virtual import play_virtually
from drizzle.network.impairments.delay import Delay

SIZES = ["small", "medium", "large"]


def orange(scene):
    return scene.grid() >> 8 == color_number("orange")


def misjudged_clicks(size, rules_version):
    """Click pixels on and around the square, and compare each verdict with the picture."""
    chance, wrong, verdicts = random.Random(size), [], set()
    for speed in (0, 100, *(chance.uniform(1, 99) for _ in range(6))):
        game = games.load("target-selection", {"speed": speed, "size": size}, None, rules_version)
        simulation = Simulation(game, chance.randrange(1000))
        for _ in range(8):
            for _ in range(chance.randint(1, 15)):
                simulation.step()
            drawn, frame = orange(simulation.scene()), simulation.snapshot()
            rows, columns = drawn.nonzero()
            width = chance.randint(320, 1040)
            window = width, width * 768 // 1040
            for _ in range(12):
                # Most clicks are within a pixel of an edge, where the mistakes would be.
                pixel = tuple(
                    math.floor(edge * pixels / count) + chance.randint(-1, 1)
                    for cells, pixels, count in zip(
                        (columns, rows), window, (COLUMNS, ROWS), strict=True
                    )
                    for edge in [chance.choice([cells.min(), cells.mean() + 0.5, cells.max() + 1])]
                )
                if not (0 <= pixel[0] < window[0] and 0 <= pixel[1] < window[1]):
                    continue
                column, row = (np.add(pixel, 0.5) * (COLUMNS, ROWS) // window).astype(int)
                simulation.step([PointerEvent(*place_of(pixel, window), "left", True)])
                verdicts.add(hit := simulation.world.score == 1)
                if hit != drawn[row, column]:
                    wrong.append((speed, window, pixel, hit))
                simulation.restore(frame)
    assert verdicts == {False, True}
    return wrong


@pytest.mark.parametrize("size", SIZES)
def test_a_click_hits_exactly_when_it_is_inside_the_square_as_drawn(size):
    assert misjudged_clicks(size, rules_version=2) == []


def test_that_property_fails_for_the_first_rules():
    assert misjudged_clicks("small", rules_version=1)


def played(latency_ms, **techniques):
    spec = MatchSpec(
        game="target-selection",
        options={"targets": 3, "speed": 30},
        compensation=Compensation(**techniques),
        countdown_ticks=0,
    )
    play_virtually(match := RunningMatch(spec), PointerBot(1), Delay(latency_ms))
    return match


@pytest.mark.parametrize("time_warp", [False, True])
def test_each_target_and_click_is_recorded_and_agrees_with_the_frames_and_metrics(time_warp):
    match = played(100, time_warp=time_warp)
    recording, result = match.recording(), match.result()
    frames = [np.pad(orange(scene), (0, 1)) for scene in replay(recording)]  # with the far edges
    named = {
        name: [each for each in recording.events if each.name == name]
        for name in ("target", "click", "timeout")
    }
    assert [each.fields["target"] for each in named["target"]] == [1, 2, 3]
    presses = [p for p in recording.inputs if p.event.pressed and p.applied <= result.ticks]
    assert [each.tick for each in named["click"]] == [each.applied for each in presses]
    judged = [each for each in named["click"] if "hit" in each.fields]
    hits = sum(each.fields["hit"] for each in judged)
    assert 0 < hits == result.score == 3 - len(named["timeout"])
    assert result.metrics["error_rate"] == pytest.approx(1 - hits / len(judged), abs=1e-6)
    first_hit = next(each.tick for each in judged if each.fields["hit"])
    # After a hit, the frames on their way to the player show a square that warp takes away.
    for tick, fields in ((c.tick, c.fields) for c in judged if c.tick <= first_hit):
        assert fields["hit"] == frames[tick - 1][int(fields["y"]), int(fields["x"])]


def test_a_double_click_in_one_step_scores_once_and_names_its_pointer():
    simulation = Simulation(games.load("target-selection"), 1)
    simulation.step()
    row, column = np.argwhere(orange(simulation.scene()))[0].tolist()
    records = simulation.step([PointerEvent(column, row, "left", True, "touch")] * 2).records
    assert [(r.fields.get("hit"), r.fields["pointer_type"]) for r in records] == [
        (True, "touch"),
        (None, "touch"),
    ]
    assert (simulation.world.score, simulation.world.pointer_type) == (1, None)


def test_aim_assistance_still_turns_misses_into_hits():
    helped, alone = (played(200, aim_assist=each).result().metrics for each in (1, 0))
    assert helped["error_rate"] < alone["error_rate"]


@pytest.mark.parametrize(("practice", "reason"), [(False, "finished"), (True, "time_limit")])
def test_only_the_practice_goes_on_when_the_targets_run_out(practice, reason):
    spec = MatchSpec(
        game="target-selection", options={"targets": 1}, limit_ticks=200, practice=practice
    )
    play_virtually(match := RunningMatch(spec), PointerBot(1), Delay())
    assert match.result().reason == reason
