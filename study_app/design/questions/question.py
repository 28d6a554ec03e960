"""Questions. The standard ones are those of the thesis's Figures 4.1 and 4.2, word for word."""

from decimal import Decimal
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct, field, structs

from study_app.design.wording.language import Language
from study_app.design.wording.words import N_

Stage = Literal["before", "session", "block", "end"]
STAGES: tuple[Stage, ...] = ("before", "session", "block", "end")
Value = int | float | str | list[str] | None
Expected = bool | int | float | str | list[Any]

MAX_TEXT = 10_000


class Track(NamedTuple):
    """Where a slider can stop. These are decimals, so that three steps of 0.1 make 0.3."""

    low: Decimal
    high: Decimal
    step: Decimal

    @property
    def steps(self) -> Decimal:
        return (self.high - self.low) / self.step

    def stop(self, index: int) -> int | float:
        number = float(self.low + index * self.step)
        return int(number) if number.is_integer() else number

    def stop_at(self, number: float) -> int | float | None:
        """None if the number is off the track or between two stops, by more than a float's error."""
        place = (number - float(self.low)) / float(self.step)
        if -0.5 < place < float(self.steps) + 0.5 and abs(place - round(place)) < 1e-6:
            return self.stop(round(place))
        return None


class Question(Struct, kw_only=True):
    name: str
    text: Annotated[str, Meta(min_length=1)]
    type: Literal["scale", "slider", "choice", "multiple", "number", "text"]
    required: bool = True
    choices: list[Annotated[str, Meta(min_length=1)]] = []
    min: float | None = None
    max: float | None = None
    low: str = ""  # the anchors at a scale's two ends
    high: str = ""
    labels: list[Annotated[str, Meta(min_length=1)]] = []  # of a scale's points, or along a slider
    step: float | None = None
    expect: Expected = ""  # the right answer, if this is an attention check

    @property
    def is_numeric(self) -> bool:
        return self.type in ("scale", "slider", "number")

    @property
    def is_rating(self) -> bool:
        """A scale with two points is a yes/no question."""
        return self.type == "slider" or (self.type == "scale" and len(self.points) > 2)

    @property
    def is_check(self) -> bool:
        return self.expect != ""

    def is_failed_by(self, answer: Value) -> bool:
        """Of an attention check. To skip it is to fail it."""
        if self.type == "text":
            return str(answer or "").casefold().split() != str(self.expect).casefold().split()
        return answer != self.expect

    @property
    def limits(self) -> tuple[float | None, float | None]:
        """`min` and `max`, with the type's defaults."""
        if self.type == "scale":
            return self.points[0], self.points[-1]
        if self.type == "slider":
            return self.min or 0.0, 100.0 if self.max is None else self.max
        return self.min, self.max

    @property
    def track(self) -> Track:
        """Of a slider or a scale."""
        step = 1 if self.step is None else self.step
        return Track(*(Decimal(str(number)) for number in (*self.limits, step)))

    @property
    def points(self) -> range:
        """Of a scale."""
        low = int(self.min or 0)
        usual = low + len(self.labels) - 1 if self.labels else 5
        return range(low, int(usual if self.max is None else self.max) + 1)

    @property
    def marked_words(self) -> list[str]:
        """Those that catalogues translate. A researcher's own question is shown as it is written."""
        words = [self.text, self.low, self.high, *self.choices, *self.labels]
        return [] if self.name.startswith("q_") else [each for each in words if each]

    def put_into(self, language: Language) -> "Question":
        """As it is shown. What is stored is the English choice at the same place."""
        if not self.marked_words:
            return self
        say = language.gettext
        return structs.replace(
            self,
            text=say(self.text),
            low=say(self.low),
            high=say(self.high),
            choices=list(map(say, self.choices)),
            labels=list(map(say, self.labels)),
        )

    @property
    def wording(self) -> "Question":
        """Whether a question may be skipped is not part of its wording, and nor is how a scale's
        ends were written in the file."""
        shown = structs.replace(self, required=True)
        shown.min, shown.max = self.limits
        if self.type == "slider":
            shown.step = float(self.track.step)
        return shown


STANDARD: dict[Stage, list[Question]] = {
    "before": [
        Question(
            name="play_frequency",
            text=N_("How often do you play online games?"),
            type="choice",
            choices=[N_("Everyday"), N_("Once per week"), N_("Once per month"), N_("Never")],
        ),
        Question(
            name="gender",
            text=N_("Gender?"),
            type="choice",
            choices=[N_("Male"), N_("Female"), N_("other"), N_("prefer not to answer")],
        ),
        Question(
            name="age", text=N_("Age?"), type="choice", choices=[N_("<20"), N_("20~30"), N_(">30")]
        ),
    ],
    "session": [
        Question(
            name="responsiveness",
            text=N_("Rate the responsiveness of the previous game session"),
            type="scale",
            low=N_("unresponsive"),
            high=N_("responsive"),
        ),
        Question(
            name="consistency",
            text=N_("Rate the visual consistency"),
            type="scale",
            low=N_("inconsistent"),
            high=N_("consistent"),
        ),
    ],
    "block": [],
    "end": [],
}
STANDARD_NAMES = [question.name for stage in STAGES for question in STANDARD[stage]]


class ScoreTable(Struct, kw_only=True):
    name: str
    items: list[str]
    reverse: list[str] = []


class QuestionsTable(Struct, kw_only=True):
    standard: list[str] = field(default_factory=STANDARD_NAMES.copy)
    before: list[Question] = []
    session: list[Question] = []
    block: list[Question] = []
    end: list[Question] = []
    scores: list[ScoreTable] = []
