"""Waitress on real sockets. These tests hold all that we assume of its private parts.

Before widening its range in `pyproject.toml`, see that they pass on the new version.

- The server makes each connection's channel by calling `channel_class`, and `active_channels`
  holds the channels that are open.
- `trigger.pull_trigger(action)` wakes `wasyncore.loop`, and runs the action on the loop's thread.
- After `del_channel`, the server accepts nothing, but its open channels go on working.
- A channel's `requests` is not empty while a view runs, and its `total_outbufs_len` is not zero
  while a response has bytes still to send.
- A channel's `received` gets each piece that arrives, `request` is the one that is arriving, and
  `service` runs once for each whole one. `will_close` is set once it has been idle for too long.
- `handle_close`, `task_dispatcher.shutdown` and `close` leave no connection and no thread.
"""

import contextlib
import http.client
import select
import socket
import threading
import time

import flask
import pytest

from study_app.web import waitress_thread
from study_app.web.waitress_thread import WaitressThread
from tests.support.waiting import eventually

PAGE = b"x" * 2**23  # more than a socket takes at once


@pytest.fixture
def door():
    with socket.create_server(("127.0.0.1", 0)) as sock:
        yield sock


def asks(door):
    connection = http.client.HTTPConnection(*door.getsockname(), timeout=30)
    connection.request("GET", "/")
    return connection


def serve_one_view(door, view, max_connections=9):
    app = flask.Flask(__name__)
    app.get("/")(view)
    return WaitressThread(app, door, max_connections=max_connections, behind_proxy=False)


def test_stopping_finishes_the_page_in_hand_and_leaves_no_thread(door, monkeypatch, caplog):
    monkeypatch.setattr(waitress_thread, "_FINISH_S", 600)
    asked, released, threads = threading.Event(), threading.Event(), set(threading.enumerate())

    def view():
        asked.set()
        released.wait(60)
        return PAGE

    server, connection = serve_one_view(door, view), asks(door)
    assert asked.wait(30)
    assert door.fileno() in server._sockets
    (stopping := threading.Thread(target=server.stop)).start()
    eventually(lambda: door.fileno() not in server._sockets)  # It has stopped accepting.
    released.set()
    assert connection.getresponse().read() == PAGE
    stopping.join()
    assert connection.sock.recv(1) == b""
    connection.close()
    eventually(lambda: set(threading.enumerate()) <= threads)
    assert not [record for record in caplog.records if record.exc_info]


def test_a_page_that_hangs_does_not_prevent_stopping(door, monkeypatch):
    monkeypatch.setattr(waitress_thread, "_FINISH_S", 0.05)
    asked, released = threading.Event(), threading.Event()

    def view():
        asked.set()
        released.wait()
        return "late"

    server, connection = serve_one_view(door, view), asks(door)
    assert asked.wait(30)
    server.stop()
    released.set()
    with pytest.raises(ConnectionError):
        connection.getresponse()


def test_a_connection_past_the_limit_is_told_so_and_a_closed_one_makes_room(door, monkeypatch):
    monkeypatch.setattr(waitress_thread, "_IDLE_S", 600)

    def is_served():
        with contextlib.suppress(OSError), contextlib.closing(asks(door)) as connection:
            return connection.getresponse().status == 200

    server = serve_one_view(door, lambda: "page", max_connections=1)
    try:
        with contextlib.closing(asks(door)) as first:
            assert first.getresponse().read() == b"page"
            with socket.create_connection(door.getsockname(), 30) as second:
                assert second.recv(999).startswith(b"HTTP/1.1 503")
        eventually(is_served)
    finally:
        server.stop()


def is_closed(connection, keeps_sending=b""):
    try:
        connection.send(keeps_sending)
        return bool(select.select([connection], [], [], 0)[0]) and not connection.recv(1)
    except ConnectionError:
        return True


def test_a_request_that_trickles_meets_its_deadline(door, monkeypatch):
    monkeypatch.setattr(waitress_thread, "_IDLE_S", 600)
    monkeypatch.setattr(waitress_thread, "_REQUEST_S", 0.1)
    trickles = {
        b"GET /": b"x",
        b"": b"\r\n\r\n",
        b"GET / HTTP/1.1\r\nContent-Length: 999999\r\n\r\n": b"x",
    }
    server = serve_one_view(door, lambda: "page")
    with contextlib.ExitStack() as stack:
        stack.callback(server.stop)
        kept_alive = stack.enter_context(contextlib.closing(asks(door)))
        assert kept_alive.getresponse().read() == b"page"
        slow = {
            stack.enter_context(socket.create_connection(door.getsockname())): s for s in trickles
        }
        for connection, start in slow.items():
            connection.send(start)
        eventually(lambda: sum(is_closed(c, trickles[start]) for c, start in slow.items()) == 3)
        assert not is_closed(kept_alive.sock)


def test_a_large_body_earns_time_as_it_comes(door):
    server = serve_one_view(door, lambda: "page")
    with contextlib.ExitStack() as stack:
        stack.callback(server.stop)
        upload = stack.enter_context(socket.create_connection(door.getsockname()))
        upload.sendall(b"GET / HTTP/1.1\r\nContent-Length: 999999\r\n\r\n" + b"x" * 500_000)
        [channel] = eventually(lambda: list(server._waitress.active_channels.values()))
        eventually(lambda: (channel.deadline or 0) > time.monotonic() + 300)


def test_unfinished_requests_cannot_keep_a_visitor_out(door, monkeypatch):
    monkeypatch.setattr(waitress_thread, "_IDLE_S", 600)
    monkeypatch.setattr(waitress_thread, "_REQUEST_S", 600)
    server = serve_one_view(door, lambda: "page", max_connections=5)
    with contextlib.ExitStack() as stack:
        stack.callback(server.stop)
        slow = []
        for _ in range(8):
            slow.append(stack.enter_context(socket.create_connection(door.getsockname())))
            slow[-1].send(b"G")
        visitor = stack.enter_context(contextlib.closing(asks(door)))
        assert visitor.getresponse().read() == b"page"
        eventually(lambda: list(map(is_closed, slow)) == [True] * 4 + [False] * 4)


def test_a_client_that_never_reads_its_page_is_closed(door, monkeypatch):
    monkeypatch.setattr(waitress_thread, "_IDLE_S", 600)
    asked = threading.Event()
    server = serve_one_view(door, lambda: asked.set() or PAGE)
    with contextlib.ExitStack() as stack:
        stack.callback(server.stop)
        stack.enter_context(contextlib.closing(asks(door)))
        assert asked.wait(30)
        server._waitress.adj.channel_timeout = 0
        eventually(lambda: not server._waitress.active_channels)
