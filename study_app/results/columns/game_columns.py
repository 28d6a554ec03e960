"""The columns of a study's factors and of its games' metrics."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from drizzle.browser_games import task_of
from study_app.design.factors import FACTORS, OTHERS, level_of
from study_app.design.kinds import kind_of
from study_app.design.plan import shared_plan
from study_app.design.questions.sets import STANDARD_NAMES
from study_app.design.settings import GAME
from study_app.design.study import Study
from study_app.design.treatment import Treatment
from study_app.results.columns import column as columns
from study_app.results.columns import design_columns, timelines
from study_app.results.columns.answer_columns import screening_columns
from study_app.results.columns.browser_columns import browser_columns, uses_frames
from study_app.results.columns.column import Cell, Column, ColumnType, Source
from study_app.results.columns.game_names import Names, as_json, told_apart
from study_app.results.columns.impairment_columns import impairment_columns
from study_app.results.columns.party_columns import party_columns
from study_app.results.columns.told_columns import ping_columns
from study_app.results.columns.visit_columns import visit_columns

_OTHERS = "other_metrics"
_LEVEL_TYPES: dict[type, ColumnType] = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
}


def attempt_columns(studies: Sequence[Study]) -> list[Column]:
    """What these studies measure of every game."""
    return [
        *columns.ABOUT_ATTEMPT,
        *impairment_columns(studies),
        *browser_columns(studies),
        *ping_columns(studies),
    ]


def _beside_ours(games: list[Column], studies: Sequence[Study], *more: str) -> list[Column]:
    """A game's columns, under the one name that each has in `sessions`, `trials` and `attempts`."""
    ours = [
        *(columns.PARTICIPANT, columns.POSITION, columns.KIND, columns.SCORE),
        *(columns.PLATFORM_IDS + columns.ABOUT_PARTICIPANT + columns.ABOUT_SESSION),
        *(columns.LAUNCH + columns.EXPOSURE + attempt_columns(studies)),
        *(design_columns.BLOCK, design_columns.TRIAL, *design_columns.group_columns(studies)),
        *screening_columns(studies),
    ]
    taken = {design_columns.POOL, _OTHERS, *STANDARD_NAMES, *more, *(each.name for each in ours)}
    taken.update(party_columns(studies).names, *(study.answer_names for study in studies))
    taken.update(visit_columns(studies).names)
    taken.update(each.name for each in games if each.name.startswith("q_"))
    return told_apart(games, taken)


def metric_columns(
    studies: Sequence[Study], stored: Iterable[dict[str, Any]], *taken: str
) -> list[Column]:
    """Those declared, and those that games of other kinds turned out to give."""
    described = {name: text for study in studies for name, text in study.metrics.items()}
    is_text = dict.fromkeys(described, False)
    names = Names()
    for metrics in stored:
        names.add_attempt(metrics.keys())
        for name, value in metrics.items():
            is_text[name] = is_text.get(name, False) or isinstance(value, str)
    factors = {each.factor: each.name for each in factor_columns(studies, *taken)}

    def column(name: str) -> Column:
        def value(source: Source) -> Cell:
            found = source.attempt.metrics.get(name) if source.attempt else None
            return str(found) if is_text[name] and found is not None else found

        title = f"{factors[name]}_measured" if name in factors else name
        kind: ColumnType = "string" if is_text[name] else "number"
        return Column(title, kind, described.get(name, "As the game gave it."), value, True)

    rest = names.crowded_out() - described.keys()
    others = Column(
        _OTHERS,
        "string",
        "As JSON, the metrics that are too many and too rare to have columns.",
        lambda s: as_json(s.attempt.metrics, rest) if s.attempt else None,
        from_game=True,
    )
    kept = [column(name) for name in is_text if name not in rest]
    return _beside_ours(kept, studies, *factors.values(), *taken) + [others] * bool(rest)


def _level_type(levels: Iterable[Cell]) -> ColumnType:
    types = {_LEVEL_TYPES[type(level)] for level in levels}
    return (
        types.pop() if len(types) == 1 else "number" if types <= {"integer", "number"} else "string"
    )


def _meaning(factor: str, treatment: Treatment, study: Study) -> str:
    if factor == GAME and study.game_levels:
        return "The game that was played."
    if factor in shared_plan(study).other_factors:
        whose = {1: "the bot", 2: "the other player"}.get(
            study.players, "the seats that unlike_seats counts"
        )
        own = OTHERS[factor]
        return f"The {own} of {whose}: {FACTORS[own].description}"
    if facts := task_of(treatment.game.name).option_facts.get(factor):
        return facts.meaning
    if factor in dict(treatment.told.levels):
        return "Which notice was shown before the session. It changed nothing else."
    is_ours = factor in FACTORS and factor not in treatment.game.options
    return FACTORS[factor].description if is_ours else kind_of(treatment).option_meaning


def factor_columns(studies: Sequence[Study], *taken: str) -> list[Column]:
    """The paper's two factors, and every other that any of these studies sets.

    `taken` names the columns of ours that the studies alone do not tell of, such as the site.
    """

    def column(name: str) -> Column:
        setting = [each for each in studies if name in each.settings.design.factors]
        met = [(t, study) for study in setting or studies for t in shared_plan(study).treatments]
        levels = [level for each in setting for level in shared_plan(each).levels[name]]
        return Column(
            name,
            _level_type(levels or [level_of(treatment, name) for treatment, _ in met]),
            " / ".join(dict.fromkeys(_meaning(name, *each) for each in met)),
            lambda s: level_of(s.treatment, name) if setting or columns.is_ours(s) else None,
            factor=name,
        )

    varied = [name for study in studies for name in study.settings.design.factors]
    varied += ["cursor"] * any(study.delayed_cursors for study in studies)
    names = dict.fromkeys(["latency_ms", "time_warp", *varied])
    return _beside_ours([column(name) for name in names], studies, *taken)


def timeline_factors(studies: Sequence[Study]) -> list[Column]:
    """The factors, under the one name that each has in `inputs` and `events`."""
    in_browser = [each.name for each in timelines.BROWSER_INPUT] * uses_frames(studies)
    return told_apart(factor_columns(studies), [*timelines.NAMES, *in_browser])


def renaming_notes(study: Study) -> Iterator[str]:
    """For `check`: the options and declared metrics that are exported under another name."""
    for usual, timed in zip(factor_columns([study]), timeline_factors([study]), strict=True):
        if timed.name != usual.factor:
            where = " in the tables inputs and events" * (usual.name == usual.factor)
            yield f"The option {usual.factor} is exported as {timed.name}{where}: its name is taken."
    for name, column in zip(study.metrics, metric_columns([study], []), strict=True):
        if column.name != name:
            yield f"The metric {name} is exported as {column.name}: its name is taken."
