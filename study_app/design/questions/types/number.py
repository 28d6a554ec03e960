import math
from itertools import pairwise
from random import Random
from typing import ClassVar, Literal

from study_app.design.questions.question import Question, Value
from study_app.design.reading.problems import Problem
from study_app.design.reading.values import wrong
from study_app.design.wording.numerals import as_shown, in_full, range_in_words, read_number
from study_app.design.wording.words import _


class NumberQuestion(Question, kw_only=True):
    type: str = "number"
    keys: ClassVar[tuple[str, ...]] = ("min", "max")
    is_numeric = is_closed = True
    column_type: ClassVar[Literal["integer", "number"]] = "number"

    def check(self, key: str) -> None:
        self._require_finite(key)
        if self.min is not None and self.max is not None and self.min > self.max:
            raise Problem(f"{key}.min", "min is above max.")

    def _require_finite(self, key: str) -> None:
        for name, value in (("min", self.min), ("max", self.max), ("step", self.step)):
            if not math.isfinite(value or 0):
                raise wrong(f"{key}.{name}", value, "a number")

    def allows(self, number: float) -> bool:
        low, high = self.limits
        return (low is None or low <= number) and (high is None or number <= high)

    def expected(self, key: str) -> int | float:
        try:
            number = float(str(self.expect))
        except ValueError:
            number = math.nan
        if not (math.isfinite(number) and self.allows(number)):
            raise wrong(key, self.expect, f"a number that is a possible answer to this {self.type}")
        return int(number) if number.is_integer() else number

    def read(self, posted: list[str]) -> int | float:
        number = read_number(posted[0])
        if not self.allows(number):
            raise ValueError(self._hint_and_refusal()[1])
        return number

    def any_answer(self, random: Random) -> int | float:
        usual_low = 0 if self.max is None else min(0, self.max - 10)
        low = self.min if self.min is not None else usual_low
        high = self.max if self.max is not None else low + 10
        return min(max(round(random.uniform(low, high)), low), high)

    def answers_round(self, named: list[float]) -> list[Value]:
        marks = sorted({*named, *(each for each in self.limits if each is not None)} or {0.0})
        between = ((low + high) / 2 for low, high in pairwise(marks))
        beyond = marks[0] - 1 - abs(marks[0]), marks[-1] + 1 + abs(marks[-1])
        return [each for each in (*marks, *between, *beyond) if self.allows(each)]

    def in_codebook(self) -> str:
        limits = range_in_words(*self.limits)
        return limits and f"a number {limits}"

    def in_methods(self) -> str:
        return f"A number {range_in_words(*self.limits)}".strip()

    @property
    def hint(self) -> str:
        return self._hint_and_refusal()[0]

    def _hint_and_refusal(self) -> tuple[str, str]:
        low, high = ("" if each is None else as_shown(each) for each in self.limits)
        if low and high:
            return (
                _("Give a number from %(low)s to %(high)s.", low=low, high=high),
                _("Please give a number from %(low)s to %(high)s.", low=low, high=high),
            )
        if low:
            return (
                _("Give a number of at least %(low)s.", low=low),
                _("Please give a number of at least %(low)s.", low=low),
            )
        if high:
            return (
                _("Give a number of at most %(high)s.", high=high),
                _("Please give a number of at most %(high)s.", high=high),
            )
        return _("Give a number."), ""

    def _ends(self) -> list[tuple[float | None, str]]:
        """Each limit, and the word for it."""
        words = self.labels or [self.low, self.high]
        return list(zip(self.limits, (words[0], words[-1]), strict=True))

    def _ends_in_methods(self) -> str:
        ends = ((in_full(x or 0).replace("-", "−"), word) for x, word in self._ends())
        return " to ".join(f"{x} “{word}”" if word else x for x, word in ends)

    @property
    def value_labels(self) -> dict[object, str]:
        return {limit: word for limit, word in self._ends() if word}
