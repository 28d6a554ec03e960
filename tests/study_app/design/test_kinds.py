"""A kind of game is one file, and no other code asks which kind it has."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from study_app.design.compiling.studyfile import load_plan
from study_app.design.kinds import KINDS
from tests.study_app.test_own_games import GAME
from tests.support.reports import report_text
from tests.support.studies import exported, run, write_study

ROOT = Path(__file__).parents[3]


def asks_for_a_kind(source):
    names = {each.__name__ for kind in KINDS for each in (type(kind), kind.part)}
    clients = "|".join(kind.client for kind in KINDS)
    return re.findall(
        rf"\b(?:{'|'.join(names)})\b(?! [a-z])|settings\.external|client\.kind\b|client == .(?:{clients})",
        source,
    )


def test_no_code_outside_the_kinds_asks_which_one_it_has():
    assert asks_for_a_kind("if isinstance(game, BrowserGame) or settings.external:") == [
        "BrowserGame",
        "settings.external",
    ]
    outside = [path for path in (ROOT / "study_app").rglob("*.py") if path.parent.name != "kinds"]
    found = {path.name: asks_for_a_kind(path.read_text("utf-8")) for path in outside}
    assert {name: each for name, each in found.items() if each} == {}


@pytest.mark.system
def test_a_new_kind_is_one_file_from_the_study_file_to_the_report(
    folder, serve, tmp_path, monkeypatch
):
    copy = tmp_path / "copy"
    for package in ("study_app", "migrations"):
        shutil.copytree(ROOT / package, copy / package)
    shutil.copy(ROOT / "tests" / "support" / "stopwatch.py", copy / "study_app/design/kinds")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, (copy, ROOT))))
    monkeypatch.chdir(copy)

    def command(*words):
        done = subprocess.run(
            [sys.executable, "-m", "study_app", *words], capture_output=True, encoding="utf-8"
        )
        return done.stdout + done.stderr

    write_study(folder, "latency_ms = [0, 100]", name="stopwatch")
    assert "latency_ms cannot apply to a stopwatch" in command("check")
    write_study(folder, "latency_ms = [0]", name="stopwatch", session_seconds=0.2)
    assert serve().visit().gets_ready().submits().waits_for_the_end().rates(1, 2).step == "done"
    assert ",rang," in command("export-results")
    assert "Simulated 3" in command("simulate", "--participants", "3")
    assert "Wrote" in command("analyze", "--kind", "simulated")
    [report] = folder.reports.rglob("report.html")
    assert "A stopwatch timed the game." in report.read_text("utf-8")


@pytest.mark.system
@pytest.mark.parametrize("name", ["latency_ms", "weapon", "loss_percent"])
def test_a_games_own_option_keeps_a_name_that_is_also_ours_and_check_says_so(folder, name):
    (folder.path / "catch.py").write_text(re.sub(r"\bfall\b", name, GAME), "utf-8")
    write_study(folder, f"{name} = [0.3, 0.6]", name="catch.py")
    assert f"Names: {name} is an option of catch.py" in run("check").stdout
    plan = load_plan(folder)
    assert [each.game.options[name] for each in plan.treatments] == [0.3, 0.6]
    assert (
        len({(each.network, each.compensation) for each in plan.treatments + plan.practices}) == 1
    )
    run("simulate", "--participants", 2)
    assert {row[name] for row in exported("--kind", "simulated")} == {"0.3", "0.6"}
    said = report_text("--kind", "simulated")
    assert "No network latency was added." in said
    assert "For a requested 0 ms," in said
    assert "dded latency" not in said


def test_an_external_game_has_no_other_rules(folder):
    commands = "[external]\nserver = ['s', '{port}']\nclient = ['c', '{port}']"
    write_study(folder, "latency_ms = [0]", commands, rules_version=7)
    assert "game.rules_version cannot be 7" in run("check").stderr


def test_an_external_game_may_have_the_name_of_a_task_of_ours(folder):
    """A study of release 0.2.0 may have called its game so before there was such a task."""
    folder.study_file.write_text(
        """[game]
        name = "duel"
        [external]
        server = ["s", "{port}", "{mode}"]
        client = ["c", "{port}"]
        [design.factors]
        mode = ["flags", "frags"]""",
        "utf-8",
    )
    plan = load_plan(folder)
    assert (plan.study.seats, plan.study.netcode_options) == (1, set())
    assert [each.game.options for each in plan.practices] == [{"mode": "flags"}]
