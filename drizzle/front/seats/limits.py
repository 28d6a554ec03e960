"""How much one seat may take of the front, whose two threads carry every other seat too."""

import math

from drizzle.network.transport.sockets import FEW_SOCKETS

MB = 2**20
MOST_CONNECTIONS = 40 if FEW_SOCKETS else 200
MOST_HEAD_BYTES = 2**16  # of a reply
MOST_BODY_BYTES = MOST_MESSAGE_BYTES = MOST_PAGE_BYTES = 16 * MB
MOST_HELD_BYTES = 32 * MB
MESSAGES_A_SECOND, BYTES_A_SECOND = 5000, 40 * MB
_BURST_S = 0.5


class OverLimitError(Exception):
    """The message says which limit, for the researcher."""


class Pace:
    """Holds traffic to a rate, but lets a burst through. A read counts as at least one message."""

    def __init__(self) -> None:
        self._paid_at = -math.inf

    def spend(self, now: float, messages: int, size: int) -> None:
        cost_s = max(messages, 1) / MESSAGES_A_SECOND + size / BYTES_A_SECOND
        self._paid_at = max(self._paid_at, now - _BURST_S) + cost_s

    def wait_s(self, now: float) -> float:
        return max(self._paid_at - now, 0)
