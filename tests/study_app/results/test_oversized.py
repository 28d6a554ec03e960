"""What is too large for a format is kept whole, and no attempt can break an export."""

import json
import sys

import openpyxl
import pyreadstat
import pytest
from openpyxl.utils.escape import unescape

from study_app.results.columns.game_names import MOST_COLUMNS
from study_app.results.formats import xlsx_format
from study_app.storage.models import Attempt
from study_app.workflow.experimenter import changes
from tests.support.browser_games import plays_trial, write_game_study
from tests.support.studies import exported, run, write_study


def records(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("text", ["=a b" * 20_000, "🙂" * 17_000, "a\x01" * 5000], ids=len)
def test_a_text_that_is_too_long_for_a_cell_is_whole_in_another_sheet(
    folder, database, visit, tmp_path, text
):
    write_study(folder)
    for number, notes in enumerate(["b" * 32_767, text], 1):
        visit().consents()
        changes.write_notes(database, number, notes)
    assert "long texts" in run("export-results", "--output", tmp_path / "a.xlsx").stderr
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert records(book["participants"])[0]["notes"] == "b" * 32_767
    parts = [row for row in records(book["long texts"]) if row["sheet"] == "participants"]
    assert "".join(unescape(row["text"]) for row in parts) == text
    assert "The whole text is in the sheet" in book["participants"][parts[0]["cell"]].value
    assert max(len(row["text"].encode("utf-16-le")) for row in parts) <= 2 * 32_767
    assert book.sheetnames[-1] == "long texts"


def test_a_text_that_is_too_long_for_spss_goes_on_in_another_variable(
    folder, database, visit, tmp_path
):
    write_study(folder)
    visit().consents()
    changes.write_notes(database, 1, text := "é" * 20_000)
    run("export-results", "--table", "participants", "--output", tmp_path / "a.sav")
    frame, _ = pyreadstat.read_sav(tmp_path / "a.sav")
    assert frame["notes"][0] + frame["notes_part2"][0] == text


def test_a_table_that_is_too_wide_goes_on_in_another_sheet(folder, visit, tmp_path, monkeypatch):
    write_study(folder)
    visit().consents()
    [whole] = exported("--table", "participants")
    monkeypatch.setattr(xlsx_format, "_SHEET_COLUMNS", len(whole) - 1)
    run("export-results", "--output", tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    [left], [right] = records(book["participants"]), records(book["participants (2)"])
    assert (list(left | right), right["participant"]) == (list(whole), "P001")


def test_names_that_a_game_makes_up_share_one_column(folder, database, visit, tmp_path):
    write_game_study(folder, "input_lag_ms = [0]")
    made_up = {f"t{number}": number for number in range(3 * MOST_COLUMNS)}
    usual = [[1, "shot", {"error": 2}]]
    wild = [[2, name, {name: value, "n": 1}] for name, value in made_up.items()]
    for events in (wild + usual, usual):
        plays_trial(visit().gets_ready(), events=events, metrics={"hits": 4}).rates(3, 3)
    with database.write() as tx:  # as an external game may give them
        tx.get(Attempt, 1).metrics = {"hits": 4} | made_up

    events, sessions = exported("--table", "events"), exported()
    assert list(events[0])[-4:] == ["event", "other_fields", "error", "n"]
    shared = [json.loads(row["other_fields"]) for row in events if row["other_fields"]]
    assert shared == [{name: value} for name, value in made_up.items()]
    assert [row["hits"] for row in sessions] == ["4", "4"]
    assert (json.loads(sessions[0]["other_metrics"]), sessions[1]["other_metrics"]) == (made_up, "")
    codebook = exported("--table", "codebook")
    assert not [row for row in codebook if "t599" in row["column"] + row["description"]]
    assert "t599" not in run("export-results", "--anonymous").stdout


def test_one_attempt_cannot_take_the_columns_of_the_others(folder, visit):
    write_game_study(folder, "input_lag_ms = [0]")
    wild = [[2, "hit", {f"t{number}": 1}] for number in range(MOST_COLUMNS)] * 3
    for events in (wild, *[[[1, "shot", {"error": 2}]]] * 2):
        plays_trial(visit().gets_ready(), events=events)
    names = list(exported("--table", "events")[0])
    assert (len(names[names.index("other_fields") + 1 :]), names[-1]) == (MOST_COLUMNS, "error")


@pytest.mark.parametrize("design", ["trials = 2", "repetitions = 2"])
def test_the_largest_number_has_a_mean(folder, visit, design):
    write_game_study(folder, "input_lag_ms = [0]", f"[design]\n{design}")
    person = visit().gets_ready()
    for _ in range(2):
        if plays_trial(person, metrics={"best": sys.float_info.max}).step != "play":
            person.rates(3, 3)
    assert float(exported("--wide")[0]["best"]) == sys.float_info.max
