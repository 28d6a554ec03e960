"""Finds the replies in the output of `ping`, on any system and in any language.

It goes by a line's shape and not by its words, which differ by language:

    [1700000000.040000] 64 bytes from 192.0.2.1: icmp_seq=1 ttl=57 time=40.0 ms     iputils
    12:00:01.040000 16 bytes from 2001:db8::1, icmp_seq=0 hlim=57 time=40.000 ms    macOS
    64 bytes from 192.0.2.1: seq=0 ttl=57 time=40.000 ms                            BusyBox
    31.03.2025 12:00:01 - Antwort von 192.0.2.1: Bytes=32 Zeit<1ms TTL=57           Windows
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, NoReturn

from drizzle.errors import TableError
from drizzle.files import clean, narrow
from drizzle.network.clock_times import ClockTime, clock_time
from drizzle.network.impairments.delay import MAX_RTT_MS
from drizzle.network.trace_table import MAX_ROWS, is_comment

# The unit may be in another script. Spanish Windows writes "<1m", and French a space that a wrong
# code page turns into a letter. The colon keeps out Windows' "Minimum = 34ms, ... Average = 50ms".
_ROUND_TRIP = re.compile(
    r"(?P<sign>[=<]) ?(?P<ms>\d{1,9}(?:[.,]\d+)?)[^!-~]?(?:ms(?:ec)?|m|[^\0-\x7f]{1,4})"
    r"(?: ?ttl ?= ?\d+)?(?P<remark> ?\(.*)?$",
    re.IGNORECASE,
)
_SEQUENCE = re.compile(r"(?:\b|_)[sr]eq=(\d{1,9})", re.IGNORECASE)
_SINCE_1970 = re.compile(r"\[?(\d{9,10})(?:[.,](\d+))?\b")
_HEADER = re.compile(r"\bping.*\b(?:32|56)\b|icmp_seq", re.IGNORECASE)
_WRAP = 2**16
_BELOW_ONE_MS = 0.5
_LONGEST_LINE = 400


class PingOutputLine(NamedTuple):
    number: int
    stamp: ClockTime | None
    text: str  # without the stamp


class PingReply(NamedTuple):
    line: int
    place: int  # of its request in the run, counting those that got no reply
    rtt_ms: float
    stamp: ClockTime | None  # when it came


def lines_of(text: str) -> list[PingOutputLine]:
    """Without comments and empty lines, and without what a spreadsheet puts round a line."""
    found = []
    for number, whole in enumerate(re.split(r"\r*\n|\r", text), 1):
        line = narrow(clean(whole[:_LONGEST_LINE])).strip('\a\x1a",; ')
        if epoch := _SINCE_1970.match(line):
            seconds = float(f"{epoch[1]}.{epoch[2] or 0}")
            stamp, rest = ClockTime(seconds, None, bool(epoch[2])), line[epoch.end() :]
            found.append(PingOutputLine(number, stamp, rest))
        elif not is_comment(line):
            found.append(PingOutputLine(number, *clock_time(line)))
    return [each._replace(text=rest) for each in found if (rest := each.text.lstrip("]:|-> "))]


def is_from_ping(lines: Sequence[PingOutputLine]) -> bool:
    return any(_round_trip(each) or _HEADER.search(each.text) for each in lines)


def is_numbered(lines: Sequence[PingOutputLine]) -> bool:
    """Windows does not number its requests, but writes one line for each."""
    return any(_SEQUENCE.search(each.text) for each in lines)


def replies_in(lines: Sequence[PingOutputLine]) -> list[PingReply]:
    """In the order in which they came, with each request's first reply alone."""
    replied = [index for index, each in enumerate(lines) if _round_trip(each)]
    if not replied:
        raise TableError("It looks like the output of ping, but has no reply with a round trip.")
    if len(replied) > MAX_ROWS:
        raise TableError(f"It has over {MAX_ROWS:,} replies. Cut it to a game's length.")
    run = lines[replied[0] : replied[-1] + 1]
    return list(_numbered(run) if is_numbered(run) else _counted(run))


def _round_trip(line: PingOutputLine) -> re.Match[str] | None:
    found = _ROUND_TRIP.search(line.text)
    return found if found and ":" in line.text[: found.start()] else None


def _reply(line: PingOutputLine, place: int, found: re.Match[str]) -> PingReply:
    rtt_ms = _BELOW_ONE_MS if found["sign"] == "<" else float(found["ms"].replace(",", "."))
    if rtt_ms > MAX_RTT_MS:
        raise TableError(
            f"In line {line.number}, the round trip is above {MAX_RTT_MS} ms, which is the most "
            "that can be added. Lower it, or cut that stretch out."
        )
    return PingReply(line.number, place, rtt_ms, line.stamp)


def _numbered(run: Sequence[PingOutputLine]) -> Iterator[PingReply]:
    seen: set[int] = set()
    newest = None
    for line in run:
        found, sequence = _round_trip(line), _SEQUENCE.search(line.text)
        if line.text.startswith("PING") or (found and not sequence):
            _refuse_second_run(line)
        if not found or not sequence:
            _refuse_if_damaged(line)
            continue
        place = int(sequence[1])
        if newest is not None:  # The nearest to the newest, of all that wrap to this number.
            place = newest + (place - newest + _WRAP // 2) % _WRAP - _WRAP // 2
        if place in seen and found["remark"]:  # (DUP!)
            continue
        reply = _reply(line, place, found)
        # Even at 100 requests a second, a late reply is not overtaken by more than this.
        if place in seen or (newest is not None and newest - place > 1 + reply.rtt_ms / 10):
            _refuse_second_run(line)
        seen.add(place)
        newest = place if newest is None else max(newest, place)
        yield reply


def _counted(run: Sequence[PingOutputLine]) -> Iterator[PingReply]:
    for place, line in enumerate(run):
        if found := _round_trip(line):
            yield _reply(line, place, found)
        elif line.text.endswith(":"):  # as the header and the summary's first line do
            _refuse_second_run(line)
        else:
            _refuse_if_damaged(line)


def _refuse_if_damaged(line: PingOutputLine) -> None:
    """Only a reply has a time to live, and one that cannot be read must not pass for a loss."""
    if re.search(r"\b(?:ttl|hlim) ?=", line.text, re.IGNORECASE):
        raise TableError(
            f"Line {line.number} is a reply whose round trip cannot be read: {line.text[:80]!r}."
        )


def _refuse_second_run(line: PingOutputLine) -> NoReturn:
    raise TableError(
        f"It has more than one run of ping: the first is over by line {line.number}. "
        "Give each run a file of its own."
    )
