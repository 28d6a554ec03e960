"""Some of a question's answers, as `eligible` and `show_if` name them: a list, or a range."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import structs

from study_app.design.questions.question import Question, Value
from study_app.design.reading.problems import Problem
from study_app.design.reading.values import MOST_VALUES, read_table, read_value, wrong
from study_app.design.wording.numerals import in_full
from study_app.design.wording.prose import either

Range = dict[str, float]  # `min`, `max` or both, which are themselves inside it
AnswerSet = list[Any] | Range


def read_set(key: str, raw: object, read: Callable[[str, Any], list[Any]]) -> AnswerSet:
    """`read` gives what one item of a list means. A list's only item needs no brackets."""
    if isinstance(raw, Mapping):
        return _read_range(key, raw)
    items = raw if isinstance(raw, list) else [raw]
    is_plain = all(isinstance(each, int | float | str) for each in items)
    if not (is_plain and 0 < len(items) <= MOST_VALUES):
        raise wrong(key, raw, 'a list of one value or more, such as ["Yes"]')
    return list(dict.fromkeys(value for each in items for value in read(key, each)))


def _read_range(key: str, raw: Mapping[str, object]) -> Range:
    table = read_table(key, raw, ("min", "max"))
    ends = {end: read_value(f"{key}.{end}", table[end], float) for end in sorted(table)[::-1]}
    if not ends or not all(map(math.isfinite, ends.values())):
        raise wrong(key, raw, "a range of numbers, such as {min = 18}")
    if ends.get("min", -math.inf) > ends.get("max", math.inf):
        raise Problem(key, f"{key} has a min that is above its max.")
    return ends


def read_answers(key: str, raw: object, question: Question) -> AnswerSet:
    """As answers are stored. One that nobody could give is refused."""

    def stored(key: str, typed: Any) -> list[Any]:
        answer = structs.replace(question, expect=typed).expected(key)
        return answer if isinstance(answer, list) else [answer]

    if isinstance(raw, Mapping) and not question.is_numeric:
        raise wrong(key, raw, f"a list of answers, because a {question.type} question has no range")
    return read_set(key, raw, stored)


def holds(values: AnswerSet, value: Any) -> bool:
    if isinstance(values, dict):
        return bool(values.get("min", -math.inf) <= value <= values.get("max", math.inf))
    return value in values


def _matches(question: Question, answer: Value, answers: AnswerSet) -> list[bool]:
    """For each box that is ticked, or else for the one answer. A skipped question has none."""
    if isinstance(answers, list) and not question.is_closed:
        answers, answer = list(map(_plain, answers)), answer and _plain(answer)
    given = answer if isinstance(answer, list) else [answer]
    return [holds(answers, each) for each in given if each is not None]


def _plain(text: object) -> str:
    return " ".join(str(text).casefold().split())


def has_any(question: Question, answer: Value, answers: AnswerSet) -> bool:
    return any(_matches(question, answer, answers))


def has_only(question: Question, answer: Value, answers: AnswerSet) -> bool:
    return all(_matches(question, answer, answers))


def telling_answers(question: Question, sets: Sequence[AnswerSet]) -> list[Value]:
    """A few possible answers. If any answer is inside or outside these sets, one of the few is."""
    if options := question.options:
        lists = [list(map(str, each)) for each in sets if each and isinstance(each, list)]
        return [question.read(each) for each in (*([one] for one in options), *lists, options)]
    named = [x for each in sets for x in (each.values() if isinstance(each, dict) else each)]
    return question.answers_round(named)


def in_words(values: AnswerSet) -> str:
    """What follows "is", for the researcher."""
    if isinstance(values, list):
        return either(map(_value_in_words, values))
    low, high = (in_full(values[end]) if end in values else "" for end in ("min", "max"))
    if low and high:
        return f"from {low} to {high}"
    return f"at least {low}" if low else f"at most {high}"


def _value_in_words(value: bool | float | str) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"“{value}”" if isinstance(value, str) else in_full(value)
