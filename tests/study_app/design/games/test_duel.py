"""The duel in a study file. test_every_factor.py shows that what is accepted acts."""

import shutil

import pytest

from drizzle.browser_games import about
from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.games import game_notes
from study_app.design.kinds import kind_of
from study_app.design.steps.pages import Instructions
from study_app.design.steps.play import Practice
from study_app.design.steps.step import Slot
from study_app.errors import StudyError
from tests.support.designs import listed

MODES = 'mode = ["carry", "peek"]'


@pytest.fixture
def duel(folder):
    def duel(factors="latency_ms = [0, 100]", game="", more="", running=None):
        table = f"[design.factors]\n{factors}" * bool(factors)
        folder.study_file.write_text(f'{more}\n{table}\n[game]\nname = "duel"\n{game}', "utf-8")
        return load_plan(folder, running)

    return duel


def test_its_name_is_enough_for_a_study_of_two_with_a_server(duel):
    plan = duel("")
    treatment = plan.treatments[-1]
    assert kind_of(treatment).networked and treatment.game.is_udp
    assert (plan.study.players, plan.study.devices) == (2, ("keyboard", "mouse"))
    assert treatment.network.latency_ms and not plan.practices[0].network.latency_ms


@pytest.mark.parametrize(
    ("factors", "game", "said"),
    [
        ("", "players = 3", "1 or 2, because duel has 2 seats"),
        ("", 'messages = "stream"', "Take game.messages out"),
        ("", "snapshot_rate_hz = 7.5", "a whole number from 2 to 60"),
        ("", "warp_limit_ms = 200", "only with time warp"),
        ("time_warp = [false, true]", 'mode = "carry"', "nobody shoots"),
        ("time_warp = [false, true]", "warp_limit_ms = 0", "rewinds nothing"),
        ('cursor = ["local", "delayed"]', 'mode = "carry"', "keys alone"),
        ("aim_assist = [0, 1]", "", "That has the factors self_prediction"),
        ("other_time_warp = [true]", "", "both seats of a match have the same time_warp"),
    ],
)
def test_what_cannot_act_is_refused_with_its_cause(duel, factors, game, said):
    with pytest.raises(StudyError, match=said):
        duel(factors, game)


def test_an_option_has_to_act_in_a_condition_that_sets_it(duel):
    with pytest.raises(StudyError, match="victim_protection would change nothing"):
        duel("", more=listed("time_warp = true", "victim_protection = true"))
    assert len(duel(f"{MODES}\ntime_warp = [false, true]").conditions) == 4


def test_check_tells_when_there_are_no_latencies_to_equalise(duel, folder):
    factors = "equalise_latency = [false, true]\nlatency_ms = [200]"
    for more in ("", '[check]\n[network]\nlatency = "total"'):
        [note] = game_notes(duel(factors, more=more), folder.path)
        assert "equalise_latency will hardly act" in note and "the same latency" in note
    assert (
        list(game_notes(duel(factors, more="[check]"), folder.path)) == []
    )  # They come from afar.


def test_check_tells_of_an_option_that_will_hardly_act(duel, folder):
    factors = "extrapolation_ms = [0, 100]\ntime_delay_ms = [0, 100]\nlatency_ms = "
    notes = list(game_notes(duel(factors + "[150]"), folder.path))
    assert [each.split()[1] for each in notes] == ["extrapolation_ms", "time_delay_ms"]
    assert list(game_notes(duel(factors + "[50]\nloss_percent = [5]"), folder.path)) == []


def test_the_practice_has_the_settings_but_no_delay_and_no_varied_level(duel):
    plan = duel("self_prediction = [false, true]\ntime_delay_ms = [300]", "interpolation_ms = 50")
    [options] = (each.game.options for each in plan.practices)
    names = "self_prediction", "time_delay_ms", "interpolation_ms"
    assert [options[name] for name in names] == [True, 0, 50]


def test_a_study_of_one_mode_has_only_what_that_mode_needs(duel):
    study = duel('mode = ["carry"]').study
    assert list(study.metrics) == ["drops", "correction_distance", "held_ms"]
    assert study.devices == ("keyboard",) and "crate" in study.texts["instructions"]


def test_each_mode_is_taught_before_its_first_session(duel, folder):
    (folder.path / "instructions-duel-peek.md").write_text("Our own words.", "utf-8")
    plan = duel(MODES)
    order = ("peek", "peek", "carry")
    steps = plan.steps_of(tuple(Slot(n, 1, False, "", e) for n, e in enumerate(order, 1)))
    _, peek, carry = (each for each in steps if isinstance(each, Instructions))
    assert (peek.position, carry.position) == (1, 3)
    assert peek.texts[0] == "Our own words." and "crate" in carry.texts[0]
    practices = (plan.practices[-each.position] for each in steps if isinstance(each, Practice))
    assert [each.game.options["mode"] for each in practices] == ["peek", "carry"]


def test_beside_a_drizzle_game_each_has_its_own_time_warp(duel):
    factors = 'game = ["duel", "saucer-shoot"]\ntime_warp = [true]'
    ours, drizzles = duel(factors, "players = 1").treatments
    assert ours.game.options["time_warp"] and not ours.compensation.time_warp
    assert drizzles.compensation.time_warp


def test_an_upgrade_changes_neither_the_files_nor_the_command_of_a_running_study(
    duel, folder, monkeypatch, tmp_path
):
    tasks = tmp_path / "installed" / "tasks"
    shutil.copytree(about._TASKS_FOLDER / "duel", tasks / "duel")
    running = duel().study
    running.kind(running.game()).pin(running.game(), folder.path)
    monkeypatch.setattr(about, "_TASKS_FOLDER", tasks)
    (tasks / "duel" / "__pycache__").mkdir(exist_ok=True)
    (tasks / "duel" / "__pycache__" / "server.pyc").touch()
    assert duel().study.version == running.version

    script = tasks / "duel" / "main.js"
    script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setattr(about.Duel, "server", about.Duel.server._replace(command=("x", "{bots}")))
    assert duel(running=running).study.version == running.version
    assert duel().study.game().web.server == ["x", "{bots}"]
    assert "drops" in duel(game='mode = "carry"', running=running).study.metrics
