"""The world as a game's code sees it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np

from drizzle.engine import columns
from drizzle.engine.cells import COLUMNS, ROWS
from drizzle.engine.columns import Floats, Rows
from drizzle.engine.game import Game
from drizzle.engine.inputs import KEYS
from drizzle.engine.objects import GameObject
from drizzle.engine.rng import Random, child_id
from drizzle.engine.sprite import Atlas
from drizzle.engine.state import State
from drizzle.errors import GameError

FRAME_RATE = 30

ObjectT = TypeVar("ObjectT", bound=GameObject)

# Straight to the slots, past `GameObject.__setattr__`: handles are made for every event.
_set_world, _set_row = (vars(GameObject)[slot].__set__ for slot in ("world", "_row"))


class Effects(NamedTuple):
    """What a step does outside the world. It is never in a snapshot."""

    sounds: list[tuple[str, int]]  # each with the id of the object that made it
    log: list[str]


def _known(noun: str, name: str, names: Collection[str]) -> str:
    if name not in names:
        known = ", ".join(names) or "none"
        raise GameError(f"The game has no {noun} {name!r}. Its {noun}s are: {known}.")
    return name


class World:
    """The objects, the score, the keys that are down and the time."""

    def __init__(self, game: Game, seed: int) -> None:
        self.game = game
        self.width, self.height = game.world_size
        self._seed = seed
        self._shape_shot: Callable[[GameObject], None] = lambda shot: None
        self._sprite_names = sorted(game.sprites)
        sprites = [game.sprites[name] for name in self._sprite_names]
        self._atlas = Atlas([(sprite._cells, sprite.slowdown) for sprite in sprites])
        self._state = State()
        self._kinds: dict[int, type[GameObject]] = {}
        self._templates: dict[type[GameObject], Floats] = {}
        self._listeners: dict[str, list[type[GameObject]]] = {}
        self._hearing: set[tuple[type[GameObject], type[GameObject]]] = set()
        self._rivals: list[tuple[type[GameObject], type[GameObject]]] = []
        # The rest lasts for one step, so no snapshot holds it.
        self._down: frozenset[str] = frozenset()
        self._destroyed: set[int] = set()
        self._actor = 0  # the id of the object whose handler is running; 0 for the game
        self._effects = Effects([], [])
        self._births: dict[tuple[int, int], int] = {}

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

    @property
    def pointer(self) -> tuple[float, float]:
        """Where in the world the pointer is."""
        (x, y), (left, top) = self._state.pointer, self._state.view
        return x + left, y + top

    @property
    def view(self) -> tuple[int, int]:
        """The cell at the screen's top left. It is kept so that the screen stays in the world."""
        return self._state.view

    @view.setter
    def view(self, corner: tuple[float, float]) -> None:
        x, y = min(corner[0], self.width - COLUMNS), min(corner[1], self.height - ROWS)
        self._state.view = max(int(x + 0.5), 0), max(int(y + 0.5), 0)

    def follow(self, item: GameObject | None, slack: tuple[float, float] = (0, 0)) -> None:
        """Keep an object within `slack` cells of the screen's middle. None stops following."""
        self._state.following = None if item is None else (item.id, *slack)

    @property
    def music(self) -> str | None:
        """The sound that is playing in a loop. Set it to a name from `Game.sounds`, or None."""
        return self._state.music

    @music.setter
    def music(self, name: str | None) -> None:
        self._state.music = name and _known("sound", name, self.game.sounds)

    def play_sound(self, name: str) -> None:
        """The player hears it once, however often this step is replayed."""
        self._effects.sounds.append((_known("sound", name, self.game.sounds), self._actor))

    def log(self, message: str) -> None:
        """Write a line to the attempt's log, once this step can no longer be undone."""
        self._effects.log.append(message)

    def emit(self, name: str, value: Any = None) -> None:
        """Call `on_event(name, value)` on every object that has it, now."""
        sender = self._actor
        for item in self._each("on_event"):
            item.on_event(name, value)
        self._actor = sender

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
        self._births[birth] = nth = self._births.get(birth, 0) + 1
        table, tick = state.table, state.tick
        table[columns.ID, row] = child_id(*birth, tick, nth)
        table[columns.BORN, row] = table[columns.ANIMATED_FROM, row] = tick
        item = self._handle(kind, row)
        for name, value in fields.items():
            setattr(item, name, value)
        item.on_spawn()
        return item

    def shoot(self, kind: type[ObjectT], /, **fields: Any) -> ObjectT:
        """Spawn the player's shot or click, so that hit-scan and aim assistance can act on it.

        Its targets are its class's `collides_with`.
        """
        shot = self.spawn(kind, **fields)
        self._shape_shot(shot)
        return shot

    def all(self, kind: type[ObjectT]) -> list[ObjectT]:
        """The living objects of a class and its subclasses."""
        return [
            self._handle(known, row)
            for _, known in sorted(self._kinds.items())
            if issubclass(known, kind)
            for row in self._rows(known).tolist()
            if row not in self._destroyed
        ]

    def _each(self, handler: str) -> Iterator[GameObject]:
        """The objects that have this handler, as of now: not those that it goes on to spawn."""
        for rows in [self._rows(kind) for kind in self._listeners.get(handler, ())]:
            yield from self._acting(rows.tolist())

    def _acting(self, rows: list[int]) -> Iterator[GameObject]:
        for row in rows:
            if row not in self._destroyed:
                item = self._object(row)
                self._actor = item.id
                yield item

    def _index_kinds(self) -> None:
        """Work out who listens to what, in an order that no rollback can change."""
        kinds = [kind for _, kind in sorted(self._kinds.items())]
        self._listeners = {
            handler: [kind for kind in kinds if kind._handles(handler)]
            for handler in vars(GameObject)
            if handler.startswith("on_")
        }
        self._hearing = {
            (kind, other)
            for kind in self._listeners["on_collision"]
            for other in kinds
            if issubclass(other, kind.collides_with or GameObject)
        }
        self._rivals = [
            (kind, other)
            for index, kind in enumerate(kinds)
            for other in kinds[index:]
            if {(kind, other), (other, kind)} & self._hearing
        ]

    def _sprite_number(self, name: str) -> int:
        return self._sprite_names.index(_known("sprite", name, self._sprite_names))

    def _template(self, kind: type[GameObject]) -> Floats:
        """A row of the class's defaults, written through its fields so that they are checked."""
        if self._kinds.setdefault(kind._kind, kind) is not kind:
            raise GameError(f"Two classes are named {kind.__qualname__}. Rename one.")
        self._index_kinds()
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
        _set_world(item, self)
        _set_row(item, row)
        return item

    def _object(self, row: int) -> GameObject:
        kind: Any = self._state.table.item(columns.KIND, row)  # A whole float finds its int's key.
        return self._handle(self._kinds[kind], row)
