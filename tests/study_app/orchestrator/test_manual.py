"""A manual game's commands, run by a served study. `box.py` stands in for a lab's delay box."""

import signal
import sys

import pytest

from drizzle.hosting import ManualProcess
from drizzle.hosting.manual.commands import SetUpError, run_command
from drizzle.hosting.manual.rig import Rig
from drizzle.hosting.manual.spec import ManualSpec
from drizzle.match import read_result
from tests.support.studies import exported, run, stored, write_study
from tests.support.waiting import eventually

BOX = """
import json, pathlib, sys
word = sys.argv[1]
with open("box.log", "a") as log:
    print(word, file=log)
fault = pathlib.Path("fault")
if fault.exists() and fault.read_text() == word:
    fault.unlink()
    sys.exit("The box does not answer.")
if word == "off":
    pathlib.Path(sys.argv[2]).write_text(json.dumps({"score": 7, "laps": 2}))
"""


def write_box_study(folder, **game):
    (folder.path / "box.py").write_text(BOX, "utf-8")
    box = [sys.executable, "box.py"]
    commands = {"before": [*box, "{latency_ms}"], "after": [*box, "off", "{results}"]}
    write_study(folder, "latency_ms = [731]", name="manual", **commands, **game)


def told_to_the_box(folder):
    log = folder.path / "box.log"
    return log.read_text("utf-8").split() if log.exists() else []


def plays(person):
    person.submits()
    eventually(lambda: person.game_state()["state"] == "playing")


def test_a_command_seems_to_take_as_long_as_in_its_slowest_condition(tmp_path):
    runs = ("0", 0.1), ("200", 2.5), ("0", 0.3), ("200", 1.1)
    assert [Rig(tmp_path).even_time_s(["box"], {"lag": lag}, s) for lag, s in runs] == [1, 3, 3, 2]


def spec_in(folder, **fields):
    places = dict.fromkeys(["ticket", "folder", "working_folder"], str(folder))
    return ManualSpec(waits_for_word=False, seed=1, countdown_seconds=0, **places, **fields)


def test_a_command_that_hangs_is_stopped(tmp_path):
    hangs = [sys.executable, "-Sc", "import time; time.sleep(600)"]
    spec = spec_in(tmp_path, before=hangs, after=[], values={}, seconds=1, limit_s=0.05)
    with pytest.raises(SetUpError) as caught:
        run_command("before", spec, tmp_path)
    assert caught.value.reason == "command_hung"


@pytest.mark.system
def test_a_failed_after_is_tried_again_before_another_condition_and_a_score_must_be_a_number(
    tmp_path,
):
    (tmp_path / "box.py").write_text(BOX.replace('"score": 7', '"score": "1,200"'), "utf-8")
    (tmp_path / "fault").write_text("off", "utf-8")
    rig, box, reasons = Rig(tmp_path / "rig"), [sys.executable, "-S", "box.py"], []
    for lag in ("731", "0"):
        before, after = [*box, "{lag}"], [*box, "off", "{results}"]
        spec = spec_in(tmp_path, before=before, after=after, values={"lag": lag}, seconds=0)
        ManualProcess(rig, spec).wait()
        reasons.append(read_result(tmp_path).reason)
    assert (tmp_path / "box.log").read_text("utf-8").split() == ["731", "off", "off", "0", "off"]
    assert reasons == ["command_crashed", "bad_results"]
    assert not (rig.fault or rig.failed or rig.owed)


@pytest.mark.system
def test_a_failure_of_either_command_stops_the_game_and_only_the_experimenter_learns_why(
    folder, serve
):
    write_box_study(folder, session_seconds=0.1)
    served = serve()
    assert run("rehearse", "--participants", 2, "--url", served.url).exit_code == 0
    ratings = [int(row["responsiveness"]) for row in exported("--kind", "simulated")]
    assert len(ratings) == 2
    assert max(ratings) < 4  # They felt the 731 ms.
    person, experimenter = served.visit().gets_ready(), served.visit().logs_in(served.password)
    for word, role in (("731", "before"), ("off", "after")):
        (folder.path / "fault").write_text(word, "utf-8")
        assert "could not run properly" in person.submits().waits_for_the_end().html
        assert f"game.{role} exited with status 1." in experimenter.reloads().html
        assert "The box does not answer." in experimenter.html
    assert "may still be set" in experimenter.html
    assert person.submits().waits_for_the_end().rates(1, 2).step == "done"
    assert "may still be set" not in experimenter.reloads().html
    assert told_to_the_box(folder) == ["731", "off"] * 3
    assert not any("box does not" in html for _, html in person.seen)
    [row] = exported()
    assert (row["score"], row["laps"], row["rtt_method"]) == ("7", "2", "not_measured")
    assert (row["flags"], row["backend"]) == ("retried", "")


@pytest.mark.system
def test_one_plays_at_a_time_and_the_box_is_switched_off_however_a_game_ends(folder, serve):
    write_box_study(folder, session_seconds=600)
    served = serve()
    first, second = (served.visit().gets_ready() for _ in range(2))
    plays(first)
    assert second.submits().game_state() == {"state": "waiting", "place": 1}
    first.opens("/withdraw").submits()
    eventually(lambda: second.game_state()["state"] == "playing")
    assert told_to_the_box(folder) == ["731", "off", "731"]

    served.kill_everything()
    served = serve()
    eventually(lambda: told_to_the_box(folder) == ["731", "off"] * 2)

    plays(served.visit().gets_ready())
    served.process.send_signal(signal.SIGINT)
    served.process.wait()
    eventually(lambda: told_to_the_box(folder) == ["731", "off"] * 3 and not folder.rig.owed)
    assert [each.end_reason for each in stored(folder)] == ["withdrawn", *["server_stopped"] * 2]
