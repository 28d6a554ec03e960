"""The line: a WebSocket between a seat and the page round its game's frame.

Its pings take the seat's own path, and the browser answers them without its main thread, so they
time the network alone. They have no size, are never lost and are not counted. The words on the line
are not delayed, so the page learns nothing of the condition. web/line.js is the other end.
"""

import contextlib
import socket
import threading
import time
from collections.abc import Callable
from functools import partial

import h11
from websockets.frames import Frame, Opcode
from websockets.http11 import Request
from websockets.server import ServerProtocol

from drizzle.front.seats.headers import header
from drizzle.network.impairments.path import ImpairedPath
from drizzle.network.measuring.planned import TimedEcho
from drizzle.network.transport.relay import Reactor
from drizzle.network.transport.sockets import SILENT, for_games

SILENCE_S = 5
_HANDSHAKE = (b"host", b"connection", b"upgrade", b"sec-websocket-key", b"sec-websocket-version")
_MOST_WORD_BYTES, _MOST_UNASKED = 16, 20  # A page says few words, and answers each ping once.


class Line:
    """Use it only on the reactor's reading thread."""

    def __init__(
        self,
        reactor: Reactor,
        sock: socket.socket,
        path: ImpairedPath,
        hear: Callable[[str], None],
        lose: Callable[[], None],
    ) -> None:
        self._reactor, self._sock, self._hear, self._lose = reactor, for_games(sock), hear, lose
        self._down, self._up = path.line("down"), path.line("up")
        self._protocol = ServerProtocol(max_size=_MOST_WORD_BYTES, logger=SILENT)
        self._lock = threading.Lock()  # keeps the socket from closing under a write
        self._pings: dict[bytes, tuple[float, float]] = {}  # when each set out, and left the delay
        self._count = self._unasked = 0
        self._times: list[tuple[float, float]] = []  # when each echo set out, and came back

    def accept(self, request: h11.Request) -> bool:
        """Answer the handshake. The socket is closed if it is not one."""
        lines = b"".join(b"%s: %s\r\n" % (name, header(request, name)) for name in _HANDSHAKE)
        self._protocol.receive_data(b"GET / HTTP/1.1\r\n%s\r\n" % lines)
        for event in self._protocol.events_received():
            if isinstance(event, Request):
                self._protocol.send_response(self._protocol.accept(event))
        self._reactor.watch(self._sock, self._read)
        self._flush()
        if self._protocol.handshake_exc:
            self._reactor.discard(self._sock)
        return not self._protocol.handshake_exc

    def say(self, word: str) -> None:
        if not self._protocol.close_expected():
            self._protocol.send_text(word.encode())
            self._flush()

    def ping(self) -> None:
        if self._protocol.close_expected():
            return
        self._count += 1
        mark, now = self._count.to_bytes(4), time.perf_counter()
        due = self._down.due(now)
        self._pings[mark] = now, due
        self._protocol.send_ping(mark)
        self._reactor.scheduler.at(due, partial(self._write, *self._protocol.data_to_send()))

    def is_silent(self, now: float) -> bool:
        """The time that a ping spends in our own delay is left out, so no spike looks like silence."""
        return any(now - left > SILENCE_S for _, left in self._pings.values())

    def echoes(self, start: float) -> list[TimedEcho]:
        """All that have come back, with their times counted from `start`."""
        return [TimedEcho(sent - start, (back - sent) * 1000) for sent, back in self._times[:]]

    def close(self) -> None:
        """The socket stays for a moment, or a late pong could reset it before our last word is read."""
        if not self._protocol.close_expected():
            self._protocol.send_close(1000)
            self._flush()
        with self._lock, contextlib.suppress(OSError):
            self._sock.shutdown(socket.SHUT_WR)
        self._reactor.ignore(self._sock)
        self._reactor.call_later(1, self._discard)

    def _discard(self) -> None:
        with self._lock:
            self._reactor.discard(self._sock)

    def _read(self) -> None:
        try:
            data = self._sock.recv(256)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        arrived = time.perf_counter()
        self._protocol.receive_data(data)
        self._flush()
        frames = [each for each in self._protocol.events_received() if isinstance(each, Frame)]
        self._unasked += not frames  # so that a drip of bytes is bounded too
        for frame in frames:
            self._take(frame, arrived)
        if not data or self._protocol.close_expected() or self._unasked > _MOST_UNASKED:
            self._reactor.ignore(self._sock)
            self._lose()

    def _take(self, frame: Frame, arrived: float) -> None:
        mark = bytes(frame.data)
        if frame.opcode is Opcode.PONG and mark in self._pings and self._pings[mark][1] <= arrived:
            sent, _ = self._pings[mark]
            # A browser may answer only the last of several pings.
            self._pings = {each: times for each, times in self._pings.items() if each > mark}
            self._reactor.scheduler.at(self._up.due(arrived), partial(self._returned, sent))
            self._unasked = max(self._unasked - 2, 0)
            return
        self._unasked += 1
        if frame.opcode is Opcode.TEXT:
            self._hear(mark.decode(errors="replace"))

    def _returned(self, sent: float) -> None:
        self._times.append((sent, time.perf_counter()))

    def _flush(self) -> None:
        self._write(b"".join(self._protocol.data_to_send()))

    def _write(self, data: bytes) -> None:
        """So little is sent that the line is found silent long before its buffer is full."""
        with self._lock, contextlib.suppress(OSError):
            if data:
                self._sock.send(data)
