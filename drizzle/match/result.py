"""How one launch of a game came out."""

from enum import StrEnum, auto
from typing import Literal

import msgspec

from drizzle.match.telemetry import Measurements


class Ending(StrEnum):
    COMPLETED = auto()  # The game reached its own end, or its time limit.
    INTERRUPTED = auto()  # Something outside the game stopped it.
    FAILED = auto()  # The game or its latency did not work as it should.


class Reason(StrEnum):
    """Why a game did not reach its end. The values are stored and exported, so none may change."""

    # The player's side went away.
    HIDDEN = auto()
    CLOSED = auto()
    DISCONNECTED = auto()
    SILENCE = auto()
    NO_CLIENT = auto()
    WITHDRAWN = auto()
    CALLED_OFF = auto()  # It was made ready ahead of its turn, and the turn never came.
    OTHER_SEAT = auto()  # The match ended early for another of its players.
    # Our side went away.
    SERVER_STOPPED = auto()
    SERVER_STALLED = auto()
    GATEWAY_STOPPED = auto()
    NODE_LOST = auto()
    # Something did not work.
    SERVER_ERROR = auto()
    CLIENT_ERROR = auto()
    PROTOCOL_ERROR = auto()
    LATENCY_ERROR = auto()
    LATENCY_CHECK = auto()
    LATENCY_LOST = auto()
    # An external game did not work.
    COMMAND_MISSING = auto()
    COMMAND_CRASHED = auto()
    PORT_IN_USE = auto()
    SERVER_HUNG = auto()
    NO_TRAFFIC = auto()
    BAD_RESULTS = auto()
    # A browser game did not work. Its results may be bad too.
    GAME_ERROR = auto()
    # A manual game's condition was not set. Its commands may be missing or crash too.
    COMMAND_HUNG = auto()
    WENT_WRONG = auto()  # The experimenter said so.

    @property
    def ending(self) -> Ending:
        return Ending.INTERRUPTED if self in _INTERRUPTIONS else Ending.FAILED


_INTERRUPTIONS = {
    *(Reason.HIDDEN, Reason.CLOSED, Reason.DISCONNECTED, Reason.SILENCE, Reason.NO_CLIENT),
    *(Reason.WITHDRAWN, Reason.SERVER_STOPPED, Reason.GATEWAY_STOPPED, Reason.NODE_LOST),
    *(Reason.SERVER_STALLED, Reason.CALLED_OFF, Reason.OTHER_SEAT),
}


class Result(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    status: Ending
    reason: str  # A completed game gives its own word, such as "destroyed". Others give a `Reason`.
    detail: str = ""
    started: bool  # whether it reached tick 0
    score: int | float | None = None
    duration_s: float | None = None
    metrics: dict[str, int | float | str | None] = {}
    ticks: int | None = None
    measurements: Measurements = Measurements()
    rules_version: int | None = None  # of the Drizzle game that the server really loaded

    @classmethod
    def cut_short(cls, reason: Reason, detail: str = "", *, started: bool = False) -> "Result":
        """The result of a game of which nothing is known but why it stopped."""
        return cls(status=reason.ending, reason=reason, detail=detail, started=started)
