"""A file's cells as they stand in it, within the limits of docs/reference/limits.md."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from drizzle.errors import TableError

Value = str | float  # Only a workbook knows that a cell is a number.
Row = tuple[int, Sequence[Value]]  # with its number in the file

MOST_ROWS = 10_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 100_000_000
_UNSEEN = re.compile(r"[\u200b\u200e\u200f\ufeff]|(?<![^\0-\x7f])[\u200c\u200d]")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}


class Grid(NamedTuple):
    """One sheet of a workbook, or a text as one separator splits it."""

    rows: Callable[[], Iterator[Row]]  # those that are not empty
    height: int  # no fewer than there are of those


def check_width(number: int, width: int) -> None:
    if width > MOST_COLUMNS:
        raise TableError(
            f"Row {number} has {width:,} columns, and the most is {MOST_COLUMNS:,}. "
            "Give each participant's condition, or each trial, a row of its own."
        )


def check_extent(height: int, width: int = 1) -> None:
    if height > MOST_ROWS:
        raise TableError(
            f"It has {height:,} rows, and the most is {MOST_ROWS:,}. Average the trials first."
        )
    if height * width > MOST_CELLS:
        raise TableError(
            f"It has {height:,} rows of {width:,} columns, and the most is {MOST_CELLS:,} cells. "
            "Delete the columns that are not analysed."
        )


def clean(text: str) -> str:
    """The text as it was typed, without what cannot be seen. Joiners inside a word shape its letters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _UNSEEN.sub("", text))
    return " ".join(text.split())


def narrow(text: str) -> str:
    """A Chinese or Japanese keyboard types digits and letters in wide forms, which mean the same."""
    return text if text.isascii() else text.translate(_NARROW)


def folded(value: Value) -> str:
    """What is compared, and never shown: the same in any letter case and width."""
    return narrow(as_text(value)).lower()


def as_text(value: Value) -> str:
    return f"{value:.15g}" if isinstance(value, float) else value
