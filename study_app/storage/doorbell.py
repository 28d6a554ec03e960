"""Tells the orchestrator that an attempt has changed, so that it need not keep asking the database.

A ring is an empty datagram to a loopback port. It carries nothing, and may be lost: the orchestrator
also looks once a second.
"""

import contextlib
import socket
import threading
from collections.abc import Callable, Iterator

from drizzle.network import LOOPBACK, listen
from study_app.storage.folder import StudyFolder

_PORT_FILE = "doorbell"


def ring(folder: StudyFolder) -> None:
    with contextlib.suppress(OSError, ValueError, OverflowError):  # No orchestrator is running.
        _send(int(folder.run_file(_PORT_FILE).read_bytes()))


def _send(port: int) -> None:
    with socket.socket(type=socket.SOCK_DGRAM) as sock:
        sock.sendto(b"", (LOOPBACK, port))


@contextlib.contextmanager
def answering(folder: StudyFolder, on_ring: Callable[[], None]) -> Iterator[None]:
    sock, path = listen(LOOPBACK, 0, udp=True), folder.run_file(_PORT_FILE)
    address, closed = sock.getsockname(), threading.Event()

    def answer() -> None:
        with sock:
            while not closed.is_set():
                with contextlib.suppress(OSError):  # Windows raises if a datagram is not empty.
                    sock.recv(1)
                on_ring()

    threading.Thread(target=answer, daemon=True).start()
    with contextlib.suppress(OSError):  # The disk is full.
        path.write_text(str(address[1]), "ascii")
    try:
        yield
    finally:
        closed.set()
        _send(address[1])
        path.unlink(missing_ok=True)
