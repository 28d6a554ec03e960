"""Finds a table's header, which also shows its separator or its sheet."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from drizzle.errors import TableError
from drizzle.files.grid import Grid, Row, Value

_SAMPLE_ROWS, _SAMPLE_CELLS = 200, 400_000


class Header(NamedTuple):
    found_in: list[str]  # the separators or sheets that have such a row, the likeliest first
    sample: list[Row]  # the header, and the first rows under it
    body: Iterator[Row]  # all the rows under it
    missing: list[str]  # the wanted columns that it lacks


def find_header(
    grids: dict[str, Grid], columns: Sequence[str], key: Callable[[Value], str]
) -> Header:
    """The row that has most of the columns, or else most cells. Names are compared by their `key`."""
    samples, faults = _samples(grids)
    wanted = set(map(key, columns))
    rows = [
        (len(wanted & set(map(key, cells))), len(cells) * (name != " "), name, index)
        for name, sample in samples.items()
        for index, (_, cells) in enumerate(sample)
    ]
    if not rows:
        raise faults[0] if faults else TableError("It is empty.")
    found, _, name, index = max(rows, key=lambda each: (each[0], each[0] or each[1]))
    keys = set(map(key, samples[name][index][1]))
    missing = [each for each in columns if key(each) not in keys]
    if missing and faults:
        raise faults[0]
    found_in = dict.fromkeys([name, *(each[2] for each in rows if each[0] == found)])
    body = itertools.islice(grids[name].rows(), index + 1, None)
    return Header(list(found_in), samples[name][index:], body, missing)


def _samples(grids: dict[str, Grid]) -> tuple[dict[str, list[Row]], list[TableError]]:
    """The first rows of each, and what cut any short. That may only show a wrong separator."""
    samples: dict[str, list[Row]] = {name: [] for name in grids}
    faults = []
    for name, grid in grids.items():
        room = _SAMPLE_CELLS
        try:
            for row in itertools.islice(grid.rows(), _SAMPLE_ROWS):
                samples[name].append(row)
                if (room := room - len(row[1])) < 0:
                    break
        except TableError as error:
            faults += [error] * (name != " ")  # Any long text has many spaces.
    return samples, faults
