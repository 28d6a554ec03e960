import io
import json
import time
import zipfile
from datetime import UTC, datetime, timedelta

import frictionless
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from openpyxl.utils.escape import unescape

from study_app.results.tables import TABLES
from tests.support.actors import COMPLETED
from tests.support.sharing import made_once
from tests.support.studies import QUESTIONS, exported, run, write_study

pytestmark = pytest.mark.both_databases

TEXTS = ['=1+1, "é"\n第二行 🙂', "'@x", "  spaced _x0041_ \x0b", "#N/A"]


@pytest.fixture
@made_once
def people(folder, visit):
    """Four who finished, each with an awkward text; one half way; and one who only consented."""
    write_study(folder, more=QUESTIONS)
    for text in TEXTS:
        person = visit().gets_ready(q_devices=['-a "console"', "Téléphone"], q_hours="0")
        person.plays(COMPLETED).rates(0, 5, q_fun=-3).plays(COMPLETED).rates(5, 0, q_fun=0)
        assert "Anything &lt;b&gt;" in person.html
        assert person.submits(q_comment=text.replace("\n", "\r\n")).step == "done"
    visit().gets_ready(q_devices="PC", q_hours="2.5").is_interrupted()
    visit().consents()


@pytest.fixture
def results(people):
    return json.loads(run("export-results", "--format", "json").stdout)


def test_the_export_is_what_was_entered_cell_for_cell(results):
    columns = ("responsiveness", "consistency", "q_fun", "q_hours", "q_hand", "q_devices")
    assert [[row[name] for name in columns] for row in results[:2]] == [
        [0, 5, -3, 0, None, '-a "console";Téléphone'],
        [5, 0, 0, 0, None, '-a "console";Téléphone'],
    ]
    assert [row["q_comment"] for row in results[:8:2]] == TEXTS
    assert [row["participant_status"] for row in results[7:]] == ["finished", "active", "active"]
    assert "P006" in run("export-results").stderr


def test_pandas_reads_back_every_value_and_no_text_is_a_formula(results, tmp_path):
    run("export-results", "--output", tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    frame = pd.read_csv(tmp_path / "a.csv", keep_default_na=False, na_values=[""])
    assert not frame["q_comment"].dropna().str.match("[=@+-]").any()
    for name in ("q_comment", "q_devices"):
        frame[name] = frame[name].str.replace(r"^'(?=[' \n]*[-=+@\t\r])", "", regex=True)
    read = frame.astype(object).where(frame.notna(), None).to_dict("records")
    assert read == [{k: None if v == "" else v for k, v in row.items()} for row in results]


def test_openpyxl_reads_back_every_value(results, tmp_path):
    run("export-results", "--output", tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert book.sheetnames == [
        "sessions",
        "attempts",
        "participants",
        "versions",
        "log",
        "events",
        "inputs",
        "trials",
        "comparisons",
        "wide",
        "codebook",
    ]
    header, *rows = book["sessions"].rows
    assert not [cell for row in rows for cell in row if cell.data_type in "fe"]
    read = [[unescape(c.value) if c.data_type == "s" else c.value for c in row] for row in rows]
    assert [cell.value for cell in header] == list(results[0])
    assert read == [[None if value == "" else value for value in row.values()] for row in results]
    assert book["participants"].max_row == 7


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_frictionless_accepts_the_package_and_would_notice_a_fault(results, tmp_path, experimenter):
    experimenter.submits("/switch/closed").opens("/dashboard/participants/1")
    experimenter.submits("/notes", text=TEXTS[0])
    run("export-results", "--format", "package", "--output", tmp_path / "out")
    descriptor = str(tmp_path / "out" / "datapackage.json")
    report = frictionless.validate(descriptor)
    assert (report.valid, len(report.tasks)) == (True, 11), report.flatten(["message"])
    codebook = pd.read_csv(tmp_path / "out" / "codebook.csv")
    assert list(codebook[codebook.table == "sessions"].column) == list(results[0])
    assert codebook.description.notna().all()
    sessions = tmp_path / "out" / "sessions.csv"
    with zipfile.ZipFile(
        io.BytesIO(experimenter.opens("/dashboard/results.zip").transport.data)
    ) as got:
        assert got.read("sessions.csv") == sessions.read_bytes()
    sessions.write_bytes(sessions.read_bytes().replace(b"P001,1,", b"P001,one,"))
    assert not frictionless.validate(descriptor).valid


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="The time zone cannot be changed here")
def test_times_are_utc_with_an_offset_whatever_the_local_zone(folder, visit, monkeypatch):
    write_study(folder)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "XXX-9")
        time.tzset()
        visit().gets_ready().finishes()
        row = exported()[0]
    time.tzset()
    for name in ("consented_at", "requested_at", "rated_at"):
        assert row[name].endswith("+00:00")
        assert abs(datetime.fromisoformat(row[name]) - datetime.now(UTC)) < timedelta(hours=1)
    assert row["duration_s"] == "10.0"


def test_spss_gets_every_value_with_its_labels(results, tmp_path):
    run("export-results", "--output", tmp_path / "a.SAV")
    frame, about = pyreadstat.read_sav(tmp_path / "a.SAV")
    assert list(frame) == list(results[0])
    assert list(frame.q_comment[:8:2]) == TEXTS
    assert (list(frame.responsiveness[:2]), list(frame.q_fun[:2])) == ([0, 5], [-3, 0])
    titles, words = about.column_names_to_labels, about.variable_value_labels
    assert (titles["latency_ms"], titles["q_fun"]) == ("Added latency (ms)", "Fun?")
    assert all(titles.values())
    assert (words["time_warp"], words["q_fun"]) == ({0: "off", 1: "on"}, {-3: "none"})
    assert words["gender"][frame.gender[0]] == "other"
    for table in (*TABLES, "codebook"):
        run("export-results", "--table", table, "--output", tmp_path / "b.sav")
        assert len(pyreadstat.read_sav(tmp_path / "b.sav")[0]) == len(exported("--table", table))
