"""Finds a table in a CSV, TSV or xlsx file, as people, spreadsheets and R really save them."""

import difflib
import itertools
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from drizzle.files import (
    Row,
    Value,
    check_extent,
    clean,
    find_header,
    folded,
    read_text,
    read_workbook,
    split_text,
)
from study_app.analysis.statistics import Bools, Ints
from study_app.errors import StudyError
from study_app.results.columns.design_columns import POOL
from study_app.results.formats.csv_format import as_entered

# These are read whole, as this product's own export has them.
_MARKS: tuple[str, ...] = (
    "excluded",
    "participant_status",
    "study_version",
    POOL,
    "reversal",
    "threshold_bound",
)
_MARKS += ("visit", "visits_done", "party", "match", "flags")
_FEW = 20  # Any other column is kept only if it has so few values that they could be groups.
MOST_MB = 500
_ROWS_AT_ONCE = 250  # More would leave the processor's cache, and keep the garbage collector busy.
_LONGEST = 1000  # characters in a column's name, or in a cell that is analysed
_MOST_NOTES = 5
_is_bare = re.compile(r"[-+.,\w]*", re.ASCII).fullmatch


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


def _unwrap(cell: Value) -> Value:
    """Spreadsheets write ="007" or '007 to keep a cell as text, and PsychoPy [0.45] for one click."""
    if isinstance(cell, float) or _is_bare(cell):
        return cell
    if (text := clean(as_entered(cell))).startswith("["):
        return re.sub(r"^\[(-?[\d.]+)\]$", r"\1", text)
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text.removeprefix("'")


def _key(name: Value) -> str:
    return re.sub(r"[\s_-]+", "_", folded(_name(name)))


def _name(cell: Value) -> str:
    return str(_unwrap(cell[:_LONGEST] if isinstance(cell, str) else cell))


def read_sheet(path: Path, columns: Sequence[str], sheet: str | None) -> Sheet:
    with path.open("rb") as file:
        start = file.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        raise StudyError("It is an old or a locked Excel file. Save it as xlsx or CSV.")
    if start in (b"$FL2", b"$FL3"):
        raise StudyError("It is an SPSS file. Save it from SPSS as xlsx or CSV.")
    text = "" if (is_workbook := start == b"PK\x03\x04") else read_text(path)
    grids = read_workbook(path, MOST_MB, sheet) if is_workbook else split_text(text)
    found = find_header(grids, columns, _key)
    (name, *rivals), (header, *below) = found.found_in, found.sample
    if found.missing:
        raise StudyError(_no_column(found.missing[0], header))
    if is_workbook and rivals:
        raise StudyError(
            f"The sheets {' and '.join(found.found_in)} have these columns. Choose with --sheet."
        )
    # Qualtrics has two more rows of headings.
    more = 2 * (len(below) > 1 and str(below[1][1][0]).startswith('{"ImportId"'))
    check_extent(grids[name].height, len(header[1]))
    if not is_workbook and _has_row_names(header, below, name, text):
        header = header[0], ["", *header[1]]
    return _below_header(header, itertools.islice(found.body, more, None), columns, name)


def _no_column(missing: str, header: Row) -> str:
    names = list(map(_name, header[1]))
    close = difflib.get_close_matches(missing, names, 1)
    return (
        f"There is no column {missing!r}.{f' Did you mean {close[0]!r}?' if close else ''} "
        f"Row {header[0]} has: {', '.join(filter(None, names))[:400]}."
    )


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

    def padded(row: Row) -> Row:
        return row[0], [*row[1], *[""] * (width - len(row[1]))]

    for row in body:
        number, cells = row
        if (count := len(cells)) > width and any(_unwrap(cell) != "" for cell in cells[width:]):
            raise StudyError(
                f"Row {number} has {count} cells, but the header has {width}. "
                "Is there a separator, such as a decimal comma, outside quotes?"
            )
        if count - cells.count("") < 2:
            lone.append(row)
            continue
        if lone:
            yield from map(padded, lone)
            lone.clear()
        yield row if count >= width else padded(row)
    if len(lone) > _MOST_NOTES:
        notes.append(
            f"Rows {lone[0][0]} to {lone[-1][0]} have one cell each, and were taken for notes "
            "under the table."
        )
    else:
        notes += (
            f"Row {n} has one cell, and was taken for a note under the table." for n, _ in lone
        )


def _below_header(
    header: Row, body: Iterable[Row], columns: Sequence[str], separator: str
) -> Sheet:
    keys = list(map(_key, header[1]))
    for name in columns:
        if keys.count(_key(name)) > 1:
            raise StudyError(f"Row {header[0]} has the column {name!r} twice. Rename one.")
    places = {name: keys.index(_key(name)) for name in columns}
    whole = {*places.values(), *(index for index, key in enumerate(keys) if key in _MARKS)}
    # A value's code is the number of values that came before its first row.
    seen: dict[int, dict[Value, int]] = {
        index: defaultdict(itertools.count().__next__) for index, key in enumerate(keys) if key
    }
    codes = {index: array("q") for index in seen}
    notes: list[str] = []
    rows, numbers = _table_rows(body, len(keys), notes), array("q")
    while chunk := list(itertools.islice(rows, _ROWS_AT_ONCE)):
        numbers.extend([number for number, _ in chunk])
        across = list(zip(*[cells for _, cells in chunk], strict=False))
        for index, known in list(seen.items()):
            codes[index].fromlist(list(map(known.__getitem__, across[index])))
            if len(known) > _FEW and index not in whole:
                del seen[index], codes[index]
    if not numbers:
        raise StudyError("There are no rows under the header.")
    every = np.frombuffer(numbers, np.int64)

    def column(name: str, index: int) -> FileColumn:
        values = list(map(_unwrap, seen.pop(index)))
        return FileColumn(name, values, np.frombuffer(codes.pop(index), np.int64), every)

    named = {name: column(name, index) for name, index in places.items()}
    for each in named.values():
        _refuse_long(each)
    others = {keys[i]: column(_name(header[1][i]), i) for i in list(seen)}
    again = np.ones(len(every), bool)  # the header, where files were joined
    for name, each in sorted(named.items(), key=lambda item: len(item[1].values)):
        if again.any():
            again &= each.where(lambda value, name=name: _key(value) == _key(name))  # type: ignore[misc]
    return Sheet(named, others, separator, notes).take(~again)


def _refuse_long(column: FileColumn) -> None:
    for code, value in enumerate(column.values):
        if isinstance(value, str) and len(value) > _LONGEST:
            raise StudyError(
                f"{column.place(code)}: the cell has {len(value):,} characters, and the most in a "
                f"column that is analysed is {_LONGEST:,}."
            )
