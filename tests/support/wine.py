"""Windows Python under Wine, with the working tree installed in a virtual environment."""

import contextlib
import hashlib
import os
import shutil
import signal
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import psutil
from filelock import FileLock
from packaging.markers import default_environment
from packaging.requirements import Requirement

from tests.support.live import is_gone

ROOT = Path(__file__).parents[2]
PROGRAMS = ("wine", "wineserver", "micromamba", "taskset")

_PYTHON = "3.11"  # On 3.12, waitress and SQLAlchemy abort in Wine 8.
_MARKERS = default_environment() | {
    "os_name": "nt",
    "sys_platform": "win32",
    "platform_system": "Windows",
    "platform_machine": "AMD64",
    "python_version": _PYTHON,
}
_TIMEOUT_S = 400


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def _on_one_core(*command):
    """A program waits for Wine's server at most calls, and waking another core is what takes long."""
    return ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0))), *command]


def _requirements():
    """pip reads markers as this machine, whatever `--platform` says, so they are settled here."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = ["colorama"]  # click asks for it behind such a marker
    for requirement in map(Requirement, project["dependencies"]):
        if not requirement.marker or requirement.marker.evaluate(_MARKERS):
            requirement.marker = None
            wanted.append(str(requirement))
    return wanted


def _cached_python():
    """The folder of a Windows Python that has the project's dependencies, but not the project."""
    requirements, constraints = _requirements(), ROOT / "constraints.txt"
    key = hashlib.sha256(repr((_PYTHON, requirements, constraints.read_bytes())).encode())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "drizzle-study"
    cache.mkdir(parents=True, exist_ok=True)
    python = cache / f"windows-python-{key.hexdigest()[:16]}"
    with FileLock(cache / "windows-python.lock"):
        if (python / "complete").exists():
            return python
        shutil.rmtree(python, ignore_errors=True)
        create = ["micromamba", "create", "-y", "-q", "-p", python, "--platform", "win-64"]
        channel = ["--override-channels", "-c", "conda-forge"]
        subprocess.run([*create, *channel, f"python={_PYTHON}"], check=True)
        # micromamba puts pip in `lib`, which Windows cannot tell from `Lib`.
        shutil.rmtree(python / "lib", ignore_errors=True)
        install = [sys.executable, "-m", "pip", "install", "-q", "--no-compile", "-c", constraints]
        wheels = ["--platform", "win_amd64", "--python-version", _PYTHON, "--only-binary=:all:"]
        target = ["--target", python / "Lib" / "site-packages"]
        subprocess.run([*install, *wheels, *target, *requirements], check=True)
        (python / "complete").touch()
    return python


class Wine:
    """A Windows of its own in `home`. Closing it ends whatever still runs there."""

    def __init__(self, home):
        self._home = home
        self._prefix = str(home / "prefix")
        self._base = _cached_python()
        self._python = self._base / "python.exe"

    def command(self, *arguments):
        """Python cannot start with a Unix file as a standard stream, so each passes a pipe."""
        script = 'set -o pipefail; { : | wine "$@" 2>&1 >&3 | cat >&2; } 3>&1 | cat'
        return _on_one_core("bash", "-c", script, "wine", self._python, *arguments)

    def options(self):
        """Keywords for `subprocess`."""
        # No display means no dialogs, and the host's Python settings mean nothing there.
        foreign = ("PYTHON", "WINE", "DISPLAY", "WAYLAND_DISPLAY")
        kept = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        if "DRIZZLE_INSTANCE" in kept:
            kept["DRIZZLE_INSTANCE"] = windows_path(kept["DRIZZLE_INSTANCE"])
        environment = kept | {
            "LC_ALL": "C.UTF-8",  # Wine decodes file names by the locale.
            "WINEPREFIX": self._prefix,
            "WINEDEBUG": "-all",
            # No offers to install Mono and Gecko, and Microsoft's C runtime in place of Wine's.
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winemenubuilder.exe=;ucrtbase=n,b",
            "WINEPATH": windows_path(self._base / "Library" / "bin"),
        }
        return {"env": environment, "cwd": self._home}

    def install(self):
        """On Windows a virtual environment's python.exe is a launcher, so users have one more
        process between each parent and its child. The tests have it too."""
        Path(self._prefix).mkdir()
        # Left to itself, the server stops after each command and boots again for the next.
        self._manage("wineserver", "-p")
        self._manage("wine", "winecfg", "-v", "win10")
        venv = self._home / "venv"
        self.succeeds("-m", "venv", "--without-pip", "--system-site-packages", windows_path(venv))
        self._python = venv / "Scripts" / "python.exe"
        build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", self._home]
        subprocess.run(build, cwd=ROOT, check=True)
        [wheel] = self._home.glob("*.whl")
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(venv / "Lib" / "site-packages")

    def run(self, *arguments):
        """Run Python. The output is bytes, since its encoding is part of what is tested."""
        command = self.command(*arguments)
        return subprocess.run(command, capture_output=True, timeout=_TIMEOUT_S, **self.options())

    def succeeds(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        assert b"Traceback" not in done.stderr, done.stderr.decode(errors="replace")
        return done.stdout

    def pythons(self):
        """Wine's processes are not their parents' children here, so the prefix identifies them."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if (
                    process.name() == "python.exe"
                    and process.environ().get("WINEPREFIX") == self._prefix
                    and not is_gone(process)
                ):
                    found.append(process)
        return found

    def press_ctrl_c(self):
        """Wine turns SIGINT into CTRL_C_EVENT, which a console gives to all of its processes."""
        for process in self.pythons():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGINT)

    def close(self):
        self._manage("wineserver", "-k", check=False)
        self._manage("wineserver", "-w")
        shutil.rmtree(self._prefix, ignore_errors=True)  # It is large, and pytest keeps old runs.

    def _manage(self, *command, check=True):
        # Wine's services inherit these streams and live on, so a pipe would never reach its end.
        with (self._home / "wine.log").open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            subprocess.run(
                _on_one_core(*command), **streams, **self.options(), timeout=_TIMEOUT_S, check=check
            )
