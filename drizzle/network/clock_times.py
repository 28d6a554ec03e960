"""Turns the clock times of a trace's lines into seconds, across midnight too.

Only an ISO date is read. Nothing tells whether 01/02 is in January, and a trace need not know:
it is enough that the date changes when the clock passes midnight.
"""

import re
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from drizzle.errors import TableError
from drizzle.files import narrow

_DAY_S = 86_400
_MOST_ACROSS_MIDNIGHT_S = 3600  # If no date confirms it, a longer step may be rows out of order.
_CLOCK = re.compile(
    r"(?P<date>[^:=]{0,40}?)(?P<half_first>[上下]午|午[前後]|오[전후])? ?"
    r"(?<![\da-f])(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d):(?P<second>[0-5]\d)"
    r"(?:[.,](?P<fraction>\d+))?(?!\d|:[\w:])"  # An IPv6 address goes on.
    r"(?: ?(?P<half>[ap])\.? ?m\b\.?)?"
    r"(?:Z| ?UTC| ?(?P<sign>[+-])(?P<zone_hours>[01]\d)(?::?(?P<zone_minutes>[0-5]\d))?\b)?",
    re.IGNORECASE,
)
_AFTERNOON = "p", "下午", "午後", "오후"
_ISO_DATE = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)")


class ClockTime(NamedTuple):
    seconds: float  # since midnight, or with an ISO date since 1970
    date: str | None  # as it was written, or None if it is part of `seconds`
    has_fraction: bool


def clock_time(text: str) -> tuple[ClockTime | None, str]:
    """The clock time that the text begins with, if any, and the rest of the text."""
    found = _CLOCK.match(narrow(text))
    if not found:
        return None, text
    hour = int(found["hour"])
    if half := found["half"] or found["half_first"]:
        hour = hour % 12 + 12 * (half.lower() in _AFTERNOON)
    minutes = 60 * hour + int(found["minute"])
    seconds = float(f"{found['second']}.{found['fraction'] or 0}")
    days = _days(found["date"])
    if days is not None and found["sign"]:
        ahead = 60 * int(found["zone_hours"]) + int(found["zone_minutes"] or 0)
        minutes -= ahead if found["sign"] == "+" else -ahead
    written = found["date"].strip() if days is None else None
    time = ClockTime(
        (days or 0) * _DAY_S + 60 * minutes + seconds, written, bool(found["fraction"])
    )
    return time, text[found.end() :]


def _days(text: str) -> int | None:
    found = _ISO_DATE.search(text)
    try:
        return (date(*map(int, found.groups())) - date(1970, 1, 1)).days if found else None
    except ValueError:
        return None


def elapsed_s(times: Iterable[tuple[int, ClockTime]]) -> list[float]:
    """For each line's number and time, the seconds since the first."""
    found: list[float] = []
    last, start_s = None, 0.0
    for line, time in times:
        if last is None:
            start_s = time.seconds
        elif (time.date is None) != (last.date is None):
            raise TableError(f"In line {line}, the time is not written as in the line before.")
        elif time.date is not None:
            is_next_day = time.seconds + _DAY_S - last.seconds <= _MOST_ACROSS_MIDNIGHT_S
            if time.date != last.date and not is_next_day:
                raise TableError(
                    f"In line {line}, the date changes, and not at midnight. Keep one day's "
                    "lines, or write each date with the year first, as in 2025-03-31."
                )
            start_s -= _DAY_S * is_next_day
        found.append(round(time.seconds - start_s, 6))
        last = time
    return found
