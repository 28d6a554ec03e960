"""Runs bots through a study on loopback while its parts fail. It stops by itself.

Some bots take the whole study. Others only answer its first page, as one newcomer after another, so
that answers are always on their way. It kills the web process, the orchestrator, the gateway and
what hosts the games at random moments, with at least 50 acknowledged answers for each kill. Then
it checks that every acknowledged answer is stored once, that every player finished, and that nothing
is left behind. With --isolated (Linux, as root), it runs in a network and on a small disk of its own,
delays real packets, and also fills that disk.
"""

import contextlib
import ctypes
import itertools
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar

import click
import psutil
import sqlalchemy as sa

from drizzle.errors import DrizzleError
from scripts.served import PARTS, QUICK_STUDY, Served
from study_app.design.compiling.studyfile import load_plan
from study_app.design.statuses import ParticipantStatus
from study_app.simulation.rehearse import Rehearser
from study_app.storage.database import Database, Transaction
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Answer, Participant

PLAYERS, ANSWERERS, PATIENCE_S = 3, 2, 300
ANSWERS_A_KILL = 50
KILLS_A_GAME = 2  # Denser kills would fail one session so often that the study stops its player.
PAUSE_S = 0.2  # between an answerer's newcomers, to stay within the limit on enrolments
KILLS_A_FILL, FULL_S = 10, 4
CLONE_NEWNS, CLONE_NEWNET = 0x2_0000, 0x4000_0000
STUDY = QUICK_STUDY + "".join(
    f'[[questions.before]]\nname = "more{number}"\ntext = "?"\ntype = "text"\n'
    for number in range(9)
)


class StubbornBot(Rehearser):
    """It sends each request again until that is answered, and marks each form that it fills in."""

    acknowledged: ClassVar[list[str]] = []
    unanswered: ClassVar[list[str]] = []  # once for each time that one had to be sent again
    ratings: ClassVar[list[str]] = []  # the acknowledged answers that follow a game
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
                if "q_mark" in marks:
                    self.ratings.append(marks["q_mark"])
                return answer
            self.unanswered.extend(marks.values())
            time.sleep(0.2)
        raise TimeoutError(path)


class LeftBeforePlayingError(Exception):
    pass


class Answerer(StubbornBot):
    """It leaves once the page of questions has been acknowledged."""

    def _open(
        self, path: str, fields: Mapping[str, object] | None = None, headers: Mapping[str, str] = {}
    ) -> float:
        took_ms = super()._open(path, fields, headers)
        if "q_first" in (fields or ()):
            raise LeftBeforePlayingError
        return took_ms


def isolate(path: str, stack: contextlib.ExitStack) -> None:
    """Call it before any thread starts."""
    if sys.platform != "linux" or os.geteuid() != 0:
        raise click.UsageError("--isolated needs root on Linux.")
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.unshare(CLONE_NEWNET | CLONE_NEWNS):
        raise click.ClickException(f"No namespace can be made: {os.strerror(ctypes.get_errno())}.")
    subprocess.run(["mount", "--make-rprivate", "/"], check=True)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "none", path], check=True)
    stack.callback(subprocess.run, ["umount", "--lazy", path], check=True)


@contextlib.contextmanager
def full_disk(folder: StudyFolder) -> Iterator[None]:
    filler = folder.path / "filler"
    with contextlib.suppress(OSError), filler.open("wb", buffering=0) as file:
        while file.write(bytes(4096)):
            pass
    try:
        yield
    finally:
        filler.unlink()


def delay_rules() -> int:
    listing = b"".join(
        subprocess.check_output(["tc", "filter", "show", "dev", "lo", side])
        for side in ("ingress", "egress")
    )
    return len(listing.splitlines())


def is_due(kill: int) -> bool:
    """The kills wait for the bots, so that the run is as strong on a slow machine as on a fast one."""
    has_answers = len(StubbornBot.acknowledged) >= ANSWERS_A_KILL * kill
    return has_answers and len(StubbornBot.ratings) >= kill // KILLS_A_GAME - PLAYERS


def run(served: Served, kills: int, may_fill: bool) -> tuple[Counter[str], Counter[type]]:
    """Counts the kills of each part, and the bots of each kind that came to their end."""
    plan, chance, killed = load_plan(served.folder), random.Random(0), Counter[str]()
    ended: list[type] = []

    def take_part(kind: type[StubbornBot]) -> None:
        while killed.total() < kills:
            with contextlib.suppress(LeftBeforePlayingError):
                kind(served.url, served.folder, plan, 0).take_the_study()
            ended.append(kind)
            time.sleep(PAUSE_S)

    kinds = [StubbornBot] * PLAYERS + [Answerer] * ANSWERERS
    bots = [threading.Thread(target=take_part, args=[kind], daemon=True) for kind in kinds]
    for bot in bots:
        bot.start()
    give_up = time.monotonic() + PATIENCE_S
    while any(bot.is_alive() for bot in bots) and time.monotonic() < give_up:
        served.revive()
        if killed.total() >= kills or not is_due(killed.total() + 1):
            time.sleep(0.1)
            continue
        time.sleep(chance.uniform(0.3, 3))
        # Of the parts that are running, one of those that have been killed least often.
        running = {part: found for part in PARTS if (found := served.processes(part))}
        if not running:
            continue
        part = min(running, key=lambda each: killed[each] + 2 * chance.random())
        fills = may_fill and killed.total() % KILLS_A_FILL == KILLS_A_FILL // 2
        with full_disk(served.folder) if fills else contextlib.nullcontext():
            time.sleep(fills * FULL_S / 2)
            with contextlib.suppress(psutil.NoSuchProcess):
                chance.choice(running[part]).kill()
                killed[part] += 1
            time.sleep(0.1)
            served.revive()
            time.sleep(fills * FULL_S / 2)
        give_up = time.monotonic() + PATIENCE_S
    return killed, Counter(ended)


def audit(tx: Transaction) -> dict[str, int]:
    stored = Counter(tx.scalars(sa.select(Answer.value).where(Answer.question.like("q_%"))))
    return {
        "answers lost": sum(mark not in stored for mark in StubbornBot.acknowledged),
        "answers doubled": sum(count > 1 for count in stored.values()),
    }


def audit_can_fail(database: Database) -> bool:
    """Write one stored answer over another, which loses one and doubles one."""
    with database.write() as tx:
        before, marks = audit(tx), StubbornBot.acknowledged[-2:]
        for answer in tx.scalars(sa.select(Answer)).all():
            if answer.value in marks:
                answer.value = marks[0]
        return audit(tx) == {fault: count + 1 for fault, count in before.items()}


def processes_left(served: Served) -> int:
    give_up = time.monotonic() + 4  # the longest that any part may take to leave
    while (
        left := sum(len(served.processes(part)) for part in PARTS)
    ) and time.monotonic() < give_up:
        time.sleep(0.1)
    return left


@click.command(help=__doc__)
@click.option("--kills", type=click.IntRange(1), default=100, show_default=True)
@click.option("--isolated", is_flag=True)
def main(kills: int, isolated: bool) -> None:
    with contextlib.ExitStack() as stack:
        path = stack.enter_context(tempfile.TemporaryDirectory())
        log = stack.enter_context(tempfile.TemporaryFile())
        if isolated:
            isolate(path, stack)
        backend = "divert" if isolated else "relay"
        served = Served(StudyFolder(Path(path)), log, STUDY.format(backend=backend, repetitions=1))
        with contextlib.closing(served):
            killed, ended = run(served, kills, isolated)
        faults = {"processes left": processes_left(served)}
        with Database(served.folder) as database:
            with database.read() as tx:
                faults |= audit(tx)
                statuses = Counter(tx.scalars(sa.select(Participant.status)))
                faults["damage"] = tx.scalar(sa.text("PRAGMA integrity_check")) != "ok"
            faults["audit is blind"] = not audit_can_fail(database)
        finished = statuses[ParticipantStatus.FINISHED]
        faults["players unfinished"] = statuses.total() - ended[Answerer] - finished
        log.seek(0)
        said = log.read().decode(errors="replace").replace(path, "FOLDER")
        faults["tracebacks"] = said.count("Traceback")
        if isolated:
            faults["delay rules left"] = delay_rules()
    print("The study said:")
    for line, times in Counter(
        re.sub(r"^\[.*?\] ", "", each) for each in said.splitlines()
    ).items():
        print(f"{times:5} x {line}")
    print(
        f"Killed {dict(killed)}. {finished} players and {ended[Answerer]} others gave "
        f"{len(StubbornBot.acknowledged)} answers, of which {len(set(StubbornBot.unanswered))} "
        f"met a failure and were sent again.\n{faults}"
    )
    sys.exit(any(faults.values()) or not finished or killed.total() < kills)


if __name__ == "__main__":
    main()
