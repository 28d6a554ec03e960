import itertools
import json
import re
from unittest import mock

import docx
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from study_app.analysis.files import FileOptions, read_file
from study_app.analysis.inference.everything import analyse_everything
from study_app.analysis.output.jobs import Looks, job_lock
from study_app.analysis.report.figures import means as plots
from study_app.analysis.report.writers import word as word_writer
from study_app.storage.folder import is_held
from study_app.workflow.experimenter import changes, redo
from study_app.workflow.people import withdrawal
from tests.support.reports import report_text, report_texts, texts_in, write_table
from tests.support.studies import QUESTIONS, run, write_study
from tests.support.waiting import eventually


def test_a_report_follows_the_study_names_who_is_left_out_and_marks_bots(folder, database):
    factors = "latency_ms = [0, 200]\ntime_warp = [false, true]\njitter_ms = [0, 9]"
    more = "title = '<b>$x$'\n[questions]\nstandard = []\n" + QUESTIONS
    write_study(folder, factors, more, session_seconds=2)
    run("simulate", "--participants", 8)
    changes.exclude(database, 1, "=slept & 100%")
    withdrawal.withdraw(database, 2)
    redo.redo(database, 3, 1)
    assert run("analyze", "--kind", "simulated", "--error-bars", "se").exit_code == 0
    output = folder.report("simulated")
    pages = {each.name: each.read_text("utf-8") for each in output.glob("*.html")}
    html, texts = "".join(pages.values()), texts_in(output)
    short, text = texts.report, texts.both
    assert all("These participants are simulated" in each for each in texts)
    assert "&lt;b&gt;$x$" in html and not re.search("https?:", html)
    for expected in (
        "8 came, none were screened out, 1 withdrew, 1 did not finish, 6 finished, 1 was left out",
        "Fun rating",
        "Added latency × Time warp × Jitter",
        "Still under way | 1 |",
        "kept 5 of the 8",
        "Williams",
        "Bars are standard errors",
        "Fun? | −3 “none” to 3",
        "the ethics board's name and approval number]",
    ):
        assert expected in text
    assert (
        short.index("Methods") < short.index("every test is exploratory") < short.index("Figure 2.")
    )
    assert ("from early sessions" in short) == ("changed significantly" in texts.supplement)
    for name, page in pages.items():
        links = re.findall(r'<a href="([a-z.]*)#([^"]+)"', page)
        assert {file for file, _ in links} == {"", *pages} - {name}
        assert all(f'id="{anchor}"' in pages[file or name] for file, anchor in links)
    assert not re.search("latency_ms|time_warp|q_fun", text)
    figures = list(output.glob("figures/*.svg"))
    assert len(figures) == html.count("<img") >= 6
    for figure in figures:
        drawn = figure.read_text("utf-8")
        assert "SIMULATED" in drawn and "Bars" not in drawn
        assert re.search(r'width="(237.6|496.8)pt"', drawn)  # one column, or two
        assert figure.with_suffix(".pdf").exists() and figure.with_suffix(".png").exists()
    assert len(list(output.glob("tables/*.csv"))) == html.count("<table>")
    assert r"95\% CI" in next(output.glob("tables/score-*differences.tex")).read_text("utf-8")
    assert "SIM001 | excluded by the experimenter" in text
    for file in (each for each in output.rglob("*") if each.is_file()):
        assert b"slept" not in file.read_bytes(), file
    words = {name: docx.Document(output / name.replace("html", "docx")) for name in pages}
    marks = {
        mark for each in words.values() for mark in each.element.xpath("//w:bookmarkStart/@w:name")
    }
    for name, word in words.items():
        exhibits = pages[name].count("<table>"), pages[name].count("<img")
        assert (len(word.tables), len(word.inline_shapes)) == exhibits
        assert all(" ".join(each.text.split()) in text for each in word.paragraphs)
        assert set() < set(word.element.xpath("//w:hyperlink/@w:anchor")) <= marks
    printed = json.loads(run("analyze", "--kind", "simulated", "--json").stdout)
    assert printed["left_out"] == {
        "SIM001": "excluded by the experimenter",
        "SIM002": "withdrew",
        "SIM003": "has not finished",
    }


@pytest.mark.parametrize(
    ("count", "explanation"),
    [(0, "no real participants"), (1, "at least two participants"), (3, "the outcome is constant")],
)
def test_too_little_data_is_explained(folder, visit, count, explanation):
    write_study(folder, more="[questions]\nstandard = ['age', 'consistency']")
    for _ in range(count):
        visit().gets_ready().finishes()
    assert explanation in report_text()
    assert json.loads(run("analyze", "--json").stdout)["outcomes"]["consistency"]["n"] == count


def test_a_study_that_nobody_has_finished_says_who_is_under_way(folder, visit):
    write_study(folder)
    visit().gets_ready()
    assert "P001 | has not finished" in report_text()


def test_a_table_with_many_factors_and_outcomes_has_a_short_report(tmp_path):
    random, cells = np.random.default_rng(3), list(itertools.product((0, 50), repeat=4))
    rows = [
        (who, *cell, *(cell[0] * (cell[1] + cell[2] + cell[3]) / 99 + random.normal(size=5)))
        for who in range(4)
        for cell in cells
    ]
    path = write_table(tmp_path / "a.csv", "id,lag,size,speed,zoom,y1,y2,y3,y4,y5", rows)
    options = [f"--within={each}" for each in ("lag", "size", "speed", "zoom")]
    options += (f"--outcome=y{number}" for number in range(1, 6))
    with (
        mock.patch.object(plots, "means", return_value=[]),
        mock.patch.object(plots, "curves", return_value=[]),
        mock.patch.object(word_writer, "document", return_value=b""),
    ):
        short, full = report_texts(path, "--subject=id", *options)
    assert "The supplement also covers the Y5" in short and "we analysed the Y5" in full
    assert short.count("The effect of lag depended on") == 4 * 2
    assert len(short.partition("Results")[2].replace(" |", "").split()) < 4 * 350
    assert "for the 2-way interactions, the 95% intervals rule out a change of more than" in short


def test_the_range_in_which_warp_helps_is_stated(tmp_path):
    rows = [
        (who, ms, warp, (who * 7 + ms + 3 * warp) % 11 + 50 * warp * (0 < ms < 800))
        for who in range(11)
        for ms in (0, 100, 200, 400, 800)
        for warp in (False, True)
    ]
    path = write_table(tmp_path / "a.csv", "id,lag_ms,warp,points", rows)
    text = report_text(
        path, *["--subject", "id", "--within", "lag_ms", "--within", "warp", "--outcome", "points"]
    )
    assert "At 100 to 400 ms, the points came out higher with warp on than with warp off" in text
    assert "The data leave open the difference at 0 and 800 ms: the 95% intervals rule out" in text


@pytest.mark.parametrize(
    "levels",
    [
        [0, 25, 50, 75, 100, 125, 150, 175, 200, 300, 400],
        list(range(0, 1001, 100)),
        [f"network {name}" for name in "abcdefghijk"],
    ],
)
@pytest.mark.parametrize("panels", [1, 3])
def test_no_ticks_collide_at_eleven_levels(tmp_path, levels, panels):
    rows = [
        (who, level, speed, size, who + place**2 + speed)
        for who in range(3)
        for place, level in enumerate(levels)
        for speed in (150, 300, 450)
        for size in range(panels)
    ]
    request = FileOptions("id", ["lag", "speed", "size"], outcomes=["y"])
    dataset = read_file(write_table(tmp_path / "a.csv", "id,lag,speed,size,y", rows), request)
    [found] = analyse_everything(dataset).outcomes
    [(_, figure)] = plots.means(found, found.layout.across, Looks(points=True))
    FigureCanvasAgg(figure).draw()
    assert figure.legends[0].get_window_extent().x0 > 0
    for axes in figure.axes:
        labels = axes.get_yticklabels() if isinstance(levels[0], str) else axes.get_xticklabels()
        boxes = [each.get_window_extent() for each in labels]
        assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes)
        assert len(boxes) >= 4 or axes is not figure.axes[0]
        assert max(len(line.get_xdata()) for line in axes.lines if line.get_alpha()) == 3 * 11


@pytest.mark.system
def test_the_dashboard_has_the_report_made_by_another_process(folder, experimenter):
    with job_lock(folder, "real"):  # as a report's process holds it
        assert "being made" in experimenter.opens("/dashboard/results").html
    assert re.search("being made|Read the report", experimenter.submits("kind=real").html)
    # The process gives way to all others, so on a busy machine it may take very long.
    eventually(lambda: not is_held(job_lock(folder, "real")), timeout_s=900)
    assert "Read the report" in experimenter.reloads().html
    assert "no real participants" in experimenter.opens("/dashboard/report").html
    assert experimenter.opens("/dashboard/report.zip").transport.data.startswith(b"PK")
    assert (
        experimenter.opens("/dashboard").submits("/switch/blind").opens("/dashboard/report").status
        == 403
    )


def test_a_study_of_total_latency_is_reported_as_one(folder):
    more = "[check]\n[questions]\nstandard = []"
    write_study(folder, "latency_ms = [100, 200]", more, "latency = 'total'")
    run("simulate", "--participants", 2)
    text = report_text("--kind", "simulated")
    for said in ("counted towards the condition", "own, included", "Total latency (ms)"):
        assert said in text
