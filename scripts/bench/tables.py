"""Gives the CPU time and peak memory of `analyze` on a million rows, and of each export of 300 people.

Each figure is of a whole command in a new process. Name `analyze` or `export` to run only that part.
"""

import argparse
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TypeVar

import numpy as np
import psutil
import sqlalchemy as sa
from msgspec.structs import replace

from drizzle import FRAME_RATE, PointerEvent
from drizzle.match import RECORDING_FILE, PlacedInput, Recording
from study_app.results.tables import CODEBOOK, TABLES
from study_app.storage.database import Database
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Base, Change, Participant

PEOPLE, GAME_S, LOG_ENTRIES = 300, 30, 10
STAIRCASE = """
design.staircase = { factor = "latency_ms", start = 200, step = 20 }
game = { session_seconds = 1, countdown_seconds = 0 }
"""
RowT = TypeVar("RowT", bound=Base)


def measure(folder: Path, *arguments: str) -> str:
    """Runs `drizzle-study` in the folder, which is also the study's."""
    process = psutil.Popen(
        [sys.executable, "-m", "study_app", *arguments],
        cwd=folder,
        env=os.environ | {"DRIZZLE_INSTANCE": str(folder)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    cpu_s = peak = 0.0
    while True:
        try:
            cpu_s, peak = sum(process.cpu_times()[:2]), max(peak, process.memory_info().rss)
            _, said = process.communicate(timeout=0.01)
        except subprocess.TimeoutExpired:
            continue
        except psutil.NoSuchProcess:
            _, said = process.communicate()
        if process.returncode:
            sys.exit(said.decode(errors="replace"))
        return f"{cpu_s:.1f} s of CPU, {peak / 1e6:.0f} MB"


def write_trials(path: Path) -> None:
    """100 people, 10 conditions and 1,000 trials. No time or error comes twice, which is the slowest."""
    random = np.random.default_rng(1)
    design = itertools.product(range(100), (0, 100, 200, 400, 800), ("false", "true"))
    with path.open("w", encoding="utf-8") as file:
        file.write("participant,latency_ms,time_warp,block,trial,time_ms,error_px,hit\n")
        for person, lag, warp in design:
            times = random.normal(900 + person + lag / 3, 100, 1000).tolist()
            errors = random.gamma(2, 3, 1000).tolist()
            hits = random.binomial(1, 0.9 - lag / 2000, 1000).tolist()
            file.writelines(
                f"P{person},{lag},{warp},{n // 100 + 1},{n + 1},{time},{error},{hit}\n"
                for n, (time, error, hit) in enumerate(zip(times, errors, hits, strict=True))
            )


def bench_analyze(folder: Path) -> None:
    write_trials(folder / "trials.csv")
    command = "analyze trials.csv --subject participant --within latency_ms --within time_warp"
    for names in (["time_ms"], ["time_ms", "error_px", "hit"]):
        outcomes = (f"--outcome={name}" for name in names)
        print(f"analyze {', '.join(names)}: {measure(folder, *command.split(), *outcomes)}")


def copy(row: RowT, **changes: object) -> RowT:
    names = (each.key for each in sa.inspect(type(row)).column_attrs if each.key != "id")
    return type(row)(**{name: getattr(row, name) for name in names} | changes)


def write_study(path: Path) -> None:
    """Everyone is a copy of one bot, with a mouse that never rests."""
    measure(path, "simulate", "--participants", "1")
    mouse = [
        PlacedInput(PointerEvent(tick % 800 / 10, tick % 240 / 10), tick, tick, tick + 1)
        for tick in range(GAME_S * FRAME_RATE)
    ]
    for file in path.rglob(RECORDING_FILE):
        file.write_bytes(replace(Recording.from_bytes(file.read_bytes()), inputs=mouse).to_bytes())
    with Database(folder := StudyFolder(path)) as database, database.write() as tx:
        bot = tx.scalars(sa.select(Participant)).one()
        recordings = folder.attempt(bot.code, 1, 1).parent
        for number in range(2, PEOPLE + 1):
            sessions = [copy(s, attempts=list(map(copy, s.attempts))) for s in bot.sessions]
            own = {"sessions": sessions, "answers": list(map(copy, bot.answers))}
            tx.add(twin := copy(bot, number=number, token_hash=str(number), **own))
            tx.add_all(
                Change(participant=twin, action="notes", detail="") for _ in range(LOG_ENTRIES)
            )
            shutil.copytree(recordings, recordings.with_name(twin.code))


def export(folder: Path, options: str) -> None:
    cost = measure(folder, "export-results", "--kind=simulated", *options.split())
    written = folder / options.split()[-1]
    with written.open("rb") as file:
        rows = f", {sum(1 for _ in file) - 1:,} rows" if written.suffix == ".csv" else ""
    print(f"{options}: {cost}; wrote {written.stat().st_size / 1e6:.0f} MB{rows}", flush=True)


def bench_export(folder: Path) -> None:
    write_study(folder)
    for name in (each for each in (*TABLES, CODEBOOK) if each != "comparisons"):
        export(folder, f"--table {name} --output out.csv")
    for name in ("inputs", "events"):
        export(folder, f"--table {name} --output out.json")
    export(folder, "--table inputs --anonymous --output out.csv")
    export(folder, "--output out.zip")
    (stairs := folder / "staircase").mkdir()
    StudyFolder(stairs).study_file.write_text(STAIRCASE, "utf-8")
    write_study(stairs)
    export(stairs, "--table comparisons --output out.csv")


def main() -> None:
    parts = {"analyze": bench_analyze, "export": bench_export}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=list(parts))
    chosen = parser.parse_args().part
    for name in [chosen] if chosen else parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
