"""Scored scales. A score is the mean of several answers. It is worked out when read, never stored."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from msgspec import structs

from study_app.design.questions.question import Question, Stage
from study_app.design.questions.rules import column_name
from study_app.design.questions.sets import READY_SCORES, QuestionsTable, ScoreTable
from study_app.design.questions.types.number import NumberQuestion
from study_app.design.reading.problems import are_sound, at
from study_app.design.reading.values import one_of, wrong
from study_app.design.wording.language import Language
from study_app.design.wording.numerals import in_full
from study_app.errors import StudyError


class ScoredScale(NumberQuestion, kw_only=True):
    """To exports and the report, a score is one more question, whose answer is a number.

    It holds its items' wordings, so scores are put together only where all of those agree.
    """

    items: list[Question]
    reverse: list[str]

    @property
    def parts(self) -> list[Question]:
        return self.items

    def put_into(self, language: Language) -> "ScoredScale":
        return structs.replace(self, items=[each.put_into(language) for each in self.items])

    def value(self, answers: Mapping[str, Any]) -> float | None:
        """None unless every item has an answer."""
        values = []
        for item in self.items:
            if (answer := answers.get(item.name)) is None:
                return None
            mirror = sum(limit or 0 for limit in item.limits)
            values.append(mirror - answer if item.name in self.reverse else answer)
        return fmean(values)


def scored_scales(scores: Sequence[ScoreTable], asked: Sequence[Question]) -> list[ScoredScale]:
    """Those of the scores whose items are among these questions."""
    by_name = {each.name: each for each in asked}
    scales = []
    for score in scores:
        if score.items[0] in by_name:
            names = sorted(score.items)
            parts = (name + " (reversed)" * (name in score.reverse) for name in names)
            scale = ScoredScale(
                name=score.name,
                text=f"The mean of {', '.join(parts)}. Empty unless all are answered.",
                items=[by_name[name].wording for name in names],
                reverse=sorted(score.reverse),
            )
            scales.append(scale)
    return scales


def resolve_scores(
    table: QuestionsTable,
    questions: Mapping[Stage, Sequence[Question]],
    in_use: Sequence[ScoredScale],
) -> list[ScoreTable]:
    """The study's scores, in which every name is that of a column.

    `in_use` are those of a running study, which keeps them whatever their items' ranges.
    """
    asked = {each.name: (stage, each) for stage in questions for each in questions[stage]}
    scores = [each for each in READY_SCORES if each.items[0] in asked]
    for number, score in enumerate(table.scores, 1):
        key = f"questions.scores[{number}]"
        if not are_sound(key):
            continue
        with at(key):
            name = column_name(key, score.name, "q_")
            if name in asked or any(each.name == name for each in scores):
                raise StudyError(f"{key}: a question or another score is named {score.name} too.")
            items = _columns(f"{key}.items", score.items, list(asked))
            if not items:
                raise wrong(f"{key}.items", items, "a list of questions' names")
            reverse = _columns(f"{key}.reverse", score.reverse, items)
            if len(stages := dict.fromkeys(f"questions.{asked[item][0]}" for item in items)) > 1:
                raise StudyError(
                    f"{key} has items from {' and '.join(stages)}. They must all be on one page."
                )
            for item in items:
                _check_item(key, asked[item][1], item in reverse)
            scores.append(structs.replace(score, name=name, items=items, reverse=reverse))
            [scale] = scored_scales(scores[-1:], [asked[item][1] for item in items])
            if _ranges(scale) not in map(_ranges, in_use):
                _require_one_range(key, scale)
    return scores


def _ranges(scale: ScoredScale) -> dict[str, str]:
    """By item, for those that have both ends."""
    ends = {each.name.removeprefix("q_"): each.limits for each in scale.items}
    return {
        name: f"from {in_full(low)} to {in_full(high)}"
        for name, (low, high) in ends.items()
        if low is not None and high is not None
    }


def _require_one_range(key: str, scale: ScoredScale) -> None:
    examples = {words: f"{name} runs {words}" for name, words in _ranges(scale).items()}
    if len(examples) > 1:
        raise StudyError(
            f"{key}: {', and '.join(examples.values())}. Give the items one min and max, or "
            "they would not count alike in their mean."
        )


def _columns(key: str, typed: list[str], known: list[str]) -> list[str]:
    """A name means the researcher's own question, or else the standard one."""
    found: list[str] = []
    for number, name in enumerate(typed, 1):
        column = next((each for each in (f"q_{name.lower()}", name.lower()) if each in known), None)
        if column is None:
            names = [each.removeprefix("q_") for each in known]
            raise wrong(f"{key}[{number}]", name, one_of(names) if names else "a question's name")
        if column in found:
            raise StudyError(f"{key} has {name} twice.")
        found.append(column)
    return found


def _check_item(key: str, item: Question, is_reversed: bool) -> None:
    name = item.name.removeprefix("q_")
    if not item.is_numeric:
        raise StudyError(
            f"{key}: {name} is a {item.type} question. An item must be a scale, a slider or a number."
        )
    if item.is_check:
        raise StudyError(f"{key}: {name} is an attention check, so it cannot be an item.")
    if is_reversed and None in item.limits:
        raise StudyError(f"{key}: {name} needs a min and a max to be reversed.")
