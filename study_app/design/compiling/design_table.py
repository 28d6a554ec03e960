"""Reads the [design] table: its factors, listed conditions or staircase, groups and blocks."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Annotated, Any

from msgspec import UNSET, Meta, inspect

from study_app.design.factors import Condition, Vocabulary
from study_app.design.orders import ORDERS
from study_app.design.orders.staircase import Staircase, levels_of
from study_app.design.reading.problems import Problem, are_sound, at, report
from study_app.design.reading.values import choose, one_of, read_table, read_value, show, wrong
from study_app.design.schedule import sessions_each
from study_app.design.settings import GAME, LEVEL_KEYS, TIMES, DesignTable, StaircaseTable
from study_app.design.treatment import Level
from study_app.errors import StudyError

MAX_CONDITIONS = 200
MAX_SESSIONS = 1000  # for one participant. Every page reads all of theirs.
MAX_STEPS = 500  # of a staircase
_Times = Annotated[int, Meta(ge=1, le=100)]


def read_design(
    design: DesignTable, has_factors: bool, words: Mapping[str, Vocabulary], by_game: bool
) -> None:
    """Checks and completes the table in place. `words` has each game's, by the game's name."""
    # A default that is written out makes no other version of the study.
    design.visits = UNSET if design.visits == 1 else design.visits
    design.visit_gap_hours = design.visit_gap_hours or UNSET
    with at("design.order"):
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
    if not are_sound(*LEVEL_KEYS):
        return
    if design.conditions:
        if has_factors or design.staircase:
            other = "design.factors" if has_factors else "design.staircase"
            raise Problem(
                "design.conditions",
                f"[[design.conditions]] takes the place of [{other}]. Keep only one.",
            )
        with at("design.conditions"):
            _read_conditions(design, types, words, by_game)
    else:
        is_only_stairs = design.staircase and not has_factors
        design.factors = {} if is_only_stairs else _read_factors(design.factors, types)
        for each in words.values():
            for own in each.own_sides(design.factors):
                design.factors.setdefault(own, [each.settings[own]])
    if design.staircase:
        with at("design.staircase"):
            _read_staircase(design, design.staircase, types)
    elif design.order == Staircase.name:
        raise Problem(
            "design.order", 'design.order = "staircase" needs a [design.staircase] table.'
        )
    if not design.conditions:
        _require_shared(design, words)
    if are_sound(*LEVEL_KEYS):
        _read_groups_and_blocks(design)
    _check_rest(design)


def _read_groups_and_blocks(design: DesignTable) -> None:
    with at("design.between"):
        named = {_varied("design.between", each, design) for each in design.between}
        design.between = sorted(named)  # Their order in the file means nothing.
    with at("design.block_by"):
        design.block_by = design.block_by and _varied("design.block_by", design.block_by, design)
    if design.block_by and design.block_by in design.between:
        message = (
            f"{design.block_by} is in design.between, so each participant gets one level of it. "
            "It cannot also be design.block_by."
        )
        report(Problem("design.block_by", message))
    if not (stairs := design.staircase):
        return
    if stairs.factor in design.between:
        raise Problem(
            "design.between", f"{stairs.factor} is the staircase's factor, so it cannot be between."
        )
    for name, levels in design.factors.items():
        if len(levels) > 1 and name not in (stairs.factor, *design.between):
            message = (
                f"Each participant has one staircase, so they cannot get several levels of {name}. "
                "Give it one level, or name it in design.between."
            )
            report(Problem(design.key_of(name), message, ["design.between"]))


def _check_rest(design: DesignTable) -> None:
    if design.rest_seconds and not design.block_by:
        message = "design.rest_seconds is the pause between blocks. Set design.block_by."
        report(Problem("design.rest_seconds", message, ["design.block_by"]))
    if design.rest_seconds >= design.idle_minutes * 60:
        message = (
            "design.rest_seconds must be shorter than design.idle_minutes, or whoever rests would "
            "be taken to have left, and lose their place. Raise design.idle_minutes."
        )
        report(Problem("design.rest_seconds", message, ["design.idle_minutes"]))


def check_length(design: DesignTable, running: DesignTable | None) -> None:
    """A study that people have enrolled in may stay as long as it is."""
    count = sessions_each(design)
    if count > max(MAX_SESSIONS, sessions_each(running) if running else 0):
        raise Problem(
            "design.repetitions",
            f"The conditions and design.repetitions give a participant {count:,} sessions. "
            f"The most is {MAX_SESSIONS:,}. For more games in each session, use design.trials.",
        )


def _read_factors(raw: dict[str, Any], types: dict[str, Any]) -> dict[str, list[Level]]:
    factors = {}
    hint = "A factor that only tells participants something needs texts in [design.notices.NAME]."
    for name, typed in read_table("design.factors", raw, types, hint).items():
        key = f"design.factors.{name}"
        with at(key):
            factors[name] = _read_levels(key, typed, types[name])
    if not factors:
        raise Problem(
            "design.factors", f"[design.factors] is empty. Give it one of: {', '.join(types)}."
        )
    if (count := math.prod(map(len, factors.values()))) > MAX_CONDITIONS:
        raise Problem(
            "design.factors",
            f"design.factors make {count} conditions. The most is {MAX_CONDITIONS}.",
        )
    return factors


def _read_levels(key: str, typed: object, kind: Any) -> list[Level]:
    listed = typed if isinstance(typed, list) else [typed]
    if len(listed) > MAX_CONDITIONS:
        raise StudyError(
            f"{key} makes {len(listed)} conditions by itself. The most is {MAX_CONDITIONS}."
        )
    levels = [read_value(key, level, kind) for level in listed]
    if not levels:
        raise wrong(key, typed, "a list with at least one level")
    for index, level in enumerate(levels):
        if level in levels[:index]:
            raise StudyError(f"{key} has the level {show(level)} twice. Give each level once.")
    return levels


def _require_shared(design: DesignTable, words: Mapping[str, Vocabulary]) -> None:
    for name in sorted(design.factors.keys() - {GAME}):
        key = design.key_of(name)
        for game, each in words.items():
            if name not in each.types:
                raise Problem(
                    key,
                    f"{game} has no option {name}, so that cannot be crossed with the games. "
                    "List the conditions in [[design.conditions]], or set it under [game].",
                )
            try:
                for level in design.factors[name]:
                    read_value(name, level, each.types[name])
            except Problem as error:
                raise Problem(key, f"In {game}, {error}") from None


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
    own_sides = [own for each in words.values() for own in each.own_sides(names)]
    names = list(dict.fromkeys([*(own for own in own_sides if own not in names), *names]))
    if not names:
        raise StudyError(f"design.conditions name no factor. Give them one of: {', '.join(types)}.")
    design.conditions = []
    for key, table in zip(keys, tables, strict=True):
        with at(key):
            design.conditions.append(_read_condition(key, table, names, words, by_game))
    design.factors = {
        name: list(dict.fromkeys(each[name] for each in design.conditions if name in each))
        for name in names
    }


def _read_condition(
    key: str,
    table: dict[str, Any],
    names: list[str],
    words: Mapping[str, Vocabulary],
    by_game: bool,
) -> Condition:
    if by_game and GAME not in table:
        raise StudyError(f"{key} needs the key game, because other conditions have it.")
    game = read_value(f"{key}.game", table[GAME], str) if by_game else next(iter(words))
    own = words[game].types | ({GAME: str} if by_game else {})
    condition: Condition = {}
    for name in names:
        with at(f"{key}.{name}"):
            if name in table and name not in own:
                raise StudyError(f"{game} has no option {name}.")
            if name in table:
                condition[name] = read_value(f"{key}.{name}", table[name], own[name])
            elif name in words[game].sides:
                mine = words[game].sides[name]
                level = table.get(mine, words[game].settings[mine])
                condition[name] = read_value(f"{key}.{mine}", level, own[name])
            elif name in words[game].settings:
                condition[name] = words[game].settings[name]
            elif name in own:
                raise StudyError(f"{key} needs the key {name}, because other conditions have it.")
    return condition | {TIMES: read_value(f"{key}.{TIMES}", table.get(TIMES, 1), _Times)}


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
            report(
                Problem(f"design.{key}", f"design.{key} cannot go with a staircase, because {why}.")
            )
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
