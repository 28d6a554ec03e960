"""Everything that a rollback restores. Telemetry and sockets never belong here."""

import zlib
from dataclasses import dataclass, field, fields
from operator import attrgetter

import numpy as np

from drizzle.engine.columns import FIRST_DECLARED, ID, KIND, Floats


@dataclass(slots=True)
class State:
    """A world at one tick. Only the table is ever changed in place, so a copy can share the other fields."""

    table: Floats = field(default_factory=lambda: np.zeros((FIRST_DECLARED, 0)))
    count: int = 0  # how many rows of the table are in use
    tick: int = 0
    score: int = 0
    held: frozenset[str] = frozenset()
    pointer: tuple[float, float] = (0.0, 0.0)  # on screen
    view: tuple[int, int] = (0, 0)  # the world's cell at the top left of the screen
    following: tuple[int, float, float] | None = None  # an object's id, and its slack
    timers: tuple[tuple[int, int, str], ...] = ()  # (tick, object's id, name), earliest first
    music: str | None = None
    end_reason: str | None = None
    end_tick: int = 0
    # The rows of each kind that has been asked for. It is replaced whenever rows come or go.
    _rows: dict[int, list[int]] = field(default_factory=dict)

    def copy(self) -> "State":
        return State(self.table.copy(), *_OTHER_FIELDS(self))

    def append(self, values: Floats) -> int:
        """Add a row, growing the table in either direction if need be, and return its index."""
        columns, capacity = self.table.shape
        if self.count == capacity or len(values) > columns:
            grown = np.zeros((max(columns, len(values)), self.count * 9 // 8 + 16))
            grown[:columns, : self.count] = self.table[:, : self.count]
            self.table = grown
        self.table[: len(values), self.count] = values
        self.count, self._rows = self.count + 1, {}
        return self.count - 1

    def remove(self, rows: set[int]) -> None:
        """Remove rows. The last rows move into the holes, so a larger table costs no more."""
        if not rows:
            return
        end, self.count, self._rows = self.count, self.count - len(rows), {}
        holes = sorted(row for row in rows if row < self.count)
        self.table[:, holes] = self.table[:, [r for r in range(self.count, end) if r not in rows]]
        self.table[:, self.count : end] = 0

    def rows_of(self, kind: int) -> list[int]:
        """The rows of one kind of object. The caller must not change the list."""
        if kind not in self._rows:
            self._rows[kind] = (self.table[KIND, : self.count] == kind).nonzero()[0].tolist()
        return self._rows[kind]

    def row_of(self, object_id: int) -> int | None:
        rows = (self.table[ID, : self.count] == object_id).nonzero()[0]
        return int(rows[0]) if len(rows) else None

    def checksum(self) -> int:
        scalars = (
            *(self.tick, self.score, sorted(self.held), self.end_reason, self.end_tick),
            *(self.pointer, self.view, self.following, self.timers, self.music),
        )
        table = self.table[:, : self.count].astype("<f8").tobytes()
        return zlib.crc32(table, zlib.crc32(repr(scalars).encode()))


_OTHER_FIELDS = attrgetter(*(each.name for each in fields(State)[1:]))
