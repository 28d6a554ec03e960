"""The report on a study of each design."""

import numpy as np
import pytest
from msgspec import structs

from study_app.storage.models import Session
from tests.support.actors import COMPLETED
from tests.support.browser_games import plays_trial
from tests.support.designs import begins, listed, staircase, walks, write_design
from tests.support.reports import analysed, report_text
from tests.support.studies import exported, run, stored, write_study


def takes(person, random, **answers):
    """Through the study, with random scores and ratings."""
    while person.step != "done":
        if person.step == "play":
            score, hit = int(random.integers(100)), int(random.integers(2))
            person.plays(structs.replace(COMPLETED, score=score, metrics={"hit": hit}))
        else:
            drawn = {name: random.choice(choices) for name, choices in answers.items()}
            person.submits(
                responsiveness=random.integers(6), consistency=random.integers(6), **drawn
            )


def taken_by(count, visit, **answers):
    for number in range(count):
        takes(begins(visit()), np.random.default_rng(number), **answers)


def scale(stage, name, more=""):
    return f"[[questions.{stage}]]\nname = '{name}'\ntext = 'So?'\ntype = 'scale'\n{more}\n"


def effects(outcome):
    return [each["effect"] for each in outcome["anova"]]


def test_groups_with_trials_a_yes_or_no_question_and_one_at_the_end(folder, visit):
    more = "[[questions.session]]\nname = 'ok'\ntext = 'OK?'\ntype = 'choice'\nchoices = ['No', 'Yes']\n"
    factors = "latency_ms = [0, 100]\ntime_warp = [false, true]"
    write_design(folder, "between = ['time_warp']\ntrials = 2", factors, more + scale("end", "fun"))
    taken_by(6, visit, q_ok=["No", "Yes"], q_fun=range(6))
    found = analysed()["outcomes"]
    assert effects(found["score"]) == ["time_warp", "latency_ms", "time_warp:latency_ms"]
    assert (effects(found["q_fun"]), found["q_fun"]["anova"][0]["df2"]) == (["time_warp"], 4)
    for name, table, yes in (("hit", "trials", "1"), ("q_ok", "sessions", "Yes")):
        rows = [
            r
            for r in exported("--table", table)
            if (r["latency_ms"], r["time_warp"]) == ("0", "true")
        ]
        assert found[name]["binary"]["n"] == 6
        assert found[name]["cells"][2]["mean"] == np.mean([row[name] == yes for row in rows])
    text = report_text()
    assert "by an ANOVA-type test, with the factors time warp (between subjects)" in text
    assert "The groups had 3 with time warp off and 3 with time warp on" in text


def test_each_game_has_its_own_scores_and_a_blocks_question_its_own_factor(folder, visit):
    factors = 'game = ["saucer-shoot", "target-selection"]\nlatency_ms = [0, 100]'
    write_design(folder, "block_by = 'game'", factors, scale("block", "tired"))
    taken_by(3, visit, q_tired=range(6))
    found, rows = analysed()["outcomes"], exported()
    assert effects(found["responsiveness"]) == ["game", "latency_ms", "game:latency_ms"]
    assert (effects(found["q_tired"]), found["score"]["n"]) == (["game"], 3)
    for game, own in found["score"]["by_game"].items():
        scores = [float(r["score"]) for r in rows if (r["game"], r["latency_ms"]) == (game, "0")]
        assert (effects(own), own["cells"][0]["mean"]) == (
            ["latency_ms"],
            pytest.approx(np.mean(scores)),
        )
    assert "Score in Target Selection" in report_text()


def test_a_list_of_conditions_with_a_scored_scale_and_labels(folder, visit):
    more = listed("latency_ms = 0\ntimes = 2", "latency_ms = 90", "latency_ms = 90\njitter_ms = 9")
    more += scale("session", "a") + scale("session", "b")
    more += "[[questions.scores]]\nname = 'flow'\nitems = ['a', 'b']\nreverse = ['b']\n"
    write_design(folder, "", "", more)
    taken_by(3, visit, q_a=range(6), q_b=range(6))
    labels = (
        "[labels]\nscore = 'Points <won>'\nflow = 'Absorption'\nlatency_ms = { label = 'Ping', "
        "0 = 'no delay' }"
    )
    write_design(folder, "", "", more + labels)
    printed = analysed()
    assert [(e["effect"], e["df1"]) for e in printed["outcomes"]["score"]["anova"]] == [
        ("condition", 2)
    ]
    items = np.array([(int(row["q_a"]), -int(row["q_b"])) for row in exported()])
    alpha = 2 * (1 - items.var(axis=0).sum() / items.sum(axis=1).var())
    assert printed["reliability"]["q_flow"]["alpha"] == pytest.approx(alpha)
    text = report_text()
    for said in (
        "Points <won>",
        "Ping (ms)",
        "no delay",
        "items of the absorption",
        "came twice",
    ):
        assert said in text
    assert "has changed" not in run("check").output


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (
            "latncy_ms = 'a'",
            "labels.latncy_ms: the study has no such factor, metric or question. Did you mean latency_ms?",
        ),
        ("latency_ms = { 5 = 'a' }", "latency_ms has no level 5"),
        ("score = ''", "labels.score must be a text of 1 to 80 characters"),
        ("score = [1]", "labels.score cannot be [1]"),
    ],
)
def test_a_label_that_would_do_nothing_is_refused(folder, labels, message):
    write_study(folder, more=f"[labels]\n{labels}")
    assert message in run("check").stderr


def test_a_staircases_thresholds_are_those_of_the_export(folder, visit, tmp_path):
    write_design(folder, "", "", staircase(reversals=3, most=12))
    taken_by(2, visit, more_delayed=["The first", "The second"])
    found = analysed()["staircase"]["thresholds"]
    assert found == {
        r["participant"]: float(r["threshold"]) for r in exported("--table", "participants")
    }
    run("export-results", "--table", "comparisons", "--output", path := tmp_path / "a.csv")
    options = "--subject participant --within level --outcome correct --staircase"
    assert analysed(path, *options.split())["staircase"]["thresholds"] == found
    assert "followed a 2-down-1-up staircase, which began at 100 ms" in report_text()


def test_a_staircase_that_ran_out_of_comparisons_is_named(folder, visit):
    write_design(folder, "", "", staircase(reversals=2, most=3))
    person = begins(visit())
    for right in (True, True, False):
        person.plays(COMPLETED).plays(COMPLETED)
        first = stored(folder, Session)[-1].level_trial == 1
        person.submits(more_delayed="The first" if first == right else "The second")
    assert (
        "ended before the planned 2 reversals, which makes a threshold less sure: P001"
        in report_text()
    )


def test_frame_caps_are_compared_with_no_cap(folder, visit):
    write_design(folder, "", "frame_cap_fps = [10, 0, 15]")
    taken_by(2, visit)
    assert analysed()["outcomes"]["score"]["factors"] == {"frame_cap_fps": [0, 15, 10]}
    assert "score_frame_cap_fps_10" in exported("--wide")[0]


def test_fitts_law_comes_from_the_events_of_targets_that_stand_still(folder, visit):
    factors = "input_lag_ms = [0, 100]\ndistance = [24, 56]"
    write_design(folder, "rate = 'never'\norder = 'listed'", factors, name="pointing", size=8)
    for _ in range(2):
        person = begins(visit())
        for slope, distance, bits in ((0.2, 24, 2), (0.2, 56, 3), (0.3, 24, 2), (0.3, 56, 3)):
            fields = {
                "target_distance": distance,
                "target_size": 8,
                "movement_time_s": 0.1 + slope * bits,
            }
            plays_trial(person, events=[[1, "target", fields]])
    assert [(e["at"], e["a"], e["b"]) for e in analysed()["fitts"]] == [
        ({"input_lag_ms": lag}, pytest.approx(0.1), pytest.approx(slope))
        for lag, slope in ((0, 0.2), (100, 0.3))
    ]
    text = report_text()
    assert "With input lag at 100 ms, the slope was 0.300 s a bit" in text
    assert "order effects cannot be estimated" in text


@pytest.mark.parametrize("design", ["", "between = ['latency_ms']"])
def test_one_participant_is_too_few_and_is_written_in_the_singular(folder, visit, design):
    write_design(folder, design)
    walks(begins(visit()))
    assert "1 participant who enrolled" in report_text()
