from random import Random
from typing import Self

from msgspec import structs

from study_app.design.questions.question import among
from study_app.design.questions.types.number import NumberQuestion
from study_app.design.reading.problems import Problem
from study_app.design.reading.values import wrong

_MAX_POINTS = 21


class ScaleQuestion(NumberQuestion, kw_only=True):
    type: str = "scale"
    keys = ("min", "max", "low", "high", "labels")
    column_type = "integer"
    hint = ""

    def check(self, key: str) -> None:
        for name, value in (("min", self.min), ("max", self.max)):
            if value is not None and not value.is_integer():
                raise wrong(f"{key}.{name}", value, "a whole number")
        low, high = self.limits
        count = high - low + 1
        if not 1 < count <= _MAX_POINTS:
            raise Problem(f"{key}.max", f"from min to max, a scale has 2 to {_MAX_POINTS} points.")
        if self.labels and len(self.labels) != count:
            raise Problem(
                f"{key}.labels",
                f"{key} has {len(self.labels)} labels for the {count} points from {low} to "
                f"{high}. Give one label for each point, or change min or max.",
            )

    def with_defaults(self) -> Self:
        return structs.replace(self, min=self.points[0], max=self.points[-1])

    def allows(self, number: float) -> bool:
        return number in self.points

    def expected(self, key: str) -> int | float:
        label = among(self.expect, self.labels) if isinstance(self.expect, str) else None
        return self.points[self.labels.index(label)] if label else super().expected(key)

    def read(self, posted: list[str]) -> int:
        return int(posted[0])

    def any_answer(self, random: Random) -> int:
        return random.choice(self.points)

    def in_codebook(self) -> str:
        labelled = " | ".join(map("{} {}".format, self.points, self.labels))
        return labelled or " to ".join(f"{x} {word}".strip() for x, word in self._ends())

    def in_methods(self) -> str:
        return ", ".join(map("{} “{}”".format, self.points, self.labels)) or self._ends_in_methods()

    @property
    def table(self) -> object:
        return self.type, self.points, self.labels, self.low, self.high

    @property
    def options(self) -> list[str]:
        return list(map(str, self.points))

    @property
    def points(self) -> range:
        low, high = self.limits
        return range(low, high + 1)

    @property
    def limits(self) -> tuple[int, int]:
        low = int(self.min or 0)
        usual = low + len(self.labels) - 1 if self.labels else 5
        return low, int(usual if self.max is None else self.max)

    @property
    def is_rating(self) -> bool:
        return not self.no_and_yes

    @property
    def no_and_yes(self) -> tuple[str, str] | None:
        return (self.options[0], self.options[1]) if len(self.points) == 2 else None

    @property
    def value_labels(self) -> dict[object, str]:
        return dict(zip(self.points, self.labels, strict=False)) or super().value_labels
