"""The people and the cells that an anonymous export leaves out."""

import io
import json
import zipfile

import frictionless
import pytest

from study_app.design.compiling.studyfile import load_plan
from study_app.workflow.experimenter import changes
from study_app.workflow.people.withdrawal import withdraw
from tests.support.actors import COMPLETED, DEMOGRAPHICS
from tests.support.browser_games import PROBE, plays_trial, write_game, write_game_study
from tests.support.sharing import made_once
from tests.support.studies import exported, run, write_study

ITEMS = """
[[questions.before]]
name = "who"
text = "Who?"
type = "number"
[[consent.items]]
name = "share"
text = "My data may be published."
required = false
[[consent.items]]
name = "news"
text = "Send me the results."
required = false
"""
WAIVED = "Needed_To_Publish = false\n"


@pytest.fixture
@made_once
def people(folder, database, visit):
    """The first ticks both boxes. So does the last, who withdraws."""
    write_study(folder, "latency_ms = [0]", ITEMS)
    for who, boxes in enumerate([("share", "news"), ("share",), (), ("share", "news")], 1):
        person = visit().opens("/").submits()
        person.submits(**{f"consent_{each}": "yes" for each in boxes})
        person.submits(**DEMOGRAPHICS, q_who=who).submits().plays(COMPLETED).rates(3, 3)
        changes.write_notes(database, who, "a note")
    withdraw(database, 4)


def published():
    return sorted(row["q_who"] for row in exported("--anonymous"))


@pytest.mark.both_databases
@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_whoever_withdrew_or_left_a_box_empty_is_in_no_table_and_is_counted(people, tmp_path):
    assert (len(exported()), published()) == (4, ["1"])
    said = run("export-results", "--anonymous", "--output", tmp_path / "a.zip").stderr
    assert (
        "Left out: 1 who did not tick consent_news, 1 who did not tick consent_share, "
        "1 who withdrew." in said
    )
    with zipfile.ZipFile(tmp_path / "a.zip") as package:
        package.extractall(tmp_path / "a")
    lines = {each.stem: each.read_text("utf-8").splitlines() for each in tmp_path.glob("a/*.csv")}
    for name in ("sessions", "attempts", "participants", "log", "trials", "wide"):
        assert len(lines[name]) == 2, name
    assert lines["left_out"][-1] == "withdrew,1"
    report = frictionless.validate(str(tmp_path / "a/datapackage.json"))
    assert report.valid, report.flatten(["message"])


def test_a_box_can_be_declared_not_needed_at_any_time_and_makes_no_new_version(folder, people):
    before = load_plan(folder).study
    write_study(folder, "latency_ms = [0]", ITEMS + WAIVED)
    after = load_plan(folder).study
    assert (after.version, after.consent_version) == (before.version, before.consent_version)
    assert published() == ["1", "2"]
    assert "needed_to_publish" not in exported("--table", "versions")[0]["settings"]
    for text in ("", "not a study file"):
        folder.study_file.write_text(text, "utf-8")
        assert published() == ["1"]


def test_nobody_may_be_left(database, people):
    withdraw(database, 1)
    result = run("export-results", "--anonymous")
    assert (len(result.stdout.splitlines()), "Nobody is left" in result.stderr) == (1, True)


def test_a_value_that_is_not_true_or_false_is_refused(folder):
    write_study(folder, more=ITEMS + "needed_to_publish = 'maybe'")
    assert "needed_to_publish cannot be" in (said := run("check").output)
    assert "true or false" in said


def test_nothing_is_left_that_was_typed_or_that_describes_the_screen(folder, visit):
    write_game_study(folder, "frame_cap_fps = [0, 20]")
    keys = ["KeyZ", "Digit7", "Numpad7", "Period", "ArrowUp", "Space"]
    log = {
        "inputs": [[9, 1, "key", key, True] for key in keys] + [[9, 1, "move", None, None, 617, 9]],
        "events": [[1, "SECRET", {"points": 5}], [2, "field", {"width_px": 1234}]],
        "frames_ms": [1000 * each / 165 for each in range(9)],
        "refreshes_ms": [1000 / 165] * 50,
        "asked_refreshes": 100,
    }
    person = visit().gets_ready()
    for reason in ("SECRET", "time_limit"):
        plays_trial(person, reason=reason, **log).rates(3, 3)

    def package(*options):
        result = run("export-results", "--format", "package", *options)
        with zipfile.ZipFile(io.BytesIO(result.stdout_bytes)) as archive:
            texts = {name: archive.read(name).decode() for name in archive.namelist()}
        return texts, result.stderr

    telling = ["SECRET", *keys[:4], ",1234", ",617.0"]
    whole, (public, said) = "".join(package()[0].values()), package("--anonymous")
    assert [each for each in telling if each in whole] == telling
    assert [each for each in telling if each in "".join(public.values())] == []
    assert "inputs,key,names of keys that could spell something,8" in public["removed.csv"]
    assert "8 of inputs.key" in said

    def table(name):
        return json.loads(
            run("export-results", "--anonymous", "--format", "json", "--table", name).stdout
        )

    assert {row["key"] for row in table("inputs")} == {None, "ArrowUp", "Space"}
    assert [row["points"] for row in table("events")] == [5, None] * 2
    sessions = table("sessions")
    assert [row["end_reason"] for row in sessions] == [None, "time_limit"]
    rates = {row["frame_cap_fps"]: row["planned_frame_rate_fps"] for row in sessions}
    assert rates == {0: None, 20: 20}
    assert all(bool(row["frame_rate_fps"]) == bool(row["frame_cap_fps"]) for row in sessions)


def test_a_factor_with_the_name_of_such_a_column_stays(folder, visit):
    options = "[game.options]\nkey = 'a'\nwidth_px = 1"
    write_game_study(folder, "key = ['a']\nwidth_px = [9]", options)
    plays_trial(visit().gets_ready(), inputs=[[9, 1, "key", "KeyZ", True]])
    [session], [press] = exported("--anonymous"), exported("--anonymous", "--table", "inputs")
    assert (session["key"], session["width_px"]) == ("a", "9")
    assert (press["game_key"], press["key"]) == ("a", "")


def test_a_games_own_frame_cap_is_not_taken_for_ours(folder, visit):
    write_game(folder, PROBE.replace("options.speed", "options.frame_cap_fps"))
    write_game_study(folder, "frame_cap_fps = [20]", "[game.options]\nframe_cap_fps = 20")
    frames_ms = [1000 * each / 165 for each in range(9)]
    plays_trial(visit().gets_ready(), frames_ms=frames_ms).rates(3, 3)
    assert exported()[0]["frame_rate_fps"]
    assert not exported("--anonymous")[0]["frame_rate_fps"]
