"""The child's side: it talks to the parent, and ends the process when the parent has gone."""

import contextlib
import gc
import os
import signal
import socket
import sys
import threading
import time
from pathlib import Path

from drizzle.processes.channel import Channel
from drizzle.processes.messages import GetProcessId, ProcessId, SharedSocket


class Parent(Channel):
    """The child's handle on its parent. A child makes one, first thing, on its main thread.

    The event `gone` is set when the parent dies or dismisses the child, and on SIGTERM. The child
    then has `grace_s` to tidy up, after which the process exits whatever it is doing.
    """

    def __init__(self, grace_s: float = 1.0) -> None:
        super().__init__("The parent process")
        gc.freeze()  # No collection need look at what has been imported.
        gc.enable()  # See start.py.
        self.gone = threading.Event()
        self._grace_s = grace_s
        # A terminal sends these signals to all of its processes. Only the topmost process acts on
        # them, so that it can stop its children in order.
        for name in ("SIGINT", "SIGHUP", "SIGBREAK"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: self._leave())
        # We move the pipes off the standard streams, for two reasons. A stray print must not reach
        # the parent, and on Windows a blocked read of standard input stalls the loading of DLLs.
        self._in, self._out = os.dup(0), os.dup(1)
        with Path(os.devnull).open("rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        threading.Thread(target=self._read, daemon=True).start()

    def shared_socket(self) -> socket.socket:
        """The socket that the parent gave `Child` to share. Call this before any `receive`."""
        if sys.platform == "win32":
            self.reply(self.expect(GetProcessId), ProcessId(os.getpid()))
            handle = self.expect(SharedSocket).handle
            assert isinstance(handle, bytes)
            return socket.fromshare(handle)
        else:
            handle = self.expect(SharedSocket).handle
            assert isinstance(handle, int)
            return socket.socket(fileno=handle)

    def _write(self, line: bytes) -> None:
        with contextlib.suppress(OSError):
            while line:
                line = line[os.write(self._out, line) :]

    def _read(self) -> None:
        pending = b""
        with contextlib.suppress(OSError):
            while data := os.read(self._in, 65536):
                *lines, pending = (pending + data).split(b"\n")
                for line in lines:
                    self._deliver(line)
        self._leave()

    def _leave(self) -> None:
        def wait_and_exit() -> None:
            self.gone.set()
            self._close()
            time.sleep(self._grace_s)
            os._exit(0)

        # This may run as a signal's handler, which must not take a lock that the interrupted code
        # holds. So the work is done on a new thread.
        threading.Thread(target=wait_and_exit, daemon=True).start()
