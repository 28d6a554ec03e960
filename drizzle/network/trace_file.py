"""Reads a trace: a table of round trips, as text or xlsx, ping's output, or a Mahimahi trace."""

from functools import lru_cache
from pathlib import Path

from drizzle.errors import DrizzleError, LatencyError, TableError
from drizzle.files import read_text, read_workbook, split_text
from drizzle.network.impairments.trace import DeliveryTrace, RoundTripTrace
from drizzle.network.ping_lines import is_from_ping, lines_of
from drizzle.network.ping_log import ping_trace
from drizzle.network.trace_table import MAX_ROWS, is_comment, round_trips

MAX_MB, _MAX_UNPACKED_MB, _MAX_LINES = 20, 200, 3_000_000
MAX_OUTAGE_S = 15  # After 20 s without a message, a client gives its connection up.


def read_trace(path: Path) -> RoundTripTrace | DeliveryTrace:
    try:
        about = path.stat()
    except (OSError, ValueError) as error:
        raise LatencyError(
            f"Cannot read the trace {path}: {getattr(error, 'strerror', error)}."
        ) from None
    if about.st_size > MAX_MB * 2**20:
        raise LatencyError(f"The trace {path} is over {MAX_MB} MB. Cut it to a game's length.")
    return _read(path, about.st_size, about.st_mtime_ns)


@lru_cache(maxsize=32)  # A study reads its files for each welcome page.
def _read(path: Path, size: int, changed_ns: int) -> RoundTripTrace | DeliveryTrace:
    try:
        if path.suffix.lower() == ".xlsx":
            sheets = read_workbook(path, _MAX_UNPACKED_MB, most_rows=MAX_ROWS)
            return RoundTripTrace.of(round_trips(sheets))
        try:
            return _table_or_deliveries(path)
        except DrizzleError:  # Ping comes second, because a table's notes may quote it.
            lines = lines_of(_within_limit(_ping_text(path)))
            if not is_from_ping(lines):
                raise
        return ping_trace(lines)
    except TableError as error:
        raise LatencyError(f"The trace {path} cannot be used. {error}") from None


def _within_limit(text: str) -> str:
    if text.count("\n") > _MAX_LINES:
        raise TableError(f"It has over {_MAX_LINES:,} lines. Cut it to a game's length.")
    return text


def _ping_text(path: Path) -> str:
    """Windows saves it in the console's code page, which may be any. Only its ASCII matters."""
    try:
        data = path.read_bytes()
    except OSError:
        return ""  # The table's reader has said why.
    return read_text(path) if b"\0" in data else data.decode(errors="replace")


def _table_or_deliveries(path: Path) -> RoundTripTrace | DeliveryTrace:
    text = _within_limit(read_text(path))
    lines = [line for line in enumerate(text.split("\n"), 1) if line[1].strip().strip(',;"\t')]
    data = [(n, line.strip()) for n, line in lines if not is_comment(line)]
    if not data:
        raise TableError("It is empty.")
    if not all(line.isdecimal() for _, line in data[:2]):
        return RoundTripTrace.of(round_trips(split_text(text)))
    if path.suffix.lower() in (".csv", ".tsv"):  # Rising round trips would pass for deliveries.
        raise TableError(
            "It has one column, and round trips need the two columns time_s,rtt_ms. If it is a "
            "Mahimahi trace, give its name another ending, such as .down."
        )
    return _deliveries(data)


def _deliveries(lines: list[tuple[int, str]]) -> DeliveryTrace:
    times = [0]
    for number, text in lines:
        if not (text.isdecimal() and len(text) < 10) or int(text) < times[-1]:
            raise TableError(
                f"Line {number} is {text[:40]!r}. With one column it is a Mahimahi trace, whose lines "
                "are whole milliseconds that never fall. Round trips need the columns time_s,rtt_ms."
            )
        times.append(int(text))
    if not times[-1]:
        raise TableError("A Mahimahi trace must last at least 1 ms.")
    trace = DeliveryTrace.of(times[1:])
    if trace.longest_pause_ms > 1000 * MAX_OUTAGE_S:
        raise TableError(
            f"It delivers nothing for {trace.longest_pause_ms / 1000:g} s, and a game cannot "
            f"outlast more than {MAX_OUTAGE_S} s. Cut that stretch out."
        )
    return trace
