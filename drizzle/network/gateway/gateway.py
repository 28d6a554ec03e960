"""One port for every game: it reads a single-use ticket and joins the client to its server."""

import contextlib
import re
import socket
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus

from drizzle.network.gateway import echo
from drizzle.network.impairments.path import ImpairedPath
from drizzle.network.transport.relay import Connection, Reactor
from drizzle.network.transport.sockets import FEW_SOCKETS, Endpoint

_REQUEST_LINE = re.compile(rb"GET /play/([\w-]{1,64}) HTTP/1\.1\r\n")
MAX_UNNAMED = 100 if FEW_SOCKETS else 250
_MAX_LINE_BYTES = 256
_LINE_TIMEOUT_S = 10
_REFUSAL = (
    "HTTP/1.1 {0.value} {0.phrase}\r\nConnection: close\r\nContent-Type: text/plain\r\n"
    "Content-Security-Policy: sandbox\r\n\r\n"
    "This is a game port, and the request has no valid ticket.\n"
)


@dataclass
class _Route:
    server: Endpoint
    hold: ImpairedPath  # the part of the delay that the gateway adds itself, by holding bytes
    connection: Connection | None = None


class Gateway:
    def __init__(self, listener: socket.socket, *, accepts: bool = True) -> None:
        self._listener = listener
        self._routes: dict[str, _Route] = {}
        self._draining: set[Connection] = set()  # Their tickets are cancelled.
        # What each client has sent, until it names a ticket.
        self._unnamed: dict[socket.socket, bytes] = {}
        self.reactor = Reactor()
        self.echoes = echo.Echoes(self.reactor)
        # Takes a client that asks for no open route, with what it has sent, on the reactor's thread.
        self.on_other: Callable[[socket.socket, bytes], None] = self._echo_or_refuse
        if accepts:
            self.accept()

    def accept(self) -> None:
        self.reactor.call(partial(self.reactor.watch, self._listener, self._accept))

    @property
    def alive(self) -> bool:
        return self.reactor.alive

    def open(self, ticket: str, server: Endpoint, hold: ImpairedPath) -> None:
        """Let one client with this ticket reach the server."""
        self._routes[ticket] = _Route(server, hold)

    def close(self, ticket: str) -> None:
        """Cancel the ticket, and cut its connection.

        A spike or a queue may still hold the game's last messages, so those get time to leave.
        """
        self.reactor.call(partial(self._close, ticket))

    def stop(self) -> None:
        for ticket in list(self._routes):
            self.close(ticket)
        self.reactor.call(self._cut_draining)
        self.reactor.stop()
        self._listener.close()

    def _close(self, ticket: str) -> None:
        route = self._routes.pop(ticket, None)
        if not (route and route.connection):
            return
        if (delay := route.hold.delay).varies and not route.connection.closed:
            self._draining.add(route.connection)
            cut = partial(self._cut, route.connection)
            self.reactor.call_later(delay.longest_pause_ms / 1000, cut)
        else:
            route.connection.close()

    def _cut(self, connection: Connection) -> None:
        self._draining.discard(connection)
        connection.close()

    def _cut_draining(self) -> None:
        for connection in list(self._draining):
            self._cut(connection)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            client, _ = self._listener.accept()
            # A real client sends its ticket at once, so the oldest waiting one can make room.
            if len(self._unnamed) >= MAX_UNNAMED:
                self._refuse_unnamed(next(iter(self._unnamed)))
            self._unnamed[client] = b""
            self.reactor.watch(client, partial(self._read_ticket, client))
            self.reactor.call_later(_LINE_TIMEOUT_S, partial(self._refuse_unnamed, client))

    def _read_ticket(self, client: socket.socket) -> None:
        try:
            data = client.recv(65536)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        self._unnamed[client] = request = self._unnamed[client] + data
        if data and b"\n" not in request and len(request) < _MAX_LINE_BYTES:
            return
        del self._unnamed[client]
        line = _REQUEST_LINE.match(request)
        route = self._routes.get(line[1].decode()) if line else None
        if route is None:
            self.on_other(client, request)
        elif route.connection:
            self.refuse(client)
        else:
            route.connection = Connection(self.reactor, client, route.server, route.hold, request)

    def _echo_or_refuse(self, client: socket.socket, request: bytes) -> None:
        if request.startswith(f"GET {echo.PATH} ".encode()):
            self.echoes.admit(client, request)
        else:
            self.refuse(client)

    def _refuse_unnamed(self, client: socket.socket) -> None:
        if self._unnamed.pop(client, None) is not None:
            self.refuse(client)

    def refuse(self, client: socket.socket, status: int = HTTPStatus.FORBIDDEN) -> None:
        """Use this only on the reactor's thread."""
        with contextlib.suppress(OSError):
            client.send(_REFUSAL.format(HTTPStatus(status)).encode())
        self.reactor.discard(client)
