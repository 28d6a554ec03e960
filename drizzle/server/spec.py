"""What a server is told, and what it answers."""

import math
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from drizzle.compensation.settings import Compensation
from drizzle.engine.world import FRAME_RATE
from drizzle.games import DEFAULT_GAME
from drizzle.latency.backends import delays_packets
from drizzle.latency.delay import Delay
from drizzle.latency.sockets import LOOPBACK
from drizzle.server.telemetry import Measurements
from drizzle.streaming import DEFAULT_MODE

RESULT_FILE, RECORDING_FILE, STARTED_FILE = "result.json", "recording.json.gz", "started"


class MatchSpec(msgspec.Struct, frozen=True, kw_only=True):
    """All that decides how a game plays out, besides the input."""

    game: str = DEFAULT_GAME
    options: dict[str, Any] = {}
    seed: int = 0
    source: str | None = None  # of a game that is a file
    compensation: Compensation = Compensation()
    streaming: str = DEFAULT_MODE
    sound: bool = True
    limit_ticks: int | None = None
    countdown_ticks: int = 3 * FRAME_RATE
    settle_ticks: int = FRAME_RATE
    """From the end as first shown to its banner. Longer than any condition's round trip, it
    hides how long confirmation took."""


class ServerSpec(msgspec.Struct, frozen=True, kw_only=True):
    match: MatchSpec
    host: str = LOOPBACK  # to listen on
    ticket: str | None = None  # None admits any client
    folder: str | None = None  # for the result and the recording
    delay: Delay | None = None  # what the connection should have; None skips the check
    tolerance_ms: float = 50
    total_ms: float = 0  # what the round trip must come to, if the condition is a total
    modes: list[str] = []  # all that the study streams in
    lead_in_s: float = 0  # from the handshake to the first frame


class Pacing(NamedTuple):
    lead_in_s: float
    settle_ticks: int
    shortest_countdown_ticks: int  # in which the latency check gets a few echoes


def pacing(
    delay: Delay, longest_rtt_ms: float, backend: str = "relay", own_rtt_ms: float = 0
) -> Pacing:
    """Waits that make a game start and end as it would in the study's slowest condition.

    The handshake and the first frame take one round trip between them. Where packets are delayed,
    TCP's own handshake takes another, and its slow start needs three more of the countdown.
    """
    packets = delays_packets(backend)

    def ticks(round_trips: int) -> int:
        return math.ceil((round_trips * longest_rtt_ms + own_rtt_ms + 200) * FRAME_RATE / 1000)

    return Pacing(
        lead_in_s=(2 if packets else 1) * max(longest_rtt_ms - delay.rtt_ms, 0) / 1000 + 0.1,
        settle_ticks=max(ticks(1), FRAME_RATE),
        shortest_countdown_ticks=ticks(4 if packets else 1) + FRAME_RATE // 3,
    )


class Result(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    status: Literal["completed", "interrupted", "failed"]
    reason: str  # the game's end reason, or why it did not end
    detail: str = ""
    started: bool  # whether it reached tick 0
    score: int | float | None = None
    duration_s: float | None = None
    metrics: dict[str, int | float | str | None] = {}
    ticks: int | None = None
    measurements: Measurements = Measurements()


def read_result(folder: Path) -> Result:
    """The result of a server that has stopped, even one that could not write it."""
    try:
        return msgspec.json.decode((folder / RESULT_FILE).read_bytes(), type=Result)
    except (FileNotFoundError, msgspec.DecodeError):
        started = (folder / STARTED_FILE).exists()
        return Result(status="interrupted", reason="server_stopped", started=started)
