"""The columns of a study's factors and of its games' metrics."""

from collections.abc import Iterable, Sequence
from typing import Any

from study_app.design.factors import FACTORS, RESERVED_NAMES, level_of
from study_app.design.kinds.external import network_factors
from study_app.design.questions.question import STANDARD_NAMES
from study_app.design.settings import GAME
from study_app.design.study import Study
from study_app.design.treatment import Level
from study_app.results.columns.column import (
    ABOUT_ATTEMPT,
    ABOUT_PARTICIPANT,
    ABOUT_SESSION,
    EXPOSURE,
    KIND,
    LAUNCH,
    PARTICIPANT,
    PLATFORM_IDS,
    POSITION,
    SCORE,
    Cell,
    Column,
    ColumnType,
    Source,
)
from study_app.results.columns.game_names import Names, as_json

_LEVEL_TYPES: dict[type, ColumnType] = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
}


_TAKEN = {
    column.name
    for column in (
        PARTICIPANT,
        POSITION,
        KIND,
        *PLATFORM_IDS,
        SCORE,
        *EXPOSURE,
        *LAUNCH,
        *ABOUT_SESSION,
        *ABOUT_ATTEMPT,
        *ABOUT_PARTICIPANT,
    )
    if not column.gives_way
}.union(STANDARD_NAMES)


def own_name(name: str) -> str:
    """The column of a game's option or metric, which must not take one of ours."""
    return f"game_{name}" if name in _TAKEN or name.startswith("q_") else name


def metric_columns(studies: Sequence[Study], stored: Iterable[dict[str, Any]]) -> list[Column]:
    """Those declared, and those that games of other kinds turned out to give."""
    described = {name: text for study in studies for name, text in study.metrics.items()}
    is_text = dict.fromkeys(described, False)
    names = Names()
    for metrics in stored:
        names.add_attempt(metrics.keys())
        for name, value in metrics.items():
            is_text[name] = is_text.get(name, False) or isinstance(value, str)
    taken = {column.name for column in factor_columns(studies)}
    taken.update(*(study.answer_names for study in studies))

    def column(name: str) -> Column:
        def value(source: Source) -> Cell:
            found = source.attempt.metrics.get(name) if source.attempt else None
            return str(found) if is_text[name] and found is not None else found

        title = own_name(name) + "_measured" * (own_name(name) in taken)
        kind: ColumnType = "string" if is_text[name] else "number"
        return Column(title, kind, described.get(name, "As the game gave it."), value, True)

    rest = names.crowded_out() - described.keys()
    others = Column(
        "other_metrics",
        "string",
        "As JSON, the metrics that are too many and too rare to have columns.",
        lambda s: as_json(s.attempt.metrics, rest) if s.attempt else None,
        from_game=True,
        gives_way=True,
    )
    return [column(name) for name in is_text if name not in rest] + [others] * bool(rest)


def _level_type(levels: Iterable[Level]) -> ColumnType:
    types = {_LEVEL_TYPES[type(level)] for level in levels}
    return (
        types.pop() if len(types) == 1 else "number" if types <= {"integer", "number"} else "string"
    )


def factor_columns(studies: Sequence[Study]) -> list[Column]:
    """The paper's two factors, and every other that any of these studies sets."""

    def column(name: str) -> Column:
        levels = [level for s in studies for level in s.settings.design.factors.get(name, ())]
        settings = [s.settings for s in studies if name in s.settings.design.factors]
        is_own = any(
            name not in network_factors(each.external)
            if each.external
            else name in each.game.options
            for each in settings
        )
        is_ours = not is_own or (name in RESERVED_NAMES and any(each.external for each in settings))
        known = FACTORS.get(name) if is_ours else None
        is_game = name == GAME and any(study.game_levels for study in studies)
        unknown = "The game that was played." if is_game else "An option of the game, as a factor."
        return Column(
            own_name(name),
            _level_type(levels or [FACTORS[name].default]),
            known.description if known else unknown,
            lambda s: level_of(s.treatment, name),
        )

    varied = [name for study in studies for name in study.settings.design.factors]
    varied += ["cursor"] * any(study.delayed_cursors for study in studies)
    return [column(name) for name in dict.fromkeys(["latency_ms", "time_warp", *varied])]
