"""Keeps what a server prints. All of it is read, so that the server never blocks."""

import contextlib
import os
import threading
import time
from pathlib import Path

FIRST_BYTES, LAST_BYTES = 5 * 10**6, 10**5  # What comes between them is left out.
_QUOTED_BYTES = 2000


class Output:
    def __init__(self, pipe: int, log: Path) -> None:
        self._log, self._count, self._last = log, 0, b""
        self._reader = threading.Thread(target=self._read, args=[pipe], daemon=True)
        self._reader.start()

    def finish(self) -> str:
        """Complete the log, once the server has gone. Gives the end of the output."""
        self._reader.join(1)
        beyond = self._count - FIRST_BYTES
        if beyond > LAST_BYTES:
            self._write(f"\n[{beyond - LAST_BYTES:,} bytes are left out here.]\n".encode())
        if beyond > 0:
            self._write(self._last[-beyond:])
        return self._last[-_QUOTED_BYTES:].decode(errors="replace").strip()

    def _read(self, pipe: int) -> None:
        while data := os.read(pipe, 2**16):
            if self._count < FIRST_BYTES:
                self._write(data[: FIRST_BYTES - self._count])
            self._count += len(data)
            self._last = (self._last + data)[-LAST_BYTES:]
            time.sleep(0.001)  # So a flood of short lines is read in few pieces.

    def _write(self, data: bytes) -> None:
        """The disk may be full, or the participant's data may have been erased."""
        with contextlib.suppress(OSError), self._log.open("ab") as file:
            file.write(data)
