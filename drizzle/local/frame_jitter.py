"""Frame jitter: each frame is drawn late by its own random time, from 0 to the jitter.

So the time between two frames varies by up to the jitter either way, and its mean stays the same.
"""

from drizzle.local.chance import chance

_STREAM = 1


def hold_ms(jitter_ms: float, seed: int, frame: int) -> float:
    return jitter_ms and jitter_ms * chance(seed, _STREAM, frame)
