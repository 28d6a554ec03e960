"""Finds a trace's times and round trips in a table, as people type it and spreadsheets save it."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from drizzle.errors import TableError
from drizzle.files import Grid, Row, Value, as_text, clean, decimal_marks, find_header, to_number
from drizzle.network.clock_times import ClockTime, clock_time, elapsed_s
from drizzle.network.impairments.delay import MAX_RTT_MS

MAX_ROWS = 200_000
_COLUMNS = "time_s", "rtt_ms"
_CLOCK_COLUMNS = "time", "timestamp", "datetime", "date_time", "clock", "clock_time"
_UNITS = "s", "ms"
_UNITS_OF_CLOCK = ("", "ms"), ("hh_mm_ss", "ms")
_MAX_TIME_S = 10**10  # Seconds since 1970 are taken, and milliseconds since then are not.
_COMMENT = re.compile(r"```|#(?![A-Z][A-Z/0]+[!?]|N/[AV]|#{2,}\s*[,;\t])")  # but not #REF! or #N/A


def is_comment(text: str) -> bool:
    return bool(_COMMENT.match(text.strip()))


def round_trips(grids: dict[str, Grid]) -> list[tuple[float, float]]:
    """From the first sheet, or by the first separator, that has the two columns."""
    where, names, body = _table(grids)
    rows = list(itertools.islice(_pairs(names, body), MAX_ROWS + 1))
    if not rows:
        raise TableError("It has no rows under its header.")
    if len(rows) > MAX_ROWS:
        raise TableError(f"It has over {MAX_ROWS:,} rows. Cut it to a game's length.")
    marks = cache(lambda: set(decimal_marks(cell for _, cells in rows for cell in cells)))
    if _clock(rows[0][1][0]):
        rows = _in_seconds(rows)
    found: list[tuple[float, float]] = []
    for line, cells in rows:
        time_s, rtt_ms = (
            _number(line, name, cell, where, marks)
            for name, cell in zip(_COLUMNS, cells, strict=True)
        )
        if found and time_s <= found[-1][0]:
            raise TableError(f"In line {line}, time_s is not later than in the row before.")
        if rtt_ms > MAX_RTT_MS:
            raise TableError(f"In line {line}, rtt_ms is above {MAX_RTT_MS}.")
        if time_s > _MAX_TIME_S:
            raise TableError(f"In line {line}, time_s is not seconds.")
        found.append((time_s, rtt_ms))
    return found


def _clock(cell: Value) -> ClockTime | None:
    time, rest = clock_time(as_text(cell))
    return None if rest.strip() else time


def _in_seconds(rows: list[Row]) -> list[Row]:
    """With the seconds since the first row in place of each clock time."""
    times = []
    for line, (cell, _) in rows:
        time = _clock(cell)
        if time is None:
            raise TableError(
                f"In line {line}, the time is {as_text(cell)[:40]!r}, and not a clock time such as "
                "12:00:01, which the first row has."
            )
        times.append((line, time))
    seconds = [max(each, 0.0) for each in elapsed_s(times)]  # which is refused as "not later"
    return [(line, [s, cells[1]]) for s, (line, cells) in zip(seconds, rows, strict=True)]


def _name(cell: Value) -> str:
    return re.sub(r"[\W_]+", "_", as_text(cell).lower()).strip("_")


def _uncommented(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if not is_comment(";".join(map(as_text, row[1]))))


def _table(grids: dict[str, Grid]) -> tuple[str, list[str], Iterator[Row]]:
    """The sheet or separator, the columns' names and the rows. Two cells a row need no header."""
    header = find_header(grids, _COLUMNS, _name)
    where, (_, cells) = header.found_in[0], header.sample[0]
    names = [_name(each) for each in cells if where != " " or each != "#"]
    if all(names.count(each) == 1 for each in _COLUMNS):
        return where, names, _uncommented(header.body)
    clocks = [each for each in _CLOCK_COLUMNS if names.count(each) == 1]
    if clocks and names.count("rtt_ms") == 1 and "time_s" not in names:
        place = names.index(clocks[0])  # With numbers in it, nothing would tell their unit.
        if any(_clock(cell) for _, row in header.sample[1:4] for cell in row[place : place + 1]):
            names[place] = "time_s"
            return where, names, _uncommented(header.body)
    for where, grid in grids.items():
        _, first = next(_uncommented(grid.rows()), (0, ()))
        given = [_name(each) for each in first if as_text(each).strip()]
        is_pair = len(given) == 2 and not any(re.match("[a-z]", each) for each in given)
        is_in_a_number = where == "," and re.search(r"[\t;]|\d +\d", ",".join(map(as_text, first)))
        is_dated = len(first) == 2 and _clock(first[0]) and not re.search(r"[\t;]", str(first[0]))
        if is_dated or (is_pair and not is_in_a_number):  # as the comma of "0;62,5" is
            return where, list(_COLUMNS), _uncommented(grid.rows())
    has = ", ".join(filter(None, map(as_text, cells)))
    raise TableError(
        f"It needs one column time_s and one column rtt_ms, and has {has[:200]!r}. "
        "Each round trip needs the time at which it begins, such as 0, 1, 2 for one a second."
    )


def _pairs(names: list[str], body: Iterable[Row]) -> Iterator[Row]:
    """Each row's time and round trip, without their units."""
    places = [names.index(name) for name in _COLUMNS]
    for index, (line, cells) in enumerate(body):
        if any(as_text(each).strip() for each in cells[len(names) :]):
            raise TableError(f"Line {line} has {len(cells)} cells, and not {len(names)}.")
        pair = [cells[place] if place < len(cells) else "" for place in places]
        if index or tuple(map(_name, pair)) not in (_UNITS, *_UNITS_OF_CLOCK):
            yield line, list(map(_without_unit, pair, _UNITS))


def _without_unit(cell: Value, unit: str) -> Value:
    return cell if isinstance(cell, float) else re.sub(rf"(?<=\d) ?{unit}$", "", clean(cell))


def _number(
    line: int, name: str, cell: Value, separator: str, marks: Callable[[], set[str]]
) -> float:
    """`marks` finds the decimal marks that the table shows, which few tables need."""
    point, comma = to_number(cell, "."), to_number(cell, ",")
    number = comma if point is None else point
    if point is not None and comma is not None and point != comma:
        least, most = sorted((point, comma))
        # Semicolons come from countries that write decimal commas, where a point may mark thousands.
        is_usual = "." in str(cell) and separator != ";" and not marks()
        if is_usual or (name == "rtt_ms" and most > MAX_RTT_MS):
            number = least
        elif len(marks()) == 1:
            number = point if marks() == {"."} else comma
        else:
            raise TableError(
                f"In line {line}, {cell} may have a decimal mark or a mark for thousands. "
                f"Write {cell}0 or {most:.0f}."
            )
    if number is None or number < 0:
        shown = as_text(cell)[:40]
        if name == "time_s" and re.search(r"(?<![\d:])\d+:\d\d(?![\d:])", shown):
            raise TableError(
                f"In line {line}, {shown!r} may be hours and minutes, or minutes and seconds. "
                "Write all three, as in 12:00:01."
            )
        raise TableError(f"In line {line}, {name} is {shown!r}, and not a number from 0 up.")
    return number
