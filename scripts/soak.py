"""Has bots play many short sessions on loopback, and prints each lasting process's use of resources.

It measures between rounds of 100 sessions, when no game is running. It stops by itself.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import click
import psutil

from scripts.served import QUICK_STUDY, serving
from study_app.design.compiling.studyfile import load_plan
from study_app.simulation.rehearse import Rehearser

BOTS, REPETITIONS = 10, 5
LASTING = ("web", "orchestrator", "gateway", "server")


def usage(process: psutil.Process) -> str:
    if sys.platform == "win32":
        files = process.num_handles()
    else:
        files = process.num_fds()
    megabytes = process.memory_info().rss / 2**20
    return f"{megabytes:5.1f} MB, {files:2} files, {process.num_threads():2} threads"


@click.command(help=__doc__)
@click.option("--rounds", type=click.IntRange(1), default=5, show_default=True)
def main(rounds: int) -> None:
    study = QUICK_STUDY.format(backend="relay", repetitions=REPETITIONS)
    with serving(study) as served, ThreadPoolExecutor(BOTS) as pool:
        plan = load_plan(served.folder)
        time.sleep(5)
        for number in range(1, rounds + 1):
            bots = [Rehearser(served.url, served.folder, plan, n) for n in range(BOTS)]
            list(pool.map(Rehearser.take_the_study, bots))
            time.sleep(2)
            lasting = {part: served.processes(part)[0] for part in LASTING}
            figures = "; ".join(f"{part} {usage(each)}" for part, each in lasting.items())
            print(f"{number * BOTS * plan.session_count} sessions: {figures}", flush=True)


if __name__ == "__main__":
    main()
