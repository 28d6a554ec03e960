"""Tables as CSV, in which no text is a formula.

A spreadsheet that splits on semicolons or tabs does not see our quotes, because they are then in the
middle of its cells. So it begins a cell after each semicolon, tab or line break in a text, and the
answer `a;=1+1;b` has to be written as `a;'=1+1;b`.
"""

import codecs
import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from study_app.results.columns.column import Cell, Table
from study_app.results.spool import Scratch, batches

# Text that has apostrophes there already gets one more, so that removing one always undoes it.
# docs/reference/data.md and the report's reading.R have the same pattern.
_FIRST, _LATER = r"(?=[' \n]*[-=+@\t\r])", r"""(?=['" ]*[-=+@])"""
_FORMULA = re.compile(rf"^{_FIRST}|(?<=[;\t\r\n]){_LATER}")
_GUARD = re.compile(rf"^'{_FIRST}|(?<=[;\t\r\n])'{_LATER}")
_SIGN = re.compile(r"[-=+@\t\r]")
_AS_THEY_ARE = frozenset({int, float, type(None)})


def cell_text(cell: Cell) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, datetime):
        return cell.isoformat(timespec="seconds")
    return str(cell)


def for_spreadsheets(cell: Cell) -> str:
    """With an apostrophe wherever a spreadsheet could see a formula begin."""
    if isinstance(cell, str):
        return _FORMULA.sub("'", cell) if _SIGN.search(cell) else cell
    return cell_text(cell)


def as_entered(text: str) -> str:
    """Undoes `for_spreadsheets`."""
    return _GUARD.sub("", text)


def csv_lines(rows: Iterable[Iterable[Cell]]) -> Iterator[bytes]:
    """Some lines at a time, in UTF-8. Every CSV file that we write comes from here."""
    for batch in batches(rows):
        csv.writer(text := io.StringIO()).writerows(
            [cell if type(cell) in _AS_THEY_ARE else for_spreadsheets(cell) for cell in row]
            for row in batch
        )
        yield text.getvalue().encode()


def table_lines(table: Table) -> Iterator[bytes]:
    if table.is_for_pasting:
        return (f"{','.join(map(cell_text, row))}\n".encode() for row in table.rows)
    return csv_lines(itertools.chain([table.names], table.rows))


def to_csv(table: Table) -> Scratch:
    """A file with more than ASCII gets the mark without which Excel garbles it."""
    file, is_ascii = Scratch(), True
    file.write(codecs.BOM_UTF8)
    for lines in table_lines(table):
        is_ascii &= lines.isascii()
        file.write(lines)
    file.seek(len(codecs.BOM_UTF8) * is_ascii)  # Its reader begins here.
    return file
