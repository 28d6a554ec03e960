"""Questions. The standard ones are those of the thesis's Figures 4.1 and 4.2, word for word."""

from typing import Literal

from msgspec import Struct

Stage = Literal["before", "session"]
Value = int | str


class Question(Struct, kw_only=True):
    name: str
    text: str
    type: Literal["scale", "choice"]
    choices: list[str] = []
    min: int = 0
    max: int = 5
    low: str = ""  # the anchors at a scale's two ends
    high: str = ""


STANDARD: dict[Stage, list[Question]] = {
    "before": [
        Question(
            name="play_frequency",
            text="How often do you play online games?",
            type="choice",
            choices=["Everyday", "Once per week", "Once per month", "Never"],
        ),
        Question(
            name="gender",
            text="Gender?",
            type="choice",
            choices=["Male", "Female", "other", "prefer not to answer"],
        ),
        Question(name="age", text="Age?", type="choice", choices=["<20", "20~30", ">30"]),
    ],
    "session": [
        Question(
            name="responsiveness",
            text="Rate the responsiveness of the previous game session",
            type="scale",
            low="unresponsive",
            high="responsive",
        ),
        Question(
            name="consistency",
            text="Rate the visual consistency",
            type="scale",
            low="inconsistent",
            high="consistent",
        ),
    ],
}
