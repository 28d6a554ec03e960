"""Ways to send a scene: one file a mode, from frame to bytes to frame."""

from drizzle.errors import DrizzleError
from drizzle.streaming import graphics
from drizzle.streaming.mode import Mode

DEFAULT_MODE = "graphics"
MODES: dict[str, Mode] = {"graphics": graphics.MODE}


def find(name: str) -> Mode:
    if name not in MODES:
        raise DrizzleError(f"There is no streaming mode {name!r}. Use: {', '.join(MODES)}.")
    return MODES[name]
