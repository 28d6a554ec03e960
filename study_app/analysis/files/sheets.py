"""Finds a table in a CSV, TSV or xlsx file, as people, spreadsheets and R really save them."""

import csv
import difflib
import io
import itertools
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from drizzle.files import read_text
from study_app.analysis.statistics import Bools, Ints
from study_app.errors import StudyError

Value = str | float  # Only a workbook knows that a cell is a number.
Row = tuple[int, Sequence[Value]]  # with its number in the file

# These are read whole, as this product's own export has them.
_MARKS = ("excluded", "participant_status", "study_version", "reversal")
_FEW = 20  # Any other column is kept only if it has so few values that they could be groups.
_SEPARATORS = ",\t;| "
_SAMPLE_ROWS, _ROWS_AT_ONCE = 200, 10_000


class FileColumn(NamedTuple):
    """Each value is held and read once, however many rows have it."""

    name: str
    values: list[Value]  # in the order that they first come
    codes: Ints  # each row's place among them
    numbers: Ints  # each row's number in the file

    def where(self, test: Callable[[Value], object]) -> Bools:
        return np.array([bool(test(each)) for each in self.values], bool)[self.codes]

    def place(self, code: int) -> str:
        return f"Row {self.numbers[(self.codes == code).argmax()]}, column {self.name}"

    def take(self, rows: Bools) -> "FileColumn":
        used, first, codes = np.unique(self.codes[rows], return_index=True, return_inverse=True)
        order = first.argsort()
        values = [self.values[each] for each in used[order].tolist()]
        return FileColumn(self.name, values, order.argsort()[codes], self.numbers[rows])


class Sheet(NamedTuple):
    named: dict[str, FileColumn]
    others: dict[str, FileColumn]
    separator: str  # or the name of a workbook's sheet
    notes: list[str]

    def take(self, rows: Bools) -> "Sheet":
        if rows.all():
            return self
        named, others = ({k: each.take(rows) for k, each in part.items()} for part in self[:2])
        return self._replace(named=named, others=others)


def clean(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", re.sub("[\u200b-\u200f\ufeff]", "", text))
    return " ".join(text.split())


def as_text(value: Value) -> str:
    return f"{value:.15g}" if isinstance(value, float) else value


def _unwrap(cell: Value) -> Value:
    """Spreadsheets write ="007" or '007 to keep a cell as text, and PsychoPy [0.45] for one click."""
    if isinstance(cell, float):
        return cell
    if (text := clean(cell)).startswith("["):
        return re.sub(r"^\[(-?[\d.]+)\]$", r"\1", text)
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text.removeprefix("'")


def _key(name: Value) -> str:
    return re.sub(r"[\s_-]+", "_", str(_unwrap(name)).casefold())


def read_sheet(path: Path, columns: Sequence[str], sheet: str | None) -> Sheet:
    with path.open("rb") as file:
        start = file.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        raise StudyError("It is an old or a locked Excel file. Save it as xlsx or CSV.")
    if start in (b"$FL2", b"$FL3"):
        raise StudyError("It is an SPSS file. Save it from SPSS as xlsx or CSV.")
    text = "" if (is_workbook := start == b"PK\x03\x04") else read_text(path)
    readers = (
        dict(_workbook(path))
        if is_workbook
        else {each: partial(_delimited, text, each) for each in _SEPARATORS}
    )
    if sheet and is_workbook:
        if sheet not in readers:
            raise StudyError(f"There is no sheet {sheet!r}. The sheets are: {', '.join(readers)}.")
        readers = {sheet: readers[sheet]}
    samples = {name: list(itertools.islice(read(), _SAMPLE_ROWS)) for name, read in readers.items()}
    name, index = _find_header(samples, columns, is_workbook)
    header, *below = samples[name][index:]
    # Qualtrics has two more rows of headings.
    more = 2 * (len(below) > 1 and str(below[1][1][0]).startswith('{"ImportId"'))
    body = itertools.islice(readers[name](), index + 1 + more, None)
    if not is_workbook and _has_row_names(header, below, name, text):
        header = header[0], ["", *header[1]]
    return _below_header(header, body, columns, name)


def _find_header(
    samples: dict[str, list[Row]], columns: Sequence[str], is_workbook: bool
) -> tuple[str, int]:
    """The separator or sheet, and the row, that have most of the wanted names."""
    wanted = set(map(_key, columns))
    headers = [
        (len(wanted & set(map(_key, cells))), len(cells) * (name != " "), name, index)
        for name, rows in samples.items()
        for index, (_, cells) in enumerate(rows)
    ]
    if not headers:
        raise StudyError("It is empty.")
    found, _, name, index = max(headers, key=lambda each: (each[0], each[0] or each[1]))
    number, cells = samples[name][index]
    header = [str(_unwrap(cell)) for cell in cells]
    if found < len(wanted):
        missing = next(each for each in columns if _key(each) not in map(_key, header))
        close = difflib.get_close_matches(missing, header, 1)
        raise StudyError(
            f"There is no column {missing!r}.{f' Did you mean {close[0]!r}?' if close else ''} "
            f"Row {number} has: {', '.join(filter(None, header))[:400]}."
        )
    matching = list(dict.fromkeys(each[2] for each in headers if each[0] == found))
    if is_workbook and len(matching) > 1:
        raise StudyError(
            f"The sheets {' and '.join(matching)} have these columns. Choose with --sheet."
        )
    return name, index


def _has_row_names(header: Row, below: list[Row], separator: str, text: str) -> bool:
    """R writes a name before each row, and none above them.

    Between commas, a decimal comma in each row would look the same, but for R's quotes.
    """
    rows = [cells for _, cells in below]
    return (
        {len(cells) for cells in rows} == {len(header[1]) + 1}
        and any(cells[-1] for cells in rows)
        and len({cells[0] for cells in rows}) == len(rows)
        and (separator != "," or f'\n"{rows[0][0]}",' in text)
    )


def _table_rows(body: Iterable[Row], width: int, notes: list[str]) -> Iterator[Row]:
    lone: list[Row] = []  # the rows with one cell since the last that had more
    for row in body:
        number, cells = row
        if len(cells) > width and any(_unwrap(cell) != "" for cell in cells[width:]):
            raise StudyError(
                f"Row {number} has {len(cells)} cells, but the header has {width}. "
                "Is there a separator, such as a decimal comma, outside quotes?"
            )
        lone.append(
            row if len(cells) >= width else (number, [*cells, *[""] * (width - len(cells))])
        )
        if len(cells) - cells.count("") > 1:
            yield from lone
            lone.clear()
    notes += (f"Row {n} has one cell, and was taken for a note under the table." for n, _ in lone)


def _below_header(
    header: Row, body: Iterable[Row], columns: Sequence[str], separator: str
) -> Sheet:
    keys = list(map(_key, header[1]))
    for name in columns:
        if keys.count(_key(name)) > 1:
            raise StudyError(f"Row {header[0]} has the column {name!r} twice. Rename one.")
    places = {name: keys.index(_key(name)) for name in columns}
    whole = {*places.values(), *(index for index, key in enumerate(keys) if key in _MARKS)}
    seen: dict[int, dict[Value, int]] = {index: {} for index, key in enumerate(keys) if key}
    codes: dict[int, list[Ints]] = {index: [] for index in seen}
    notes: list[str] = []
    rows, numbers = _table_rows(body, len(keys), notes), []
    while chunk := list(itertools.islice(rows, _ROWS_AT_ONCE)):
        numbers.append(np.array([number for number, _ in chunk]))
        for index, known in list(seen.items()):
            found = [known.setdefault(cells[index], len(known)) for _, cells in chunk]
            codes[index].append(np.array(found))
            if len(known) > _FEW and index not in whole:
                del seen[index], codes[index]
    if not numbers:
        raise StudyError("There are no rows under the header.")
    every = np.concatenate(numbers)

    def column(name: str, index: int) -> FileColumn:
        values = list(map(_unwrap, seen.pop(index)))
        return FileColumn(name, values, np.concatenate(codes.pop(index)), every)

    named = {name: column(name, index) for name, index in places.items()}
    others = {keys[i]: column(str(_unwrap(header[1][i])), i) for i in list(seen)}
    again = np.ones(len(every), bool)  # the header, where files were joined
    for name, each in sorted(named.items(), key=lambda item: len(item[1].values)):
        if again.any():
            again &= each.where(lambda value, name=name: _key(value) == _key(name))  # type: ignore[misc]
    return Sheet(named, others, separator, notes).take(~again)


def _delimited(text: str, separator: str) -> Iterator[Row]:
    lines = (found[0] for found in re.finditer(r".*\n|.+", text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        yield from ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))
    except csv.Error:
        raise StudyError(f"A quote that opens before row {reader.line_num} never closes.") from None


def _workbook(path: Path) -> Iterator[tuple[str, Callable[[], Iterator[Row]]]]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), data_only=True)
    except Exception as error:  # It raises whatever its zip and XML readers do.
        raise StudyError(f"It is not an xlsx workbook ({error}). Save it as xlsx or CSV.") from None
    for sheet in book.worksheets:
        grid = [[_from_workbook(cell) for cell in row] for row in sheet.iter_rows(values_only=True)]
        for merged in sheet.merged_cells.ranges:  # A cell merged downwards stands for each row.
            for row in grid[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
        rows: list[Row] = [row for row in enumerate(grid, 1) if any(c != "" for c in row[1])]
        yield sheet.title, rows.__iter__


def _from_workbook(cell: object) -> Value:
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return float(cell)
    return "" if cell is None else clean(str(cell))
