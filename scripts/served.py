"""A quick study served on loopback, for the scripts that put one under strain."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import psutil

from drizzle.network.transport.sockets import LOOPBACK, listen
from study_app.design.reading.files import STARTER
from study_app.storage.folder import StudyFolder

PARTS = {
    "web": "study_app",
    "orchestrator": "study_app.orchestrator",
    "gateway": "drizzle.front",
    "server": "drizzle.hosting.server",
    "warden": "drizzle.warden",
    "game's server": "server.py",
}
GATHER = STARTER / "networked-game" / "my-game"
_QUESTIONS = """[[questions.before]]
name = "first"
text = "?"
type = "text"
[[questions.session]]
name = "mark"
text = "?"
type = "text"
"""
QUICK_STUDY = (
    """
[design]
repetitions = {repetitions}
[design.factors]
latency_ms = [0, 50]
[game]
practice_seconds = 0
session_seconds = 0.2
countdown_seconds = 0
[network]
backend = "{backend}"
tolerance_ms = 1000
"""
    + _QUESTIONS
)
QUICK_PARTY_STUDY = (
    """
[design.factors]
latency_ms = [0, 50]
other_latency_ms = [0, 50]
[game]
name = "my-game/index.html"
server = ["python", "server.py", "--players", "{players}", "--results", "{results}"]
players = 2
practice_seconds = 0
session_seconds = 3
[network]
tolerance_ms = 1000
"""
    + _QUESTIONS
)


def free_port() -> int:
    with listen(LOOPBACK, 0) as free:
        return int(free.getsockname()[1])


def wait_for_port(port: int, server: "subprocess.Popen[bytes] | psutil.Popen") -> None:
    """Until the server listens, or has ended."""
    while server.poll() is None:
        with contextlib.suppress(OSError), socket.create_connection((LOOPBACK, port)):
            return
        time.sleep(0.1)


def command(folder: StudyFolder, *arguments: object) -> str:
    """Runs `drizzle-study` on the folder, and returns what it printed."""
    environment = {**os.environ, "DRIZZLE_INSTANCE": str(folder.path)}
    line = [sys.executable, "-m", "study_app", *map(str, arguments)]
    return subprocess.check_output(line, env=environment, encoding="utf-8")


class Served:
    def __init__(self, folder: StudyFolder, log: IO[bytes], study: str, *options: str) -> None:
        """`options` are those of `serve`."""
        folder.study_file.write_text(study, "utf-8")
        folder.secret_key()
        self._port, self._options = free_port(), options
        self.folder, self.url, self._log = folder, f"http://{LOOPBACK}:{self._port}/", log
        self.environment = {**os.environ, "DRIZZLE_INSTANCE": str(folder.path)}
        self._web = self._start()

    def wait_until_ready(self) -> None:
        wait_for_port(self._port, self._web)

    def revive(self) -> None:
        """As a service manager would."""
        if self._web.poll() is not None:
            self._web = self._start()

    def close(self) -> None:
        self._web.terminate()
        self._web.wait()

    def processes(self, part: str) -> list[psutil.Process]:
        """Only our own, orphans included: they carry our temporary folder in their environment.

        A game's server gets none of that, but its command names a file in the folder.
        """
        found, home = [], str(self.folder.path)
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                words = process.cmdline()
                if PARTS[part] in words and (
                    process.environ().get("DRIZZLE_INSTANCE") == home
                    or any(word.startswith(home + os.sep) for word in words)
                ):
                    found.append(process)
        return found

    def _start(self) -> "subprocess.Popen[bytes]":
        serve = ["serve", "--no-browser", "--port", str(self._port), *self._options]
        return subprocess.Popen(
            [sys.executable, "-m", "study_app", *serve],
            env=self.environment,
            stdout=subprocess.DEVNULL,
            stderr=self._log,
        )


@contextlib.contextmanager
def serving(study: str, place: str | None = None, files: Iterable[Path] = ()) -> Iterator[Served]:
    """The study once it listens, in a temporary folder within `place`.

    Each folder of `files` is copied into it first.
    """
    with tempfile.TemporaryDirectory(dir=place) as path:
        for folder in files:
            shutil.copytree(folder, Path(path, folder.name))
        served = Served(StudyFolder(Path(path).resolve()), sys.stderr.buffer, study)
        with contextlib.closing(served):
            served.wait_until_ready()
            yield served
