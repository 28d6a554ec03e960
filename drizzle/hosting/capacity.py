"""How many games a machine can hold, from a short measurement of its speed."""

import contextlib
import functools
import os
import sys
import time
from pathlib import Path

from drizzle.engine.world import FRAME_RATE
from drizzle.match import protocol
from drizzle.match.match import RunningMatch
from drizzle.match.spec import MatchSpec

_ROUNDS, _TICKS = 5, 60
# A live game costs far more than its ticks alone: it also has sockets, a delay, pages and a cold
# cache. So a core holds this share of the games that its bare ticks would allow. The share is
# fitted to rehearsals, which docs/reference/validation.md lists.
_SHARE = 0.06


@functools.cache
def local_cores() -> int:
    """How many cores this process may use. In a container, that may be fewer than there are."""
    cores = os.cpu_count() or 1
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))
        with contextlib.suppress(OSError, ValueError):  # There is no quota.
            quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_bytes().split())
            cores = min(cores, max(quota // period, 1))
    return cores


def _tick_s() -> float:
    """The best of a few rounds, so that a passing disturbance does not count."""
    match, rounds = RunningMatch(MatchSpec(countdown_ticks=0)), []
    for _ in range(_ROUNDS):
        began = time.perf_counter()
        for _ in range(_TICKS):
            match.advance()
            match.receive(protocol.Shown(match.tick), 0)
        rounds.append((time.perf_counter() - began) / _TICKS)
    return min(rounds)


@functools.cache
def local_places() -> int:
    """How many games in `graphics` mode this machine can run at once."""
    return max(int(local_cores() * _SHARE / (FRAME_RATE * _tick_s())), 1)


def fullness(games: int, places: int) -> tuple[float, int]:
    """Sorts machines for the next game: the least full first, and then the largest.

    The next game itself is not counted, so an idle machine comes first even if it was measured in a
    slow moment.
    """
    return games / places, -places
