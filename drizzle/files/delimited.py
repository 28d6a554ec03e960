"""The rows of a CSV or TSV text."""

import csv
import itertools
import re
from collections.abc import Iterator
from functools import partial

from drizzle.errors import TableError
from drizzle.files.grid import MOST_COLUMNS, Grid, Row, check_extent, check_width

_SEPARATORS = ",\t;| "
_LONGEST = 10_000_000  # characters in a line, or in a cell of several lines


def split_text(text: str) -> dict[str, Grid]:
    """By separator. Nothing is parsed until its rows are read."""
    check_extent(height := text.count("\n") + (not text.endswith("\n")))
    _check_lines(text)
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST))
    return {each: Grid(partial(_rows, text, each, height), height) for each in _SEPARATORS}


def _check_lines(text: str) -> None:
    start = 0
    while len(text) - start > _LONGEST:
        if (end := text.rfind("\n", start, start + _LONGEST + 1)) < 0:
            number = text.count("\n", 0, start) + 1
            raise TableError(f"Row {number} is longer than the limit of {_LONGEST:,} characters.")
        start = end + 1


def _rows(text: str, separator: str, height: int) -> Iterator[Row]:
    # An open quote would silently take in the rest. It shows by taking in one more line as well.
    lines = itertools.chain((found[0] for found in re.finditer(r".*\n|.+", text)), ["\n"])
    reader, last = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    try:
        for cells in reader:
            if reader.line_num > height and cells:
                raise TableError(f"A quote that opens in row {last + 1} never closes.")
            last = reader.line_num
            if len(cells) > MOST_COLUMNS:
                check_width(last, len(cells))
            if any(map(str.strip, cells)):
                yield last, cells
    except csv.Error:
        raise TableError(
            f"A quote that opens in row {last + 1} does not close within {_LONGEST:,} characters."
        ) from None
