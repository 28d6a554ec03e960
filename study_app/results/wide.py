"""The table with one row for each participant, and a column for each outcome in each condition.

It is made from the exported sessions and participants, so an anonymous one lacks what they lack.
"""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from operator import itemgetter

from study_app.design.factors import show_level
from study_app.design.labels import Labels
from study_app.design.plan import shared_plan
from study_app.design.settings import VISIT
from study_app.design.study import Study
from study_app.design.treatment import Level
from study_app.results.columns.column import Cell, Column, Table
from study_app.results.spool import Spool
from study_app.workflow.playing.summary import mean_of

# These columns let `analyze` read the table back.
WITHIN_FACTORS, BETWEEN_FACTORS, SESSIONS = "within_factors", "between_factors", "sessions"
_LISTED = {
    WITHIN_FACTORS: "The factors that are in the columns' names, each in braces.",
    BETWEEN_FACTORS: "The factors that have a column each, each in braces.",
}
_COUNT = Column(SESSIONS, "integer", "", str)
_TALLY = "how many"  # what the sessions are counted under. No column has that name.

Place = tuple[Cell, ...]  # a level of each factor
Key = tuple[str, Place]  # a column of the sessions, at one place


def _joined(cells: list[Cell]) -> Cell:
    """The sessions of a repeated condition give the mean of their numbers, or all of their words."""
    given = [each for each in cells if each is not None and each != ""]
    if len(given) < 2:
        return next(iter(given), None)
    if all(isinstance(each, int | float) for each in given):
        return mean_of([each for each in given if isinstance(each, int | float)])
    return ";".join(dict.fromkeys(map(str, given)))


def wide_table(
    people: Table,
    sessions: Table,
    studies: Sequence[Study],
    labels: Labels,
    by_session: Collection[str],
    by_block: Collection[str],
) -> Table:
    """The last two name the sessions' columns that are spread over the conditions, and the blocks.

    Both tables have the participants in the same order.
    """
    designs, names = [each.settings.design for each in studies], sessions.names
    column_of = {each.factor: each.name for each in sessions.columns if each.factor}
    levels: dict[str, list[Level]] = defaultdict(list)
    plans = [shared_plan(each) for each in studies]
    for plan in plans:
        for factor, own in plan.levels.items():
            if name := column_of.get(factor):
                levels[name] += (each for each in own if each not in levels[name])
    between = [n for n in levels if all(n in map(column_of.get, p.between) for p in plans)]
    within = [name for name in levels if levels[name][1:] and name not in between]
    blocks = [n for n in within if any(n == column_of.get(each.block_by) for each in designs)]
    if (visits := max(each.visit_count for each in designs)) > 1:
        levels[VISIT] = list(range(1, visits + 1))
        within, blocks = [VISIT, *within], [VISIT, *blocks]
    on_stairs = all(each.staircase for each in designs)  # Its levels differ from person to person.
    spread = {
        name: blocks if name in by_block else within
        for name in names
        if name not in between and not on_stairs and (name in by_session or name in by_block)
    }
    everyone = Spool(_by_person(sessions, between, spread | {_TALLY: within}))
    is_repeated = False
    has_fraction: dict[str, dict[Place, bool]] = defaultdict(lambda: defaultdict(bool))
    for _, cells in everyone:
        for (name, place), cell in cells.items():
            has_fraction[name][place] |= isinstance(cell, float) and not cell.is_integer()
            is_repeated |= name == _TALLY and cell != 1
    columns, taken = list(people.columns), set(people.names)
    is_whole: dict[Key, bool] = {}  # of each added column, whether a mean of 3.0 is written as 3

    def add(column: Column, key: Key) -> None:
        while column.name in taken:
            column = column._replace(name=f"{column.name}_")
        taken.add(column.name)
        columns.append(column)
        is_whole[key] = key[0] in spread and column.type == "integer"

    for column in sessions.columns:
        if (name := column.name) in between:
            add(column, (name, ()))
        elif (factors := spread.get(name)) is not None:
            for place in sorted(has_fraction[name], key=lambda each: _rank(each, factors, levels)):
                at = dict(zip(factors, place, strict=True))
                add(_at(column, at, labels, is_mean=has_fraction[name][place]), (name, place))
    counted = has_fraction[_TALLY] if is_repeated and spread else {}
    for place in sorted(counted, key=lambda each: _rank(each, within, levels)):
        count = _at(_COUNT, dict(zip(within, place, strict=True)), labels, is_mean=False)
        add(count._replace(description=f"{count.title}: how many there were."), (_TALLY, place))
    listed = {WITHIN_FACTORS: within * bool(spread), BETWEEN_FACTORS: between}
    listed = {name: factors for name, factors in listed.items() if factors and name not in taken}
    columns += (Column(name, "string", _LISTED[name], str) for name in listed)
    # Without the braces, a row would have a cell that is a column's name, as only a header should.
    ends = ["".join(f"{{{name}}}" for name in each) for each in listed.values()]
    return Table(columns, ([*row, *ends] for row in _rows(people, iter(everyone), is_whole)))


def _by_person(
    sessions: Table, between: list[str], spread: Mapping[str, list[str]]
) -> Iterator[tuple[Cell, dict[Key, Cell]]]:
    """Each person's code and cells. `spread` gives the factors that a column is spread over."""
    names = sessions.names
    records = (dict(zip(names, row, strict=True)) for row in sessions.rows)
    for code, own in itertools.groupby(records, itemgetter("participant")):
        found: dict[Key, list[Cell]] = defaultdict(list)
        for row in own:
            for name in between:
                found.setdefault((name, ()), [row[name]])
            for name, factors in spread.items():
                found[name, tuple(row[each] for each in factors)].append(row.get(name))
        yield code, {key: len(x) if key[0] == _TALLY else _joined(x) for key, x in found.items()}


def _rows(
    people: Table, played: Iterator[tuple[Cell, dict[Key, Cell]]], is_whole: Mapping[Key, bool]
) -> Iterator[list[Cell]]:
    at, waiting = people.names.index("participant"), next(played, None)
    for row in people.rows:
        own: dict[Key, Cell] = {}  # Some people have no sessions.
        if waiting and waiting[0] == row[at]:
            own, waiting = waiting[1], next(played, None)
        cells = ((own.get(key), whole) for key, whole in is_whole.items())
        yield [*row, *(int(c) if whole and isinstance(c, float) else c for c, whole in cells)]


def _rank(place: Place, factors: list[str], levels: dict[str, list[Level]]) -> list[int]:
    """As the study file has the levels."""
    known: list[list[Cell]] = [list(levels[name]) for name in factors]
    return [each.index(x) if x in each else -1 for each, x in zip(known, place, strict=True)]


def _at(column: Column, at: Mapping[str, Cell], labels: Labels, *, is_mean: bool) -> Column:
    """Such as score_latency_ms_100_time_warp_true."""
    known = {name: level for name, level in at.items() if isinstance(level, int | float | str)}
    where = "".join(f", {labels(n).setting(level)}" for n, level in known.items())
    repeats = "all their answers" if column.type == "string" else "their mean"
    return column._replace(
        name="_".join(
            [
                column.name,
                *(f"{n}_{show_level(level).removesuffix('.0')}" for n, level in known.items()),
            ]
        ),
        type="number" if is_mean else column.type,
        description=f"{labels(column.name).title}{where}. If it was repeated, {repeats}.",
        title=f"{labels(column.name).title}{where}",
    )
