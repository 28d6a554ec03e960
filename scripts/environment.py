"""Makes `.venv` and installs the locked dependencies. It needs only the standard library."""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def prepare(extras: str = "") -> None:
    """Installs only when the dependencies have changed, so later starts work offline."""
    if sys.version_info[:2] < (3, 11):  # noqa: UP036 - this is what runs on an older Python
        sys.exit(f"Drizzle Study needs Python 3.11 or later. This is {sys.version.split()[0]}.")
    lock = ROOT / "constraints.txt"
    inputs = lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    stamp = VENV / f"installed-{hashlib.sha256(inputs + extras.encode()).hexdigest()[:16]}"
    if stamp.exists() and PYTHON.exists():
        return
    print(f"Installing into {VENV}. This takes a minute, once.", file=sys.stderr, flush=True)
    if not PYTHON.exists() or not any(VENV.glob("installed-*")):
        _step(
            [sys.executable, "-m", "venv", "--clear", str(VENV)],
            "Could not make a virtual environment. On Debian and Ubuntu, install python3-venv.",
        )
    _step(
        [str(PYTHON), "-m", "pip", "install", "-q", "-c", lock.name, "-e", f".{extras}"],
        "Could not install the dependencies; pip says why above. Is this machine online?",
    )
    stamp.touch()


def hand_over(*arguments: str) -> None:
    """Become the environment's Python."""
    command = [str(PYTHON), *arguments]
    if sys.platform != "win32":
        os.execv(PYTHON, command)
    with subprocess.Popen(command) as child:
        while True:
            try:
                sys.exit(child.wait())
            except KeyboardInterrupt:
                continue  # The child got it too, and is tidying up.


def _step(command: list[str], failure: str) -> None:
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=False).returncode:
        sys.exit(failure)
