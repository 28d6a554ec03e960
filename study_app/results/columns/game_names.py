"""Decides which of the names that a game gave its figures get columns, and what those are called.

Our own columns never change their names. A game's option, metric or field whose name is taken gets
`game_` in front.

A game can make up names as it plays, such as one for each target. With a column for each, one attempt
would make the whole study's tables too wide to write. The values of the rest share a column of JSON.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import msgspec

from study_app.results.columns.column import Cell, Column

MOST_COLUMNS = 200


def told_apart(columns: list[Column], taken: Iterable[str] = ()) -> list[Column]:
    """The columns under names that all differ. Of two that are a game's, the first keeps its name."""
    used = {*taken, *(each.name for each in columns if not (each.from_game or each.factor))}
    given = {each.name for each in columns}

    def renamed(column: Column) -> Column:
        name = column.name
        while name in used or (name != column.name and name in given):
            name = f"game_{name}"
        used.add(name)
        return column._replace(name=name)

    return [renamed(each) if each.from_game or each.factor else each for each in columns]


class Names:
    def __init__(self) -> None:
        self._uses, self._attempts = Counter[str](), Counter[str]()

    def add_attempt(self, names: Iterable[str]) -> None:
        uses = Counter(names)
        self._uses.update(uses)
        self._attempts.update(uses.keys())

    def crowded_out(self) -> set[str]:
        """Attempts count first, so that no single one can take the others' columns away."""
        if len(self._uses) <= MOST_COLUMNS:
            return set()
        repeated = [name for name, count in self._uses.items() if count > 1]
        repeated.sort(key=lambda name: (-self._attempts[name], -self._uses[name]))
        return self._uses.keys() - repeated[:MOST_COLUMNS]


def as_json(values: Mapping[str, Cell], names: Collection[str]) -> str | None:
    chosen = {name: value for name, value in values.items() if name in names}
    return msgspec.json.encode(chosen).decode() if chosen else None
