"""The task in which the player turns to a target, and shoots or follows it."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from drizzle.browser_games.about.task import BrowserAbout
from drizzle.engine.game import Options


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
    def is_silent(self) -> bool:
        return self.options.task == "track"  # Its only sound is that of a shot.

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
