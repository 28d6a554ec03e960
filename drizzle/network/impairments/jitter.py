"""Jitter: a delay that wanders about its mean, as a function of time alone.

The curve runs in straight lines between *knots*. Each run of eight knots is a shuffle of the same
eight levels, which sum to 0, so the mean holds within seconds. The knots are so far apart that the
delay never falls as fast as time passes. So no message waits for the one before it, and the mean
does not depend on how many there are.
"""

import math
import random
from functools import lru_cache

_KNOTS = 8
_LEVELS = [2 * index / (_KNOTS - 1) - 1 for index in range(_KNOTS)]
_LEAST_SPACING_S = 0.053  # out of step with 10, 30 and 60 messages a second
_STEEPEST = 0.8


class Jitter:
    def __init__(self, swing_ms: float, seed: str) -> None:
        self._swing_ms, self._seed = swing_ms, seed
        self._spacing_s = max(2 * swing_ms / 1000 / _STEEPEST, _LEAST_SPACING_S)

    def at(self, time_s: float) -> float:
        """The milliseconds to add, from minus the swing to plus the swing."""
        place = time_s / self._spacing_s
        knot = math.floor(place)
        here, there = self._level(knot), self._level(knot + 1)
        return self._swing_ms * (here + (there - here) * (place - knot))

    def _level(self, knot: int) -> float:
        return _shuffled(self._seed, knot // _KNOTS)[knot % _KNOTS]


@lru_cache(maxsize=512)
def _shuffled(seed: str, run: int) -> list[float]:
    return random.Random(f"{seed}/{run}").sample(_LEVELS, _KNOTS)
