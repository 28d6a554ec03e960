"""Carries TCP connections, holding their bytes for a delay.

Invariants:
- One thread reads every socket and stamps bytes on arrival; the scheduler's thread writes them.
  Neither ever blocks, so one stuck peer delays nobody else.
- A deadline comes from the stamp alone, never from the previous write, so the delay cannot drift.
- The end of a stream is delayed like its bytes, and follows them.
- A direction holds at most `BYTE_CAP`. Past that it is not read, and TCP slows the sender.
- Towards the player, a link's queue is bounded in the same way. The bytes are read in small
  pieces, so that they leave evenly, and each connection may add one piece whenever there is room.
- Only the reading thread touches the selector or closes a socket. Others ask through `call`.
"""

import contextlib
import os
import selectors
import socket
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial

from drizzle.network.impairments.bandwidth import PACKET_BYTES, QUEUE_S
from drizzle.network.impairments.path import DelayLine, ImpairedPath
from drizzle.network.transport.scheduler import Scheduler
from drizzle.network.transport.sockets import Endpoint, address, for_games
from drizzle.network.transport.timers import ask_for_exact_timers

BYTE_CAP = 16 * 2**20
_RETRY_S = 0.001
_LEAST_READ_BYTES, _READ_BYTES = 64, 65536
_LEAST_BUFFER_BYTES, _USUAL_BUFFER_BYTES = 8192, 2**17
CHUNK_OVERHEAD = 256  # Each read counts as this many extra bytes, so tiny reads reach the cap too.


class Reactor:
    """Owns the thread that reads every socket, and the scheduler whose thread writes them."""

    def __init__(self, *, spins: bool = True) -> None:
        self.scheduler = Scheduler(spins=spins)
        self.notices: deque[str] = deque(maxlen=20)  # why traffic was not carried, for a person
        self._selector = selectors.DefaultSelector()
        self._ignored: set[object] = set()  # sockets whose action has gone since the last wait
        self._calls: deque[Callable[[], None]] = deque()
        self._waker, self._wakened = socket.socketpair()
        self._waker.setblocking(False)
        self._running = True
        self.watch(self._wakened, self._run_calls)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive() and self.scheduler.alive

    def call(self, action: Callable[[], None]) -> None:
        """Run an action on the reading thread."""
        self._calls.append(action)
        with contextlib.suppress(OSError):
            self._waker.send(b"!")

    def call_later(self, seconds: float, action: Callable[[], None]) -> None:
        self.scheduler.at(time.perf_counter() + seconds, partial(self.call, action))

    def watch(
        self, sock: socket.socket, action: Callable[[], None], event: int = selectors.EVENT_READ
    ) -> None:
        sock.setblocking(False)
        self.ignore(sock)
        self._selector.register(sock, event, action)

    def ignore(self, sock: socket.socket) -> None:
        self._ignored.add(sock)
        with contextlib.suppress(KeyError, ValueError):
            self._selector.unregister(sock)

    def discard(self, sock: socket.socket) -> None:
        self.ignore(sock)
        sock.close()

    def stop(self) -> None:
        self.call(partial(setattr, self, "_running", False))  # after the calls that are waiting
        self._thread.join()
        self.scheduler.stop()
        for key in list(self._selector.get_map().values()):
            assert isinstance(key.fileobj, socket.socket)
            key.fileobj.close()
        self._selector.close()
        self._waker.close()

    def _run(self) -> None:
        ask_for_exact_timers()
        while self._running:
            ready = self._selector.select()
            self._ignored.clear()
            for key, _ in ready:
                if key.fileobj not in self._ignored:  # An earlier action may have closed it.
                    key.data()

    def _run_calls(self) -> None:
        self._wakened.recv(4096)
        while self._calls:
            self._calls.popleft()()


class Connection:
    """A client's socket joined to a new one to `server`. Use it only on the reading thread."""

    def __init__(
        self,
        reactor: Reactor,
        client: socket.socket,
        server: Endpoint,
        path: ImpairedPath,
        already_read: bytes = b"",
    ) -> None:
        self.reactor = reactor
        self.closed = False
        self.lock = threading.Lock()  # keeps a socket from closing under a write
        upstream = socket.socket(server.family)
        self._sockets = client, upstream
        self._server, self._answered = server, False
        read_bytes = _fit_to_link(upstream, path.delay.link_kbps)
        self._directions = [
            _Direction(self, client, upstream, path.line("up"), _READ_BYTES),
            _Direction(self, upstream, client, path.line("down"), read_bytes),
        ]
        for sock in self._sockets:
            for_games(sock).setblocking(False)
        reactor.ignore(client)
        try:
            upstream.connect(server.address)
        except BlockingIOError:
            pass
        except OSError as error:
            self._give_up(error.errno or 0)
            return
        reactor.watch(upstream, partial(self._connected, already_read), selectors.EVENT_WRITE)

    def close(self) -> None:
        with self.lock:
            self.closed = True
            for sock in self._sockets:
                self.reactor.discard(sock)
            # The directions refer back to this object. We break that cycle, so that the bytes which
            # they hold are freed now, and not at the next garbage collection.
            self._answered, self._directions = self.answered, []

    @property
    def answered(self) -> bool:
        """Whether the server has sent anything."""
        return any(down.carried for down in self._directions[1:]) or self._answered

    def close_if_done(self) -> None:
        if all(each.done for each in self._directions):
            self.close()

    def _connected(self, already_read: bytes) -> None:
        if code := self._sockets[1].getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            self._give_up(code)
            return
        if already_read:
            self._directions[0].hold(already_read)
        for direction in self._directions:
            direction.resume()

    def _give_up(self, code: int) -> None:
        refused = isinstance(OSError(code, ""), ConnectionRefusedError)
        cause = "it refused the connection" if refused else os.strerror(code)
        self.reactor.notices.append(
            f"Cannot reach the server at {address(*self._server.address[:2])}: {cause}. "
            "Is it running, and does it use TCP?"
        )
        self.close()


def _fit_to_link(upstream: socket.socket, kbps: float) -> int:
    """Shrink the socket's buffer, which would be a second and far longer queue before a thin link.

    Returns how much to read at once. That is a packet, but no more than the link carries in 10 ms,
    so that frames do not leave in bunches, and no less than in 1 ms, so that Python keeps up.
    """
    bytes_a_second = kbps * 125
    if (queue_bytes := bytes_a_second * QUEUE_S) < _USUAL_BUFFER_BYTES:
        size = max(int(queue_bytes), _LEAST_BUFFER_BYTES)
        upstream.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, size)
    even_bytes = max(min(PACKET_BYTES, bytes_a_second / 100), bytes_a_second / 1000)
    return int(min(max(even_bytes, _LEAST_READ_BYTES), _READ_BYTES))


class _Direction:
    """Carries bytes from `source` to `sink`. An empty chunk stands for the end of the stream."""

    def __init__(
        self,
        connection: Connection,
        source: socket.socket,
        sink: socket.socket,
        line: DelayLine,
        read_bytes: int,
    ) -> None:
        self.done = self.carried = False
        self._connection, self._reactor = connection, connection.reactor
        self._source, self._sink, self._line = source, sink, line
        self._read_bytes, self._has_queue = read_bytes, line.has_queue
        self._due: deque[bytes] = deque()  # chunks for the sink; only the writing thread uses it
        self._bytes_in = self._bytes_out = 0  # each is written by one thread only

    def resume(self) -> None:
        if self._connection.closed:
            return
        if self._bytes_in - self._bytes_out < BYTE_CAP:
            self._reactor.watch(self._source, self._read)
        else:
            self._reactor.ignore(self._source)
            self._reactor.call_later(0.005, self.resume)

    def hold(self, data: bytes) -> None:
        self.carried |= bool(data)
        self._bytes_in += len(data) + CHUNK_OVERHEAD
        due = self._line.due(arrived := time.perf_counter(), len(data))
        self._reactor.scheduler.at(due, partial(self._release, data, arrived))

    def _read(self) -> None:
        try:
            data = self._source.recv(self._read_bytes)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        self.hold(data)
        if not data:
            self._reactor.ignore(self._source)
        elif self._bytes_in - self._bytes_out >= BYTE_CAP:
            self.resume()
        elif self._has_queue and (wait_s := self._line.room_in_s(time.perf_counter())):
            self._reactor.ignore(self._source)
            self._reactor.call_later(wait_s, self.resume)

    def _release(self, data: bytes, arrived: float) -> None:
        self._due.append(data)
        if len(self._due) == 1:
            self._write()
        self._line.passed(arrived, len(data), time.perf_counter())

    def _write(self) -> None:
        with self._connection.lock:
            while self._due and not self._connection.closed:
                data = self._due[0]
                try:
                    if data:
                        sent = self._sink.send(data)
                    else:
                        self._sink.shutdown(socket.SHUT_WR)
                        sent = 0
                except BlockingIOError:
                    self._reactor.scheduler.at(time.perf_counter() + _RETRY_S, self._write)
                    return
                except OSError:
                    # The peer has gone. What it said last is still on its way to the other side.
                    sent, data = 0, b""
                if not data and not self.done:
                    self.done = True
                    self._reactor.call(self._connection.close_if_done)
                self._bytes_out += sent
                if sent < len(data):
                    self._due[0] = data[sent:]
                else:
                    self._bytes_out += CHUNK_OVERHEAD
                    self._due.popleft()
