"""The rows of an xlsx workbook's sheets.

Only cells with a value count. A sheet's stated size is often wrong, and one bold empty cell at
Z1048576 would otherwise make a table of 27 million cells.
"""

import bisect
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from drizzle.errors import TableError
from drizzle.files.grid import MOST_ROWS, Grid, Row, Value, check_width, clean

# A workbook is a zip file. A table unpacks to about 7 times its size, and empty rows to about 40.
_MOST_GROWTH, _ALWAYS_MB = 200, 10

_Filled = dict[int, dict[int, Value]]  # by row and column


def read_workbook(
    path: Path, most_mb: int, only: str | None = None, most_rows: int = MOST_ROWS
) -> dict[str, Grid]:
    """By name, every sheet or the `only` one."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            _check_unpacked(file, path.stat().st_size / 1e6, most_mb)
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            sheets = {each.title: each for each in book.worksheets}
            if only and only not in sheets:
                raise TableError(
                    f"There is no sheet {only!r}. The sheets are: {', '.join(sheets)}."
                )
            chosen = [only] if only else sheets
            return {name: _grid(_filled(sheets[name], most_rows)) for name in chosen}
    except (TableError, MemoryError):
        raise
    except Exception as error:  # It raises whatever its zip and XML readers do.
        raise TableError(
            f"It is not an xlsx workbook ({str(error)[:200]}). Save it as xlsx or CSV."
        ) from None


def _check_unpacked(file: BinaryIO, size_mb: float, most_mb: int) -> None:
    """The stated sizes can be trusted, because `zipfile` unpacks no more than they say."""
    with zipfile.ZipFile(file) as archive:
        unpacked_mb = sum(each.file_size for each in archive.infolist()) / 1e6
    most = min(most_mb, max(_ALWAYS_MB, _MOST_GROWTH * size_mb))
    if unpacked_mb > most:
        raise TableError(
            f"It unpacks to {unpacked_mb:,.0f} MB, and the limit for a workbook of its size is "
            f"{most:,.0f} MB. Save the table as CSV."
        )


def _filled(sheet: Any, most_rows: int) -> _Filled:
    """openpyxl's public readers either make every empty cell or do not tell which are merged. So
    this calls the parser that they share, as its read-only sheet does."""
    from openpyxl.worksheet._reader import WorkSheetParser

    book, rows = sheet.parent, _Filled()
    with sheet._get_source() as source:
        parser: Any = WorkSheetParser(
            source,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        for number, cells in parser.parse():
            parser.row_dimensions.clear()  # It would keep every row's height.
            if found := {c["column"]: v for c in cells if (v := _value(c["value"])) != ""}:
                check_width(number, len(found))
                rows.setdefault(number, {}).update(found)
            if len(rows) > most_rows:
                raise TableError(f"The sheet {sheet.title} has over {most_rows:,} rows.")
    _unmerge(rows, parser.merged_cells.mergeCell if parser.merged_cells else ())
    return rows


def _value(cell: object) -> Value:
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return float(cell)
    return "" if cell is None else clean(str(cell))


def _unmerge(rows: _Filled, ranges: Iterable[Any]) -> None:
    """A cell merged downwards stands for each row. What a merged cell hides does not count."""
    numbers = sorted(rows)
    for merged in ranges:
        left, top, right, bottom = merged.bounds
        shown = rows.get(top, {}).get(left)
        for number in numbers[bisect.bisect_left(numbers, top) : bisect.bisect(numbers, bottom)]:
            rows[number] = {c: v for c, v in rows[number].items() if not left <= c <= right}
            if shown is not None:
                rows[number][left] = shown


def _grid(filled: _Filled) -> Grid:
    used = sorted({column for row in filled.values() for column in row})

    def rows() -> Iterator[Row]:
        for number in sorted(filled):
            if row := filled[number]:
                yield number, [row.get(column, "") for column in used]

    return Grid(rows, len(filled))
