"""From the study file's [questions] table to the questions of each stage. Bad ones are refused."""

import math
import re

from msgspec import structs

from study_app.design.questions.question import (
    STAGES,
    STANDARD,
    STANDARD_NAMES,
    Expected,
    Question,
    QuestionsTable,
    Stage,
)
from study_app.design.questions.sets import READY_SETS
from study_app.design.reading.values import one_of, wrong
from study_app.errors import StudyError

_MAX_POINTS = 21
_MAX_STEPS = 100_000
_KEYS_BY_TYPE = {
    "scale": ("min", "max", "low", "high", "labels"),
    "slider": ("min", "max", "step", "low", "high", "labels"),
    "choice": ("choices",),
    "multiple": ("choices",),
    "number": ("min", "max"),
    "text": (),
}


def resolve_questions(table: QuestionsTable) -> dict[Stage, list[Question]]:
    """Each stage's standard questions, then its own, whose names get the prefix `q_`."""
    kept = dict.fromkeys(name.lower() for name in table.standard)
    for name in kept:
        if name not in (known := [*STANDARD_NAMES, *READY_SETS]):
            raise wrong("An item of questions.standard", name, one_of(known))
    resolved = {
        stage: [each for each in STANDARD.get(stage, ()) if each.name in kept] for stage in STAGES
    }
    resolved["session"] += [each for name in kept for each in READY_SETS.get(name, ())]
    taken = {each.name for asked in resolved.values() for each in asked}
    for stage in STAGES:
        for number, question in enumerate(getattr(table, stage), 1):
            key = f"questions.{stage}[{number}]"
            name = column_name(key, question.name, "q_")
            _check(key, question)
            if name in taken:
                raise StudyError(f"{key}: another question is named {question.name} too.")
            taken.add(name)
            expect = _expected(f"{key}.expect", question) if question.is_check else ""
            resolved[stage].append(structs.replace(question, name=name, expect=expect))
    return resolved


def column_name(key: str, name: str, prefix: str) -> str:
    """The column of something that the researcher has named."""
    if not re.fullmatch(r"[A-Za-z]\w{0,39}", name, re.ASCII):
        raise wrong(f"{key}.name", name, "a column's name: letters, digits and _")
    return prefix + name.lower().removeprefix(prefix)


def _check(key: str, question: Question) -> None:
    for other in ("choices", "min", "max", "step", "low", "high", "labels"):
        if (
            getattr(question, other) not in (None, "", [])
            and other not in _KEYS_BY_TYPE[question.type]
        ):
            raise StudyError(f"{key} is a {question.type} question, which takes no {other}.")
    for limit in ("min", "max", "step"):
        value, whole = getattr(question, limit), question.type == "scale"
        if value is not None and not (math.isfinite(value) and (value.is_integer() or not whole)):
            raise wrong(f"{key}.{limit}", value, "a whole number" if whole else "a number")
    if question.type == "scale":
        _check_scale(key, question)
    if question.type == "slider":
        _check_slider(key, question)
    if question.min is not None and question.max is not None and question.min > question.max:
        raise StudyError(f"{key}: min is above max.")
    choices = question.choices
    if "choices" in _KEYS_BY_TYPE[question.type] and not 2 <= len(set(choices)) == len(choices):
        raise wrong(f"{key}.choices", choices, "a list of two or more different choices")
    if question.type == "multiple" and any(";" in choice for choice in choices):
        raise StudyError(
            f"{key}: a choice cannot hold a semicolon, which separates them in exports."
        )


def _check_scale(key: str, question: Question) -> None:
    points = question.points
    if not 1 < (count := points.stop - points.start) <= _MAX_POINTS:
        raise StudyError(f"{key}: from min to max, a scale has 2 to {_MAX_POINTS} points.")
    if question.labels and len(question.labels) != count:
        raise StudyError(
            f"{key} has {len(question.labels)} labels for the {count} points from {points[0]} to "
            f"{points[-1]}. Give one label for each point, or change min or max."
        )


def _check_slider(key: str, question: Question) -> None:
    track = question.track
    if track.low >= track.high:
        raise StudyError(f"{key}: a slider's min must be below its max.")
    if track.step <= 0 or not 1 <= track.steps <= _MAX_STEPS or track.steps % 1:
        allowed = f"a number that divides the way from min to max into 1 to {_MAX_STEPS} steps"
        raise wrong(f"{key}.step", float(track.step), allowed)
    if question.labels and (question.low or question.high):
        raise StudyError(f"{key}: give a slider either labels, or low and high.")
    if question.labels and not 2 <= len(question.labels) <= 7:
        raise wrong(f"{key}.labels", question.labels, "a list of 2 to 7 words")


def _expected(key: str, question: Question) -> Expected:
    """The right answer as it would be stored. One that nobody could give would flag everyone."""
    given = question.expect
    if question.type in ("choice", "multiple"):
        listed = given if isinstance(given, list) else [given]
        named = {_among(str(each), question.choices) for each in listed}
        found = [choice for choice in question.choices if choice in named]
        if not found or None in named or (question.type == "choice" and len(found) > 1):
            raise wrong(key, given, one_of(question.choices))
        return found if question.type == "multiple" else found[0]
    if question.type == "text":
        if isinstance(given, list | bool) or not str(given).strip():
            raise wrong(key, given, "some text in quotes")
        return str(given).strip()
    if (
        question.type == "scale"
        and isinstance(given, str)
        and (label := _among(given, question.labels))
    ):
        return question.points[question.labels.index(label)]
    try:
        number = float(str(given))
    except ValueError:
        number = math.nan
    low, high = question.limits
    if not (
        math.isfinite(number)
        and (low is None or low <= number)
        and (high is None or number <= high)
        and (question.type == "number" or question.track.stop_at(number) is not None)
    ):
        raise wrong(key, given, f"a number that is a possible answer to this {question.type}")
    return int(number) if number.is_integer() else number


def _among(typed: str, options: list[str]) -> str | None:
    alike = (each for each in options if each.casefold() == typed.strip().casefold())
    return typed if typed in options else next(alike, None)
