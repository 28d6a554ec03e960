"""Runs waitress on a thread. This is the only module that uses waitress's private parts.

We need four things for which waitress has no public option:
- To stop from another thread, after finishing the requests in hand. Its own `run` ends only when
  an exception is raised in its thread, and drops the responses that it has not yet sent.
- To refuse a connection with a message. At its `connection_limit` it only stops accepting, and the
  browser waits with a blank page.
- To give a request a deadline. Its `channel_timeout` begins anew with every byte, so a client that
  sends one now and then would hold its connection for ever.
- To send a page in one piece. Its option `send_bytes` does that, but warns that it will be removed.

So `pyproject.toml` pins waitress to one minor version, and `test_server.py` lists what we assume.
"""

import contextlib
import socket
import threading
import time
from collections import Counter
from functools import partial
from typing import Any

from flask import Flask
from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import create_server

_IDLE_S = 10  # A browser keeps six connections open, and would hold them for minutes.
_REQUEST_S = 20  # for a request to arrive, from its first byte
_SLOWEST_BYTES_A_S = 1000  # A large one gets more time, as long as it comes at least this fast.
_SEND_BYTES = 2**15  # A smaller page leaves in one piece, and not as its headers and then its body.
_FINISH_S = 1  # After `stop`, the requests in hand have this long to finish.
_BUSY = (
    b"HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nRetry-After: 10\r\n"
    b"Content-Type: text/plain\r\n\r\n"
    b"The study has too many connections just now. Please reload in ten seconds.\n"
)


class _Channel(HTTPChannel):
    """A connection that knows how long its request has been arriving."""

    deadline: float | None = None
    has_asked = False

    def received(self, data: bytes) -> bool:
        deadline = self.deadline or time.monotonic() + _REQUEST_S
        # Only a body earns time, because its size has a limit and blank lines have none.
        in_body = self.request is not None and self.request.headers_finished
        self.deadline = deadline + in_body * len(data) / _SLOWEST_BYTES_A_S
        return super().received(data)

    def service(self) -> None:
        self.deadline, self.has_asked = None, True
        super().service()

    @property
    def is_awaited(self) -> bool:
        """Whether the server is waiting for its first request, or for the rest of a later one."""
        is_served = self.requests or self.total_outbufs_len
        return not is_served and (self.deadline is not None or not self.has_asked)


class WaitressThread:
    def __init__(
        self, app: Flask, sock: socket.socket, *, max_connections: int, behind_proxy: bool
    ) -> None:
        self._max_connections = max_connections
        self._sockets: dict[int, Any] = {}
        server: Any = create_server(
            app,
            self._sockets,
            sockets=[sock],
            threads=8,
            connection_limit=max_connections + 10,  # so that `_admit` refuses before this is met
            channel_timeout=_IDLE_S,
            cleanup_interval=1,
            max_request_body_size=2**21,
            clear_untrusted_proxy_headers=not behind_proxy,
        )
        server.adj.send_bytes = _SEND_BYTES
        server.channel_class = self._admit
        self._waitress = server
        self._stopping = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._waitress.trigger.pull_trigger(partial(setattr, self, "_stopping", True))
        self._thread.join()

    def _admit(self, server: Any, connection: socket.socket, *rest: Any, **options: Any) -> None:
        """Waitress calls this for each new connection, in place of making its `HTTPChannel`."""
        if len(server.active_channels) >= self._max_connections:
            self._make_room()
        if len(server.active_channels) < self._max_connections:
            _Channel(server, connection, *rest, **options)
            return
        with connection, contextlib.suppress(OSError):
            connection.setblocking(False)
            connection.send(_BUSY)
            connection.shutdown(socket.SHUT_WR)
            connection.recv(65536)  # Closing with the request unread would reset the connection.

    def _make_room(self) -> None:
        """An address that keeps the server waiting on over a tenth of its connections loses one."""
        awaited = [each for each in self._waitress.active_channels.values() if each.is_awaited]
        for address, count in Counter(each.addr[0] for each in awaited).most_common(1):
            if count > self._max_connections / 10:
                next(each for each in awaited if each.addr[0] == address).handle_close()

    def _close_overdue(self) -> None:
        """Waitress closes an idle one only when it can write, so never if the client does not read."""
        now = time.monotonic()
        for each in list(self._waitress.active_channels.values()):
            is_late = each.is_awaited and now > (each.deadline or now)
            if is_late or (each.will_close and not each.requests):
                each.handle_close()

    def _run(self) -> None:
        swept_at = time.monotonic()
        while not self._stopping:
            self._turn(1)
            if time.monotonic() >= swept_at + 1:
                self._close_overdue()
                swept_at = time.monotonic()
        self._waitress.del_channel()  # From here on, it accepts no new connections.
        deadline = time.monotonic() + _FINISH_S
        while self._busy() and time.monotonic() < deadline:
            self._turn(0.02)
        for channel in list(self._waitress.active_channels.values()):
            channel.handle_close()
        self._waitress.task_dispatcher.shutdown(timeout=0.2)
        self._waitress.close()

    def _turn(self, timeout_s: float) -> None:
        """Wait for the sockets once, and handle those that are ready."""
        wasyncore.loop(timeout_s, use_poll=True, map=self._sockets, count=1)

    def _busy(self) -> bool:
        """Whether any request is being handled, or any response has bytes still to send."""
        channels = self._waitress.active_channels.values()
        return any(channel.requests or channel.total_outbufs_len for channel in channels)
