"""What a study file's design compiles to. No database is needed."""

import re
from collections import Counter
from itertools import groupby, pairwise
from pathlib import Path
from statistics import fmean

import pytest

from study_app.design.compiling.studyfile import default_plan, load_plan
from study_app.design.describing.outline import outline
from study_app.design.orders.staircase import follow
from study_app.design.reading.files import PRESETS, STARTER, write_missing_files
from study_app.design.settings import StaircaseTable
from study_app.errors import StudyError
from study_app.simulation.raters import Rater
from tests.support.designs import listed, staircase, write_design

BOTH = "latency_ms = [0, 100, 200, 400]\ntime_warp = [false, true]"


def plan_of(folder, *arguments, **keywords):
    write_design(folder, *arguments, **keywords)
    return load_plan(folder)


def levels(bookings, *names):
    return [tuple(each.condition[name] for name in names) for each in bookings]


def test_listed_conditions_come_as_written_and_as_often(folder):
    conditions = listed(
        "latency_ms = 0\ntimes = 2", "latency_ms = 300\njitter_ms = 50", "latency_ms = 0"
    )
    plan = plan_of(folder, 'order = "listed"', "", conditions)
    assert levels(plan.example, "latency_ms", "jitter_ms") == [(0, 0), (0, 0), (300, 50), (0, 0)]
    assert "    1  latency_ms = 0, jitter_ms = 0  (3 times)" in outline(plan)


def test_a_crossing_in_listed_order_follows_the_file(folder):
    plan = plan_of(folder, 'order = "listed"', "time_warp = [true, false]\nlatency_ms = [9, 0]")
    assert levels(plan.example, "time_warp", "latency_ms") == [
        (True, 9), (True, 0), (False, 9), (False, 0),
    ]  # fmt: skip


def test_repeated_conditions_are_balanced_by_position(folder):
    plan = plan_of(
        folder, "", "", listed("latency_ms = 0\ntimes = 2", "latency_ms = 1", "latency_ms = 2")
    )
    (group,) = plan.groups
    orders = [levels(group.example(each), "latency_ms") for each in range(plan.balance)]
    assert all(
        Counter(position) == {(0,): 2, (1,): 1, (2,): 1} for position in zip(*orders, strict=True)
    )


def test_blocks_are_balanced_among_themselves_and_inside(folder):
    plan = plan_of(folder, 'block_by = "time_warp"', BOTH)
    (group,) = plan.groups
    orders = [group.example(each) for each in range(plan.balance)]
    assert plan.balance == 8
    for order in orders:
        assert [each.block for each in order] == [1] * 4 + [2] * 4
        assert len(list(groupby(levels(order, "time_warp")))) == 2
    met = [levels(order, "time_warp", "latency_ms") for order in orders]
    assert all(len(set(position)) == 8 for position in zip(*met, strict=True))
    inside = Counter(pair for order in met for pair in pairwise(order) if pair[0][0] == pair[1][0])
    assert list(inside.values()) == [2] * 24


def test_a_repeated_condition_is_rated_once_and_not_always_at_the_same_time(folder):
    plan = plan_of(folder, 'order = "listed"\nrepetitions = 3\nrate = "once"')
    places = set()
    for sequence in range(30):
        rated = [(i, each) for i, each in enumerate(plan.groups[0].example(sequence)) if each.rated]
        assert sorted(each.condition["latency_ms"] for _, each in rated) == [0, 100]
        places.update(index for index, _ in rated)
    assert places == set(range(6))


def test_each_game_has_its_own_options_instructions_and_practice(folder):
    (folder.path / "instructions-target-selection.md").write_text("Click it.", "utf-8")
    own = "[game.saucer-shoot]\nrules = 'thesis'\n[game.target-selection]\npractice_seconds = 7"
    games = 'game = ["saucer-shoot", "Target-Selection"]'
    plan = plan_of(folder, 'order = "listed"', games, own, practice_seconds=3)
    assert plan.treatments[0].game.options["rules"] == "thesis"
    assert [(each.game.name, each.game.session_seconds) for each in plan.practices] == [
        ("saucer-shoot", 3),
        ("target-selection", 7),
    ]
    each_game = ["instructions", "practice", "play", "rate"]
    assert [step.name for step in plan.steps] == ["instructions", *each_game, *each_game]
    assert plan.steps[5].texts[0] == "Click it."
    assert set(plan.study.devices) == {"keyboard", "mouse"}


def test_a_staircase_moves_by_its_rule_between_one_step_and_its_start():
    table = StaircaseTable(factor="latency_ms", start=60, step=20)
    track = follow(table, [False, *[True] * 8, None, False, True, False, True, True])
    assert [each.level for each in track.comparisons] == [
        60, 60, 60, 40, 40, 20, 20, 20, 20, 20, 20, 40, 40, 60, 60,
    ]  # fmt: skip
    assert track.reversals == [60, 20, 60]
    assert track.threshold == 40


@pytest.mark.parametrize(("rule", "share"), [("2-down-1-up", 0.707), ("3-down-1-up", 0.794)])
def test_a_staircase_recovers_its_point_of_a_bots_psychometric_function(rule, share):
    table = StaircaseTable(factor="latency_ms", start=80, step=4, rule=rule, reversals=40)
    found = []
    for number in range(60):
        bot, answers = Rater(f"bot/{number}"), []
        while len((track := follow(table, answers)).reversals) < table.reversals:
            answers.append(bot.compares(track.next_level, 1) == {"more_delayed": "The first"})
        found.append(bot.chance_of_right(track.threshold))
    assert fmean(found) == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize(
    ("design", "factors", "more", "reason"),
    [
        ("", BOTH, listed("latency_ms = 0"), "takes the place of"),
        ("", "", listed("latency = 0"), "latency_ms"),
        ("", "", listed("latency_ms = 0\ntimes = 0"), "times"),
        ('between = ["weapon"]', BOTH, "", "a factor of this study"),
        ('between = ["time_warp"]', "time_warp = [true]", "", "only one level"),
        ('between = ["time_warp"]\nblock_by = "time_warp"', BOTH, "", "cannot also be"),
        ('block_by = "time_warp"\nrest_seconds = 1800', BOTH, "", "lose their place"),
        ("rest_seconds = 5", BOTH, "", "Set design.block_by"),
        ("", BOTH, "[[questions.block]]\nname = 'a'\ntext = 'A?'\ntype = 'text'", "block_by"),
        ('order = "staircase"', BOTH, "", "needs a"),
        ("trials = 3", "", staircase(), "always two games"),
        ("", "time_warp = [false, true]", staircase(), "one staircase"),
        ("", "", staircase(factor="time_warp"), "latency_ms"),
        ("", "", staircase(step=0), "above 0"),
        ("", "", staircase(start=20), "steps above the reference"),
        ("", "", staircase(start=9000), "5000"),
        ("", "", staircase(most=8), "nobody could finish"),
        ("", 'game = ["saucer-shoot", "chess"]', "", "chess"),
        ("", 'game = ["saucer-shoot", "target-selection"]\nrules = ["paper"]', "", "no option"),
    ],
)
def test_a_design_that_makes_no_sense_is_refused_with_the_reason(
    folder, design, factors, more, reason
):
    with pytest.raises(StudyError, match=reason):
        plan_of(folder, design, factors, more)


def test_check_outlines_groups_blocks_an_order_the_time_and_the_balance(folder):
    design = (
        'between = ["aim_assist"]\nblock_by = "time_warp"\nrest_seconds = 600\nparticipants = 20'
    )
    text = "\n".join(outline(plan_of(folder, design, f"{BOTH}\naim_assist = [0, 1]")))
    assert "Groups: 2." in text
    assert "Blocks: 2, one for each level of time_warp, with a rest of at least 600 s" in text
    assert "balanced at every 16 participants" in text
    assert "    1   1  3  7  5 |  4  6  2  8" in text
    assert "32 would balance it" in text
    assert "Time: 8 sessions, in up to 1" in text


EXAMPLES = re.findall(
    r"```toml\n(.*?)```",
    (Path(__file__).parents[3] / "docs/guides/designs.md").read_text("utf-8"),
    re.S,
)


def test_every_example_in_the_docs_and_every_preset_is_a_study_of_its_own(folder):
    assert len(EXAMPLES) >= 8
    write_missing_files(folder, "browser-game")
    for text in (*EXAMPLES, *((STARTER / f"{name}.toml").read_text("utf-8") for name in PRESETS)):
        folder.study_file.write_text(text, "utf-8")
        assert load_plan(folder).study != default_plan().study


@pytest.mark.parametrize("step", [1 / 30, 0.0333333333, 0.1, 0.07, 1 / 3])
def test_a_staircase_of_fractions_reaches_only_levels_that_are_planned(folder, step):
    plan = plan_of(folder, "", "", staircase(factor="attribute_scaling", start=1, step=step))
    track = follow(plan.design.staircase, ([True] * 70 + [False] * 40) * 2)
    met = {each.level for each in track.comparisons}
    assert met <= set(plan.design.factors["attribute_scaling"])
    assert (min(met), max(met)) == (pytest.approx(step), 1)


@pytest.mark.parametrize(
    ("typed", "same"),
    [
        ('"Time_Warp"', '["time_warp"]'),
        ('["time_warp", "latency_ms"]', '["latency_ms", "time_warp"]'),
    ],
)
def test_between_means_the_same_without_brackets_and_in_any_order(folder, typed, same):
    first, second = (plan_of(folder, f"between = {each}", BOTH) for each in (typed, same))
    assert first.study == second.study


@pytest.mark.parametrize(
    ("design", "games", "is_told"),
    [
        ("", '["saucer-shoot", "target-selection"]', True),
        ('between = ["game"]', '["saucer-shoot", "target-selection"]', False),
        ("", '["target-selection"]', False),
    ],
)
def test_only_someone_who_plays_several_games_is_told_so(folder, design, games, is_told):
    text = plan_of(folder, design, f"game = {games}").study.texts["instructions"]
    assert ("more than one game" in text) == is_told


def test_several_games_under_the_games_name_are_shown_where_they_belong(folder):
    with pytest.raises(StudyError, match=r'game = \["a", "b"\] under \[design.factors\]'):
        plan_of(folder, name=["a", "b"])


def test_an_option_that_games_share_takes_the_levels_that_suit_them_all(folder):
    kinds = {"a": "Annotated[int, Meta(le=5)]", "b": "Annotated[float, Meta(ge=1)]"}
    for name, kind in kinds.items():
        game = "from typing import Annotated\nfrom msgspec import Meta, Struct\nimport drizzle\n"
        game += f"class Options(Struct, frozen=True):\n    pace: {kind} = 1\n"
        game += "class Mine(drizzle.Game):\n    options = Options()\n"
        game += "    def on_start(self, world): pass\n"
        (folder.path / f"{name}.py").write_text(game, "utf-8")
    games = 'game = ["a.py", "b.py"]\npace = '
    plan = plan_of(folder, "", games + "[1, 2]")
    assert [each.game.options["pace"] for each in plan.treatments] == [1, 2, 1, 2]
    with pytest.raises(StudyError, match=r"In b\.py, pace cannot be 0"):
        plan_of(folder, "", games + "[0, 2]")
