"""What the connections of one seat share. Only the reactor's reading thread uses it."""

import math
from collections.abc import Callable

import msgspec

from drizzle.front.messages import OpenSeat
from drizzle.front.seats.activity import Activity
from drizzle.front.seats.limits import (
    BYTES_A_SECOND,
    MB,
    MESSAGES_A_SECOND,
    MOST_HELD_BYTES,
    OverLimitError,
    Pace,
)
from drizzle.network.impairments.path import ImpairedPath
from drizzle.network.transport.relay import READ_BYTES, Connection

_MOST_HELD_UP_S = 1


def server_name(spec: OpenSeat) -> str:
    """The address by which the server is told that it was reached."""
    return f"localhost:{spec.port}"


class Traffic:
    def __init__(self, spec: OpenSeat, fail: Callable[[str], None]) -> None:
        """`fail` ends the seat, for a limit that it has passed."""
        self.spec, self.fail = spec, fail
        self.server_name = server_name(spec)
        self.path = ImpairedPath(msgspec.structs.replace(spec.delay, waits_for_start=True))
        self.began: float | None = None  # when the clock started
        self.is_hurried = False  # The match is over, so nothing more is delayed.
        self.activity = Activity()
        self.game_pace, self.file_pace = Pace(), Pace()  # so that a file holds up no message
        self.connections: list[Connection] = []
        self.page_bytes = 0  # of the pages that are being gathered
        self._held_up_s, self._held_up_until = 0.0, -math.inf

    def forget_closed(self) -> None:
        """A request whose connection the server refused is no long poll."""
        for each in self.connections:
            if each.closed:
                self.activity.replied(each)
        self.connections = [each for each in self.connections if not each.closed]

    def full_for_s(self, held_bytes: int, most_bytes: int) -> float:
        """A flow may always hold one read, so that a stuck download stops no small message."""
        if held_bytes <= READ_BYTES:
            return 0
        in_all = sum(each.held_bytes for each in self.connections)
        is_full = held_bytes >= most_bytes or in_all >= MOST_HELD_BYTES
        return 0.002 * len(self.connections) if is_full else 0

    def note_held_up(self, now: float, seconds: float) -> None:
        """A limit has stopped the reading of a WebSocket, which is a delay that no row would show."""
        if self.began is None or self.is_hurried:
            return
        self._held_up_s += max(now + seconds - max(now, self._held_up_until), 0)
        self._held_up_until = max(self._held_up_until, now + seconds)
        if self._held_up_s > _MOST_HELD_UP_S:
            raise OverLimitError(
                "The game or its server sent more than the other end read, or more than the limit of "
                f"{MESSAGES_A_SECOND:,} WebSocket messages or {BYTES_A_SECOND // MB} MB a second. "
                "So its messages were later than the condition says."
            )
