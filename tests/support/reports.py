"""Reports and statistics for tests, and simulated tables to make them from."""

import html
import io
import json
import re
import tempfile
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from PIL import Image

from study_app.analysis.report import document
from study_app.analysis.report.figures.sheet import Drawn
from tests.support.studies import run

FIXTURES = Path(__file__).parents[1] / "study_app" / "analysis"
MIXED = [
    "--subject",
    "participant",
    "--between",
    "group",
    "--within",
    "latency_ms",
    "--within",
    "time_warp",
]


class Texts(NamedTuple):
    report: str
    supplement: str

    @property
    def both(self):
        return f"{self.report} {self.supplement}"


def analysed(*arguments):
    result = run("analyze", "--json", *arguments)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def text_of(page):
    """What a reader sees of it. No report may have any of these blemishes."""
    body = re.sub("</t[dh]>", " | ", page.read_text("utf-8").partition("<main>")[2])
    text = " ".join(html.unescape(re.sub("<[^>]+>", "", body)).split())
    blemishes = r"\b(nan|None|inf|no effect)\b|\de[+-]\d|"
    blemishes += r"(?<![\d,.])1 (participants|sessions)|−0\.0+\b|[\ufdd0-\ufdd6]|\.\.| ,"
    assert not (found := re.search(blemishes, text)), text[found.start() - 80 : found.end() + 20]
    return text


def _blank(figure, simulated):
    Image.new("1", (1, 1)).save(png := io.BytesIO(), "png")
    return Drawn(1, {"png": png.getvalue(), "svg": b"", "pdf": b""})


def texts_in(folder):
    """The report's text and the supplement's, which is empty if there is no supplement."""
    pages = (Path(folder, f"{name}.html") for name in ("report", "supplement"))
    return Texts(*(text_of(each) if each.exists() else "" for each in pages))


def report_text(*arguments):
    """Of both documents."""
    return report_texts(*arguments).both


def report_texts(*arguments):
    """Its figures are built but not saved, which is most of a report's time."""
    with tempfile.TemporaryDirectory() as output, mock.patch.object(document, "draw", _blank):
        result = run("analyze", *arguments, "--output", output)
        assert result.exit_code == 0, result.output
        return texts_in(output)


def write_table(path, header, rows):
    lines = [header, *(",".join(map(str, row)) for row in rows)]
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def staircase_table(path, people=12):
    """Each answers by the Weibull curve with a scale of 60 and a shape of 2, under 2-down-1-up."""
    random, rows = np.random.default_rng(1), []
    for who in range(people):
        level, run_of = 160, 0
        for _ in range(60):
            right = random.random() < 1 - np.exp(-((level / 60) ** 2)) / 2
            rows.append((who, "ab"[who % 2], level, int(right)))
            run_of = (run_of + 1) * right
            if run_of != 1:
                level, run_of = max(level - 20, 20) if right else level + 20, 0
    return write_table(path, "id,group,lag_ms,right", rows)
