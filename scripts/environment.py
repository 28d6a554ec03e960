"""Makes `.venv` and installs the locked dependencies. It needs only the standard library."""

from __future__ import annotations

import hashlib
import os
import platform
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


# Where every locked dependency has a wheel, so that nobody needs a compiler. CI checks it.
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
SYSTEMS = {
    ("linux", "x86_64"): "Linux on x86-64 with glibc 2.28 or later",
    ("linux", "aarch64"): "Linux on ARM64 with glibc 2.28 or later",
    ("darwin", "x86_64"): "macOS 13 or later on Intel",
    ("darwin", "arm64"): "macOS 14 or later on Apple silicon",
    ("win32", "AMD64"): "64-bit Windows on x86-64",
    ("win32", "ARM64"): "Windows on ARM64, where the tests need Python 3.12 or later",
}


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
    # A build from source would take minutes to fail, and bury the cause in a compiler's output.
    install = [str(PYTHON), "-m", "pip", "install", "-q"]
    version = ".".join(platform.python_version_tuple()[:2])
    if os.environ.get("DRIZZLE_COMPILE") != "1":
        install += ["--only-binary", ":all:"]
    _step(
        [*install, "-c", lock.name, "-e", f".{extras}"],
        why_not_installed(version, sys.platform, platform.machine()),
    )
    stamp.touch()


def why_not_installed(python: str, system: str, machine: str) -> str:
    failed = "Could not install the dependencies; pip says why above."
    instead = "If this machine has compilers, set DRIZZLE_COMPILE=1 to build them from source."
    if python not in PYTHONS:
        return (
            f"{failed} They are locked for Python {PYTHONS[0]} to {PYTHONS[-1]}, and this is "
            f"{python}. Delete {VENV}, and run this with one of those. {instead}"
        )
    if (system, machine) not in SYSTEMS:
        return (
            f"{failed} They come ready-made for Linux, macOS and Windows on x86-64 and ARM64, and "
            f"this is {system} on {machine}. {instead}"
        )
    return (
        f"{failed} Is this machine online? If so, it may lack what they are made for: the usual "
        f"64-bit Python (not a free-threaded one), and {SYSTEMS[system, machine]}. {instead}"
    )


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
