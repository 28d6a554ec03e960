"""Runs Linux's `tc`."""

import os
import shutil
import subprocess

from drizzle.errors import LatencyError


def find_tc() -> str | None:
    """A user's PATH often lacks the folders that it is in."""
    return shutil.which("tc") or shutil.which("tc", path=os.pathsep.join(("/usr/sbin", "/sbin")))


def tc(command: str) -> str:
    program = find_tc()
    if program is None:
        raise LatencyError("tc is not installed.")
    done = subprocess.run(
        [program, *command.split()], capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise LatencyError(f"`tc {command}` failed: {done.stderr.strip()}")
    return done.stdout
