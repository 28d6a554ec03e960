"""A table's columns as they are held, and where in which file each cell stood."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from drizzle.files import Value, clean, folded
from study_app.analysis.statistics import Bools, Ints
from study_app.results.formats.csv_format import as_entered

LONGEST = 1000  # characters in a column's name, or in a cell that is analysed
# A row's number also counts its file in units of FILE, and a wide row's conditions in units of SLOT.
SLOT, FILE = 2**32, 2**48
_is_bare = re.compile(r"[-+.,\w]*", re.ASCII).fullmatch


class FileColumn(NamedTuple):
    """Each value is held and read once, however many rows have it."""

    name: str
    values: list[Value]  # in the order that they first come
    codes: Ints  # each row's place among them
    numbers: Ints  # each row's number in the file
    files: Sequence[str] = ()  # if there are several
    headings: Sequence[str] = ()  # by slot, if it is made of a wide table's columns

    def where(self, test: Callable[[Value], object]) -> Bools:
        return np.array([bool(test(each)) for each in self.values], bool)[self.codes]

    def place(self, code: int) -> str:
        """Of the first cell with that value."""
        return self.place_of_row(int((self.codes == code).argmax()))

    def place_of_row(self, row: int) -> str:
        file, rest = divmod(int(self.numbers[row]), FILE)
        slot, number = divmod(rest, SLOT)
        place = f"Row {number}, column {self.headings[slot] if self.headings else self.name}"
        return f"{self.files[file]}: {place}" if self.files else place

    def take(self, rows: Bools | Ints) -> "FileColumn":
        used, first, codes = np.unique(self.codes[rows], return_index=True, return_inverse=True)
        order = first.argsort()
        values = [self.values[each] for each in used[order].tolist()]
        return self._replace(
            values=values, codes=order.argsort()[codes], numbers=self.numbers[rows]
        )

    def filled_with(self, name: str, value: Value) -> "FileColumn":
        """Another column of the same rows."""
        return FileColumn(name, [value], np.zeros_like(self.codes), self.numbers, self.files)


class Sheet(NamedTuple):
    named: dict[str, FileColumn]
    others: dict[str, FileColumn]  # by the keys of their names
    separator: str  # or the name of a workbook's sheet
    notes: list[str]
    header: Sequence[str]  # the names of all its columns, also of those that are not held

    @property
    def first(self) -> FileColumn:
        return next(iter(self.named.values()))

    def column(self, name: str) -> FileColumn | None:
        return self.named.get(name) or self.others.get(key_of(name))

    def take(self, rows: Bools) -> "Sheet":
        if rows.all():
            return self
        named, others = ({k: each.take(rows) for k, each in part.items()} for part in self[:2])
        return self._replace(named=named, others=others)


def end_to_end(name: str, columns: Sequence[FileColumn]) -> FileColumn:
    """One column with the rows of them all."""
    known: dict[Value, int] = {}
    codes = [
        np.array([known.setdefault(v, len(known)) for v in each.values], np.int64)[each.codes]
        for each in columns
    ]
    numbers = np.concatenate([each.numbers for each in columns])
    return columns[0]._replace(
        name=name, values=list(known), codes=np.concatenate(codes), numbers=numbers
    )


def unwrap(cell: Value) -> Value:
    """Spreadsheets write ="007" or '007 to keep a cell as text, and PsychoPy [0.45] for one click."""
    if isinstance(cell, float) or _is_bare(cell):
        return cell
    if (text := clean(as_entered(cell))).startswith("["):
        return re.sub(r"^\[(-?[\d.]+)\]$", r"\1", text)
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text.removeprefix("'")


def name_in(cell: Value) -> str:
    """What a cell of the header calls its column."""
    return f"{cell:.15g}" if isinstance(cell, float) else str(unwrap(cell[:LONGEST]))


@functools.lru_cache(maxsize=1000)
def key_of(name: Value) -> str:
    """What names are compared by. A minus is kept where it tells gain_-5 from gain_5."""
    return re.sub(r"(?:[\s_]|(?<=[^\s_])-|-(?!\d))+", "_", folded(name_in(name)))
