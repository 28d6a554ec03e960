"""What a study file may tell and show its participants, and when that misleads them."""

import statistics

import pytest
from PIL import Image

from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.deception import deception_of
from study_app.design.describing.edits import compare
from study_app.design.describing.outline import outline
from study_app.design.factors import level_of
from study_app.errors import StudyError
from study_app.workflow.playing.shown_ping import wavering
from tests.support.browser_games import write_game
from tests.support.designs import listed, staircase, write_design

TOLD = 'told = ["fast", "slow"]'
NOTICES = '[design.notices.told]\nfast = "A **fast** line."\nslow = "A slow line."\n'
EXTERNAL = "[external]\nserver = ['s', '{port}']\nclient = ['c', '{port}']\n"


def planned(folder, factors, more="", design="", **game):
    write_design(folder, design, factors, more, **game)
    return load_plan(folder)


def test_each_level_finds_its_text_however_its_key_is_typed(folder):
    plan = planned(
        folder,
        "latency_ms = [100]\ntime_warp = [true]\ndose = [0.5, 1.5, 2.0]",
        '[design.notices.Latency_MS]\n100 = "a"\n[design.notices.time_warp]\ntrue = "b"\n'
        '[design.notices.dose]\n"0.5" = "c"\n1.5 = "d"\n2 = " "',
    )
    texts = ["".join(plan.study.notices(each).values()) for each in plan.conditions]
    assert texts == ["abc", "abd", "ab"]


@pytest.mark.parametrize(
    ("factors", "more", "message"),
    [
        (TOLD, '[design.notices.told]\nfast = "a"', 'no text for "slow"'),
        (TOLD, f'{NOTICES}quick = "a"', "told.quick is for no level"),
        (TOLD, '[design.notices.told]\nfast = ""\nslow = ""', "would show nothing"),
        (TOLD, '[design.notices.told]\nfast = 1\nslow = "a"', "a text in quotes"),
        (TOLD, '[design.notices.told]\nfast = "fast.md"\nslow = "a"', "the text itself"),
        (TOLD, "", r"no key design.factors.told.*\[design.notices.NAME\]"),
        ("latency_ms = [0]", NOTICES, "a factor that the study lacks"),
        ("", staircase() + '[design.notices.latency_ms]\n0 = "a"', "give the answers away"),
        ("shown_ping_ms = [0, 40]\nlatency_exposure = [true]", "", "would see two pings"),
    ],
)
def test_what_cannot_be_told_is_refused(folder, factors, more, message):
    with pytest.raises(StudyError, match=message):
        planned(folder, factors, more)


@pytest.mark.parametrize(
    "game", [{}, {"name": "my game/index.html"}, {"name": "manual"}, {"more": EXTERNAL + NOTICES}]
)
def test_a_new_name_changes_only_the_notice_in_any_kind_of_game(folder, game):
    write_game(folder)
    plan = planned(folder, TOLD, **{"more": NOTICES} | game)
    fast, slow = plan.treatments
    assert (fast.game, level_of(slow, "told")) == (slow.game, "slow")
    assert fast.identity() != slow.identity()
    assert deception_of(plan) == (False, True)


def test_an_indented_text_is_not_taken_for_code(folder):
    plan = planned(folder, "told = [1]", '[design.notices.told]\n1 = """\n    a\n\n    b\n"""')
    assert plan.study.notices({"told": 1}) == {"told": "a\n\nb"}


def test_a_changed_text_starts_a_new_pool(folder):
    old, new = (planned(folder, TOLD, NOTICES.replace("line", word)) for word in ("line", "link"))
    assert old.pool != new.pool
    assert compare(old, new, hide_levels=True).changes == ["The notices of told changed."]


def test_so_does_a_changed_picture(folder):
    def pool(color):
        Image.new("RGB", (2, 2), color).save(folder.path / "map.png")
        return planned(folder, TOLD, NOTICES.replace("A slow line.", "![A map](map.png)")).pool

    assert pool("red") != pool("blue")


EQUAL = listed("latency_ms = 50\nshown_ping_ms = 50", "latency_ms = 90\nlatency_exposure = true")


@pytest.mark.parametrize(
    ("factors", "more", "game", "misleads"),
    [
        ("latency_ms = [0, 90]", '[design.notices.latency_ms]\n0 = "a"\n90 = "b"', {}, False),
        ("latency_ms = [50]\nshown_ping_ms = [50, 90]", "", {}, True),
        ("", EQUAL, {}, False),
        ("", EQUAL + "[check]", {}, True),  # A remote player's own round trip comes on top.
        ("latency_ms = [50]\nshown_ping_ms = [50]", "", {"practice_seconds": 5}, True),
    ],
)
def test_check_claims_deception_only_of_what_is_untrue(folder, factors, more, game, misleads):
    said = "\n".join(outline(planned(folder, factors, more, **game)))
    assert ("debrief.md" in said, "closes the page" in said) == (misleads, misleads)


def test_the_practice_shows_a_ping_only_if_it_has_one_level(folder):
    plans = (planned(folder, f"shown_ping_ms = {levels}") for levels in ([40], [40, 90]))
    assert [each.practices[0].told.shown_ping_ms for each in plans] == [40, 0]


@pytest.mark.parametrize("level", [1, 2, 40, 9999])
def test_a_ping_averages_its_level_and_is_never_under_1(level):
    readings = wavering(level, 7, 60)
    assert (sum(readings), len(readings)) == (60 * level, 60)
    assert min(readings) >= 1


def test_a_ping_drifts_leans_upwards_and_follows_its_seed():
    readings = wavering(100, 7, 2000)
    assert 0.4 < statistics.correlation(readings[1:], readings[:-1]) < 0.7
    assert max(readings) - 100 > 1.5 * (100 - min(readings))
    assert readings == wavering(100, 7, 2000) != wavering(100, 8, 2000)
