"""The table with one row for each participant, and a column for each outcome in each condition.

It is made from the exported sessions and participants, so an anonymous one lacks what they lack.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean

from study_app.design.factors import show_level
from study_app.design.labels import Labels
from study_app.design.study import Study
from study_app.design.treatment import Level
from study_app.results.columns import Cell, Column, Table
from study_app.results.game_columns import own_name

Place = tuple[Cell, ...]  # a level of each factor


def _joined(cells: list[Cell]) -> Cell:
    """The sessions of a repeated condition give the mean of their numbers, or all of their words."""
    given = [each for each in cells if each is not None and each != ""]
    if len(given) < 2:
        return next(iter(given), None)
    if all(isinstance(each, int | float) for each in given):
        return round(fmean(each for each in given if isinstance(each, int | float)), 9)
    return ";".join(dict.fromkeys(map(str, given)))


def wide_table(
    people: Table,
    sessions: Table,
    studies: Sequence[Study],
    labels: Labels,
    by_session: Collection[str],
    by_block: Collection[str],
) -> Table:
    """The last two name the sessions' columns that are spread over the conditions, and the blocks."""
    designs, records = [each.settings.design for each in studies], sessions.records()
    levels: dict[str, list[Level]] = defaultdict(list)
    for design in designs:
        for name, own in design.factors.items():
            levels[own_name(name)] += (each for each in own if each not in levels[own_name(name)])
    between = [n for n in levels if all(n in map(own_name, each.between) for each in designs)]
    varied = [n for n in levels if levels[n][1:] and n in records[0]] if records else []
    within = [name for name in varied if name not in between]
    blocks = [name for name in within if any(name == own_name(each.block_by) for each in designs)]
    own_rows = defaultdict(list)
    for row in records:
        own_rows[row["participant"]].append(row)
    everyone = [own_rows[row["participant"]] for row in people.records()]
    columns, rows = list(people.columns), [list(each) for each in people.rows]
    on_stairs = all(each.staircase for each in designs)  # Its levels differ from person to person.

    def add(column: Column, cells: list[Cell]) -> None:
        while any(each.name == column.name for each in columns):
            column = column._replace(name=f"{column.name}_")
        columns.append(column)
        for row, cell in zip(rows, cells, strict=True):
            row.append(cell)

    for column in sessions.columns:
        if (name := column.name) in between:
            add(column, [own[0][name] if own else None for own in everyone])
        elif not on_stairs and (name in by_session or name in by_block):
            factors = blocks if name in by_block else within
            found: dict[Place, list[list[Cell]]] = defaultdict(lambda: [[] for _ in everyone])
            for person, own in enumerate(everyone):
                for row in own:
                    found[tuple(row[each] for each in factors)][person].append(row[name])
            for place in sorted(found, key=lambda each: _rank(each, factors, levels)):
                cells = list(map(_joined, found[place]))
                at = {
                    f: level for f, level in zip(factors, place, strict=True) if level is not None
                }
                add(_at(column, at, labels, cells), cells)
    return Table(columns, rows)


def _rank(place: Place, factors: list[str], levels: dict[str, list[Level]]) -> list[int]:
    """As the study file has the levels."""
    known: list[list[Cell]] = [list(levels[name]) for name in factors]
    return [each.index(x) if x in each else -1 for each, x in zip(known, place, strict=True)]


def _at(column: Column, at: Mapping[str, Cell], labels: Labels, cells: list[Cell]) -> Column:
    """Such as score_latency_ms_100_time_warp_true."""
    known = {name: level for name, level in at.items() if isinstance(level, int | float | str)}
    where = "".join(f", {labels(n).setting(level)}" for n, level in known.items())
    is_mean = any(isinstance(each, float) and not each.is_integer() for each in cells)
    if column.type == "integer" and not is_mean:
        cells[:] = [int(each) if isinstance(each, float) else each for each in cells]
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
