import re
from decimal import Decimal
from random import Random
from typing import NamedTuple, Self

from msgspec import structs

from study_app.design.questions.question import Value
from study_app.design.questions.types.number import NumberQuestion
from study_app.design.reading.problems import Problem
from study_app.design.reading.values import wrong
from study_app.design.wording.numerals import in_full, range_in_words, read_number
from study_app.design.wording.words import _, language

_MAX_STEPS = 100_000
_FROM_BROWSER = re.compile(r"-?\d+(\.\d*[1-9])?(e[+-]?\d+)?", re.ASCII)


class Track(NamedTuple):
    """Where a slider can stop. These are decimals, so that three steps of 0.1 make 0.3."""

    low: Decimal
    high: Decimal
    step: Decimal

    @property
    def steps(self) -> Decimal:
        return (self.high - self.low) / self.step

    @property
    def written(self) -> list[str]:
        return [in_full(float(each)) for each in self]

    def stop(self, index: int) -> int | float:
        number = float(self.low + index * self.step)
        return int(number) if number.is_integer() else number

    def stop_at(self, number: float) -> int | float | None:
        """None if the number is off the track or between two stops, by more than a float's error."""
        place = (number - float(self.low)) / float(self.step)
        if -0.5 < place < float(self.steps) + 0.5 and abs(place - round(place)) < 1e-6:
            return self.stop(round(place))
        return None


class SliderQuestion(NumberQuestion, kw_only=True):
    type: str = "slider"
    keys = ("min", "max", "step", "low", "high", "labels")
    is_rating = True
    hint = ""

    def check(self, key: str) -> None:
        self._require_finite(key)
        track = self.track
        if track.low >= track.high:
            raise Problem(f"{key}.min", "a slider's min must be below its max.")
        if track.step <= 0 or not 1 <= track.steps <= _MAX_STEPS or track.steps % 1:
            allowed = f"a number that divides the way from min to max into 1 to {_MAX_STEPS} steps"
            raise wrong(f"{key}.step", float(track.step), allowed)
        if self.labels and (self.low or self.high):
            raise Problem(f"{key}.labels", "give a slider either labels, or low and high.")
        if self.labels and not 2 <= len(self.labels) <= 7:
            raise wrong(f"{key}.labels", self.labels, "a list of 2 to 7 words")

    def with_defaults(self) -> Self:
        low, high, step = map(float, self.track)
        return structs.replace(self, min=low, max=high, step=step)

    def allows(self, number: float) -> bool:
        return super().allows(number) and self.track.stop_at(number) is not None

    def read(self, posted: list[str]) -> int | float:
        """A browser writes a slider's number in one way in every language, so 1.125 has one meaning.
        Anything else was typed, on a page without scripts."""
        typed = posted[0]
        try:
            read = float if _FROM_BROWSER.fullmatch(typed) else read_number
            number = self.track.stop_at(read(typed))
        except ValueError:
            number = None
        if number is None:
            low, high, step = map(language().decimal, self.track.written)
            raise ValueError(
                _(
                    "Please give a number from %(low)s to %(high)s, in steps of %(step)s.",
                    low=low,
                    high=high,
                    step=step,
                )
            )
        return number

    def any_answer(self, random: Random) -> int | float:
        return self.track.stop(random.randint(0, int(self.track.steps)))

    def answers_round(self, named: list[float]) -> list[Value]:
        track, (low, high) = self.track, self.limits
        marks = (min(max(each, low), high) for each in (low, high, *named))
        places = (round((each - low) / float(track.step)) for each in marks)
        near = {place + way for place in places for way in (-1, 0, 1)}
        return [track.stop(each) for each in sorted(near) if 0 <= each <= track.steps]

    def in_codebook(self) -> str:
        along = " | ".join(filter(None, self.labels or [self.low, self.high]))
        slider = f"a slider {range_in_words(*self.limits)} in steps of {self.track.written[2]}"
        return f"{slider}: {along}" if along else slider

    def in_methods(self) -> str:
        return f"A slider from {self._ends_in_methods()}"

    @property
    def limits(self) -> tuple[float, float]:
        return self.min or 0.0, 100.0 if self.max is None else self.max

    @property
    def track(self) -> Track:
        step = 1 if self.step is None else self.step
        return Track(*(Decimal(str(number)) for number in (*self.limits, step)))
