"""Sends test traffic through the gateway, and times it at both ends with one clock.

It knows nothing of what the path does, so its figures are an outside view.
"""

import contextlib
import secrets
import socket
import struct
import threading
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec

from drizzle.errors import LatencyError
from drizzle.network.gateway.process import GatewayProcess
from drizzle.network.impairments.delay import Delay
from drizzle.network.transport.sockets import LOOPBACK, for_games, listen

_NUMBER = struct.Struct("<I")
_DATAGRAM_BYTES = 1400
_TIMEOUT_S = 30
_POLL_S = 0.1
_LEAD_S = 0.2  # for telling the gateway when the path starts
_BUFFER_BYTES = 2**20  # so that a busy machine adds no loss of its own


class Trip(NamedTuple):
    """Seconds since the path's start. A time is None if the message never got so far."""

    sent_s: float
    turned_s: float | None
    back_s: float | None

    @property
    def rtt_ms(self) -> float:
        assert self.back_s is not None
        return 1000 * (self.back_s - self.sent_s)


class Ends(NamedTuple):
    """The two ends of an impaired path that has just started."""

    player: socket.socket
    server: socket.socket
    started_at: float
    delay: Delay

    def now_s(self) -> float:
        return time.perf_counter() - self.started_at


@contextlib.contextmanager
def open_ends(gateway: GatewayProcess, backend: str, delay: Delay, udp: bool) -> Iterator[Ends]:
    """TCP goes by the gateway's one port, as a Drizzle game does. UDP can only take a proxy."""
    ticket, waiting = secrets.token_urlsafe(), msgspec.structs.replace(delay, waits_for_start=True)
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(listen(LOOPBACK, 0, udp=udp))
        port = server.getsockname()[1]
        stack.callback(gateway.close, ticket)
        player = stack.enter_context(socket.socket(type=server.type))
        server.settimeout(_TIMEOUT_S)
        try:
            if udp:
                [door] = gateway.proxy(ticket, [port], udp, waiting, backend)
                player.connect((LOOPBACK, door))
                player.send(b"!")
                server.connect(server.recvfrom(1)[1])
            else:
                gateway.open(ticket, port, waiting, backend)
                player.connect((LOOPBACK, gateway.port))
                player.sendall(f"GET /play/{ticket} HTTP/1.1\r\n".encode())
                server = stack.enter_context(server.accept()[0])
                server.settimeout(_TIMEOUT_S)
                server.recv(4096)  # The gateway passes that line on, in one piece.
        except OSError:
            raise LatencyError("The probe could not get through the delay.") from None
        for sock in (player, server):
            for_games(sock).settimeout(_POLL_S)
            with contextlib.suppress(OSError):
                sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
        started_at = time.perf_counter() + _LEAD_S
        gateway.start(ticket, time.time() + _LEAD_S)
        time.sleep(max(started_at + 0.02 - time.perf_counter(), 0))  # `time.time` may be coarse.
        yield Ends(player, server, started_at, delay)


def echoes(ends: Ends, rate: float, count: int) -> list[Trip]:
    """Send numbered messages on a clock, and have the server's end send each back at once."""
    sent: list[float] = []
    turned: dict[int, float] = {}
    back: dict[int, float] = {}

    def turn(done: threading.Event) -> None:
        for number in _numbers(ends.server, done):
            turned[number] = ends.now_s()
            ends.server.sendall(_NUMBER.pack(number))

    def collect(done: threading.Event) -> None:
        for number in _numbers(ends.player, done):
            back[number] = ends.now_s()

    delay = ends.delay
    with _beside(turn), _beside(collect), contextlib.suppress(OSError):
        first_s = ends.now_s()
        for number in range(count):
            time.sleep(max(first_s + number / rate - ends.now_s(), 0))
            sent.append(ends.now_s())
            ends.player.sendall(_NUMBER.pack(number))
        waits_s = 1 + delay.steady_ms / 1000 if delay.loss_percent else _TIMEOUT_S
        while len(back) < count and ends.now_s() < sent[-1] + waits_s:
            time.sleep(0.01)
    if not back or len(sent) < count or (len(back) < count and not delay.loss_percent):
        raise LatencyError("The probe's echoes stopped coming back.")
    return [Trip(at, turned.get(number), back.get(number)) for number, at in enumerate(sent)]


def download(ends: Ends, seconds: float) -> list[tuple[float, int]]:
    """Offer more than the link can carry. Returns when bytes came to the player, and how many."""
    is_udp = ends.server.type == socket.SOCK_DGRAM

    def flood(done: threading.Event) -> None:
        offered, data = 0, bytes(_DATAGRAM_BYTES if is_udp else 65536)
        while not done.is_set():
            # Nothing slows a sender of datagrams, so it keeps a little ahead of the link by itself.
            if is_udp and offered > 1.5 * ends.delay.most_bytes(ends.now_s() + 0.05):
                time.sleep(0.001)
                continue
            with contextlib.suppress(TimeoutError):
                offered += ends.server.send(data)

    arrivals = [(ends.now_s(), 0)]
    ends.player.settimeout(_TIMEOUT_S)
    with _beside(flood):
        try:
            while arrivals[-1][0] < seconds:
                if not (size := len(ends.player.recv(2**18))):
                    raise ConnectionError
                arrivals.append((ends.now_s(), size))
        except OSError:
            raise LatencyError("The probe's bytes stopped coming.") from None
    return arrivals


def _numbers(sock: socket.socket, done: threading.Event) -> Iterator[int]:
    data = b""
    while not done.is_set():
        try:
            if not (more := sock.recv(_NUMBER.size - len(data))):
                return
        except TimeoutError:
            continue
        if len(data := data + more) == _NUMBER.size:
            yield _NUMBER.unpack(data)[0]
            data = b""


@contextlib.contextmanager
def _beside(work: Callable[[threading.Event], None]) -> Iterator[None]:
    """Run the work on a thread during the block. If its socket fails, the traffic shows that."""

    def run() -> None:
        with contextlib.suppress(OSError):
            work(done)

    done, thread = threading.Event(), threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
