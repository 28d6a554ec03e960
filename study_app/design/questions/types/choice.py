from random import Random

from study_app.design.questions.question import Expected, Question, Value, among
from study_app.design.reading.problems import Problem
from study_app.design.reading.values import one_of, wrong
from study_app.design.wording.words import _


class ChoiceQuestion(Question, kw_only=True):
    type: str = "choice"
    keys = ("choices",)
    is_closed = True

    def check(self, key: str) -> None:
        if not 2 <= len(set(self.choices)) == len(self.choices):
            raise wrong(f"{key}.choices", self.choices, "a list of two or more different choices")

    def expected(self, key: str) -> Expected:
        first, *others = self._expected_choices(key)
        if others:
            raise wrong(key, self.expect, one_of(self.choices))
        return first

    def _expected_choices(self, key: str) -> list[str]:
        listed = self.expect if isinstance(self.expect, list) else [self.expect]
        named = {among(str(each), self.choices) for each in listed}
        if not named or None in named:
            raise wrong(key, self.expect, one_of(self.choices))
        return [choice for choice in self.choices if choice in named]

    def read(self, posted: list[str]) -> Value:
        return posted[0]

    def any_answer(self, random: Random) -> Value:
        return random.choice(self.choices)

    def in_codebook(self) -> str:
        return f"one of: {' | '.join(self.choices)}"

    def in_methods(self) -> str:
        return ", ".join(f"“{each}”" for each in self.choices)

    @property
    def options(self) -> list[str]:
        return self.choices

    @property
    def no_and_yes(self) -> tuple[str, str] | None:
        """Of two choices that are not no and then yes, the first counts as yes."""
        if len(self.choices) != 2:
            return None
        first, second = self.choices
        return (first, second) if first.casefold() in ("no", "nein", "否") else (second, first)

    @property
    def value_labels(self) -> dict[object, str]:
        return {each: each for each in self.choices}


class MultipleQuestion(ChoiceQuestion, kw_only=True):
    type: str = "multiple"
    no_and_yes = None

    def check(self, key: str) -> None:
        super().check(key)
        if any(";" in choice for choice in self.choices):
            raise Problem(
                f"{key}.choices",
                "a choice cannot hold a semicolon, which separates them in exports.",
            )

    def expected(self, key: str) -> list[str]:
        return self._expected_choices(key)

    def read(self, posted: list[str]) -> list[str]:
        return [choice for choice in self.choices if choice in posted]

    def any_answer(self, random: Random) -> list[str]:
        return [random.choice(self.choices)]

    def in_codebook(self) -> str:
        return f"any of, separated by semicolons: {' | '.join(self.choices)}"

    def in_methods(self) -> str:
        return f"Any of {super().in_methods()}"

    def answers_in(self, cell: str) -> list[str]:
        return cell.split(";")

    @property
    def hint(self) -> str:
        return _("Choose all that apply.")

    @property
    def value_labels(self) -> dict[object, str]:
        return {}
