"""Tables as CSV."""

import codecs
import csv
import io
from datetime import datetime

from study_app.results.columns import Cell, Table

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def cell_text(cell: Cell) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, datetime):
        return cell.isoformat(timespec="seconds")
    return str(cell)


def for_spreadsheets(cell: Cell) -> str:
    """Text that could be taken for a formula gets an apostrophe in front.

    So does such text that has apostrophes already, so that removing one always undoes this.
    """
    if isinstance(cell, str) and cell.lstrip("' \n").startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell_text(cell)


def to_csv(table: Table, *, as_file: bool) -> bytes:
    """UTF-8. A file with more than ASCII gets the mark without which Excel garbles it."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(column.name for column in table.columns)
    writer.writerows(map(for_spreadsheets, row) for row in table.rows)
    data = text.getvalue().encode()
    return codecs.BOM_UTF8 + data if as_file and not data.isascii() else data
