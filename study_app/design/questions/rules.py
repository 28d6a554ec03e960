"""From the study file's [questions] table to the questions of each stage. Bad ones are refused."""

import re

from msgspec import UNSET, structs

from study_app.design.questions.eligibility import screening, with_ready_screening
from study_app.design.questions.question import STAGES, Question, Stage
from study_app.design.questions.sets import (
    AGE_YEARS,
    READY_SETS,
    STANDARD,
    STANDARD_NAMES,
    QuestionsTable,
)
from study_app.design.questions.types import TYPES, typed
from study_app.design.reading.problems import Problem, are_sound, at, report
from study_app.design.reading.values import choose, wrong
from study_app.errors import StudyError

_KEYS_OF_SOME = dict.fromkeys(key for each in TYPES.values() for key in each.keys)


def resolve_questions(table: QuestionsTable) -> dict[Stage, list[Question]]:
    """Each stage's standard questions, then its own, whose names get the prefix `q_`."""
    kept = dict.fromkeys(name.lower() for name in table.standard)
    for number, name in enumerate(table.standard, 1):
        with at("questions.standard"):
            choose(
                f"questions.standard[{number}]",
                name,
                [*STANDARD_NAMES, AGE_YEARS.name, *READY_SETS],
            )
    resolved = {
        stage: [each for each in STANDARD.get(stage, ()) if each.name in kept] for stage in STAGES
    }
    resolved["session"] += [each for name in kept for each in READY_SETS.get(name, ())]
    resolved["before"] += [AGE_YEARS] * (AGE_YEARS.name in kept)
    if table.eligible is not UNSET:
        with at("questions.eligible"):
            resolved["before"] = with_ready_screening(resolved["before"], table.eligible)
    taken = {each.name for asked in resolved.values() for each in asked}
    for stage in STAGES:
        for number, written in enumerate(getattr(table, stage), 1):
            key = f"questions.{stage}[{number}]"
            with at(f"{key}.name"):
                name = column_name(key, written.name, "q_")
                if name in taken:
                    raise StudyError(f"another question is named {written.name} too.")
                taken.add(name)
            with at(key):
                question = _checked(key, written)
                if question.eligible is not UNSET and are_sound(key):
                    question = screening(f"{key}.eligible", stage, question, question.eligible)
                if are_sound(key):
                    resolved[stage].append(structs.replace(question, name=name))
    return resolved


def column_name(key: str, name: str, prefix: str) -> str:
    """The column of something that the researcher has named."""
    if not re.fullmatch(r"[A-Za-z]\w{0,39}", name, re.ASCII):
        raise wrong(f"{key}.name", name, "a column's name: letters, digits and _")
    return prefixed(name, prefix)


def prefixed(name: str, prefix: str) -> str:
    return prefix + name.lower().removeprefix(prefix)


def _checked(key: str, written: Question) -> Question:
    written.type = choose(f"{key}.type", written.type, TYPES)
    question, blank = typed(written), Question(name="", text="", type="")
    for other in _KEYS_OF_SOME:
        if other not in question.keys and getattr(question, other) != getattr(blank, other):
            message = f"{key} is a {question.type} question, which takes no {other}."
            report(Problem(f"{key}.{other}", message))
    if are_sound(*(f"{key}.{each}" for each in question.keys)):
        question.check(key)
        if question.is_check:
            question.expect = question.expected(f"{key}.expect")
    return question
