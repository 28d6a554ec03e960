import io
import shutil
import zipfile

import pytest

from study_app.analysis import publish
from study_app.analysis.report.document import Report
from study_app.workflow.experimenter import changes
from study_app.workflow.people import withdrawal
from tests.support.sharing import made_once
from tests.support.studies import run, write_study


@pytest.fixture(autouse=True)
def small_reports(monkeypatch):
    """The supplement is one small table for each person, which takes no time to make."""

    def small_report(data, analysis, looks):
        report = Report("Small", simulated=False)
        for code in {row["participant"] for row in data.sessions}:
            report.say(report.supplement.table(code, "Scores.", ["Who"], [[code]]))
        return report

    monkeypatch.setattr(publish, "study_report", small_report)


@pytest.fixture(autouse=True)
@made_once
def two_people(folder, visit):
    write_study(folder, "latency_ms = [0]", "on_withdrawal = 'erase'")
    for _ in range(2):
        visit().gets_ready().finishes()


def names(folder):
    return {path.name for path in folder.rglob("*") if path.is_file()}


ONLY_THE_FIRST = {"p001.csv", "p001.tex"} | {
    f"{name}.{form}" for name in ("report", "supplement") for form in ("html", "tex", "docx")
}


def test_a_report_replaces_the_last_one_and_leaves_the_users_files(database, tmp_path):
    output = tmp_path / "paper"
    run("analyze", "--output", output)
    for name in ("draft.tex", "tables/mine.csv", "tables/p002.txt", "figures/photo.png"):
        (output / name).touch()
    changes.exclude(database, 2, "ill")
    run("analyze", "--output", output)
    assert names(output) == ONLY_THE_FIRST | {"draft.tex", "mine.csv", "p002.txt", "photo.png"}


def test_an_edited_word_file_and_a_script_of_the_users_are_kept(tmp_path):
    (tmp_path / "report.tex").write_text("my own", "utf-8")
    assert "report-yours-1.tex" in run("analyze", "--output", tmp_path).stderr
    assert "yours" not in run("analyze", "--output", tmp_path).stderr
    (tmp_path / "supplement.docx").write_text("shortened", "utf-8")
    for text in ("filled in", "filled in again"):
        (tmp_path / "report.docx").write_text(text, "utf-8")
        run("analyze", "--output", tmp_path)
    kept = {path.name: path.read_text("utf-8") for path in tmp_path.glob("*yours*")}
    assert kept == {
        "report-yours-1.tex": "my own",
        "report-yours-1.docx": "filled in",
        "supplement-yours-1.docx": "shortened",
        "report-yours-2.docx": "filled in again",
    }


def test_an_outdated_report_is_marked_and_older_runs_leave_nothing(folder, database, experimenter):
    pages = "/dashboard/results", "/dashboard/report", "/dashboard/report/supplement"
    run("analyze")
    assert not any("out of date" in experimenter.opens(path).html for path in pages)
    assert f'href="{pages[2]}?kind=real#table-p001"' in experimenter.opens(pages[1]).html
    assert f'href="{pages[1]}?kind=real"' in experimenter.opens(pages[2]).html
    changes.exclude(database, 2, "ill")
    assert all("out of date" in experimenter.opens(path).html for path in pages)
    stray = folder.report("real") / "tables" / "from-long-ago.csv"
    stray.touch()
    sent = experimenter.opens("/dashboard/report.zip").transport
    assert "outdated" in sent.headers["Content-Disposition"]
    assert len(zipfile.ZipFile(io.BytesIO(sent.data)).namelist()) == 10
    run("analyze")
    assert names(folder.report("real")) == ONLY_THE_FIRST
    assert not any("out of date" in experimenter.opens(path).html for path in pages)


def test_all_else_that_a_report_shows_outdates_it_too(folder, visit, experimenter):
    def edit(line):
        folder.study_file.write_text(f"{line}\n{folder.study_file.read_text('utf-8')}", "utf-8")

    def is_outdated():
        return "out of date" in experimenter.opens("/dashboard/results").html

    for change in (
        lambda: edit("labels.score = 'Points'"),
        lambda: edit("base_lag_ms = 30"),
        lambda: visit().submits().submits(decline="yes"),
    ):
        run("analyze")
        edit("# A comment changes nothing.")
        assert not is_outdated()
        change()
        assert is_outdated()


@pytest.mark.parametrize("moment", ["read_study", "replace_report", "half way"])
@pytest.mark.parametrize("elsewhere", [False, True])
def test_someone_erased_meanwhile_is_not_in_it(
    folder, database, monkeypatch, tmp_path, moment, elsewhere
):
    name = "read_study" if moment == "read_study" else "replace_report"
    real = getattr(publish, name)

    def then_erase(*arguments):
        monkeypatch.setattr(publish, name, real)
        result = real(*arguments)
        withdrawal.withdraw(database, 2)
        if moment == "half way":
            raise FileNotFoundError
        return result

    monkeypatch.setattr(publish, name, then_erase)
    output = tmp_path / "paper" if elsewhere else folder.report("real")
    assert run("analyze", "--output", output).exit_code == 0
    assert names(output) == ONLY_THE_FIRST


def test_a_report_that_outlasted_an_erasure_is_not_served(database, experimenter, monkeypatch):
    run("analyze")
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "rmtree", lambda *_, **__: None)  # as if a file were held open
        withdrawal.withdraw(database, 2)
    for path in ("/dashboard/report", "/dashboard/report/supplement", "/dashboard/report.zip"):
        assert experimenter.opens(path).status == 404
