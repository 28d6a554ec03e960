"""What every type of question has in common. Each type is a subclass, in `types`."""

from random import Random
from typing import Annotated, Any, ClassVar, Literal, Self

from msgspec import UNSET, Meta, Struct, structs

from study_app.design.wording.language import Language

Stage = Literal["before", "session", "block", "end"]
STAGES: tuple[Stage, ...] = ("before", "session", "block", "end")
Value = int | float | str | list[str] | None
Expected = bool | int | float | str | list[Any]


class Question(Struct, kw_only=True):
    """The fields are the study file's keys. A pinned study stores them all, whatever the type.

    A study's version and its lock are hashes of what is stored. So a new key has the default
    `msgspec.UNSET`, which is not stored.
    """

    keys: ClassVar[tuple[str, ...]] = ()  # that this type takes, and some other type does not
    is_numeric: ClassVar[bool] = False
    is_closed: ClassVar[bool] = False  # No answer can hold the participant's own words.
    column_type: ClassVar[Literal["integer", "number", "string"]] = "string"
    seconds: ClassVar[float] = 5  # that it takes to answer

    name: str
    text: Annotated[str, Meta(min_length=1)]
    type: str
    required: bool = True
    choices: list[Annotated[str, Meta(min_length=1)]] = []
    min: float | None = None
    max: float | None = None
    low: str = ""  # the anchors at a scale's two ends
    high: str = ""
    labels: list[Annotated[str, Meta(min_length=1)]] = []  # of a scale's points, or along a slider
    step: float | None = None
    expect: Expected = ""  # the right answer, if this is an attention check
    eligible: Any = UNSET  # the answers that may go on: see eligibility.py
    show_if: Any = UNSET  # see branching.py

    # Every type has these five.

    def expected(self, key: str) -> Expected:
        """`expect` as an answer is stored. One that nobody could give would flag everyone."""
        raise NotImplementedError

    def read(self, posted: list[str]) -> Value:
        """`posted` has one text or more, none blank. A ValueError is shown to the participant."""
        raise NotImplementedError

    def any_answer(self, random: Random) -> Value:
        """What a bot says."""
        raise NotImplementedError

    def in_codebook(self) -> str:
        """The possible answers, which follow the question's text in brackets."""
        raise NotImplementedError

    def in_methods(self) -> str:
        """The possible answers, in the report's table of questions."""
        raise NotImplementedError

    # A type changes those of the rest that do not suit it.

    def check(self, key: str) -> None:
        """Refuses values of its keys that make no sense."""

    def with_defaults(self) -> Self:
        return self

    def is_failed_by(self, answer: Value) -> bool:
        """Of an attention check. To skip it is to fail it."""
        return answer != self.expect

    def answers_round(self, named: list[Any]) -> list[Value]:
        """Of a type without `options`: these answers, and one in each gap that they leave."""
        return [*named, "".join(named) + "?"]

    def answers_in(self, cell: str) -> list[str]:
        """Those that a cell of an export holds."""
        return [cell]

    @property
    def hint(self) -> str:
        """What the page says below the question's text."""
        return ""

    @property
    def table(self) -> object:
        """Neighbours for which this is equal are the rows of one table on the page."""
        return self.name

    @property
    def options(self) -> list[str]:
        """What can be posted, if the answer is picked from a list. The report counts each."""
        return []

    @property
    def points(self) -> range | None:
        """The few whole numbers that an answer can be."""
        return None

    @property
    def limits(self) -> tuple[float | None, float | None]:
        return self.min, self.max

    @property
    def is_rating(self) -> bool:
        return False

    @property
    def no_and_yes(self) -> tuple[str, str] | None:
        """The options of a question that is analysed as yes or no."""
        return None

    @property
    def value_labels(self) -> dict[object, str]:
        """What the values in its column mean, for the formats that store this."""
        return {}

    # The same for all types.

    @property
    def is_check(self) -> bool:
        return self.expect != ""

    @property
    def parts(self) -> "list[Question]":
        """What a participant is asked for it: itself, or a score's items."""
        return [self]

    @property
    def rules(self) -> dict[str, Any]:
        """By earlier question or factor, the values with which this one is asked."""
        return self.show_if or {}

    @property
    def marked_words(self) -> list[str]:
        """Those that catalogues translate. A researcher's own question is shown as it is written."""
        words = [self.text, self.low, self.high, *self.choices, *self.labels]
        return [] if self.name.startswith("q_") else [each for each in words if each]

    def put_into(self, language: Language) -> Self:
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
    def wording(self) -> Self:
        """Whether a question may be skipped or screens is not part of its wording, and nor is how
        a scale's ends were written in the file."""
        return structs.replace(self.with_defaults(), required=True, eligible=UNSET)


def among(typed: str, options: list[str]) -> str | None:
    """The option that the study file means, whatever its letter case."""
    alike = (each for each in options if each.casefold() == typed.strip().casefold())
    return typed if typed in options else next(alike, None)
