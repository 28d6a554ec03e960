"""The ways to send a scene, called modes. Each mode's file has its encoder and its decoder."""

from collections.abc import Iterable

from drizzle.errors import DrizzleError
from drizzle.streaming import characters, graphics, image, sprites, video
from drizzle.streaming.mode import Mode

DEFAULT_MODE = "graphics"

# A frame names its mode by its place here, and so does clients/web/streams.js. Add at the end.
MODES: dict[str, Mode] = {
    "graphics": graphics.MODE,
    "characters": characters.MODE,
    "sprites": sprites.MODE,
    "image": image.MODE,
    "video": video.MODE,
}


def find(name: str) -> Mode:
    """Return the mode with this name. Raise if there is none, or it cannot work on this machine."""
    if name not in MODES:
        raise DrizzleError(f"There is no streaming mode {name!r}. Use: {', '.join(MODES)}.")
    MODES[name].check()
    return MODES[name]


def heaviest_load(names: Iterable[str]) -> int:
    """Every game of a study counts as this much, so that its condition plays no part."""
    return max(MODES[name].load for name in names)


def warm_up(names: Iterable[str]) -> None:
    """Load every mode of a study, so that a game starts as soon in one as in another."""
    for name in names:
        find(name).encoder()
