"""A table as an SPSS file, with a label for each variable and for each value that has a word."""

import itertools
import re
import shutil
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from drizzle.errors import how_to_install
from study_app.errors import StudyError
from study_app.results.columns.column import Cell, Column, Table
from study_app.results.formats.csv_format import cell_text
from study_app.results.spool import Scratch

_RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
_NAME_BYTES, _LABEL_BYTES, _VALUE_LABEL_BYTES, _TEXT_BYTES = 64, 255, 120, 32_767  # SPSS's limits


def _cut(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")


def _name(column: str, taken: set[str]) -> str:
    """As SPSS allows it. `taken` has the names so far, in small letters."""
    stem = re.sub(r"[^A-Za-z0-9_.]+", "_", column).rstrip("._")
    stem = stem if stem[:1].isalpha() and stem.lower() not in _RESERVED else f"v_{stem}"
    endings = itertools.chain([""], (f"_{number}" for number in itertools.count(2)))
    names = (stem[: _NAME_BYTES - len(each)].rstrip("._") + each for each in endings)
    taken.add((name := next(each for each in names if each.lower() not in taken)).lower())
    return name


def _coded(column: Column, cells: list[Cell]) -> tuple[list[Any], dict[float, str] | None]:
    """Numbers and their labels, or else text and None. Text from a fixed list is numbered from 1."""
    words = column.words or ({False: "no", True: "yes"} if column.type == "boolean" else {})
    if column.type not in ("string", "datetime"):
        numbers = [each if isinstance(each, int | float) else None for each in cells]
        return numbers, {float(k): word for k, word in words.items() if not isinstance(k, str)}
    if words and all(each is None or each in words for each in cells):
        codes: dict[Cell, float] = {value: code for code, value in enumerate(words, 1)}
        return [codes.get(each) for each in cells], {codes[k]: word for k, word in words.items()}
    texts = (cell_text(each) if isinstance(each, datetime) else str(each or "") for each in cells)
    return [each.replace("\0", " ") for each in texts], None


def _variables(table: Table) -> Iterator[tuple[Column, list[Any], dict[float, str] | None]]:
    """Text that is too long for one variable goes on in others, such as q_comment_part2."""
    rows = list(table.rows)
    for index, column in enumerate(table.columns):
        cells, words = _coded(column, [row[index] for row in rows])
        if words is not None:
            yield column, cells, words
            continue
        for part in itertools.count(1):
            heads = [_cut(each, _TEXT_BYTES) for each in cells]
            yield column._replace(name=column.name + f"_part{part}" * (part > 1)), heads, None
            if not any(cells := list(map(str.removeprefix, cells, heads))):
                break


def to_sav(table: Table) -> Scratch:
    """Unlike the other formats it holds the whole table in memory, because pyreadstat needs that."""
    try:
        import pandas
        import pyreadstat
    except ImportError:
        raise StudyError(
            f"An SPSS file needs pyreadstat and pandas. {how_to_install('spss')}"
        ) from None
    taken: set[str] = set()
    titles: list[str | None] = []
    data, value_labels, measures, formats = {}, {}, {}, {}
    for column, cells, words in _variables(table):
        name = _name(column.name, taken)
        data[name] = pandas.Series(cells, dtype=object if words is None else float)
        titles.append(_cut(" ".join((column.title or column.description).split()), _LABEL_BYTES))
        is_number = column.type in ("integer", "number")
        measures[name] = "scale" if is_number else "nominal"
        if words is not None:
            formats[name] = "F12.3" if column.type == "number" else "F12.0"
        if words:
            value_labels[name] = {k: _cut(word, _VALUE_LABEL_BYTES) for k, word in words.items()}
    with tempfile.TemporaryDirectory() as folder:
        pyreadstat.write_sav(
            pandas.DataFrame(data),
            path := Path(folder, "table.sav"),
            column_labels=titles,
            variable_value_labels=value_labels,
            variable_measure=measures,
            variable_format=formats,
            row_compress=True,
        )
        with path.open("rb") as written:
            shutil.copyfileobj(written, file := Scratch())
    return file.rewound()
