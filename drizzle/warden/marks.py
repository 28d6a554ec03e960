"""Finds all that a program started, by a mark in the environment that its descendants inherit.

The mark finds them even after they have left their parent, or after whoever started them was killed.
"""

import contextlib
import hashlib
import time
from collections.abc import Callable, Iterable

import psutil

VARIABLE = "DRIZZLE_ATTEMPT"
_KILLING_S = 1


def mark_of(ticket: str) -> str:
    """A ticket lets its holder play, so a program gets only its hash."""
    return hashlib.sha256(ticket.encode()).hexdigest()[:32]


def marked(mark: str) -> set[psutil.Process]:
    found = set()
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get(VARIABLE) == mark:
                found |= {process, *process.children(recursive=True)}
    return found


def living(processes: Iterable[psutil.Process]) -> list[psutil.Process]:
    found = []
    for process in processes:
        with contextlib.suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def terminate(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.terminate()


def wait_for(processes: list[psutil.Process], is_late: Callable[[], bool]) -> None:
    while living(processes) and not is_late():
        time.sleep(0.005)


def kill(find: Callable[[], Iterable[psutil.Process]]) -> None:
    """It looks again after each round, since a process may have started another meanwhile."""
    give_up = time.monotonic() + _KILLING_S
    while (processes := living(find())) and time.monotonic() < give_up:
        for process in processes:
            with contextlib.suppress(psutil.Error):
                process.kill()
        wait_for(processes, lambda: time.monotonic() > give_up)


def stop_all(ticket: str, grace_s: float) -> None:
    """Ask an attempt's programs to stop, so that they can write their results, then kill them."""
    mark, give_up = mark_of(ticket), time.monotonic() + grace_s
    processes = marked(mark)
    if processes:
        terminate(processes)
        wait_for(list(processes), lambda: time.monotonic() > give_up)
        kill(lambda: processes | marked(mark))
