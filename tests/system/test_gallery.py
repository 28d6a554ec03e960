"""Each study of the gallery, from an empty folder to a report."""

import re
from unittest import mock

import docx
import pytest

from study_app.analysis.output.report_folder import PAGE
from study_app.analysis.report import document
from tests.support.chromium import open_chromium
from tests.support.gallery import GALLERY, Walker, copy_study, shorten
from tests.support.plans import LOWER, hypothesis
from tests.support.reports import _blank, text_of
from tests.support.studies import exported, run, stored

pytestmark = pytest.mark.system


def succeeds(*arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def assert_is_short(output):
    """In each of its three formats. LaTeX's commands count as words, so its count is too high."""
    page, word = output / PAGE, docx.Document(output / "report.docx")
    latex = (output / "report.tex").read_text("utf-8").partition(r"\begin{document}")[2]
    in_word = " ".join(each.text for each in word.element.xpath("//w:p"))
    for text, tables in (
        (text_of(page).replace(" | ", " "), page.read_text("utf-8").count("<table>")),
        (in_word, len(word.tables)),
        (re.sub(r"[~&]|\\\\", " ", latex), latex.count(r"\begin{table}")),
    ):
        assert 500 < len(text.split()) <= 1500 and 1 <= tables <= 4


def assert_is_short_with_a_plan(folder):
    before = folder.study_file.read_text("utf-8")
    plan = LOWER + hypothesis("consistency", "latency_ms:time_warp")
    plan += hypothesis("responsiveness", compare=[0, 100], expect="same", margin=0.5)
    folder.study_file.write_text(f"{before}\n{plan}", "utf-8")
    with mock.patch.object(document, "draw", _blank):
        succeeds("analyze", "--kind", "simulated")
    assert "H3" in text_of(folder.report("simulated") / PAGE)
    assert_is_short(folder.report("simulated"))
    folder.study_file.write_text(before, "utf-8")


@pytest.mark.parametrize("source", GALLERY, ids=lambda path: path.name)
def test_it_is_checked_simulated_played_and_reported(source, folder, request):
    copy_study(source, folder)
    if "divert" in folder.study_file.read_text("utf-8"):
        request.getfixturevalue("namespace")
    assert "ready" in succeeds("check")

    shorten(folder)
    is_passed_over = "no scores" in succeeds("simulate", "--participants", 4)
    assert is_passed_over == ("own-web-game" in source.name)
    assert all(bool(row["score"]) != is_passed_over for row in exported("--kind", "simulated"))
    simulated = exported("--kind", "simulated", "--table", "participants")
    assert [row["participant_status"] for row in simulated] == ["finished"] * 4
    succeeds("analyze", "--kind", "simulated")
    page = folder.report("simulated") / PAGE
    assert "Methods" in page.read_text("utf-8")
    if source.name == "01-latency-and-warp":  # It is the default study.
        assert_is_short(page.parent)
        assert_is_short_with_a_plan(folder)

    def has_played():
        return any(
            each.status == "completed" and each.backend != "virtual" for each in stored(folder)
        )

    url = request.getfixturevalue("serve")().url
    # One study has a network of its own, so each gets its own browser. The walk ends while the page
    # is moving on. Closing only a context can then hang, but closing a browser ends by force.
    with open_chromium() as browser:
        page, errors = browser.new_page(viewport={"width": 1280, "height": 900}), []
        page.on("pageerror", lambda error: errors.append(error))
        Walker(page).walk(f"{url}?PROLIFIC_PID={'a' * 24}", has_played)
    assert not errors
