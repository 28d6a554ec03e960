"""Decides which of the names that a game gave its figures get columns of their own.

A game can make up names as it plays, such as one for each target. With a column for each, one attempt
would make the whole study's tables too wide to write. The values of the rest share a column of JSON.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import msgspec

from study_app.results.columns.column import Cell

MOST_COLUMNS = 200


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
