"""Lets a few games tick together.

A tick that follows a sleep costs twice what it does straight after another, because the processor's
caches have gone cold. So a game begins on the *beat* of others, which is their moment within each
thirtieth of a second. They all make their frames, and then all send them.
"""

from collections import defaultdict
from collections.abc import Iterable

from drizzle.engine.world import FRAME_RATE

# The first game's frame waits for the others' to be made. With so few, that is about a millisecond.
_LOAD_OF_A_BEAT = 4
_SAME_S = 1e-4


def join_beat(deadline: float, load: int, others: Iterable[tuple[float, int]]) -> float:
    """The first time from `deadline` on that is on a beat with room, or else the deadline itself.

    `others` has the time of a tick of each running game, and that game's load. The wait is under a
    tick, and depends on when the client came, never on its condition.
    """
    beats: defaultdict[int, list[tuple[float, int]]] = defaultdict(list)
    for tick_at, other_load in others:
        wait_s = (tick_at - deadline) % (1 / FRAME_RATE)
        beats[round(wait_s / _SAME_S)].append((wait_s, other_load))
    waits = (b[0][0] for b in beats.values() if load + sum(n for _, n in b) <= _LOAD_OF_A_BEAT)
    return deadline + min(waits, default=0)
