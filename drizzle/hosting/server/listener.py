"""Accepts the one client of a game."""

import contextlib
import hmac
import socket
from collections.abc import Callable
from functools import partial
from http import HTTPStatus

from websockets.extensions.permessage_deflate import ServerPerMessageDeflateFactory
from websockets.http11 import Request, Response
from websockets.server import ServerProtocol

from drizzle.hosting.server.link import Link
from drizzle.match.wire import WINDOW_BITS
from drizzle.network.transport.relay import Reactor
from drizzle.network.transport.sockets import SILENT, for_games

_MAX_MESSAGE_BYTES = 4096
_HANDSHAKE_S = 30
_MOST_STRANGERS = 16  # A real client's handshake comes at once, so the oldest can make room.


class Listener:
    """Admits one client at a time, and only with the ticket if there is one."""

    def __init__(
        self,
        reactor: Reactor,
        sock: socket.socket,
        ticket: str | None,
        on_link: Callable[[Link], None],
        *,
        deflate: bool,
    ) -> None:
        """`on_link` is called on the reactor's reading thread, and must be quick."""
        self.port: int = sock.getsockname()[1]
        self._reactor, self._sock, self._ticket, self._on_link = reactor, sock, ticket, on_link
        self._extensions = [
            ServerPerMessageDeflateFactory(server_max_window_bits=WINDOW_BITS)
        ] * deflate
        self._strangers: dict[socket.socket, ServerProtocol] = {}
        self._link: Link | None = None
        reactor.call(partial(reactor.watch, sock, self._accept))

    def close(self) -> None:
        """Admit nobody else. A client that is connected stays."""
        self._reactor.call(self._close)

    def _close(self) -> None:
        self._reactor.discard(self._sock)
        for stranger in list(self._strangers):
            self._drop(stranger)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            client = for_games(self._sock.accept()[0])
            if len(self._strangers) >= _MOST_STRANGERS:
                self._drop(next(iter(self._strangers)))
            self._strangers[client] = ServerProtocol(
                extensions=self._extensions, max_size=_MAX_MESSAGE_BYTES, logger=SILENT
            )
            self._reactor.watch(client, partial(self._read_handshake, client))
            self._reactor.call_later(_HANDSHAKE_S, partial(self._drop, client))

    def _read_handshake(self, client: socket.socket) -> None:
        websocket = self._strangers[client]
        # This thread reads for every game, so no error from a stranger's bytes may end it.
        with contextlib.suppress(Exception):
            websocket.receive_data(data := client.recv(65536))
            events = websocket.events_received()
            if data and not events and not websocket.handshake_exc:
                return
            if events and isinstance(events[0], Request):
                websocket.send_response(response := self._answer(websocket, events[0]))
                if response.status_code == HTTPStatus.SWITCHING_PROTOCOLS:
                    del self._strangers[client]
                    self._link = Link(self._reactor, client, websocket)
                    self._on_link(self._link)
                    return
            client.send(b"".join(websocket.data_to_send()))
        self._drop(client)

    def _answer(self, websocket: ServerProtocol, request: Request) -> Response:
        path, expected = request.path.encode(errors="replace"), f"/play/{self._ticket}".encode()
        if self._ticket and not hmac.compare_digest(path, expected):
            return websocket.reject(HTTPStatus.FORBIDDEN, "This ticket is not valid.\n")
        if self._link and not self._link.closed.is_set():
            return websocket.reject(HTTPStatus.CONFLICT, "Someone else is playing.\n")
        return websocket.accept(request)

    def _drop(self, client: socket.socket) -> None:
        if self._strangers.pop(client, None):
            self._reactor.discard(client)
