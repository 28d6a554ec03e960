"""Waits for the head of each request, on the reactor's thread. Anyone may connect, so it has limits."""

import contextlib
import socket
from collections.abc import Callable
from functools import partial

from drizzle.network.transport.relay import Reactor
from drizzle.network.transport.sockets import FEW_SOCKETS

MOST_BYTES = 2**16
MOST_WAITING = 100 if FEW_SOCKETS else 1500  # A browser keeps six connections open.
_WAIT_S = 10


class Heads:
    def __init__(self, reactor: Reactor, on_head: Callable[[socket.socket, bytes], None]) -> None:
        """`on_head` gets the socket, and all that was read: a whole head, or over `MOST_BYTES`."""
        self._reactor, self._on_head = reactor, on_head
        self._waiting: dict[socket.socket, bytearray] = {}

    def wait_for(self, client: socket.socket, already_read: bytes) -> None:
        if len(self._waiting) >= MOST_WAITING:
            self._drop(*next(iter(self._waiting.items())))
        self._waiting[client] = read = bytearray()
        self._reactor.watch(client, partial(self._read, client))
        self._add(client, already_read)
        if client in self._waiting:
            self._reactor.call_later(_WAIT_S, partial(self._drop, client, read))

    def _read(self, client: socket.socket) -> None:
        data = b""
        with contextlib.suppress(OSError):
            try:
                data = client.recv(MOST_BYTES)
            except BlockingIOError:
                return
        if data:
            self._add(client, data)
        else:
            self._drop(client, self._waiting[client])

    def _add(self, client: socket.socket, data: bytes) -> None:
        read = self._waiting[client]
        read += data
        if b"\r\n\r\n" in read[-len(data) - 3 :] or len(read) > MOST_BYTES:
            del self._waiting[client]
            self._reactor.ignore(client)
            self._on_head(client, bytes(read))
            read.clear()

    def _drop(self, client: socket.socket, read: bytearray) -> None:
        if self._waiting.get(client) is read:  # It may be waiting for a later request by now.
            del self._waiting[client]
            self._reactor.discard(client)
