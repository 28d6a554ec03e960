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

A `Passage` makes these choices for one direction. One that knows the protocol can make others.
"""

import contextlib
import math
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
_SOONEST_RETRY_S, _LATEST_RETRY_S = 0.001, 0.1
_LEAST_READ_BYTES, READ_BYTES = 64, 65536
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


class Passage:
    """Decides what becomes of one direction's bytes. Only the reading thread uses it."""

    def __init__(self, line: DelayLine, read_bytes: int = READ_BYTES) -> None:
        self.line, self._read_bytes = line, read_bytes

    def read_bytes(self) -> int:
        """The most to read next."""
        return self._read_bytes

    def take(self, data: bytes, arrived: float, flow: "Flow") -> None:
        """Put what has been read into the flow. No data stands for the end of the stream."""
        due = self.line.due(arrived, len(data))
        flow.put(data, due, partial(self.line.passed, arrived, len(data)))

    def pause_s(self, now: float) -> float:
        """How long to wait after a read, before the next."""
        return self.line.room_in_s(now) if self.line.has_queue else 0

    def full_for_s(self, held_bytes: int) -> float:
        """0 if the flow may hold more, or else how long to wait before asking again."""
        return 0.005 if held_bytes >= BYTE_CAP else 0


class Connection:
    """A client's socket joined to a new one to `server`. Use it only on the reading thread."""

    def __init__(
        self,
        reactor: Reactor,
        client: socket.socket,
        server: Endpoint,
        path: ImpairedPath,
        already_read: bytes = b"",
        passages: tuple[Passage, Passage] | None = None,  # up and down
    ) -> None:
        self.reactor = reactor
        self.closed = False
        self.lock = threading.Lock()  # keeps a socket from closing under a write
        upstream = socket.socket(server.family)
        self._sockets = client, upstream
        self._server, self._answered = server, False
        kbps = path.delay.link_kbps
        _fit_to_link(upstream, kbps)
        up, down = passages or (
            Passage(path.line("up")),
            Passage(path.line("down"), even_bytes(kbps)),
        )
        self._directions = [Flow(self, client, upstream, up), Flow(self, upstream, client, down)]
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

    @property
    def held_bytes(self) -> int:
        return sum(each.held_bytes for each in self._directions)

    def hurry(self) -> None:
        """Pass on at once all that is being held."""
        for direction in self._directions:
            direction.hurry()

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


def _fit_to_link(upstream: socket.socket, kbps: float) -> None:
    """Shrink the socket's buffer, which would be a second and far longer queue before a thin link."""
    queue_bytes = kbps * 125 * QUEUE_S
    if queue_bytes < _USUAL_BUFFER_BYTES:
        size = max(int(queue_bytes), _LEAST_BUFFER_BYTES)
        upstream.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, size)


def even_bytes(kbps: float) -> int:
    """How much to read at once before a link.

    That is a packet, but no more than the link carries in 10 ms, so that frames do not leave in
    bunches, and no less than in 1 ms, so that Python keeps up.
    """
    bytes_a_second = kbps * 125
    size = max(min(PACKET_BYTES, bytes_a_second / 100), bytes_a_second / 1000)
    return int(min(max(size, _LEAST_READ_BYTES), READ_BYTES))


class Flow:
    """Carries bytes from `source` to `sink`. An empty chunk stands for the end of the stream."""

    def __init__(
        self, connection: Connection, source: socket.socket, sink: socket.socket, passage: Passage
    ) -> None:
        self.done = self.carried = False
        self.connection, self._reactor = connection, connection.reactor
        self._source, self._sink, self._passage = source, sink, passage
        self._waiting: deque[tuple[bytes, float, Callable[[float], None] | None]] = deque()
        self._last_due = -math.inf
        self._due: deque[bytes] = deque()  # chunks for the sink; only the writing thread uses it
        self._retry_s = _SOONEST_RETRY_S
        self._bytes_in = self._bytes_out = 0  # each is written by one thread only

    @property
    def held_bytes(self) -> int:
        return self._bytes_in - self._bytes_out

    def resume(self) -> None:
        if self.connection.closed:
            return
        wait_s = self._passage.full_for_s(self.held_bytes)
        if wait_s:
            self._pause(wait_s)
        else:
            self._reactor.watch(self._source, self._read)

    def hold(self, data: bytes) -> None:
        self.carried |= bool(data)
        self._passage.take(data, time.perf_counter(), self)

    def put(self, data: bytes, due: float, on_sent: Callable[[float], None] | None = None) -> None:
        """Send a chunk when it is due, but not before the last. `on_sent` is told the time."""
        self._bytes_in += len(data) + CHUNK_OVERHEAD
        self._last_due = due = max(self._last_due, due)
        self._waiting.append((data, due, on_sent))
        self._reactor.scheduler.at(due, partial(self._release, due))

    def hurry(self) -> None:
        self._last_due = time.perf_counter()
        self._reactor.scheduler.at(self._last_due, self._release_all)

    def _release_all(self) -> None:
        while self._waiting:
            self._release(math.inf)

    def _pause(self, seconds: float) -> None:
        self._reactor.ignore(self._source)
        self._reactor.call_later(seconds, self.resume)

    def _read(self) -> None:
        try:
            data = self._source.recv(self._passage.read_bytes())
        except BlockingIOError:
            return
        except OSError:
            data = b""
        self.hold(data)
        if not data or self.connection.closed:
            self._reactor.ignore(self._source)
            return
        passage = self._passage
        wait_s = passage.full_for_s(self.held_bytes) or passage.pause_s(time.perf_counter())
        if wait_s:
            self._pause(wait_s)

    def _release(self, until: float) -> None:
        if not self._waiting or self._waiting[0][1] > until:
            return  # It was hurried, and has left.
        data, _, on_sent = self._waiting.popleft()
        self._due.append(data)
        if len(self._due) == 1:
            self._write()
        if on_sent:
            on_sent(time.perf_counter())

    def _write(self) -> None:
        with self.connection.lock:
            while self._due and not self.connection.closed:
                data = self._due[0]
                try:
                    if data:
                        sent = self._sink.send(data)
                    else:
                        self._sink.shutdown(socket.SHUT_WR)
                        sent = 0
                except BlockingIOError:
                    # A peer that never reads is tried ever less often, so that it costs little.
                    self._reactor.scheduler.at(time.perf_counter() + self._retry_s, self._write)
                    self._retry_s = min(1.05 * self._retry_s, _LATEST_RETRY_S)
                    return
                except OSError:
                    # The peer has gone. What it said last is still on its way to the other side.
                    sent, data = 0, b""
                if not data and not self.done:
                    self.done = True
                    self._reactor.call(self.connection.close_if_done)
                self._retry_s = _SOONEST_RETRY_S
                self._bytes_out += sent
                if sent < len(data):
                    self._due[0] = data[sent:]
                else:
                    self._bytes_out += CHUNK_OVERHEAD
                    self._due.popleft()
