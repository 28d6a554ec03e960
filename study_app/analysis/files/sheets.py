"""Finds the tables in a CSV, TSV or xlsx file, as people, spreadsheets and R really save them.

Files that were joined end to end have a header each, and their columns may differ. So a file is read
as *parts*, each by its own header.
"""

import difflib
import itertools
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from drizzle.files import (
    Header,
    Row,
    Value,
    check_extent,
    find_header,
    read_text,
    read_workbook,
    split_text,
)
from study_app.analysis.files.columns import LONGEST, FileColumn, Sheet, key_of, name_in, unwrap
from study_app.errors import StudyError
from study_app.results.tables import CODEBOOK

FEW = 20  # A column that is not wanted is kept only if it has so few values that they could be groups.
MOST_MB = 500
_ROWS_AT_ONCE = 250  # More would leave the processor's cache, and keep the garbage collector busy.
_MOST_NOTES = 5


class Wanted(NamedTuple):
    named: Sequence[str]  # A part must have these columns.
    whole: Collection[str]  # These keys are read too, if it has them.


class Top(NamedTuple):
    """A file's first header, and the first rows under it."""

    number: int
    names: list[str]
    rows: list[Sequence[Value]]

    def find(self, name: str) -> str | None:
        return next((each for each in self.names if key_of(each) == key_of(name)), None)

    def cells(self, name: str) -> list[Value]:
        at = self.names.index(name)
        return [unwrap(row[at]) if at < len(row) else "" for row in self.rows]

    def lacks(self, missing: str) -> str:
        close = difflib.get_close_matches(missing, self.names, 1)
        return (
            f"There is no column {missing!r}.{f' Did you mean {close[0]!r}?' if close else ''} "
            f"{self.listed()}"
        )

    def listed(self) -> str:
        return f"Row {self.number} has: {', '.join(filter(None, self.names))[:400]}."


class TableFile:
    def __init__(self, path: Path, sheet: str | None) -> None:
        with path.open("rb") as file:
            start = file.read(4)
        if start == b"\xd0\xcf\x11\xe0":
            raise StudyError("It is an old or a locked Excel file. Save it as xlsx or CSV.")
        if start in (b"$FL2", b"$FL3"):
            raise StudyError("It is an SPSS file. Save it from SPSS as xlsx or CSV.")
        self._is_workbook = start == b"PK\x03\x04"
        self._text = "" if self._is_workbook else read_text(path)
        self.grids = (
            read_workbook(path, MOST_MB, sheet) if self._is_workbook else split_text(self._text)
        )

    @property
    def is_empty(self) -> bool:
        if self._is_workbook:
            return not any(next(each.rows(), None) for each in self.grids.values())
        return not re.search(r"[^\s,;]", self._text)

    def _find(self, columns: Sequence[str]) -> Header:
        """Our own workbook has every table. It is read by the one that was asked for, which comes
        first, or else by the sessions, unless only another has the columns."""
        found = find_header(self.grids, columns, key_of)
        if not {"sessions", "participants", CODEBOOK} <= self.grids.keys():
            return found
        for name in (next(iter(self.grids)), "sessions"):
            own = find_header({name: self.grids[name]}, columns, key_of)
            if not own.missing:
                return own
        return found

    def top(self, columns: Sequence[str]) -> Top:
        """Its header is the row that has most of these columns."""
        return self._top(self._find(columns), columns)

    def _top(self, found: Header, columns: Sequence[str]) -> Top:
        is_lost = len(found.missing) == len(columns)  # Then that row may only be a title.
        (number, cells), *below = from_full_row(found.sample) if is_lost else found.sample
        is_header = _header_test(cells, columns)
        rows = list(itertools.takewhile(lambda row: not is_header(row), (row for _, row in below)))
        shift = not self._is_workbook and self._has_row_names(cells, rows, found.found_in[0])
        return Top(number, [""] * shift + list(map(name_in, cells)), rows)

    def parts(
        self, columns: Sequence[str], wanted: Callable[[Top], Wanted], notes: list[str]
    ) -> Iterator[Sheet]:
        """Those that have rows. `columns` are in the first header."""
        top = self._top(found := self._find(columns), columns)
        (name, *rivals), body = found.found_in, found.body
        if self._is_workbook and rivals and not found.missing:
            raise StudyError(
                f"The sheets {' and '.join(found.found_in)} have these columns. Choose with --sheet. "
                "If the data is spread over them, save each as a file, and name all the files."
            )
        check_extent(self.grids[name].height, len(top.names))
        shift = len(top.names) - len(found.sample[0][1])
        more = 2 * _is_from_qualtrics(top.rows)
        while True:
            if more and not _is_from_qualtrics([row for _, row in itertools.islice(body, more)]):
                raise StudyError(
                    f"Only some of its headers have Qualtrics' two further rows. Row {top.number} has "
                    "not. Name the files themselves, without joining them."
                )
            own = wanted(top)
            part = _Part(top, own.named, notes)
            if sheet := part.read(body, own.whole, name):
                yield sheet
            if not part.next_header:
                return
            number, cells = part.next_header
            top = Top(number, [""] * shift + list(map(name_in, cells)), [])

    def _has_row_names(
        self, header: Sequence[Value], rows: list[Sequence[Value]], separator: str
    ) -> bool:
        """R writes a name before each row, and none above them.

        Between commas, a decimal comma in each row would look the same, but for R's quotes.
        """
        return (
            {len(cells) for cells in rows} == {len(header) + 1}
            and any(cells[-1] for cells in rows)
            and len({cells[0] for cells in rows}) == len(rows)
            and (separator != "," or f'\n"{rows[0][0]}",' in self._text)
        )


def from_full_row(rows: list[Row]) -> list[Row]:
    """Without any title: from the first row that has more than half as many cells as the fullest."""
    counts = [len(cells) - cells.count("") for _, cells in rows]
    return rows[next((at for at, x in enumerate(counts) if 2 * x > max(counts)), 0) :]


def _is_from_qualtrics(rows: Sequence[Sequence[Value]]) -> bool:
    """It has two more rows of headings."""
    return len(rows) > 1 and str(rows[1][0]).startswith('{"ImportId"')


def _header_test(
    header: Sequence[Value], columns: Sequence[str]
) -> Callable[[Sequence[Value]], bool]:
    """A row is a further header if it has all of the columns, or some and mostly this header's names.
    Names such as 0 and 100 prove nothing, because data has them too."""
    known, wanted = (
        {key for key in map(key_of, each) if re.search(r"[^\W\d_]", key)}
        for each in (header, columns)
    )
    every = set(map(key_of, header)) - {""}

    def is_header(cells: Sequence[Value]) -> bool:
        keys = set(map(key_of, cells)) - {""}
        if len(keys) < 2 or keys.isdisjoint(known):
            return False
        is_like = not wanted or not keys.isdisjoint(wanted)
        return (len(wanted) > 1 and wanted <= keys) or (
            is_like and 2 * len(keys & every) > len(keys)
        )

    return is_header


class _Part:
    """The rows under one header, as far as the next."""

    def __init__(self, top: Top, columns: Sequence[str], notes: list[str]) -> None:
        self._top, self._notes, self._keys = top, notes, list(map(key_of, top.names))
        for name in columns:
            if not (count := self._keys.count(key_of(name))):
                raise StudyError(top.lacks(name))
            if count > 1:
                raise StudyError(f"Row {top.number} has the column {name!r} twice. Rename one.")
        self._places = {name: self._keys.index(key_of(name)) for name in columns}
        self._is_header = _header_test(top.names, columns)
        self.next_header: Row | None = None

    def _rows(self, body: Iterator[Row]) -> Iterator[Row]:
        width, at = len(self._keys), next(iter(self._places.values()))
        lone: list[Row] = []  # the rows with one cell since the last that had more
        usual: set[Value] = set()  # A row with one of these in the first named column is data.

        def padded(row: Row) -> Row:
            return row[0], [*row[1], *[""] * (width - len(row[1]))]

        for row in body:
            number, cells = row
            if (count := len(cells)) - cells.count("") < 2:
                self._refuse_other_separator(row)
                lone.append(row)
                continue
            if count <= at or cells[at] not in usual:
                if self._is_header(cells):
                    self.next_header = row
                    break
                if count > at and cells[at] != "":
                    usual.add(cells[at])
            if count > width and any(unwrap(cell) != "" for cell in cells[width:]):
                raise StudyError(
                    f"Row {number} has {count} cells, but the header has {width}. "
                    "Is there a separator, such as a decimal comma, outside quotes?"
                )
            if lone:
                yield from map(padded, lone)
                lone.clear()
            yield row if count >= width else padded(row)
        if len(lone) > _MOST_NOTES:
            self._notes.append(
                f"Rows {lone[0][0]} to {lone[-1][0]} have one cell each, and were taken for notes "
                "under the table."
            )
        else:
            self._notes += (
                f"Row {n} has one cell, and was taken for a note under the table." for n, _ in lone
            )

    def _refuse_other_separator(self, row: Row) -> None:
        pieces = re.split("[,;\t|]", str(row[1][0])[:LONGEST].replace('"', ""))
        if len(pieces) > 1 and self._is_header(pieces):
            raise StudyError(
                f"Row {row[0]} is a header with another separator than the rows above it. Name the "
                "files themselves, without joining them."
            )

    def read(self, body: Iterator[Row], marks: Collection[str], separator: str) -> Sheet | None:
        keys, names = self._keys, self._top.names
        whole = {*self._places.values(), *(i for i, key in enumerate(keys) if key in marks)}
        # A value's code is the number of values that came before its first row.
        seen: dict[int, dict[Value, int]] = {
            index: defaultdict(itertools.count().__next__) for index, key in enumerate(keys) if key
        }
        codes = {index: array("q") for index in seen}
        rows, numbers = self._rows(body), array("q")
        while chunk := list(itertools.islice(rows, _ROWS_AT_ONCE)):
            numbers.extend([number for number, _ in chunk])
            across = list(zip(*[cells for _, cells in chunk], strict=False))
            for index, known in list(seen.items()):
                codes[index].fromlist(list(map(known.__getitem__, across[index])))
                if len(known) > FEW and index not in whole:
                    del seen[index], codes[index]
        if not numbers:
            return None
        every = np.frombuffer(numbers, np.int64)

        def column(name: str, index: int) -> FileColumn:
            values = list(map(unwrap, seen.pop(index)))
            return FileColumn(name, values, np.frombuffer(codes.pop(index), np.int64), every)

        named = {name: column(name, index) for name, index in self._places.items()}
        for each in named.values():
            _refuse_long(each)
        others = {keys[index]: column(names[index], index) for index in list(seen)}
        return Sheet(named, others, separator, [], names)


def _refuse_long(column: FileColumn) -> None:
    if max(map(len, map(str, column.values))) <= LONGEST:  # This is far quicker than the loop.
        return
    for code, value in enumerate(column.values):
        if isinstance(value, str) and len(value) > LONGEST:
            raise StudyError(
                f"{column.place(code)}: the cell has {len(value):,} characters, and the most in a "
                f"column that is analysed is {LONGEST:,}."
            )
