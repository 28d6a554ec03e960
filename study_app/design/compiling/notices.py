"""Reads [design.notices], and refuses what a study could not tell or show its participants."""

import inspect
import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import UNSET

from drizzle.files import excerpt
from study_app.design.factors import (
    FACTORS,
    OTHERS,
    SETTINGS,
    Vocabulary,
    level_key,
    show_condition,
)
from study_app.design.plan import Plan
from study_app.design.reading.markdown import checked_markdown
from study_app.design.reading.problems import Problem, at, report
from study_app.design.reading.values import dotted_items, one_of, show, wrong
from study_app.design.settings import GAME, TIMES, DesignTable
from study_app.design.treatment import FACTOR_NAME, Level
from study_app.errors import StudyError

_KEY = "design.notices"


def with_new_names(words: Mapping[str, Vocabulary], design: DesignTable) -> dict[str, Vocabulary]:
    """Each game's factors, and those with notices that mean nothing to us or to any of the games."""
    known = {GAME, TIMES, *FACTORS, *OTHERS, *(name for e in words.values() for name in e.types)}
    new: dict[str, Any] = dict.fromkeys(sorted(design.noticed - known), Level)
    for name in new:
        if not FACTOR_NAME.fullmatch(name):
            raise Problem(
                _KEY,
                f"A factor's name cannot be {excerpt(show(name))}. It must be letters, digits and _.",
            )
    return {game: each._replace(types=each.types | new) for game, each in words.items()}


def read_notices(design: DesignTable, players: int) -> None:
    """Leaves each factor's texts under the `level_key` of its levels, in the order of those."""
    read: dict[str, dict[str, str]] = {}
    for typed, table in (design.notices or {}).items():
        name = typed.strip().lower()
        with at(f"{_KEY}.{name}"):
            if name in read:
                raise StudyError(f"[{_KEY}.{name}] is given twice.")
            read[name] = _read_texts(f"{_KEY}.{name}", table, _levels(design, name, players))
    design.notices = read or UNSET


def _levels(design: DesignTable, name: str, players: int) -> dict[str, Level]:
    """By their keys. In a party, each seat may also meet the levels of the others."""
    if name not in design.factors:
        raise StudyError(
            f"[{_KEY}.{excerpt(name)}] is for a factor that the study lacks. List its levels under "
            f"[design.factors], or name {one_of(design.factors)}."
        )
    if design.staircase and design.staircase.factor == name:
        raise StudyError(
            f"{name} is the staircase's factor, so its notices would give the answers away."
        )
    own = OTHERS.get(name, name)
    has_sides = players > 1 and own in SETTINGS
    levels = design.levels_in_any_seat(own) if has_sides else design.factors[name]
    if len(keyed := {level_key(each): each for each in levels}) < len(levels):
        raise StudyError(f"{name} has two levels that read alike, so a notice could be either's.")
    return keyed


def _read_texts(key: str, table: object, levels: Mapping[str, Level]) -> dict[str, str]:
    if not isinstance(table, Mapping):
        raise wrong(key, table, f"a table with a text for each level, begun by the line [{key}]")
    texts: dict[str, str] = {}
    for typed, text in dotted_items(table):
        level, path = level_key(typed), f"{key}.{excerpt(typed)}"
        if level not in levels:
            message = f"{path} is for no level of that factor. Use {one_of(levels.values())}."
            report(Problem(path, message))
        elif level in texts:
            raise StudyError(f"{path} is given twice.")
        elif not isinstance(text, str):
            raise wrong(path, text, 'a text in quotes, or "" for no notice')
        elif re.fullmatch(r"\S+\.(md|txt)", text.strip()):
            raise wrong(
                path, text, "the text itself, and not a file. Put a long one in triple quotes"
            )
        else:
            # Markdown would show a text that is indented under its key as code.
            texts[level] = checked_markdown(path, inspect.cleandoc(text))
    if missing := [show(each) for level, each in levels.items() if level not in texts]:
        raise StudyError(
            f'[{key}] has no text for {" or ".join(missing)}. Give each level one, or "" for no notice.'
        )
    if not any(texts.values()):
        raise StudyError(f"[{key}] would show nothing, because all its texts are empty.")
    return {level: texts[level] for level in levels}


def ping_problems(plan: Plan) -> Iterator[Problem]:
    for condition, treatment in zip(plan.conditions, plan.treatments, strict=True):
        if treatment.told.shown_ping_ms and treatment.compensation.latency_exposure:
            yield Problem(
                plan.design.key_of("shown_ping_ms"),
                f"With {show_condition(condition)}, a player would see two pings, because "
                "latency_exposure shows the measured one. Take one of them out, or list "
                "[[design.conditions]] that never have both.",
            )
            return
