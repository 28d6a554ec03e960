"""Whether a game was really played through its server. No I/O and no clock.

The front's policy leaves a game no way round the delay. But a game may load and then play by itself,
or be refused by its server, and its latency would then have acted on nothing.
"""

import math
from collections import deque

from drizzle.files import excerpt

_CLOSING_S = 2  # Either end may close its socket a moment before the game's end is known.


class Activity:
    def __init__(self) -> None:
        self.answered_at = -math.inf  # when the server last sent anything of the game's
        self._refusal = ""
        self._has_socket = False
        self._streams: dict[object, bool] = {}  # those that are open, and whether each has answered
        self._stream_ended_at = -math.inf  # of the last that had answered
        self._polls: dict[object, float] = {}  # requests that await their reply, and since when
        self._given_up: deque[tuple[float, float]] = deque(maxlen=16)  # such waits, from and to

    def asked(self, request: object, now: float) -> None:
        self._polls[request] = now

    def replied(self, request: object) -> None:
        self._polls.pop(request, None)

    def opened(self, stream: object) -> None:
        """The server has accepted a WebSocket, or begun an event stream."""
        self._has_socket = True
        self._streams[stream] = False

    def closed(self, stream: object, now: float) -> None:
        if self._streams.pop(stream, False):
            self._stream_ended_at = now
        if stream in self._polls:
            self._given_up.append((self._polls.pop(stream), now))

    def answered(self, stream: object, now: float) -> None:
        self.answered_at = now
        if stream in self._streams:
            self._streams[stream] = True

    def refused(self, target: bytes, why: str) -> None:
        path = target.partition(b"?")[0].decode(errors="replace")
        self._refusal = f" Its last request that failed was for {excerpt(path)}: {why}."

    def fault(self, began: float, ended: float) -> str | None:
        """Why the delay cannot have acted on this game, or None if it can.

        A socket or a long poll that the server has used may be silent because the player is thinking.
        """
        middle = (began + ended) / 2
        late = max(middle, ended - _CLOSING_S)
        listened = any(self._streams.values()) or self._stream_ended_at > late
        waits = [*self._given_up, *((since, ended) for since in self._polls.values())]
        polled = self.answered_at > -math.inf and any(a < middle and b > late for a, b in waits)
        if self.answered_at >= began or listened or polled:
            return None
        if self._streams:
            cause = "The game connected, but its server sent nothing on that connection."
        elif self._has_socket:
            cause = (
                "The game's connection to its server was closed, and nothing came of it in play."
            )
        else:
            cause = (
                "The game opened no connection to its server, and got no answer from it in play. "
                "If its code names the server's address, add that to game.server_names."
            )
        return f"No traffic passed the delay. {cause}{self._refusal}"
