"""Tables that are large, or only seem so."""

import itertools
import json
import re
import sys
import zipfile

import numpy as np
import openpyxl
import pytest
from openpyxl.styles import Font

from drizzle.files import plain_numbers, to_number
from study_app.analysis.files import FileOptions, read_file
from study_app.analysis.statistics import NoFitError
from study_app.analysis.statistics.mixed import fit_mixed
from study_app.errors import StudyError
from tests.support.capped import capped

HEADER = ["id", "lag", "time_ms", "note"]
ROWS = [[who, lag, 500.5 + who * who + lag, "ok"] for who in range(10) for lag in (0, 100)]
TEXT = "".join(",".join(map(str, row)) + "\n" for row in (HEADER, *ROWS))
OPTIONS = FileOptions("id", within=["lag"], outcomes=["time_ms"])

# One process takes all the files, because starting it costs more than any of them.
ANALYZE_EACH = """
import json, pathlib
from click.testing import CliRunner
from study_app.commands import main

options = "--subject id --within lag --outcome time_ms --json".split()
results = {
    path.stem: CliRunner().invoke(main, ["analyze", path.name, *options], catch_exceptions=False)
    for path in pathlib.Path().iterdir()
}
print(json.dumps({name: [r.exit_code, r.stdout, r.stderr] for name, r in results.items()}))
"""


def workbook(path, bold=None, edit=None):
    """`edit` changes the sheet's XML."""
    book = openpyxl.Workbook()
    for row in (HEADER, *ROWS):
        book.active.append(row)
    if bold:
        book.active[bold].font = Font(bold=True)
    book.save(path)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            edited = edit and name.endswith("sheet1.xml") and edit(data)
            assert edited != data
            archive.writestr(name, edited or data)


def dimension(stated):
    return lambda xml: re.sub(rb'(?<=<dimension ref=")[^"]+', stated, xml)


def after_rows(inside, outside=b""):
    return lambda xml: xml.replace(b"</sheetData>", inside + b"</sheetData>" + outside)


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    texts = {
        "plain": TEXT,
        "long-note": TEXT.replace("ok", '"' + "a few, words " * 16_000 + '"', 1),
        "long-outcome": TEXT.replace("500.5", "5" * 200_000),
        "long-line": TEXT + "x," * 25_000_000,
        "columns": "id,lag,time_ms" + ",x" * 999_997 + "\n1,2,3\n",
        "rows": TEXT + "1\n" * 10_000_000,
        "cells": "id,lag,time_ms" + ",x" * 9997 + "\n" + "1,2,3\n" * 10_000,
        "levels": TEXT + "".join(f"1,{n},5\n" for n in range(101, 5099)),
        "people": TEXT + "".join(f"{n},0,5\n" for n in range(10, 100_001)),
    }
    for name, text in texts.items():
        (folder / f"{name}.csv").write_bytes(text.encode())
    with (folder / "size.csv").open("wb") as file:
        file.truncate(501 * 10**6)
    workbook(folder / "bold-below.xlsx", "Z1048576")
    workbook(folder / "bold-beside.xlsx", "XFD1")
    workbook(folder / "bold-corner.xlsx", "XFD1048576")
    workbook(folder / "said-small.xlsx", edit=dimension(b"A1"))
    workbook(folder / "said-large.xlsx", edit=dimension(b"A1:XFD1048576"))
    merged = b'<mergeCells><mergeCell ref="F1:XFD1048576"/></mergeCells>'
    workbook(folder / "merged.xlsx", edit=after_rows(b"", merged))
    far = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    workbook(folder / "far-value.xlsx", edit=after_rows(far))
    workbook(folder / "bomb.xlsx", edit=after_rows(b"<row>" + b"<c/>" * 7_500_000 + b"</row>"))
    done = capped([sys.executable, "-c", ANALYZE_EACH], cwd=folder)
    for path in folder.iterdir():
        path.unlink()
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.system
def test_ordinary_files_are_read_and_those_past_a_limit_get_a_short_refusal(analysed):
    plain = json.loads(analysed.pop("plain")[1])["outcomes"]
    assert [cell["mean"] for cell in plain["time_ms"]["cells"]] == [529, 629]
    for name, cause in {
        "long-outcome": "Row 2, column time_ms: the cell has 200,000 characters",
        "long-line": "Row 22 is longer than the limit of 10,000,000 characters",
        "columns": "Row 1 has 1,000,000 columns, and the most is 20,000",
        "rows": "10,000,021 rows, and the most is 10,000,000",
        "cells": "10,001 rows of 10,000 columns, and the most is 100,000,000 cells",
        "levels": "lag has 5,000 values, and a factor may have at most 200 levels",
        "people": "id has 100,001 ids, and the most is 100,000",
        "size": "501.0 MB, and the limit for such a file is 500 MB",
        "bomb": "It unpacks to 30 MB",
    }.items():
        status, printed, said = analysed.pop(name)
        assert (status, printed, cause in said, len(said) < 250) == (1, "", True, True), said[:300]
    assert len(analysed) == 8
    for name, (status, printed, said) in analysed.items():
        assert status == 0, (name, said)
        assert json.loads(printed)["outcomes"] == plain, name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.replace("609.5,ok", '609.5,"ok'), "A quote that opens in row 9 never closes"),
        ('"' + TEXT, "A quote that opens in row 1 never closes"),
        (
            TEXT.replace("0,0,500.5", f"0,{'x' * 1000},500.5"),
            r"xxx [.]{3} xxx.*Mend it if it is a slip",
        ),
    ],
    ids=["in a note", "in the header", "a long level"],
)
def test_an_open_quote_loses_no_rows_silently_and_a_message_stays_short(tmp_path, text, message):
    (path := tmp_path / "a.csv").write_text(text, "utf-8")
    with pytest.raises(StudyError, match=message):
        read_file(path, OPTIONS)


def test_many_lines_under_the_table_make_one_note(tmp_path):
    (path := tmp_path / "a.csv").write_text(TEXT + "a remark\n" * 1000, "utf-8")
    [note] = read_file(path, OPTIONS).notes
    assert note.startswith("Rows 22 to 1021 have one cell each")


@pytest.mark.parametrize("mark", ".,")
def test_the_quick_way_to_read_a_number_agrees_with_the_careful_one(mark):
    wholes = ("", "0", "-7", "+7", "1234", "1_0", "1 000", "٣", "nan", "inf", "9" * 30, "9" * 101)
    parts = wholes, ("", ".", ".5", ",5", ".250", ",250"), ("", "e-7", "E+59", "e99", "e")
    texts = list(map("".join, itertools.product(*parts)))
    quick = {t: n for t, n in zip(texts, plain_numbers(texts, mark), strict=True) if n == n}
    assert quick == {text: to_number(text, mark) for text in quick}
    assert quick[f"-7{mark}250e-7"] == -7.25e-7


def test_a_mixed_model_that_would_take_many_minutes_is_not_tried():
    random = np.random.default_rng(0)
    data = random.normal(size=(100, *[2] * 7))
    data[random.random(data.shape) < 0.05] = np.nan
    with pytest.raises(NoFitError, match="too large"):
        fit_mixed(data, np.zeros(100, int))
