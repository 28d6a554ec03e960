"""Makes a trace of the output of `ping`, by working out when each request was sent.

A request that got no reply has no row, so the round trip before it holds on.
"""

import itertools
import re
from collections.abc import Sequence

from msgspec import structs

from drizzle.errors import TableError
from drizzle.network.clock_times import elapsed_s
from drizzle.network.impairments.trace import PingRun, RoundTripTrace
from drizzle.network.ping_lines import PingOutputLine, PingReply, is_numbered, replies_in

_USUAL_INTERVAL_S = 1.0
_SUMMARY = re.compile(r"(\d{1,9}) \D+\d+ .*%\D+(\d{1,12}) ?ms$")  # of iputils, with the run's time
_COMMAND = re.compile(r"\bping6? (?:.* )?-[a-zA-Z]*i ?(\d{0,4}[.,]?\d{1,6})\b")


def ping_trace(lines: Sequence[PingOutputLine]) -> RoundTripTrace:
    replies = replies_in(lines)
    came_s = _arrivals_s(replies)
    replies.sort(key=lambda each: each.place)
    numbered, is_assumed = is_numbered(lines), False
    if came_s and any(each.stamp and each.stamp.has_fraction for each in replies):
        sent_s = [came_s[each.line] - each.rtt_ms / 1000 for each in replies]
    elif came_s:
        sent_s = _by_whole_seconds(replies, came_s, numbered)
    else:
        stated_s = _stated_interval_s(lines) if numbered else None  # On Windows, -i is the TTL.
        is_assumed = stated_s is None
        sent_s = _by_place(replies, stated_s or _USUAL_INTERVAL_S, waits=not numbered)
    rows = [(round(s - sent_s[0], 3), r.rtt_ms) for s, r in zip(sent_s, replies, strict=True)]
    for (before, after), reply in zip(itertools.pairwise(rows), replies[1:], strict=True):
        if after[0] <= before[0]:
            _refuse_stamps(reply)
    requests = replies[-1].place - replies[0].place + 1
    interval_s = rows[-1][0] / (requests - 1) if requests > 1 else _USUAL_INTERVAL_S
    if len(rows) > 1 and replies[-1].place - replies[-2].place > 1:
        # The last row holds as long as the one before it, which a loss must not lengthen.
        rows.insert(
            -1, (max(rows[-1][0] - interval_s, (rows[-2][0] + rows[-1][0]) / 2), rows[-2][1])
        )
    run = PingRun(requests, requests - len(replies), _rounded(interval_s), is_assumed)
    return structs.replace(RoundTripTrace.of(rows), ping=run)


def _arrivals_s(replies: Sequence[PingReply]) -> dict[int, float]:
    """By line. Empty if the lines have no times."""
    stamps = {each.line: each.stamp for each in replies if each.stamp}
    if stamps and len(stamps) < len(replies):
        bare = next(each.line for each in replies if not each.stamp)
        raise TableError(f"Line {bare} has no time before it, and other replies have one.")
    return dict(zip(stamps, elapsed_s(stamps.items()), strict=True))


def _stated_interval_s(lines: Sequence[PingOutputLine]) -> float | None:
    """From the command, if it was copied too, or else from the summary."""
    for line in lines:
        if found := _COMMAND.search(line.text):
            return float(found[1].replace(",", ".")) or None
        if (found := _SUMMARY.match(line.text)) and int(found[1]) > 1:
            return _rounded(int(found[2]) / 1000 / (int(found[1]) - 1)) or None
    return None


def _rounded(interval_s: float) -> float:
    """Ping's timer runs a little late, so that 1 s comes out as 1.001 or 1.02."""
    return float(f"{interval_s:.2g}")


def _by_place(replies: Sequence[PingReply], interval_s: float, waits: bool) -> list[float]:
    """`waits` says that no request is sent until the last has its reply, as on Windows."""
    steps_s = (
        max((after.place - before.place) * interval_s, waits * before.rtt_ms / 1000)
        for before, after in itertools.pairwise(replies)
    )
    return [0, *itertools.accumulate(steps_s)]


def _by_whole_seconds(
    replies: Sequence[PingReply], came_s: dict[int, float], numbered: bool
) -> list[float]:
    """Such a time is too coarse to take a round trip from, so it only shows the pace."""
    rough_s = [came_s[each.line] - each.rtt_ms // 1000 for each in replies]
    steps, span_s = replies[-1].place - replies[0].place, rough_s[-1] - rough_s[0]
    paces_s = [_USUAL_INTERVAL_S]
    if numbered and span_s > 0:
        paces_s += [float(f"{span_s / steps:.1g}"), span_s / steps]
    for pace_s in paces_s:
        even_s = _by_place(replies, pace_s, waits=False)
        errors_s = [rough - even for rough, even in zip(rough_s, even_s, strict=True)]
        if max(errors_s) - min(errors_s) < 2:  # A second is cut off, and most of one may be delay.
            return even_s
    # The pace was uneven, as on Windows after a time-out. Those of one second share it evenly.
    sent_s: list[float] = []
    for second, sharing in itertools.groupby(rough_s):
        count = len(list(sharing))
        if count > 2:
            _refuse_stamps(replies[len(sent_s) + 2])
        sent_s += [second + index / count for index in range(count)]
    return sent_s


def _refuse_stamps(reply: PingReply) -> None:
    raise TableError(
        f"By its time, the request of line {reply.line} was sent no later than the one before it. "
        "The clock was set back, or the times were added to many lines at once. Take the times out."
    )
