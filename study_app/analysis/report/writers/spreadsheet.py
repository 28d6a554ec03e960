"""A report's table as CSV, with every digit."""

import codecs

from study_app.analysis.report.document import ReportTable
from study_app.analysis.report.text import NumberCell, plain
from study_app.results.formats.csv_format import csv_lines


def table(part: ReportTable) -> bytes:
    """An interval takes two columns."""
    columns = []
    for title, cells in zip(map(plain, part.header), zip(*part.rows, strict=True), strict=True):
        values = [each.values if isinstance(each, NumberCell) else (each,) for each in cells]
        titles = [f"{title}, from", f"{title}, to"] if max(map(len, values)) > 1 else [title]
        for index, name in enumerate(titles):
            found = (each[min(index, len(each) - 1)] for each in values)
            columns.append(
                [name, *(plain(each) if isinstance(each, str) else each for each in found)]
            )
    return b"".join([codecs.BOM_UTF8, *csv_lines(zip(*columns, strict=True))])
