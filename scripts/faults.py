"""Runs bots through a study on loopback while killing its processes: `faults.py [KILLS]`.

It kills the web process, the orchestrator, the gateway and game servers at random moments. Then it
checks that every acknowledged answer is stored once, that every bot finished, and that no process
is left. It stops by itself.
"""

import contextlib
import itertools
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import psutil
import sqlalchemy as sa

from drizzle.errors import DrizzleError
from drizzle.latency.sockets import LOOPBACK, listen
from study_app.database import Database
from study_app.design.studyfile import load_study
from study_app.folder import StudyFolder
from study_app.models import Answer, Participant
from study_app.simulation.rehearse import Rehearser

BOTS, PATIENCE_S = 4, 600
PARTS = ("study_app", "study_app.orchestrator", "drizzle.latency", "drizzle.server")
STUDY = """
[design.factors]
latency_ms = [0, 50]
[game]
practice_seconds = 0
session_seconds = 0.2
countdown_seconds = 0
[network]
tolerance_ms = 1000
[[questions.before]]
name = "first"
text = "?"
type = "text"
[[questions.session]]
name = "mark"
text = "?"
type = "text"
"""


class StubbornBot(Rehearser):
    """It sends each request again until that is answered, and marks each form that it fills in."""

    acknowledged: list[str] = []  # noqa: RUF012 - shared by all the bots
    _marks = itertools.count()

    def _get(
        self, path: str, fields: Mapping[str, object] | None = None, headers: Mapping[str, str] = {}
    ) -> tuple[str, str]:
        marks = {name: f"m{next(self._marks)}" for name in fields or () if name.startswith("q_")}
        self.lost_games = 0
        give_up = time.monotonic() + PATIENCE_S
        while time.monotonic() < give_up:
            with contextlib.suppress(DrizzleError):
                answer = super()._get(path, fields and {**fields, **marks}, headers)
                self.acknowledged.extend(marks.values())
                return answer
            time.sleep(0.2)
        raise TimeoutError(path)


def running(module: str, folder: StudyFolder) -> list[psutil.Process]:
    """Only this script's own: they carry its temporary folder in their environment."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if module in process.cmdline() and process.environ().get("DRIZZLE_INSTANCE") == str(
                folder.path
            ):
                found.append(process)
    return found


def run(folder: StudyFolder, kills: int) -> Counter[str]:
    with listen(LOOPBACK, 0) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "study_app", "serve", "--no-browser", "--port", str(port)]
    environment = {**os.environ, "DRIZZLE_INSTANCE": str(folder.path)}
    study, chance, killed = load_study(folder), random.Random(0), Counter[str]()
    folder.secret_key()

    def take_part() -> None:
        while killed.total() < kills:
            StubbornBot(f"http://{LOOPBACK}:{port}/", folder, study, 0).take_the_study()

    bots = [threading.Thread(target=take_part, daemon=True) for _ in range(BOTS)]
    web = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    give_up = time.monotonic() + 5 * kills + PATIENCE_S
    try:
        for bot in bots:
            bot.start()
        while any(bot.is_alive() for bot in bots) and time.monotonic() < give_up:
            time.sleep(chance.uniform(0.3, 3))
            part = chance.choice(PARTS)
            if killed.total() < kills and (victims := running(part, folder)):
                with contextlib.suppress(psutil.NoSuchProcess):
                    chance.choice(victims).kill()
                    killed[part] += 1
                    time.sleep(0.1)
            if web.poll() is not None:  # as a service manager would
                web = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    finally:
        web.terminate()
        web.wait()
    return killed


def main(kills: str = "100") -> None:
    with tempfile.TemporaryDirectory() as path:
        folder = StudyFolder(Path(path))
        folder.study_file.write_text(STUDY, "utf-8")
        killed = run(folder, int(kills))
        time.sleep(2)
        with Database(folder) as database, database.read() as tx:
            stored = Counter(tx.scalars(sa.select(Answer.value).where(Answer.question.like("q_%"))))
            statuses = Counter(tx.scalars(sa.select(Participant.status)))
        faults = {
            "answers lost": sum(mark not in stored for mark in StubbornBot.acknowledged),
            "answers doubled": sum(count > 1 for count in stored.values()),
            "bots unfinished": statuses.total() - statuses["finished"],
            "processes left": sum(len(running(part, folder)) for part in PARTS),
        }
    print(
        f"Killed {dict(killed)}. {statuses.total()} bots, {len(StubbornBot.acknowledged)} answers."
    )
    print(faults)
    sys.exit(any(faults.values()))


if __name__ == "__main__":
    main(*sys.argv[1:])
