"""Factors, which are the fields of a treatment that a study can vary, and their levels."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from msgspec import inspect, structs

from drizzle.impairment import NOT_IN_PRACTICE, Impairment
from drizzle.local import LOCAL_IMPAIRMENTS
from drizzle.network import NETWORK_IMPAIRMENTS
from study_app.design.reading.values import SWITCH_WORDS
from study_app.design.settings import GAME
from study_app.design.treatment import Level, Treatment
from study_app.design.wording.numerals import in_full

Condition = dict[str, Level]
"""The researcher's name for a treatment: the level of each factor that the study file lists."""


class Factor(NamedTuple):
    part: str  # of the treatment
    type: Any
    default: Level
    description: str
    in_practice: bool  # whether the practice gets it, when the study gives it only one level


class Vocabulary(NamedTuple):
    """The factors that a study of one game can have."""

    types: dict[str, Any]
    settings: Mapping[str, Level]  # the level of each when it is not varied, if it has one
    sides: Mapping[str, str] = {}  # those of `OTHERS` that it can have

    def own_sides(self, names: Iterable[str]) -> list[str]:
        """The impairments whose `other_` factors are among these. A study then has them too."""
        return [self.sides[name] for name in names if name in self.sides]


def _declared() -> Iterator[tuple[str, Factor]]:
    for part in structs.fields(Treatment):
        if part.name == "game":  # A game's factors are its own options.
            continue
        for field in structs.fields(part.type):
            info = inspect.type_info(field.type)
            if isinstance(info, inspect.Metadata) and info.extra_json_schema:
                description = info.extra_json_schema["description"]
                in_practice = info.extra != NOT_IN_PRACTICE
                yield (
                    field.name,
                    Factor(part.name, field.type, field.default, description, in_practice),
                )


FACTORS = dict(_declared())
IMPAIRMENTS: list[Impairment[Any]] = [*LOCAL_IMPAIRMENTS, *NETWORK_IMPAIRMENTS]
SETTINGS = {name: setting for each in IMPAIRMENTS for name, setting in each.settings.items()}
"""What is declared of those factors that are impairments."""
OTHERS = {f"other_{name}": name for name in SETTINGS}
"""The factors that give the other seats of a match a level of their own, and the impairment of each."""


def level_of(treatment: Treatment, name: str) -> Level | None:
    """A game's own option comes first, so it keeps its meaning if we later take up its name."""
    if name in OTHERS and name not in treatment.game.options:
        return dict(treatment.company.levels).get(OTHERS[name], level_of(treatment, OTHERS[name]))
    if name in treatment.game.options or name not in FACTORS:
        other = treatment.game.name if name == GAME else dict(treatment.told.levels).get(name)
        return treatment.game.options.get(name, other)
    level: Level = getattr(getattr(treatment, FACTORS[name].part), name)
    return level


def with_levels(treatment: Treatment, levels: Condition) -> Treatment:
    for name, level in levels.items():
        if name in treatment.game.options:
            treatment = treatment.changing("game", options=treatment.game.options | {name: level})
        elif name in OTHERS:
            others = dict(treatment.company.levels) | {OTHERS[name]: level}
            treatment = treatment.changing("company", levels=tuple(sorted(others.items())))
        elif name not in FACTORS:
            told = dict(treatment.told.levels) | {name: level}
            treatment = treatment.changing("told", levels=tuple(sorted(told.items())))
        else:
            treatment = treatment.changing(FACTORS[name].part, **{name: level})
    return treatment


def distinct(conditions: Iterable[Condition]) -> list[Condition]:
    return list({frozenset(each.items()): each for each in conditions}.values())


def show_level(level: Level) -> str:
    return str(level).lower() if isinstance(level, bool) else str(level)


def level_key(level: object) -> str:
    """The same for every way to type a level."""
    text = str(level).strip().lower()
    return (
        in_full(float(text))
        if re.fullmatch(r"-?\d+(\.\d+)?(e-\d+)?", text)
        else show_level(SWITCH_WORDS.get(text, text))
    )


def show_condition(condition: Condition) -> str:
    return ", ".join(f"{name} = {show_level(level)}" for name, level in condition.items())
