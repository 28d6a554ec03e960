"""A staircase that does not bracket a threshold gives a bound, and the summary allows for it."""

import math
import random
from statistics import median

import pytest

from study_app.design.orders.staircase import follow
from study_app.design.settings import StaircaseTable
from study_app.storage.models import Session
from tests.support.actors import COMPLETED
from tests.support.designs import begins, staircase, write_design
from tests.support.reports import analysed, report_text, write_table
from tests.support.studies import exported, stored

TABLE = StaircaseTable(factor="latency_ms", start=200, step=20)


def walk_of(threshold, seed):
    """Of someone who is right 70.7% of the time at this level."""
    chance, answers = random.Random(seed), []
    while len((walk := follow(TABLE, answers)).reversals) < TABLE.reversals:
        if len(answers) == TABLE.most:
            break
        answers.append(
            chance.random() > 0.5 * math.exp(-0.535 * (walk.next_level / threshold) ** 2)
        )
    return walk


@pytest.mark.parametrize(
    ("threshold", "bound", "level"),
    [(math.inf, "above", 200), (400, "above", 200), (80, None, 80), (2, "below", 20)],
)
def test_a_threshold_beyond_the_levels_is_a_bound(threshold, bound, level):
    walks = [walk_of(threshold, seed) for seed in range(100)]
    assert sum(each.bound == bound for each in walks) >= 90
    assert median(each.threshold for each in walks) == pytest.approx(level, rel=0 if bound else 0.2)


def compares(folder, person, is_right):
    while person.step != "done":
        person.plays(COMPLETED).plays(COMPLETED)
        first = stored(folder, Session)[-1].level_trial == 1
        person.submits(more_delayed="The first" if first == is_right else "The second")


def test_the_export_has_the_bounds_and_either_game_comes_first_as_often(folder, visit):
    write_design(folder, "", "", staircase(start=60, reversals=2, most=8))
    for is_right in (True, False):
        compares(folder, begins(visit()), is_right)
    people = exported("--table", "participants")
    assert [(float(row["threshold"]), row["threshold_bound"]) for row in people] == [
        (20, "below"),
        (60, "above"),
    ]
    firsts = [each.level_trial for each in stored(folder, Session)]
    assert [sorted(firsts[n : n + 4]) for n in range(0, 16, 4)] == [[1, 1, 2, 2]] * 4
    assert analysed()["staircase"]["bounds"] == {"P001": "below", "P002": "above"}


def from_file(tmp_path, thresholds):
    rows = [
        (who, each.level, int(each.correct))
        for who, threshold in enumerate(thresholds)
        for each in walk_of(threshold, who).comparisons
    ]
    path = write_table(tmp_path / "a.csv", "id,lag_ms,right", rows)
    return path, "--subject", "id", "--within", "lag_ms", "--outcome", "right", "--staircase"


def test_the_median_counts_everyone_and_an_open_end_can_be_pasted(tmp_path):
    arguments = from_file(tmp_path, [2, 60, 70, 80, 90, 100, math.inf, math.inf, math.inf])
    printed = analysed(*arguments)["staircase"]
    [found] = printed["medians"]
    assert [found[name] for name in ("n", "above", "below", "bound")] == [9, 3, 1, None]
    assert found["median"] == median(printed["thresholds"].values())
    assert f"95% CI [{found['ci95'][0]:.1f}, > 200.0]" in report_text(*arguments)


def test_the_median_is_a_bound_if_most_only_guess(tmp_path):
    text = report_text(*from_file(tmp_path, [60, math.inf, math.inf]))
    assert "The median threshold was above 200.0 ms." in text
