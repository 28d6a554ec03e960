"""The parent's side: it starts a child process, talks to it and stops it."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO, cast

from drizzle.errors import DrizzleError
from drizzle.processes.channel import Channel
from drizzle.processes.messages import GetProcessId, ProcessId, SharedSocket

_START = Path(__file__).with_name("start.py")


class Child(Channel):
    """The parent's handle on `python -m module`."""

    def __init__(
        self,
        module: str,
        log: Path | None = None,
        *,
        share: socket.socket | None = None,
        gently: bool = False,
    ) -> None:
        """Start the process.

        Its standard error is appended to `log`. If there is a socket to `share`, the child must
        begin by taking it with `Parent.shared_socket`. With `gently`, the child does its imports
        at a low priority.
        """
        super().__init__(f"The process {module}", f" See {log}." if log else "")
        # OpenBLAS would start a spinning thread for each core, and disturb live games.
        environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
        with log.open("ab") if log else contextlib.nullcontext() as errors:
            self._process = subprocess.Popen(
                [sys.executable, "-P", str(_START), module, *["--gently"] * gently],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=environment,
                pass_fds=[share.fileno()] if share and sys.platform != "win32" else [],
            )
        self._stdin = cast(IO[bytes], self._process.stdin)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        if share:
            self._share(share)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def wait(self) -> None:
        """Wait until the child exits of its own accord."""
        self._process.wait()
        self.dismiss()

    def dismiss(self) -> None:
        """Ask the child to exit, by closing its pipe. This does not wait."""
        with contextlib.suppress(OSError):
            self._stdin.close()

    def stop(self, grace_s: float = 1.5) -> None:
        """Ask the child to exit, and kill it if it is still there after `grace_s`."""
        self.dismiss()
        try:
            self._process.wait(grace_s)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._reader.join(0.2)  # The child's last messages may still be in the pipe.

    def _share(self, sock: socket.socket) -> None:
        if sys.platform == "win32":
            # Windows copies a socket for one process id. In a virtual environment the process
            # that we started is only a stub that starts Python, so we ask the child for its id.
            try:
                pid = self.ask(GetProcessId(), ProcessId).pid
            except DrizzleError:
                self.stop()
                raise
            self.send(SharedSocket(sock.share(pid)))
        else:
            self.send(SharedSocket(sock.fileno()))

    def _write(self, line: bytes) -> None:
        with contextlib.suppress(OSError, ValueError):  # The child has died, or been dismissed.
            self._stdin.write(line)
            self._stdin.flush()

    def _read(self) -> None:
        with cast(IO[bytes], self._process.stdout) as lines:
            for line in lines:
                self._deliver(line)
        with contextlib.suppress(subprocess.TimeoutExpired):  # so that `alive` agrees
            self._process.wait(0.1)
        self._close()
