import base64
import contextlib
import random
import select
import socket
import threading
import time

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from drizzle.network.gateway.echo import MAX_CONNECTIONS, MAX_MESSAGES
from drizzle.network.gateway.gateway import Gateway
from drizzle.network.impairments.delay import Delay
from drizzle.network.impairments.path import ImpairedPath
from drizzle.network.transport import relay
from drizzle.network.transport.sockets import LOOPBACK, Endpoint, listen
from tests.support.waiting import eventually

REQUEST = b"GET /play/one HTTP/1.1\r\n"


@pytest.fixture
def join(monkeypatch):
    """Connects through a gateway, and returns the client's and the server's sockets."""
    # These time-outs close connections too, and would hide a limit that had stopped working.
    monkeypatch.setattr("drizzle.network.gateway.gateway._LINE_TIMEOUT_S", 3600)
    monkeypatch.setattr("drizzle.network.gateway.echo._LIFE_S", 3600)
    with contextlib.ExitStack() as stack:
        door = listen(LOOPBACK, 0)
        gateway = Gateway(door)
        stack.callback(gateway.stop)

        def dial():
            return stack.enter_context(socket.create_connection(door.getsockname(), 30))

        def join(delay, pieces=(REQUEST,)):
            server = stack.enter_context(listen(LOOPBACK, 0))
            gateway.open("one", Endpoint.local(server.getsockname()[1]), ImpairedPath(delay))
            client = dial()
            for piece in pieces:
                client.sendall(piece)
            accepted = stack.enter_context(server.accept()[0])
            accepted.settimeout(30)
            return client, accepted

        join.dial = dial
        yield join


def read_all(sock):
    return b"".join(iter(lambda: sock.recv(65536), b""))


@pytest.mark.parametrize(
    "pieces", [[REQUEST + b"more"], [bytes([byte]) for byte in REQUEST + b"more"]]
)
def test_every_byte_is_held_from_the_first_and_the_end_follows_them(join, pieces):
    began = time.perf_counter()
    client, server = join(Delay(100), pieces)
    client.shutdown(socket.SHUT_WR)
    first = server.recv(1)
    assert time.perf_counter() - began >= 0.05
    assert first + read_all(server) == REQUEST + b"more"
    began = time.perf_counter()
    server.sendall(b"reply")
    server.close()
    first = client.recv(1)
    assert time.perf_counter() - began >= 0.05
    assert first + read_all(client) == b"reply"


@pytest.mark.parametrize("line", [REQUEST, b"GET /play/two HTTP/1.1\r\n", b"GET /\n", b"x" * 300])
def test_a_used_or_unknown_ticket_is_refused(join, line):
    join(Delay(0))
    (other := join.dial()).sendall(line)
    assert other.recv(99).startswith(b"HTTP/1.1 403")


def test_a_peer_that_stops_reading_slows_its_sender_and_loses_nothing(join, monkeypatch):
    monkeypatch.setattr(relay, "BYTE_CAP", 100_000)
    held, hold = [0], relay.Flow.hold

    def hold_and_measure(direction, data):
        held.append(direction.held_bytes + len(data) + relay.CHUNK_OVERHEAD)
        hold(direction, data)

    monkeypatch.setattr(relay.Flow, "hold", hold_and_measure)
    data = random.Random(1).randbytes(20_000_000)  # more than the kernel's buffers take
    client, server = join(Delay(0))
    sender = threading.Thread(
        target=lambda: (server.sendall(data), server.shutdown(socket.SHUT_WR))
    )
    sender.start()
    eventually(lambda: max(held) >= relay.BYTE_CAP)
    client.sendall(b"still open")
    assert b"".join(server.recv(1) for _ in REQUEST + b"still open").endswith(b"still open")
    assert read_all(client) == data
    sender.join()
    assert max(held) <= relay.BYTE_CAP + 65536 + relay.CHUNK_OVERHEAD  # One read may pass the cap.


def test_silent_connections_cannot_keep_a_player_out(join, monkeypatch):
    monkeypatch.setattr("drizzle.network.gateway.gateway.MAX_UNNAMED", 3)
    oldest, *_ = (join.dial() for _ in range(3))
    _, server = join(Delay(0))
    assert (server.recv(3), oldest.recv(12)) == (b"GET", b"HTTP/1.1 403")


def test_the_echo_needs_no_ticket_and_gives_only_so_much(join):
    def echo():
        return connect("ws://gateway/echo", sock=join.dial(), close_timeout=0)

    with echo() as chatty, echo() as wordy:
        for number in range(MAX_MESSAGES):
            chatty.send(bytes([number]))
            assert chatty.recv(30) == bytes([number])
        wordy.send(bytes(17))
        for each in (chatty, wordy):
            with pytest.raises(ConnectionClosed):
                each.recv(30)
    crowd = []
    for _ in range(MAX_CONNECTIONS + 1):
        crowd.append(join.dial())
        crowd[-1].sendall(b"GET /echo HTTP/1.1\r\n")
    assert select.select(crowd, [], [], 60)[0]


@given(st.binary(max_size=60), st.booleans())
@example(b"Host: x\r\n\r\n\r\n", False)
@example(b"Host: x\r\n\r\nGET /echo HTTP/1.1\r\n\r\n", False)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_nothing_said_to_the_echo_stops_the_gateway(join, junk, after_handshake):
    handshake = (
        b"Host: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
        b"Sec-WebSocket-Key: " + base64.b64encode(bytes(16)) + b"\r\n\r\n"
    )
    with join.dial() as sock, contextlib.suppress(ConnectionError):
        sock.sendall(b"GET /echo HTTP/1.1\r\n" + handshake * after_handshake + junk)
        sock.shutdown(socket.SHUT_WR)
        read_all(sock)
    with connect("ws://gateway/echo", sock=join.dial(), close_timeout=0) as echo:
        echo.send(b"!")
        assert echo.recv(30) == b"!"
