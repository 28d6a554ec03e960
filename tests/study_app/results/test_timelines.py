import json
import shutil
from pathlib import Path

import frictionless
import openpyxl
import pytest

from drizzle.match import LOG_FILE, RECORDING_FILE, Recording
from study_app.results import tables
from study_app.results.formats import xlsx_format
from study_app.workflow.people.withdrawal import withdraw
from tests.support.studies import exported, run, write_study

GAME = """
from drizzle import Game, Options

class DiaryOptions(Options, frozen=True):
    key: int = 0

class Diary(Game):
    options = DiaryOptions()

    def on_step(self, world):
        if world.tick == 2:
            world.log("é, at last")
            world.record("=said", text="=1+1", tick=-1, game_tick=7, mixed=True, size=1)
        if world.tick == 9:
            world.record("grew", mixed=3, size=1.5, good=False, latency_ms=None)
        assert world.tick < 10 or self.options.key < 2
"""
SIMULATED = "--kind", "simulated"


def simulates(folder, factors="latency_ms = [200]\ntime_warp = [false, true]\nkey = [1]", more=""):
    (folder.path / "diary.py").write_text(GAME, "utf-8")
    write_study(folder, factors, more, name="diary.py", session_seconds=1)
    return run("simulate", "--participants", 2)


def table(name):
    return json.loads(run("export-results", "--table", name, "--format", "json", *SIMULATED).stdout)


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_a_simulated_study_has_its_events_inputs_and_log(folder, tmp_path, monkeypatch):
    simulates(folder)
    assert (folder.attempt("SIM001", 1, 1) / LOG_FILE).read_text("utf-8") == "tick 2: é, at last\n"

    said, grew, *others = table("events")
    assert len(others) == 6
    assert said == {
        **{"participant": "SIM001", "position": 1, "trial": 1},
        **{"attempt": 1, "status": "completed"},
        **{"latency_ms": 200, "time_warp": said["time_warp"], "game_key": 1},
        **{"entry": 1, "tick": 2, "time_s": 0.067, "event": "=said", "text": "=1+1"},
        **{"game_game_tick": -1, "game_tick": 7, "mixed": "true", "size": 1},
        **{"good": None, "game_latency_ms": None},
    }
    assert (grew["entry"], grew["mixed"], grew["good"], grew["text"]) == (2, "3", False, None)
    as_csv = exported("--table", "events", *SIMULATED)[0]
    assert (as_csv["event"], as_csv["text"], as_csv["game_game_tick"]) == ("'=said", "'=1+1", "-1")

    inputs = table("inputs")
    assert {row["input"] for row in inputs} == {"key", "button"}
    for row in inputs:
        assert row["arrived_tick"] - row["stamped_tick"] == 6
        assert (
            row["applied_tick"] == 1 + row["stamped_tick" if row["time_warp"] else "arrived_tick"]
        )
        assert row["in_play"] == (row["applied_tick"] <= 30)

    run("export-results", "--format", "package", "--output", tmp_path / "out", *SIMULATED)
    report = frictionless.validate(str(tmp_path / "out" / "datapackage.json"))
    assert report.valid, report.flatten(["message"])

    monkeypatch.setattr(xlsx_format, "_SHEET_ROWS", 5)
    run("export-results", "--output", tmp_path / "a.xlsx", *SIMULATED)
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert (book["events"].max_row, book["events 2"].max_row) == (6, 4)
    assert (book["events"]["M2"].value, book["events"]["M2"].data_type) == ("=1+1", "s")


@pytest.mark.system
def test_inputs_are_read_a_game_at_a_time_and_not_at_all_for_the_codebook(
    folder, database, monkeypatch
):
    simulates(folder)
    read, real = [], Recording.read
    monkeypatch.setattr(Recording, "read", lambda file: read.append(file) or real(file))
    with database.read() as tx:
        everything = tables.Tables(tx, folder, "simulated").all()
        assert len(read) == 4  # for the events' fields
        rows = iter(everything["inputs"].rows)
        assert (next(rows)[0], len(read)) == ("SIM001", 5)
        assert (list(rows)[-1][0], len(read)) == ("SIM002", 8)


@pytest.mark.system
def test_a_simulated_game_that_fails_keeps_its_log(folder, database):
    assert "AssertionError" in simulates(folder, "key = [2]").stderr
    assert "at last" in (folder.attempt("SIM001", 1, 1) / LOG_FILE).read_text("utf-8")


@pytest.mark.system
@pytest.mark.parametrize(
    ("policy", "left"), [("keep", {"SIM001", "SIM002"}), ("erase", {"SIM002"})]
)
def test_someone_who_withdrew_is_kept_or_erased_as_in_the_other_tables(
    folder, database, policy, left
):
    simulates(folder, "latency_ms = [0]", f"on_withdrawal = '{policy}'")
    withdraw(database, 1)
    for name in ("attempts", "events", "inputs"):
        assert {row["participant"] for row in table(name)} == left


def test_a_released_study_has_its_inputs_and_no_events_and_a_lost_recording_is_named(folder):
    release = Path(__file__).parents[2] / "released" / "0.1.0"
    shutil.copytree(release / "study", folder.path, dirs_exist_ok=True)
    files = sorted(folder.attempts.glob(f"*/*/{RECORDING_FILE}"))
    counts = [len(Recording.from_bytes(path.read_bytes()).inputs) for path in files]
    inputs = table("inputs")
    assert (len(inputs), {row["pointer_type"] for row in inputs}) == (sum(counts), {None})
    assert table("events") == []

    files[0].unlink()
    files[1].write_bytes(b"cut short")
    assert len(table("inputs")) == sum(counts[2:])
    said = run("export-results", "--table", "inputs", *SIMULATED).stderr
    assert [str(path.parent) in said for path in files[:3]] == [True, True, False]
