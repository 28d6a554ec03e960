"""What is known of a browser game without running it: all of our two tasks, and little of any other."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import msgspec
from msgspec import Meta

from drizzle.engine.game import About, Options

_TASKS_FOLDER = Path(__file__).parent / "tasks"
_FIELD_WIDTH, _FIELD_HEIGHT = 400 / 3, 100
_RING_STEP = math.radians(200)  # from one place in the ring to the next


class BrowserAbout(About):
    uses_keyboard = False
    delays_cursor = False  # whether `cursor` is "delayed" unless it is set

    @property
    def misfit(self) -> str | None:
        """Why the options do not go together, if they do not."""
        return None


class PointingOptions(Options, frozen=True):
    layout: Literal["random", "ring"] = "random"
    size: Annotated[float, Meta(ge=0.5, le=50)] = 8.0
    distance: Annotated[float, Meta(ge=1, le=98)] = 50.0
    speed: Annotated[float, Meta(ge=0, le=500)] = 0.0
    turns: Annotated[float, Meta(ge=0, le=20)] = 0.0
    targets: Annotated[int, Meta(ge=1, le=1000)] = 10


class Pointing(BrowserAbout):
    title = "Pointing"
    uses_pointer = True
    delays_cursor = True  # With the player's own cursor, only the clicks would lag.
    options: PointingOptions = PointingOptions()
    metrics: ClassVar[Mapping[str, str]] = {
        "hits": "Targets that were hit.",
        "target_time_s": "Mean time from a target's first frame to the click that ended it.",
        "accuracy_percent": "The share of clicks that hit.",
        "error_distance": "Mean distance of each target's first click from its centre, in units.",
        "slips": "Misses that came under half the way to their target, as in a double click. They "
        "are in no other metric.",
        "throughput_bps": "In the ring: the effective index of difficulty over the mean time.",
    }

    @property
    def instructions(self) -> str:
        if self.options.layout == "ring":
            return (
                "You will see a ring of circles. **Click the orange one**, as quickly and accurately "
                "as you can. Then another turns orange, even if you missed. The first is not timed.\n"
            )
        return (
            "**Click the orange circle**, as quickly and accurately as you can. If you miss, try "
            "again. Then the next one appears. The first, in the middle, is not timed.\n"
        )

    @property
    def misfit(self) -> str | None:
        size, is_ring = self.options.size, self.options.layout == "ring"
        if is_ring and self.options.speed:
            return 'the targets of layout = "ring" stand still, so speed must be 0'
        width, height = _FIELD_WIDTH - size, _FIELD_HEIGHT - size
        most = int(
            height * math.sin(_RING_STEP / 2) if is_ring else math.hypot(width, height) / 2 - 2
        )
        if self.options.distance > most:
            return f"targets of size {size:g} fit in the field only up to a distance of {most}"
        return None


class AimOptions(Options, frozen=True):
    task: Literal["shoot", "track"] = "shoot"
    size_deg: Annotated[float, Meta(ge=0.2, le=30)] = 4.0
    distance_deg: Annotated[float, Meta(ge=1, le=150)] = 25.0
    speed_deg_s: Annotated[float, Meta(ge=0, le=180)] = 10.0
    sensitivity: Annotated[float, Meta(ge=0.001, le=2)] = 0.08
    aim_assist: Annotated[float, Meta(ge=0, le=1)] = 0.0
    targets: Annotated[int, Meta(ge=1, le=1000)] = 10
    track_seconds: Annotated[float, Meta(ge=0.1, le=3600)] = 5.0


class FirstPersonAim(BrowserAbout):
    title = "First-person aim"
    uses_pointer = True
    options: AimOptions = AimOptions()
    metrics: ClassVar[Mapping[str, str]] = {
        "hits": "Targets that were shot.",
        "hit_time_s": "Mean time from a target's appearance to the shot that hit it.",
        "accuracy_percent": "The share of shots that hit.",
        "on_target_percent": "The share of the time that the crosshair was on the target.",
    }

    @property
    def instructions(self) -> str:
        start = (
            "Each game shows a picture of a mouse. **Click once** to begin, then move the mouse to "
            "look around. The Esc key gives you your cursor back.\n\n"
        )
        if self.options.task == "track":
            return start + "**Keep the crosshair on the orange ball.** You do not need to shoot.\n"
        return (
            start + "**Aim at the orange ball and click**, as quickly and accurately as you can.\n"
        )


TASKS: dict[str, type[BrowserAbout]] = {"pointing": Pointing, "first-person-aim": FirstPersonAim}


def is_page(name: str) -> bool:
    return name.lower().endswith((".html", ".htm"))


def is_browser_game(name: str) -> bool:
    return name.lower() in TASKS or is_page(name)


def locate(name: str, home: Path) -> Path:
    """A game's first page. The folder that this is in is the game's."""
    return _TASKS_FOLDER / name.lower() / "index.html" if name.lower() in TASKS else home / name


def own_game(defaults: Mapping[str, Any]) -> type[BrowserAbout]:
    """Someone's own game, with these options. Each may be a number, text, true or false."""
    fields = [(name, int | float | bool | str, value) for name, value in defaults.items()]
    kind = msgspec.defstruct("OwnOptions", fields, bases=(Options,), frozen=True)
    return type("OwnGame", (BrowserAbout,), {"options": kind()})
