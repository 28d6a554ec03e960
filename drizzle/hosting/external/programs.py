"""Starts an external game's programs, each with the mark by which all that it starts is found."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import psutil

from drizzle.warden.marks import VARIABLE, mark_of, marked


def start(command: Sequence[str], ticket: str, folder: str, log: Path) -> subprocess.Popen[bytes]:
    with log.open("wb") as output:
        return subprocess.Popen(
            [shutil.which(Path(folder, command[0])) or command[0], *command[1:]],
            cwd=folder,
            env={**os.environ, VARIABLE: mark_of(ticket)},
            stdin=subprocess.PIPE,  # We hold this open: many servers quit when their input ends.
            stdout=output,
            stderr=subprocess.STDOUT,
        )


def is_listening(ticket: str, port: int) -> bool:
    """Whether a marked process has the port. We do not connect: that might count as a player."""
    for process in marked(mark_of(ticket)):
        with contextlib.suppress(psutil.Error):
            if any(each.laddr and each.laddr.port == port for each in process.net_connections()):
                return True
    return False
