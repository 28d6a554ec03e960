"""Runs bots through a study on loopback while its parts fail. It stops by itself.

Some bots take the whole study. Others only answer its first page, as one newcomer after another, so
that answers are always on their way. It kills the web process, the orchestrator, the gateway and
what hosts the games at random moments, with at least 50 acknowledged answers for each kill. Then
it checks that every acknowledged answer is stored once, that every player finished, and that nothing
is left behind. With --isolated (Linux, as root), it runs in a network and on a small disk of its own,
delays real packets, and also fills that disk.

With --parties, the bots play a web game in pairs, each in a real seat. A game's server and its warden
are killed too. The whole study is also restarted, backed up while it runs, and restored. No party
may break up, get out of step or lose a result, and nobody may be seated twice.
"""

import contextlib
import ctypes
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import click
import psutil
import sqlalchemy as sa

from scripts.audit import audit, audit_can_fail
from scripts.served import GATHER, PARTS, QUICK_PARTY_STUDY, QUICK_STUDY, Served, command
from scripts.stubborn import PATIENCE_S, Answerer, LeftBeforePlayingError, SeatedBot, StubbornBot
from study_app.design.compiling.studyfile import load_plan
from study_app.design.statuses import ParticipantStatus
from study_app.storage.database import Database
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Attempt, Participant

PARTIES, ANSWERERS = 3, 2  # at a time. Someone alone is a party of one.
ANSWERS_A_KILL = 50
KILLS_A_GAME = 2  # Denser kills would fail one session so often that the study stops its player.
IN_PLAY = 0.5  # the share of kills that wait for a party's match to begin, or few would hit one
PAUSE_S = 0.2  # between an answerer's newcomers, to stay within the limit on enrolments
KILLS_A_FILL, FULL_S = 10, 4
CLONE_NEWNS, CLONE_NEWNET = 0x2_0000, 0x4000_0000
MORE_QUESTIONS = "".join(
    f'[[questions.before]]\nname = "more{number}"\ntext = "?"\ntype = "text"\n'
    for number in range(9)
)
REJOIN_S, DOWN_S = 5, 20  # A restart outlasts a party's patience with a member who is silent.
PARTY_STUDY = f"{QUICK_PARTY_STUDY}[lobby]\nrejoin_seconds = {REJOIN_S}\n"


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


def is_due(kill: int, seats: int) -> bool:
    """The kills wait for the bots, so that the run is as strong on a slow machine as on a fast one."""
    has_answers = len(StubbornBot.acknowledged) >= ANSWERS_A_KILL * kill
    return has_answers and len(StubbornBot.ratings) // seats >= kill // KILLS_A_GAME - PARTIES


def kill_all(served: Served) -> None:
    """As a power cut would. They are frozen first, so that none sees another die and tidies up."""
    processes = [each for part in PARTS for each in served.processes(part)]
    for act in (psutil.Process.suspend, psutil.Process.kill):
        for each in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                act(each)
    processes_left(served)


def restart(served: Served, spare: Path) -> Counter[str]:
    kill_all(served)
    time.sleep(DOWN_S)
    return Counter()


def backup(served: Served, spare: Path) -> Counter[str]:
    """The faults of a copy that was made while the study ran."""
    acknowledged, copy = StubbornBot.acknowledged[:], StudyFolder(spare / "copy")
    command(served.folder, "backup", spare / "backup.zip")
    command(copy, "restore", spare / "backup.zip")
    with Database(copy) as database, database.read() as tx:
        return Counter({f"{k} in a backup": v for k, v in audit(tx, acknowledged).items()})


def restore(served: Served, spare: Path) -> Counter[str]:
    kill_all(served)
    command(served.folder, "backup", spare / "backup.zip")
    command(served.folder, "restore", "--force", spare / "backup.zip")
    return Counter()


UPHEAVALS = {each.__name__: each for each in (restart, backup, restore)}


def start_bots(
    served: Served, home: StudyFolder, is_over: threading.Event, ended: list[type]
) -> list[threading.Thread]:
    """`home` has a copy of the study's key, which a restore takes away for a moment."""
    plan = load_plan(served.folder)

    def take_part(kind: type[StubbornBot]) -> None:
        with contextlib.suppress(LeftBeforePlayingError):
            kind(served.url, home, plan, 0).take_the_study()
        ended.append(kind)

    def keep_coming(kind: type[StubbornBot], count: int) -> None:
        """Enough for a party come at once, so that nobody is left over at the end."""
        while not is_over.is_set():
            for each in [started(take_part, kind) for _ in range(count)]:
                each.join()
            time.sleep(PAUSE_S)

    player = SeatedBot if plan.study.uses_frames else StubbornBot
    crowds = [(player, plan.study.players)] * PARTIES + [(Answerer, 1)] * ANSWERERS
    return [started(keep_coming, *each) for each in crowds]


def started(target: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=target, args=arguments, daemon=True)
    thread.start()
    return thread


def run(
    served: Served, home: StudyFolder, kills: int, may_fill: bool
) -> tuple[Counter[str], Counter[type], Counter[str]]:
    """Counts the kills of each part, the bots of each kind that came to their end, and faults."""
    seats, chance = load_plan(served.folder).study.players, random.Random(0)
    killed, faults, is_over = Counter[str](), Counter[str](), threading.Event()
    ended: list[type] = []
    bots = start_bots(served, home, is_over, ended)
    give_up = time.monotonic() + PATIENCE_S
    while any(bot.is_alive() for bot in bots) and time.monotonic() < give_up:
        served.revive()
        if killed.total() >= kills:
            is_over.set()
        if is_over.is_set() or not is_due(killed.total() + 1, seats):
            time.sleep(0.1)
            continue
        time.sleep(chance.uniform(0.3, 3))
        if seats > 1 and chance.random() < IN_PLAY:
            served.revive()
            SeatedBot.has_begun.clear()
            SeatedBot.has_begun.wait(DOWN_S)
        # Of the parts that are running, one of those that have been killed least often.
        running = {part: found for part in PARTS if (found := served.processes(part))}
        if not running:
            continue
        choices = [*running, *(UPHEAVALS if seats > 1 else ())]
        part = min(choices, key=lambda each: killed[each] + 2 * chance.random())
        if part in UPHEAVALS:
            with tempfile.TemporaryDirectory() as spare:
                faults += UPHEAVALS[part](served, Path(spare))
            killed[part] += 1
        else:
            fills = may_fill and killed.total() % KILLS_A_FILL == KILLS_A_FILL // 2
            killed[part] += kill(served, chance.choice(running[part]), fills)
        give_up = time.monotonic() + PATIENCE_S
    return killed, Counter(ended), faults


def kill(served: Served, process: psutil.Process, fills: bool) -> bool:
    """False means that it had ended by itself."""
    was_killed = False
    with full_disk(served.folder) if fills else contextlib.nullcontext():
        time.sleep(fills * FULL_S / 2)
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
            was_killed = True
        time.sleep(0.1)
        served.revive()
        time.sleep(fills * FULL_S / 2)
    return was_killed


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
@click.option("--parties", is_flag=True)
def main(kills: int, isolated: bool, parties: bool) -> None:
    with contextlib.ExitStack() as stack:
        path = stack.enter_context(tempfile.TemporaryDirectory())
        log = stack.enter_context(tempfile.TemporaryFile())
        if isolated:
            isolate(path, stack)
        backend = "divert" if isolated else "relay"
        study = PARTY_STUDY if parties else QUICK_STUDY.format(backend=backend, repetitions=1)
        if parties:
            shutil.copytree(GATHER, Path(path, GATHER.name))
        served = Served(StudyFolder(Path(path)), log, study + MORE_QUESTIONS)
        home = StudyFolder(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        shutil.copy(served.folder.key_file, home.key_file)
        with contextlib.closing(served):
            killed, ended, in_backups = run(served, home, kills, isolated)
        faults = {"processes left": processes_left(served), **in_backups}
        with Database(served.folder) as database:
            with database.read() as tx:
                faults |= audit(tx, StubbornBot.acknowledged)
                statuses = Counter(tx.scalars(sa.select(Participant.status)))
                in_play = sa.select(Attempt.end_reason).filter_by(started=True)
                endings = Counter(tx.scalars(in_play))
            faults["audit is blind"] = not audit_can_fail(database, StubbornBot.acknowledged)
        finished = statuses[ParticipantStatus.FINISHED]
        faults["players unfinished"] = statuses.total() - ended[Answerer] - finished
        log.seek(0)
        said = log.read().decode(errors="replace").replace(path, "FOLDER")
        faults["tracebacks"] = said.count("Traceback")
        if isolated and not parties:
            faults["delay rules left"] = delay_rules()
    print("The study said:")
    for line, times in Counter(
        re.sub(r"^\[.*?\] ", "", each) for each in said.splitlines()
    ).items():
        print(f"{times:5} x {line}")
    print(
        f"Killed {dict(killed)}. {finished} players and {ended[Answerer]} others gave "
        f"{len(StubbornBot.acknowledged)} answers, of which {len(set(StubbornBot.unanswered))} "
        f"met a failure and were sent again.\nGames that had begun ended with {dict(endings)}.\n{faults}"
    )
    sys.exit(any(faults.values()) or not finished or killed.total() < kills)


if __name__ == "__main__":
    main()
