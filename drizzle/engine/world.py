"""The world as a game's code sees it."""

from __future__ import annotations

from collections import Counter
from typing import Any, TypeVar

import numpy as np

from drizzle.engine import columns
from drizzle.engine.columns import Floats, Rows
from drizzle.engine.game import Game
from drizzle.engine.inputs import KEYS
from drizzle.engine.objects import GameObject
from drizzle.engine.rng import Random, digest
from drizzle.engine.sprite import Atlas
from drizzle.engine.state import State
from drizzle.errors import GameError

FRAME_RATE = 30

ObjectT = TypeVar("ObjectT", bound=GameObject)


class World:
    """The objects, the score, the keys that are down and the time."""

    def __init__(self, game: Game, seed: int) -> None:
        self.game = game
        self.width, self.height = game.world_size
        self._seed = seed
        self._atlas = Atlas(game.sprites)
        self._state = State()
        self._kinds: dict[int, type[GameObject]] = {}
        self._templates: dict[type[GameObject], Floats] = {}
        # The rest lasts for one step, so no snapshot holds it.
        self._down: frozenset[str] = frozenset()
        self._destroyed: set[int] = set()
        self._actor = 0  # the id of the object whose handler is running; 0 for the game
        self._births: Counter[tuple[int, int]] = Counter()

    @property
    def tick(self) -> int:
        return self._state.tick

    @property
    def seconds(self) -> float:
        return self._state.tick / FRAME_RATE

    @property
    def over(self) -> bool:
        """Whether the game has ended. The world keeps stepping, so that explosions finish."""
        return self._state.end_reason is not None

    @property
    def score(self) -> int:
        """The player's points. Once the game is over, changes are ignored."""
        return self._state.score

    @score.setter
    def score(self, points: int) -> None:
        if not self.over:
            self._state.score = int(points)

    def end(self, reason: str) -> None:
        """End the game. The first reason given is kept."""
        if not self.over:
            self._state.end_reason, self._state.end_tick = reason, self.tick

    def is_down(self, key: str) -> bool:
        """Whether a key is down in this step. However short, a press lasts one step."""
        if key not in KEYS:
            raise GameError(f"There is no key {key!r}. The keys are: {', '.join(KEYS)}.")
        return key in self._down

    def random(self, name: str) -> Random:
        """Numbers that depend only on the seed, `name` and the tick."""
        return Random(self._seed, name, self.tick)

    def spawn(self, kind: type[ObjectT], /, **fields: Any) -> ObjectT:
        """Add an object, with these fields in place of its class's defaults."""
        state = self._state
        if kind not in self._templates:
            self._templates[kind] = self._template(kind)
        row = state.append(self._templates[kind])
        # The id comes from the parent, not from a counter, so an object that a rollback adds
        # does not renumber the others.
        birth = self._actor, kind._kind
        self._births[birth] += 1
        state.table[columns.ID, row] = digest(*birth, state.tick, self._births[birth])
        state.table[columns.BORN, row] = state.table[columns.ANIMATED_FROM, row] = state.tick
        item = self._handle(kind, row)
        for name, value in fields.items():
            setattr(item, name, value)
        item.on_spawn()
        return item

    def all(self, kind: type[ObjectT]) -> list[ObjectT]:
        """The living objects of a class and its subclasses."""
        return [
            self._handle(known, row)
            for _, known in sorted(self._kinds.items())
            if issubclass(known, kind)
            for row in self._rows(known).tolist()
            if row not in self._destroyed
        ]

    def _template(self, kind: type[GameObject]) -> Floats:
        """A row of the class's defaults, written through its fields so that they are checked."""
        if self._kinds.setdefault(kind._kind, kind) is not kind:
            raise GameError(f"Two classes are named {kind.__qualname__}. Rename one.")
        state, self._state = self._state, State()
        try:
            item = self._handle(kind, self._state.append(np.zeros(kind._column_count)))
            for name, value in kind._defaults.items():
                setattr(item, name, value)
            self._state.table[columns.KIND, 0] = kind._kind
            return self._state.table[:, 0].copy()
        finally:
            self._state = state

    def _rows(self, kind: type[GameObject]) -> Rows:
        rows: Rows = (self._state.table[columns.KIND, : self._state.count] == kind._kind).nonzero()[
            0
        ]
        return rows

    def _handle(self, kind: type[ObjectT], row: int) -> ObjectT:
        item = object.__new__(kind)
        object.__setattr__(item, "world", self)
        object.__setattr__(item, "_row", row)
        return item

    def _object(self, row: int) -> GameObject:
        return self._handle(self._kinds[int(self._state.table.item(columns.KIND, row))], row)
