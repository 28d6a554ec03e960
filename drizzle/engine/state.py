"""Everything that a rollback restores. Telemetry and sockets never belong here."""

import copy
import zlib
from dataclasses import dataclass, field

import numpy as np

from drizzle.engine.columns import FIRST_DECLARED, Floats


@dataclass(slots=True)
class State:
    """Every field but the table is immutable, so a shallow copy of it is a snapshot."""

    table: Floats = field(default_factory=lambda: np.zeros((FIRST_DECLARED, 0)))
    count: int = 0
    tick: int = 0
    score: int = 0
    held: frozenset[str] = frozenset()
    end_reason: str | None = None
    end_tick: int = 0

    def copy(self) -> "State":
        twin = copy.copy(self)
        twin.table = self.table.copy()
        return twin

    def append(self, values: Floats) -> int:
        """Add a row, growing the table in either direction if need be, and return its index."""
        columns, capacity = self.table.shape
        if self.count == capacity or len(values) > columns:
            grown = np.zeros((max(columns, len(values)), self.count * 9 // 8 + 16))
            grown[:columns, : self.count] = self.table[:, : self.count]
            self.table = grown
        self.table[: len(values), self.count] = values
        self.count += 1
        return self.count - 1

    def remove(self, rows: set[int]) -> None:
        """Fill each hole with the last row, so that the cost does not grow with the table."""
        for row in sorted(rows, reverse=True):
            self.count -= 1
            self.table[:, row] = self.table[:, self.count]
            self.table[:, self.count] = 0

    def checksum(self) -> int:
        scalars = (self.tick, self.score, sorted(self.held), self.end_reason, self.end_tick)
        table = self.table[:, : self.count].astype("<f8").tobytes()
        return zlib.crc32(table, zlib.crc32(repr(scalars).encode()))
