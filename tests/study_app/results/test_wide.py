import sys

import openpyxl
import pyreadstat
import pytest
from msgspec import structs

from study_app.results.tables import TABLES
from tests.support.actors import COMPLETED
from tests.support.designs import begins, write_design
from tests.support.sharing import made_once
from tests.support.studies import exported, run

WHY = "[[questions.session]]\nname = 'why'\ntext = 'Why?'\ntype = 'text'"


@pytest.fixture
@made_once
def played(folder, visit):
    """One in each group, with each latency twice, and one who only consented."""
    factors = "latency_ms = [0, 100]\ntime_warp = [false, true]\naim_assist = [0.5]"
    write_design(folder, "between = ['time_warp']\nrepetitions = 2\norder = 'listed'", factors, WHY)
    for start in (0, 10):
        person = begins(visit())
        for n in range(4):
            person.plays(structs.replace(COMPLETED, score=start + n)).rates(
                n, 0, q_why=f"secret {n}"
            )
    visit().consents()


def test_wide_has_a_row_a_person_and_the_mean_of_each_condition(played):
    rows, long = exported("--wide"), exported()
    assert [row["participant"] for row in rows] == ["P001", "P002", "P003"]
    for row in rows[:2]:
        for latency in ("0", "100"):
            own = [
                r
                for r in long
                if (r["participant"], r["latency_ms"]) == (row["participant"], latency)
            ]
            assert row["time_warp"] == own[0]["time_warp"]
            assert (
                float(row[f"score_latency_ms_{latency}"]) == sum(float(r["score"]) for r in own) / 2
            )
            assert row[f"q_why_latency_ms_{latency}"] == ";".join(r["q_why"] for r in own)
    assert (rows[0]["consistency_latency_ms_0"], rows[2]["score_latency_ms_0"]) == ("0", "")
    described = [row["column"] for row in exported("--table", "codebook") if row["table"] == "wide"]
    assert described == list(rows[0])


def test_wide_in_other_formats_and_anonymous(played, tmp_path):
    rows = exported("--wide", "--anonymous")
    assert [row["participant"] for row in rows] == [
        row["participant"] for row in exported("--table", "participants", "--anonymous")
    ]
    assert "score_latency_ms_0" in rows[0] and "secret" not in str(rows) and "P00" not in str(rows)
    run("export-results", "--wide", "--output", tmp_path / "a.sav")
    about = pyreadstat.read_sav(tmp_path / "a.sav")[1]
    assert about.column_names_to_labels["score_latency_ms_100"] == "Score, added latency 100 ms"
    run("export-results", "--wide", "--output", tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").sheetnames[0] == "wide"
    assert (
        "cannot go with --table trials"
        in run("export-results", "--wide", "--table", "trials").stderr
    )


def test_an_unknown_ending_is_an_error_unless_the_format_is_named(folder, tmp_path):
    result = run("export-results", "--output", tmp_path / "a.dta")
    assert (result.exit_code, "No format has the ending .dta" in result.stderr) == (1, True)
    assert not (tmp_path / "a.dta").exists()
    for options in (
        ["--output", tmp_path / "a.txt", "--format", "csv"],
        ["--output", tmp_path / "a"],
    ):
        assert run("export-results", *options).exit_code == 0


def test_the_dashboard_offers_every_table_and_says_how_to_get_spss(experimenter, monkeypatch):
    html = experimenter.opens("/dashboard").html
    for name in (*list(TABLES)[1:], "codebook"):
        assert f"table={name}" in html
        assert experimenter.opens(f"/dashboard/results.csv?table={name}").status == 200
    assert experimenter.opens("/dashboard/results.sav").transport.data.startswith(b"$FL2")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    assert "results.sav" in html
    html = experimenter.opens("/dashboard").html
    assert ("results.sav" in html, "[spss]" in html) == (False, True)
    assert "[spss]" in experimenter.opens("/dashboard/results.sav").html
    assert experimenter.status == 409
    assert "[spss]" in run("export-results", "--format", "sav").stderr
