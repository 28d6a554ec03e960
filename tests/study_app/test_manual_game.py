"""A game that we do not run, from its study file to its report. No process is started here."""

import json

import pytest

from drizzle.match.result import Result
from study_app.design.compiling.studyfile import load_plan
from study_app.design.kinds import kind_of
from study_app.design.statuses import AttemptStatus
from study_app.errors import StudyError
from study_app.storage.models import Change
from study_app.workflow.playing import attempts, matches
from tests.support.reports import report_text
from tests.support.studies import exported, run, stored, write_study

TIME_IS_UP = Result(status="completed", reason="time_limit", started=True, duration_s=0.5)
NOTICES = "[design.notices.told]\ngood = 'Good'\nbad = 'Bad'"


@pytest.mark.parametrize(
    ("factors", "game", "said"),
    [
        ("a = [1]", {"before": ["box", "{port}"]}, "no traffic passes through the study"),
        ("a = [1]", {"after": ["box", "{latency_ms}"]}, "It may have: a, results, seconds, seed."),
        ("a = [1]", {"before": "box 1"}, "game.before cannot be"),
        ("a = [1]", {"client": "pygame"}, "game.client cannot apply to a manual game"),
        ("a = [1]", {"players": 2}, "Only a web game with a server"),
        ("a = [1]", {"before": ["echo", "{a}", ">", "COM3"]}, "no shell reads it"),
        ("a = [1]\nsite = 'oslo'", {}, "site belongs at the top of the file"),
        ("seed = [1]", {}, "A factor's name cannot be"),
        ("game = ['manual', 'pointing']", {"name": "pointing"}, "cannot be one of several games"),
        ("", {"name": "pointing", "before": ["box"]}, 'Only a game with name = "manual"'),
    ],
)
def test_what_cannot_work_is_refused(folder, factors, game, said):
    write_study(folder, factors, **{"name": "manual"} | game)
    with pytest.raises(StudyError) as refusal:
        load_plan(folder)
    assert said in str(refusal.value)


def test_no_factor_acts_here_and_the_experimenter_sets_those_that_no_command_does(folder):
    factors = """latency_ms = [50, 100]
        other_latency_ms = [7]
        streaming = ["on the TV", "handheld"]
        shown_ping_ms = [20]
        told = ["good", "bad"]"""
    write_study(folder, factors, NOTICES, name="manual", before=["box", "{latency_ms}"])
    plan = load_plan(folder)
    last, practice = plan.treatments[-1], plan.practices[0]
    assert last.game.options == {"latency_ms": 100, "other_latency_ms": 7, "streaming": "handheld"}
    assert (last.network.latency_ms, last.told.shown_ping_ms) == (0, 20)
    assert practice.game.options["latency_ms"] == 0
    assert kind_of(last).to_set_by_hand(last) == {"streaming": "handheld"}
    assert "there is no program 'box'" in run("check").stderr
    write_study(folder, "site = ['dust', 'port']", name="manual", before=["box {site}"])
    assert "Give each word apart" in run("check").stderr


def asks_for_the_word(person, database):
    """As the orchestrator has it."""
    launch = person.presses_enter()
    matches.move(database, launch.match_id, AttemptStatus.REQUESTED, AttemptStatus.STARTING)
    matches.move(database, launch.match_id, AttemptStatus.STARTING, AttemptStatus.READY)
    return launch


@pytest.mark.both_databases
def test_the_experimenter_gives_their_word_for_one_game_and_types_its_score(
    folder, database, visit, experimenter
):
    write_study(folder, "box_ms = [731, 842]", "[design]\norder = 'listed'", name="manual")
    experimenter.submits("blind")
    person = visit().gets_ready()
    first = asks_for_the_word(person, database)
    assert "box_ms = <strong>731</strong>" in experimenter.reloads().html
    stale = experimenter.form("set")
    experimenter.submits("wrong", text="The cable fell out.")
    assert "does not count against you" in person.reloads().html

    second = asks_for_the_word(person, database)
    assert experimenter.opens(*stale).status == 409
    assert [each.id for each in attempts.with_status(database, AttemptStatus.READY)] == [second.id]
    experimenter.opens("/dashboard").submits("set").submits("score", text="12,5")
    attempts.record(database, second.id, TIME_IS_UP)
    assert person.reloads().step == "rate"
    assert exported()[0]["score"] == "12.5"
    assert experimenter.reloads().submits("score", text="many").status == 409
    experimenter.opens("/dashboard").submits("score", text="13")
    assert experimenter.opens(*experimenter.form("score", text="9")).status == 200
    assert experimenter.opens(f"/dashboard/games/{first.id}/score", stale[1]).status == 409

    assert [(each.action, each.detail) for each in stored(folder, Change)][-4:] == [
        ("said that session 1 went wrong", "The cable fell out."),
        ("typed the score of session 1", "none to 12.5"),
        ("corrected the score of session 1", "12.5 to 13"),
        ("corrected the score of session 1", "13 to 9"),
    ]
    assert not any("box_ms" in html for _, html in person.seen)


def test_bots_rate_it_by_its_condition_and_nothing_claims_a_measurement(folder, database):
    write_study(folder, "input_lag_ms = [0, 100, 800]", "[check]", name="manual", after=["/my/box"])
    run("simulate", "--participants", 3)
    rows = exported("--kind", "simulated")
    unknown = "latency_ms", "time_warp", "latency_is", "backend", "rtt_p50_ms", "flags", "score"
    assert {row[name] for row in rows for name in unknown} == {""}
    assert {row["rtt_method"] for row in rows} == {"not_measured"}
    quick, slow = (
        sum(int(row["responsiveness"]) for row in rows if row["input_lag_ms"] == level)
        for level in ("0", "800")
    )
    assert quick > slow
    [version] = exported("--kind", "simulated", "--anonymous", "--table", "versions")
    assert json.loads(version["settings"])["game"]["after"] == []
    said = report_text("--kind", "simulated")
    assert "The latency was not measured" in said
    assert "Input lag (ms)" in said
    assert "For a requested" not in said
