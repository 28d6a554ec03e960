"""Echoes each message. At the other paths it misbehaves, for as long as the page stays."""

import contextlib
import os
import threading

from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode
from websockets.http11 import Request, Response
from websockets.sync.server import ServerConnection, serve

_FLOODS = {"/tiny": (1, 20_000), "/large": (2**20, 1)}  # a message's bytes, and how many a write


def answer(page: ServerConnection, request: Request) -> Response | None:
    return None if "Upgrade" in request.headers else page.respond(200, "")


def play(page: ServerConnection) -> None:
    assert page.request
    with contextlib.suppress(ConnectionClosed, OSError):
        if page.request.path in _FLOODS:
            size, count = _FLOODS[page.request.path]
            data = Frame(Opcode.BINARY, bytes(size)).serialize(mask=False) * count
            while True:
                page.socket.sendall(data)
        if page.request.path == "/deaf":
            threading.Event().wait()
        for message in page:
            page.send(message)


if __name__ == "__main__":
    address = "127.0.0.1", int(os.environ["PORT"])
    with serve(
        play, *address, process_request=answer, compression=None, ping_interval=None
    ) as server:
        server.serve_forever()
