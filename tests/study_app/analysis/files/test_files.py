import json
from pathlib import Path

import openpyxl
import pytest

from tests.support.studies import run

HEADER, *ROWS = (
    (Path(__file__).parents[1] / "synthetic_5x2.csv").read_text("utf-8").splitlines()[:41]
)
# Scores such as 1285.5, which have both a thousands mark and a decimal mark to get wrong.
CELLS = [[*row[:3], 1000.5 + int(row[3]), *row[4:]] for row in (line.split(",") for line in ROWS)]
OPTIONS = ["--subject", "participant", "--within", "latency_ms", "--within", "time_warp"]


def text(separator=",", number=str, cells=CELLS):
    rows = [[number(cell) if isinstance(cell, float) else cell for cell in row] for row in cells]
    return "\n".join(separator.join(row) for row in [HEADER.split(","), *rows]) + "\n"


def analyze(path, content=None, *options):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return run("analyze", path, *OPTIONS, "--outcome", "score", "--json", *options)


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


@pytest.fixture
def expected(tmp_path):
    return json.loads(analyze(tmp_path / "plain.csv", text()).stdout)["outcomes"]


@pytest.mark.parametrize(
    "saved",
    [
        text("\t").encode("utf-16"),
        text(";", german).replace("\n", "\r\n").encode("utf-8-sig"),
        "sep=;\n"
        + text(";", lambda number: f"{number:,}".replace(",", "\u00a0").replace(".", ",")),
        text(", ", lambda number: f'"{number:,}"'),
        ("Étude,,\n\n" + text().replace("\n", "\n,,,\n") + "Saved on Monday\n").encode("cp1252"),
        text().upper().replace("LATENCY_MS", " Latency ms"),
        text().replace(",on,", ",TRUE,").replace(",off,", ",FALSE,"),
        text().replace(",o", " ms,o"),
        text(cells=CELLS[20:]) + text(cells=CELLS[19::-1]),
    ],
    ids=range(9),
)
def test_a_table_gives_the_same_result_however_it_was_saved(tmp_path, expected, saved):
    assert json.loads(analyze(tmp_path / "a.csv", saved).stdout)["outcomes"] == expected


def test_a_workbook_with_a_title_and_merged_cells_gives_it_too(tmp_path, expected):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("data")
    for row in (["My study"], [], HEADER.split(",")):
        sheet.append(row)
    for who, latency, warp, *rest in CELLS:
        sheet.append([int(who), int(latency), warp == "on", *rest])
    sheet.merge_cells("A4:A13")
    book.save(path := tmp_path / "a.xlsx")
    assert json.loads(analyze(path).stdout)["outcomes"] == expected
    book.copy_worksheet(sheet)
    book.save(path)
    assert "Choose with --sheet" in analyze(path).stderr
    assert json.loads(analyze(path, None, "--sheet", "data").stdout)["outcomes"] == expected


def test_repetitions_are_averaged_and_whoever_lacks_a_cell_is_named(tmp_path, expected):
    twice = [[*row[:3], row[3] + change, *row[4:]] for row in CELLS for change in (-4, 4)]
    twice += [["5", *row[1:]] for row in CELLS[:9]] + [["5", *CELLS[9][1:3], "NA"]]
    score = json.loads(analyze(tmp_path / "a.csv", text(cells=twice)).stdout)["outcomes"]["score"]
    assert (score["left_out"], score["mixed_model"]["n"]) == (
        {"5": "lacks it in some condition"},
        5,
    )
    for name in ("n", "anova", "cells", "comparisons"):
        assert score[name] == expected["score"][name]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (
            text(";", lambda number: f"{int(number):,}"),
            "Row 2, column score: 1,285 could have a decimal",
        ),
        (text(";").replace("1292.5", "1292,5"), "Row 3, column score: '1292,5' is not a number"),
        (text().replace("1292.5", "1292,5"), "Row 3 has 7 cells"),
        (text().replace("1292.5", "about 9"), "Row 3, column score: 'about 9'"),
        (text().replace(",on,", ",onn,", 1), "Row 3, column time_warp: the level 'onn'"),
        (text().replace(",on,", ",,", 1), "Row 3, column time_warp: it is empty"),
        (text().replace("score", "scores"), "no column 'score'. Did you mean 'scores'?"),
        (text().replace("consistency", "Score"), "the column 'score' twice"),
        (HEADER, "no rows"),
        ("", "empty"),
    ],
    ids=range(10),
)
def test_an_ambiguous_file_is_refused_with_its_row_and_column(tmp_path, saved, message):
    result = analyze(tmp_path / "a.csv", saved)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
