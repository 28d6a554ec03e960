"""Times the lobby under a burst: bots wait on the page before it, and then all come within 2 s.

Each asks once a second, as the lobby's page does, and then loads the page that follows. The aim is
that 100 are in 50 pairs within 5 s of the first one's coming. It fails if anyone is seated twice or
not at all. With --postgres it starts a PostgreSQL server of its own.
"""

import contextlib
import random
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import no_type_check

import click
import sqlalchemy as sa

from scripts.served import GATHER, QUICK_PARTY_STUDY, Served
from study_app.design.compiling.studyfile import load_plan
from study_app.design.steps.lobby import Lobby
from study_app.simulation.rehearse import Rehearser
from study_app.storage.database import Database
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Participant, Party
from tests.support.postgres import Server, find_programs

WITHIN_S, PATIENCE_S = 2, 120


class SeatedError(Exception):
    pass


class Arriver(Rehearser):
    """It goes on to the lobby `after_s` after all have gathered, and stops once it is seated."""

    gathered: threading.Barrier
    after_s = came_s = knew_s = 0.0

    def _open(
        self, path: str, fields: Mapping[str, object] | None = None, headers: Mapping[str, str] = {}
    ) -> float:
        if fields and self._page.step == "instructions":
            self.gathered.wait()
            time.sleep(self.after_s)
            self.came_s = time.time()
        took_ms = super()._open(path, fields, headers)
        if self._page.step == "play":
            self.knew_s = time.time()
            raise SeatedError
        return took_ms


def burst(served: Served, count: int) -> list[Arriver]:
    plan, chance = load_plan(served.folder), random.Random(0)
    gathered = threading.Barrier(count, timeout=PATIENCE_S)
    bots = [Arriver(served.url, served.folder, plan, number) for number in range(count)]

    def arrive(bot: Arriver, after_s: float) -> None:
        bot.gathered, bot.after_s = gathered, after_s
        with contextlib.suppress(SeatedError):
            bot.take_the_study()

    with ThreadPoolExecutor(count) as pool:
        list(pool.map(arrive, bots, [chance.uniform(0, WITHIN_S) for _ in bots]))
    return bots


@no_type_check  # The tests' server has no annotations.
def give_postgres(folder: StudyFolder, stack: contextlib.ExitStack) -> None:
    if not (programs := find_programs()):
        raise click.ClickException("PostgreSQL's initdb was not found.")
    server = Server(programs, Path(stack.enter_context(tempfile.TemporaryDirectory())), "on")
    stack.callback(server.crash)
    server.give_database(folder)


@click.command(help=__doc__)
@click.option("--pairs", type=click.IntRange(1), default=50, show_default=True)
@click.option("--workers", type=click.IntRange(1), default=2, show_default=True)
@click.option("--postgres", is_flag=True)
def main(pairs: int, workers: int, postgres: bool) -> None:
    with contextlib.ExitStack() as stack:
        folder = StudyFolder(Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve())
        shutil.copytree(GATHER, folder.path / GATHER.name)
        if postgres:
            give_postgres(folder, stack)
        served = Served(folder, sys.stderr.buffer, QUICK_PARTY_STUDY, "--workers", str(workers))
        stack.callback(served.close)
        served.wait_until_ready()
        bots = burst(served, 2 * pairs)
        with Database(folder) as database, database.read() as tx:
            parties = tx.scalars(sa.select(Party)).all()
            seats = Counter(tuple(each.seat for each in party.members) for party in parties)
            seated = [each.passed[Lobby.name] for party in parties for each in party.members]
            people = tx.scalar(sa.select(sa.func.count(Participant.id)))
    first = min(bot.came_s for bot in bots)
    # Whoever is seated again leaves a party short, so whole pairs of all show that nobody was.
    if seats != {(1, 2): pairs} or people != 2 * pairs or not all(bot.knew_s for bot in bots):
        raise click.ClickException(f"{people} bots were seated as {dict(seats)}.")
    last_pair_s = max(datetime.fromisoformat(each).timestamp() for each in seated) - first
    print(
        f"{people} bots came within {max(bot.came_s for bot in bots) - first:.1f} s and made {pairs} "
        f"pairs, on {'PostgreSQL' if postgres else 'SQLite'} with {workers} web processes. Nobody was "
        f"seated twice. The last pair was made after {last_pair_s:.2f} s, and the last bot had its "
        f"game's page after {max(bot.knew_s for bot in bots) - first:.2f} s."
    )


if __name__ == "__main__":
    main()
