"""Finds a trace's times and round trips in a table, as people type it and spreadsheets save it."""

import csv
import itertools
import math
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from drizzle.errors import DrizzleError
from drizzle.files import excerpt
from drizzle.network.impairments.delay import MAX_RTT_MS

MAX_ROWS = 200_000
_MAX_UNPACKED_MB = 200  # of a workbook
_MAX_TIME_S = 10**10  # Seconds since 1970 are taken, and milliseconds since then are not.
_UNITS = {"time_s": "s", "rtt_ms": "ms"}  # of the two columns
_ABOVE_HEADER = 50  # rows, such as a title's
_MAX_COLUMNS = 100
_COMMENT = re.compile(r"#(?![A-Z][A-Z/0]+[!?]|N/[AV]|#{2,}\s*[,;\t])")  # but not #REF! or #N/A
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")  # 1,200 may be 1.2 or 1200.

Line = tuple[int, str]  # with its number in the file
Row = tuple[int, list[str]]


def is_comment(text: str) -> bool:
    return bool(_COMMENT.match(text.strip()))


def text_round_trips(lines: Sequence[Line]) -> list[tuple[float, float]]:
    _limit(len(lines))
    top = [text for _, text in lines[:_ABOVE_HEADER]]
    header = (text for text in top if "time_s" in _name(text) and "rtt_ms" in _name(text))
    telling = next(header, None) or next(text for _, text in lines[::-1] if not is_comment(text))
    separator = next((each for each in "\t;," if each in telling.strip()), " ")
    rows = []
    for number, text in lines:
        line = text.strip().removeprefix("# ") if separator == " " and text == telling else text
        try:
            [cells] = csv.reader([line], delimiter=separator, skipinitialspace=True)
        except csv.Error as error:
            raise DrizzleError(f"in line {number}, {error}.") from None
        rows.append((number, [cell.strip() for cell in cells]))
    # Semicolons come from countries that write decimal commas, where a point may mark thousands.
    return _round_trips(rows, "" if separator == ";" else ".")


def workbook_round_trips(path: Path) -> list[tuple[float, float]]:
    """From the first sheet that has the two columns."""
    import openpyxl

    sheets = []
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            with zipfile.ZipFile(file) as parts:
                if sum(each.file_size for each in parts.infolist()) > _MAX_UNPACKED_MB * 10**6:
                    raise DrizzleError(
                        f"unpacked, it is over {_MAX_UNPACKED_MB} MB. Save it as CSV."
                    )
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                grid = itertools.islice(sheet.iter_rows(values_only=True), MAX_ROWS + 1)
                texts = (
                    ["" if c is None else str(c).strip() for c in r[:_MAX_COLUMNS]] for r in grid
                )
                sheets.append([row for row in enumerate(texts, 1) if any(row[1])])
                if _header_index(sheets[-1]) is not None:
                    sheets.reverse()
                    break
    except DrizzleError:
        raise
    except Exception as error:  # It raises whatever its zip and XML readers do.
        cause = excerpt(str(error))
        raise DrizzleError(f"it is not an xlsx workbook ({cause}). Save it as CSV.") from None
    if not (rows := next(filter(None, sheets), None)):
        raise DrizzleError("it is empty.")
    _limit(rows[-1][0])
    return _round_trips(rows, ".")


def _limit(rows: int) -> None:
    if rows > MAX_ROWS:
        raise DrizzleError(f"it has over {MAX_ROWS:,} rows. Cut it to a game's length.")


def _round_trips(rows: Sequence[Row], usual_mark: str) -> list[tuple[float, float]]:
    if not (pairs := list(_pairs(rows))):
        raise DrizzleError("it has no rows under its header.")
    plain = [cell for _, cells in pairs for cell in cells if not _EITHER.fullmatch(cell)]
    marks = {found[1] for cell in plain if (found := re.search(r"([.,])\d*$", cell))}
    is_proven = len(marks) == 1
    mark = "" if len(marks) > 1 else next(iter(marks), usual_mark)
    found_rows: list[tuple[float, float]] = []
    for number, cells in pairs:
        time_s, rtt_ms = (
            _number(number, name, cell, mark, is_proven)
            for name, cell in zip(_UNITS, cells, strict=True)
        )
        if found_rows and time_s <= found_rows[-1][0]:
            raise DrizzleError(f"in line {number}, time_s is not later than in the row before.")
        if rtt_ms > MAX_RTT_MS:
            raise DrizzleError(f"in line {number}, rtt_ms is above {MAX_RTT_MS}.")
        if time_s > _MAX_TIME_S:
            raise DrizzleError(f"in line {number}, time_s is not seconds.")
        found_rows.append((time_s, rtt_ms))
    return found_rows


def _name(cell: str) -> str:
    return re.sub(r"[\W_]+", "_", cell.lower()).strip("_")


def _header_index(rows: Sequence[Row]) -> int | None:
    for index, (_, cells) in enumerate(rows[:_ABOVE_HEADER]):
        if all([*map(_name, cells)].count(name) == 1 for name in _UNITS):
            return index
    return None


def _pairs(rows: Sequence[Row]) -> Iterator[Row]:
    """Each row's time and round trip. Without a header, a row must have only those two cells."""
    at = _header_index(rows)
    body = [row for row in rows[0 if at is None else at + 1 :] if not is_comment(";".join(row[1]))]
    header = list(_UNITS) if at is None else [*map(_name, rows[at][1])]
    if at is None and body:
        first = [cell for cell in body[0][1] if cell]
        if len(first) != 2 or any(re.match("[a-z]", _name(cell)) for cell in first):
            raise DrizzleError(
                f"it needs one column time_s and one column rtt_ms, and has {', '.join(first)[:200]!r}. "
                "Each round trip needs the time at which it begins, such as 0, 1, 2 for one a second."
            )
    places = [header.index(name) for name in _UNITS]
    for index, (number, cells) in enumerate(body):
        if any(cells[len(header) :]):
            raise DrizzleError(f"line {number} has {len(cells)} cells, and not {len(header)}.")
        pair = [cells[place] if place < len(cells) else "" for place in places]
        if index or [*map(_name, pair)] != [*_UNITS.values()]:  # but not a row of units
            units = zip(pair, _UNITS.values(), strict=True)
            yield number, [re.sub(rf"(?<=\d)\s*{unit}$", "", cell) for cell, unit in units]


def _number(line: int, name: str, cell: str, mark: str, is_proven: bool) -> float:
    """`mark` is the decimal mark, and `is_proven` says whether other cells of the table show it."""
    if either := _EITHER.fullmatch(cell):
        thousands = cell.replace(either[1], "")
        if either[1] == mark or (name == "rtt_ms" and int(thousands) > MAX_RTT_MS):
            return float(cell.replace(",", "."))
        if is_proven:
            return float(thousands)
        raise DrizzleError(
            f"in line {line}, {cell} may have a decimal mark or a mark for thousands. "
            f"Write {cell}0 or {thousands}."
        )
    digits = cell
    if grouped := re.fullmatch(r"[1-9]\d{0,2}([.,'\s])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?", cell):
        digits = cell.replace(grouped[1], "")
    try:
        number = float(digits.replace(",", "."))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise DrizzleError(f"in line {line}, {name} is {cell[:40]!r}, and not a number from 0 up.")
    return number
