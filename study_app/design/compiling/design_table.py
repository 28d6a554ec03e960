"""Reads the [design] table: its factors, listed conditions or staircase, groups and blocks."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import Any

from msgspec import inspect

from study_app.design.factors import Condition, Vocabulary
from study_app.design.orders import ORDERS
from study_app.design.orders.staircase import Staircase, levels_of
from study_app.design.reading.values import choose, one_of, read_table, read_value, show, wrong
from study_app.design.schedule import sessions_each
from study_app.design.settings import GAME, TIMES, DesignTable, StaircaseTable
from study_app.design.treatment import Level
from study_app.errors import StudyError

MAX_CONDITIONS = 200
MAX_TIMES = 100
MAX_SESSIONS = 1000  # for one participant. Every page reads all of theirs.
MAX_STEPS = 500  # of a staircase


def read_design(
    design: DesignTable, has_factors: bool, words: Mapping[str, Vocabulary], by_game: bool
) -> None:
    """Checks and completes the table in place. `words` has each game's, by the game's name."""
    design.order = choose("design.order", design.order, ORDERS)
    types = {name: kind for each in words.values() for name, kind in each.types.items()}
    # Where games give one option different types, only whole numbers suit them all.
    types |= {
        name: kind
        for each in words.values()
        for name, kind in each.types.items()
        if isinstance(_plain(kind), inspect.IntType)
    }
    types |= {GAME: str} if by_game else {}
    if design.conditions:
        if has_factors or design.staircase:
            other = "design.factors" if has_factors else "design.staircase"
            raise StudyError(f"[[design.conditions]] takes the place of [{other}]. Keep only one.")
        _read_conditions(design, types, words, by_game)
    elif has_factors or not design.staircase:
        design.factors = _read_factors(design.factors, types)
    else:
        design.factors = {}
    if design.staircase:
        _read_staircase(design, design.staircase, types)
    elif design.order == Staircase.name:
        raise StudyError('design.order = "staircase" needs a [design.staircase] table.')
    if not design.conditions:
        _require_shared(design, words)
    design.between = [_varied("design.between", name, design) for name in design.between]
    design.between = sorted(set(design.between))  # Their order in the file means nothing.
    design.block_by = design.block_by and _varied("design.block_by", design.block_by, design)
    _check_combination(design)


def check_length(design: DesignTable, running: DesignTable | None) -> None:
    """A study that people have enrolled in may stay as long as it is."""
    count = sessions_each(design)
    if count > max(MAX_SESSIONS, sessions_each(running) if running else 0):
        raise StudyError(
            f"The conditions and design.repetitions give a participant {count:,} sessions. "
            f"The most is {MAX_SESSIONS:,}. For more games in each session, use design.trials."
        )


def _read_factors(raw: dict[str, Any], types: dict[str, Any]) -> dict[str, list[Level]]:
    factors = {}
    for name, typed in read_table("design.factors", raw, types).items():
        key = f"design.factors.{name}"
        listed = typed if isinstance(typed, list) else [typed]
        if len(listed) > MAX_CONDITIONS:
            raise StudyError(
                f"{key} makes {len(listed)} conditions by itself. The most is {MAX_CONDITIONS}."
            )
        levels = [read_value(key, level, types[name]) for level in listed]
        if not levels:
            raise wrong(key, typed, "a list with at least one level")
        for index, level in enumerate(levels):
            if level in levels[:index]:
                raise StudyError(f"{key} has the level {show(level)} twice. Give each level once.")
        factors[name] = levels
    if not factors:
        raise StudyError(f"[design.factors] is empty. Give it one of: {', '.join(types)}.")
    if (count := math.prod(map(len, factors.values()))) > MAX_CONDITIONS:
        raise StudyError(f"design.factors make {count} conditions. The most is {MAX_CONDITIONS}.")
    return factors


def _require_shared(design: DesignTable, words: Mapping[str, Vocabulary]) -> None:
    for name in design.factors.keys() - {GAME}:
        if lacking := [game for game, each in words.items() if name not in each.types]:
            raise StudyError(
                f"{lacking[0]} has no option {name}, so that cannot be crossed with the games. "
                "List the conditions in [[design.conditions]], or set it under [game]."
            )
        for (game, each), level in product(words.items(), design.factors[name]):
            read_value(f"In {game}, {name}", level, each.types[name])


def _read_conditions(
    design: DesignTable, types: dict[str, Any], words: Mapping[str, Vocabulary], by_game: bool
) -> None:
    """A factor that one condition gives and another leaves out is at its usual level there."""
    if (count := len(design.conditions)) > MAX_CONDITIONS:
        raise StudyError(f"There are {count} design.conditions. The most is {MAX_CONDITIONS}.")
    keys = [f"design.conditions[{number}]" for number in range(1, count + 1)]
    known = [*types, TIMES]
    tables = [read_table(*each, known) for each in zip(keys, design.conditions, strict=True)]
    names = list(dict.fromkeys(name for table in tables for name in table if name != TIMES))
    if not names:
        raise StudyError(f"design.conditions name no factor. Give them one of: {', '.join(types)}.")
    design.conditions = []
    for key, table in zip(keys, tables, strict=True):
        if by_game and GAME not in table:
            raise StudyError(f"{key} needs the key game, because other conditions have it.")
        game = read_value(f"{key}.game", table[GAME], str) if by_game else next(iter(words))
        own = words[game].types | ({GAME: str} if by_game else {})
        condition: Condition = {}
        for name in names:
            if name in table and name not in own:
                raise StudyError(f"{key}: {game} has no option {name}.")
            if name in table:
                condition[name] = read_value(f"{key}.{name}", table[name], own[name])
            elif name in words[game].settings:
                condition[name] = words[game].settings[name]
            elif name in own:
                raise StudyError(f"{key} needs the key {name}, because other conditions have it.")
        times = read_value(f"{key}.{TIMES}", table.get(TIMES, 1), int)
        if not 1 <= times <= MAX_TIMES:
            raise wrong(f"{key}.{TIMES}", times, f"a whole number from 1 to {MAX_TIMES}")
        design.conditions.append(condition | {TIMES: times})
    design.factors = {
        name: list(dict.fromkeys(each[name] for each in design.conditions if name in each))
        for name in names
    }


def _read_staircase(design: DesignTable, table: StaircaseTable, types: dict[str, Any]) -> None:
    numeric = [name for name, kind in types.items() if _is_number(kind)]
    name = table.factor = choose("design.staircase.factor", table.factor, numeric)
    if name in design.factors:
        raise StudyError(f"{name} is the staircase's factor. Take it out of [design.factors].")
    for key in ("start", "step", "reference"):
        value = getattr(table, key)
        if not math.isfinite(value):
            raise wrong(f"design.staircase.{key}", value, "a number")
        if key != "step":
            read_value(f"design.staircase.{key}", value, types[name])
    if table.step <= 0:
        raise wrong("design.staircase.step", table.step, "above 0")
    if not 2 <= (table.start - table.reference) / table.step <= MAX_STEPS:
        raise StudyError(
            f"design.staircase.start must be from 2 to {MAX_STEPS} steps above the reference."
        )
    if table.most <= table.reversals:
        raise StudyError("design.staircase.most must be above reversals, or nobody could finish.")
    try:
        levels = [read_value(name, level, types[name]) for level in levels_of(table)]
    except StudyError:
        raise wrong("design.staircase.step", table.step, f"a whole number, as {name} is") from None
    design.factors[name] = levels
    usual = DesignTable()
    design.order = usual.order if design.order == Staircase.name else design.order
    for key, why in _NOT_WITH_A_STAIRCASE.items():
        if getattr(design, key) != getattr(usual, key):
            raise StudyError(f"design.{key} cannot go with a staircase, because {why}.")
    design.order = Staircase.name


_NOT_WITH_A_STAIRCASE = {
    "order": "the answers choose each level",
    "repetitions": "it goes on until it has its reversals",
    "block_by": "each participant has one staircase",
    "trials": "a comparison is always two games",
    "rate": "it needs an answer to every comparison",
}


@lru_cache(maxsize=256)
def _plain(kind: Any) -> inspect.Type:
    info = inspect.type_info(kind)
    return info.type if isinstance(info, inspect.Metadata) else info


def _is_number(kind: Any) -> bool:
    info = _plain(kind)
    each: Sequence[inspect.Type] = info.types if isinstance(info, inspect.UnionType) else [info]
    return any(isinstance(one, inspect.IntType | inspect.FloatType) for one in each)


def _varied(key: str, typed: str, design: DesignTable) -> str:
    name = typed.lower()
    if name not in design.factors:
        raise wrong(key, typed, f"a factor of this study: {one_of(design.factors)}")
    if len(design.factors[name]) < 2:
        raise StudyError(f"{key} names {name}, which has only one level.")
    if any(name not in each for each in design.conditions):
        raise StudyError(f"{key} names {name}, which not every game has.")
    return name


def _check_combination(design: DesignTable) -> None:
    if design.block_by in design.between:
        raise StudyError(
            f"{design.block_by} is in design.between, so each participant gets one level of it. "
            "It cannot also be design.block_by."
        )
    if design.rest_seconds and not design.block_by:
        raise StudyError("design.rest_seconds is the pause between blocks. Set design.block_by.")
    if design.rest_seconds >= design.idle_minutes * 60:
        raise StudyError(
            "design.rest_seconds must be shorter than design.idle_minutes, or whoever rests would "
            "be taken to have left, and lose their place. Raise design.idle_minutes."
        )
    if not (stairs := design.staircase):
        return
    if stairs.factor in design.between:
        raise StudyError(f"{stairs.factor} is the staircase's factor, so it cannot be between.")
    for name, levels in design.factors.items():
        if len(levels) > 1 and name not in (stairs.factor, *design.between):
            raise StudyError(
                f"Each participant has one staircase, so they cannot get several levels of {name}. "
                "Give it one level, or name it in design.between."
            )
