"""All the tables as one workbook. What is too large for a sheet or a cell goes on in another."""

import contextlib
import errno
import os
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from study_app.results.columns.column import Cell, Table
from study_app.results.formats.csv_format import cell_text
from study_app.results.spool import Scratch
from study_app.results.tables import Tables

# What XML cannot hold, in the escape that spreadsheets read back.
_ESCAPED = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_UNITS = 2**20 - 1, 2**14, 2**15 - 1  # Excel's, below a header
_LONG_TEXTS = "long texts"
_GOES_ON = f" [Cut short. The whole text is in the sheet '{_LONG_TEXTS}'.]"


def to_xlsx(tables: Tables, first_table: str) -> Scratch:
    with _writing() as book:
        for name, table in sorted(tables.all().items(), key=lambda each: each[0] != first_table):
            book.add(name, table)
        file = book.saved()
    if book.cut_cells:
        tables.remarks.append(
            f"Texts that are too long for a cell ({book.cut_cells}) are whole in the sheet "
            f"'{_LONG_TEXTS}'."
        )
    return file


@contextlib.contextmanager
def _writing() -> Iterator["_Book"]:
    with contextlib.closing(_Book()) as book:
        try:
            yield book
        except Exception as error:
            # openpyxl writes through lxml if it can, which has its own errors, such as IO_ENOSPC.
            if not str(error).startswith("IO_"):
                raise
            code = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
            raise OSError(code, os.strerror(code)) from None


class _Book:
    def __init__(self) -> None:
        from openpyxl import Workbook
        from openpyxl.cell import WriteOnlyCell

        self._book: Any = Workbook(write_only=True)
        self._new_cell = WriteOnlyCell
        self._long_texts: Any = None
        self.cut_cells = 0

    def add(self, name: str, table: Table) -> None:
        """Each sheet of a table that is too wide begins with the table's first column."""
        starts = range(1, max(2, len(table.columns)), _SHEET_COLUMNS - 1)

        def split(row: list[Any]) -> list[list[Cell]]:
            return [[row[0], *row[start : start + _SHEET_COLUMNS - 1]] for start in starts]

        def new_sheets(title: str) -> list[Any]:
            titles = [title, *(f"{title} ({n})" for n in range(2, len(starts) + 1))]
            return list(map(self._new_sheet, titles, split(table.names)))

        sheets = new_sheets(name)
        for count, row in enumerate(table.rows):
            page, place = divmod(count, _SHEET_ROWS)
            if page and not place:
                sheets = new_sheets(f"{name} {page + 1}")
            for sheet, cells in zip(sheets, split(row), strict=True):
                self._append(sheet, place + 2, cells)

    def saved(self) -> Scratch:
        from openpyxl.writer.excel import ExcelWriter

        if sheet := self._long_texts:
            self._book.move_sheet(sheet.title, len(self._book.worksheets))  # to the end
        for sheet in self._book.worksheets:
            sheet.close()
            _require_whole(Path(sheet._writer.out))
        # The workbook's own `save` leaves its archive open after an error.
        with zipfile.ZipFile(file := Scratch(), "w", zipfile.ZIP_DEFLATED) as archive:
            ExcelWriter(self._book, archive).save()
        return file.rewound()

    def close(self) -> None:
        """openpyxl cannot give up a workbook. Each unsaved sheet would print a traceback as it was
        collected, and leave its rows in a temporary file."""
        for sheet in self._book.worksheets:
            rows, writer = sheet._rows, sheet._writer
            for end in (rows and rows.close, writer and writer.close, writer and writer.cleanup):
                with contextlib.suppress(Exception):  # It is saved, or failing for a known reason.
                    if end:
                        end()

    def _new_sheet(self, title: str, header: list[Cell]) -> Any:
        sheet = self._book.create_sheet(title)
        sheet.freeze_panes = "A2"
        self._append(sheet, 1, header)
        return sheet

    def _append(self, sheet: Any, row: int, cells: list[Cell]) -> None:
        typed: list[object] = list(cells)
        for place, cell in enumerate(cells):
            # Times are text too, because a spreadsheet's own have no zone.
            if cell is not None and isinstance(cell, str | datetime):
                if not _fits(text := cell_text(cell)):
                    text = self._set_aside(text, sheet.title, row, place + 1)
                typed[place] = self._text_cell(sheet, text)
        sheet.append(typed)

    def _text_cell(self, sheet: Any, text: str) -> object:
        cell = self._new_cell(sheet, _escaped(text))
        cell.data_type = "s"  # never a formula or an error code
        return cell if text else None

    def _set_aside(self, text: str, title: str, row: int, column: int) -> str:
        """Gives what stays in the text's own cell."""
        from openpyxl.utils import get_column_letter

        if not self._long_texts:
            self._long_texts = self._new_sheet(_LONG_TEXTS, ["sheet", "cell", "part", "text"])
        parts, address = list(_parts(text)), f"{get_column_letter(column)}{row}"
        for number, part in enumerate(parts, 1):
            written = self._text_cell(self._long_texts, part)
            self._long_texts.append([title, address, number, written])
        self.cut_cells += 1
        return parts[0] + _GOES_ON


def _require_whole(sheet: Path) -> None:
    """lxml says nothing if it cannot write a file's last bytes."""
    with sheet.open("rb") as file:
        file.seek(max(0, sheet.stat().st_size - 20))
        if not file.read().rstrip().endswith(b"</worksheet>"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _escaped(text: str) -> str:
    return _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _fits(text: str) -> bool:
    """Excel counts an emoji twice, and openpyxl counts the seven characters of an escape."""
    return (
        7 * len(text) <= _CELL_UNITS or len(_escaped(text).encode("utf-16-le")) <= 2 * _CELL_UNITS
    )


def _parts(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        length = _CELL_UNITS - len(_GOES_ON)
        while not _fits(text[start : start + length] + _GOES_ON):
            length //= 2
        yield text[start : start + length]
        start += length
