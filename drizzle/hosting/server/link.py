"""The server's end of a connection. The reactor's thread reads it, and sending never waits."""

import itertools
import selectors
import socket
import threading
import time
from collections import deque
from collections.abc import Iterator

from websockets.protocol import State
from websockets.server import ServerProtocol

from drizzle.errors import ProtocolError
from drizzle.match import protocol
from drizzle.match.wire import ByteCounter, MessageReader
from drizzle.network.transport.relay import Reactor

# The interval is not a multiple of the tick, so that echoes fall at every point between frames.
_ECHO_INTERVAL_S = 0.097
_MOST_MESSAGES, _WITHIN_S = 3000, 5  # A client that plays with the mouse sends 80 a second.
_GOODBYE_S, _LONGEST_GOODBYE_S = 1, 5  # The second is for a link that still has bytes to send.


class Link:
    def __init__(self, reactor: Reactor, sock: socket.socket, websocket: ServerProtocol) -> None:
        """Make it on the reactor's reading thread, once the handshake has been accepted."""
        self.closed = threading.Event()
        self.fault: ProtocolError | None = None
        self._reactor, self._sock, self._websocket = reactor, sock, websocket
        self._reader, self._counter = MessageReader(websocket), ByteCounter()
        websocket.extensions.append(self._counter)
        self._lock = threading.Lock()  # over the socket and the WebSocket's state
        self._unsent = b""
        self._inbox: deque[tuple[float, protocol.FromClient]] = deque()
        self._arrivals: deque[float] = deque(maxlen=_MOST_MESSAGES)
        self._echo_numbers = itertools.count()
        self._echoes_sent: dict[int, float] = {}
        self._watch()
        self._flush()
        reactor.scheduler.at(time.perf_counter() + _ECHO_INTERVAL_S, self._echo)

    @property
    def bytes_sent(self) -> int:
        return self._counter.total

    def send(self, *messages: protocol.FromServer) -> None:
        with self._lock:
            if self._websocket.state is State.OPEN and not self.closed.is_set():
                for message in messages:
                    self._websocket.send_binary(protocol.encode(message))
                self._flush()

    def received(self) -> Iterator[tuple[float, protocol.FromClient]]:
        """The messages that have come, each with the time it was read."""
        for _ in range(len(self._inbox)):
            yield self._inbox.popleft()

    def round_trip_ms(self, echo: protocol.Echo, arrived: float) -> float | None:
        sent = self._echoes_sent.pop(echo.number, None)
        return None if sent is None else (arrived - sent) * 1000

    def close(self) -> None:
        """Close the connection after what is waiting has been sent. This does not wait."""
        with self._lock:
            if self._websocket.state is State.OPEN and not self.closed.is_set():
                self._websocket.send_close(1000)
                self._flush()
        self._reactor.call_later(_LONGEST_GOODBYE_S if self._unsent else _GOODBYE_S, self._cut)

    def _echo(self) -> None:
        if self._websocket.state is State.OPEN and not self.closed.is_set():
            number = next(self._echo_numbers)
            self._echoes_sent[number] = now = time.perf_counter()
            self.send(protocol.Echo(number))
            self._reactor.scheduler.at(now + _ECHO_INTERVAL_S, self._echo)

    def _flush(self) -> None:
        was_full = bool(self._unsent)
        self._unsent += b"".join(self._websocket.data_to_send())
        if self._unsent:
            try:
                self._unsent = self._unsent[self._sock.send(self._unsent) :]
            except BlockingIOError:
                pass
            except OSError:  # The client has gone, which reading will find too.
                self._unsent = b""
        if was_full != bool(self._unsent):
            self._reactor.call(self._watch)

    def _watch(self) -> None:
        if not self.closed.is_set():
            events = selectors.EVENT_READ | (selectors.EVENT_WRITE if self._unsent else 0)
            self._reactor.watch(self._sock, self._read, events)

    def _read(self) -> None:
        now, data = time.perf_counter(), None
        try:
            data = self._sock.recv(65536)
        except BlockingIOError:
            pass
        except OSError:
            data = b""
        with self._lock:
            messages = self._reader.take(data) if data else []
            self._flush()
        for message in messages:
            self._take(message, now)
        if data == b"" or self._websocket.eof_sent:
            self._cut()

    def _take(self, data: bytes | str, now: float) -> None:
        self._arrivals.append(now)
        try:
            if len(self._arrivals) == _MOST_MESSAGES and now - self._arrivals[0] < _WITHIN_S:
                raise ProtocolError(f"The client sent {_MOST_MESSAGES} messages in {_WITHIN_S} s.")
            self._inbox.append((now, protocol.decode_from_client(data)))
        except ProtocolError as error:
            self.fault = error

    def _cut(self) -> None:
        with self._lock:
            self._reactor.discard(self._sock)
            self.closed.set()
