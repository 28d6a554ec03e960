"""Frame loss: each frame is drawn or not, whatever became of the others."""

import math

from drizzle.local.chance import chance

_STREAM = 2
_NEVER = 1e-6


def is_lost(percent: float, seed: int, frame: int) -> bool:
    return percent > 0 and 100 * chance(seed, _STREAM, frame) < percent


def longest_run(percent: float) -> int:
    """So many frames in a row are lost after about one frame in a million."""
    return math.ceil(math.log(_NEVER, percent / 100)) if percent else 0
