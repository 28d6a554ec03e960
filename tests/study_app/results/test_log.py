import json

import openpyxl
import pytest

from study_app.results.tables import TABLES
from study_app.storage.models import Participant
from study_app.workflow.experimenter import changes
from study_app.workflow.people import withdrawal
from tests.support.studies import exported, run, write_study

pytestmark = pytest.mark.both_databases


def test_the_log_is_exported_as_text_for_one_kind_and_without_erased_details(
    folder, database, visit, tmp_path
):
    write_study(folder, more="on_withdrawal = 'erase'")
    for who, notes in enumerate(["=1+1", "private"], 1):
        visit().consents()
        changes.write_notes(database, who, notes)
    withdrawal.withdraw(database, 2)
    with database.write() as tx:
        changes.log(tx, "came back", tx.get(Participant, 2), "private")
    changes.switch(database, "closed", True)

    rows = json.loads(run("export-results", "--table", "log", "--format", "json").stdout)
    assert [(row["participant"], row["detail"]) for row in rows] == [
        ("P001", "=1+1"),
        *[("P002", None)] * 3,
        (None, None),
    ]
    assert exported("--table", "log")[0]["detail"] == "'=1+1"
    assert [r["action"] for r in exported("--table", "log", "--kind", "pilot")] == [
        "closed enrolment"
    ]
    run("export-results", "--output", tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert (book["log"]["E2"].value, book["log"]["E2"].data_type) == ("=1+1", "s")
    assert [row[1] for row in book["codebook"].values if row[0] == "log"] == list(rows[0])


def test_any_one_table_is_the_same_as_in_the_package(folder, visit, experimenter, tmp_path):
    write_study(folder)
    visit().gets_ready().finishes()
    run("export-results", "--format", "package", "--output", tmp_path / "all")
    for name in TABLES:
        run("export-results", "--table", name, "--output", tmp_path / "one.csv")
        expected = (tmp_path / "all" / f"{name}.csv").read_bytes()
        assert (tmp_path / "one.csv").read_bytes() == expected
        assert experimenter.opens(f"/dashboard/results.csv?table={name}").transport.data == expected
    refused = run("export-results", "--table", "log", "--output", tmp_path / "a.xlsx")
    assert (refused.exit_code, "holds every table" in refused.stderr) == (1, True)
