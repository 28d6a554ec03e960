"""A program and all its descendants, which none of them can leave.

On Linux, a process whose parent has gone becomes the warden's child. On Windows, all are in one job,
which ends with the warden. macOS has neither, so there they are known by their session or their mark.
"""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import psutil

from drizzle.warden import marks

if sys.platform == "win32":
    from drizzle.warden import windows

# On Windows, a console that nobody sees. Ctrl+C in the study's own does not reach it.
_OWN_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def stand_guard() -> None:
    """The warden calls this first, before it has a second thread.

    On Linux it returns in a child, and the first process only waits. If either of the two is killed,
    the other ends the family. Ray does kill the children of a process that it ends.
    """
    if sys.platform == "win32":
        windows.join_new_job()
    else:
        os.setsid()  # What kills the study's process group must leave the warden to tidy up.
    if sys.platform == "linux":
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)
        warden = os.fork()
        if warden:
            signal.signal(signal.SIGTERM, lambda *_: os.kill(warden, signal.SIGTERM))
            os.waitpid(warden, 0)
            marks.kill(_descendants)
            _reap()
            os._exit(0)
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)


class Family:
    def __init__(
        self, command: Sequence[str], folder: Path, environment: Mapping[str, str], mark: str
    ) -> None:
        self._mark = mark
        self._known: list[psutil.Process] = []
        self.head = subprocess.Popen(
            command,
            cwd=folder,
            env={**environment, marks.VARIABLE: mark},
            stdin=subprocess.PIPE,  # We hold this open: many servers quit when their input ends.
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            preexec_fn=None if sys.platform == "win32" else _set_signals,
            creationflags=_OWN_CONSOLE,
        )

    def members(self) -> list[psutil.Process]:
        """Those that are alive, and the head first."""
        found = [*self._known, *_descendants()]
        if sys.platform == "win32":
            found = sorted(windows.in_job(), key=lambda each: each.pid != self.head.pid)
        elif sys.platform != "linux" and self.head.returncode is not None:
            found += [*marks.marked(self._mark), *_in_session(self.head.pid)]
        self._known = marks.living(dict.fromkeys(found))
        return self._known

    def end(self, is_late: Callable[[], bool]) -> None:
        """Ask them all to stop. Kill those that are still there when it is late."""
        members = self.members()
        if sys.platform == "win32":
            windows.press_ctrl_c(members)
        else:
            marks.terminate(members)
        assert self.head.stdin
        self.head.stdin.close()
        marks.wait_for(members, is_late)
        self.head.kill()
        self.head.wait()
        marks.kill(self.members)
        _reap()


def _descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def _in_session(leader: int) -> list[psutil.Process]:
    found: list[psutil.Process] = []
    if sys.platform != "win32":
        for process in psutil.process_iter():
            with contextlib.suppress(OSError):
                if os.getsid(process.pid) == leader:
                    found.append(process)
    return found


def _set_signals() -> None:
    """This runs in the new process, which would inherit that the warden ignores some."""
    if sys.platform != "win32":
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
    if sys.platform == "linux":
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def _reap() -> None:
    if sys.platform != "win32":
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
