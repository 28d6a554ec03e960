"""Times what a game's server costs: pinning, looking for edits, a backup, and each match's start and end.

Give it a game's folder and its server's command, such as `my-game -- node server.js`. The folder is
copied first. With no arguments, it makes up a folder of 10,000 files.
"""

import argparse
import contextlib
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from drizzle.browser_games import scan_with_server
from drizzle.hosting import Listening, ProgramEnded, ProgramSpec, open_launcher, try_program
from study_app.storage import archive
from study_app.storage.database import Database
from study_app.storage.folder import StudyFolder

MATCHES = 5
SERVER = """import os, socket
socket.create_server((os.environ["HOST"], int(os.environ["PORT"]))).accept()
"""


def make_up(game: Path) -> None:
    for number in range(10_000):
        path = game / "node_modules" / f"p{number // 50}" / f"d{number // 10}" / f"{number}.js"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(os.urandom(500).hex().encode() * 10)
    (game / "server.py").write_text(SERVER, "utf-8")


@contextlib.contextmanager
def timed(what: str) -> Iterator[None]:
    began = time.perf_counter()
    yield
    print(f"{what}: {time.perf_counter() - began:.3f} s")


def match_times(folder: StudyFolder, version: str, command: list[str]) -> list[float]:
    """From the start to listening, from dismissal to the result, and from there until it is tidy."""
    spec = ProgramSpec(
        command=command,
        values={},
        store=str(folder.pinned.folder),
        version=version,
        home=str(folder.path),
        folder=str(folder.attempts),
        ticket=os.urandom(16).hex(),
    )
    with contextlib.closing(open_launcher(None)) as launcher:
        began = time.perf_counter()
        server = launcher.start_program(spec, folder.attempts / "log.txt")
        server.expect(Listening)
        listened = time.perf_counter()
        server.dismiss()
        server.expect(ProgramEnded)
        ended = time.perf_counter()
        server.stop(60)
        return [listened - began, ended - listened, time.perf_counter() - ended]


def measure(folder: StudyFolder, game: Path, command: list[str]) -> None:
    with timed("The first look at the files"):
        files = scan_with_server(game, folder.path)
    megabytes = sum(path.stat().st_size for path in files.sources.values()) / 10**6
    print(f"  They are {len(files.sources):,}, of {megabytes:.0f} MB.")
    with timed("A newcomer's look for edits"):
        scan_with_server(game, folder.path)
    os.utime(game / "node_modules" if (game / "node_modules").exists() else game)
    with timed("The same, when the packages are due to be looked at"):
        scan_with_server(game, folder.path)
    with timed("Pinning"):
        folder.pinned.keep(files)
    first, *later = (match_times(folder, files.version, command) for _ in range(1 + MATCHES))
    start, end, tidy = map(statistics.median, zip(*later, strict=True))
    own = try_program(files, command, {}, folder.path).listened_s
    print(f"The first match listens after {first[0]:.2f} s, because its files are copied.")
    print(f"A later one listens after {start:.2f} s, of which the server itself takes {own:.2f} s.")
    print(f"It ends {end:.2f} s after its dismissal, and its copy is free {tidy:.2f} s later.")
    with Database(folder) as database, timed("A backup"):
        archive.back_up(database, folder.path.parent / "backup.zip")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", type=Path)
    parser.add_argument("command", nargs="*", default=["python", "server.py"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = StudyFolder(Path(scratch, "study")).create()
        game = folder.path / "game"
        if arguments.game:
            shutil.copytree(arguments.game, game, symlinks=True)
        else:
            make_up(game)
        measure(folder, game, arguments.command)


if __name__ == "__main__":
    main()
