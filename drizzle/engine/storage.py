"""Where a world keeps its objects. Games never see this module.

`World`, `GameObject` and `Simulation` all work on one `Storage`. Only its `state` is in a
snapshot. The rest of it either follows from the game's classes, or lasts for a single step.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from drizzle.engine import columns
from drizzle.engine.columns import Floats
from drizzle.engine.inputs import PointerType
from drizzle.engine.records import Record
from drizzle.engine.rng import child_id
from drizzle.engine.sprite import Atlas, Sprite, cells_of
from drizzle.engine.state import State
from drizzle.errors import GameError

_HANDLERS = ("on_key", "on_pointer", "on_event", "on_step", "on_collision", "on_draw")


class Handle:
    """A reference to one row of the object table. `GameObject` extends it.

    An object's class is its *kind*. Add no name to this class or to `GameObject`: a game that
    has been published may use the same name for a field or a method of its own.
    """

    __slots__ = ("_row", "world")

    _row: int
    _kind: ClassVar[int]  # the number that stands for the class in the table
    _column_count: ClassVar[int]
    _defaults: ClassVar[dict[str, Any]]
    collides_with: ClassVar[tuple[type["Handle"], ...]]

    @classmethod
    def _handles(cls, handler: str) -> bool:
        """Whether the class has a handler of its own with this name."""
        raise NotImplementedError

    def on_spawn(self) -> None:
        raise NotImplementedError


HandleT = TypeVar("HandleT", bound=Handle)

# These write to the slots directly, because `GameObject.__setattr__` accepts only fields.
_set_world, _set_row = (vars(Handle)[slot].__set__ for slot in ("world", "_row"))


class Effects(NamedTuple):
    """What a step does outside the world. It is never in a snapshot."""

    sounds: list[tuple[str, int]]  # each sound's name, and the id of the object that made it
    log: list[str]
    records: list[Record]


def require_known(noun: str, name: str, names: Collection[str]) -> str:
    """Return `name` if it is one of `names`, and otherwise tell the author which there are."""
    if name not in names:
        known = ", ".join(names) or "none"
        raise GameError(f"The game has no {noun} {name!r}. Its {noun}s are: {known}.")
    return name


class Storage(Generic[HandleT]):
    """The object table, an index of the classes in it, and what the current step has done."""

    world: object
    """What every handle gets as its `world`. The world sets this when it is made."""

    def __init__(self, sprites: Mapping[str, Sprite], seed: int) -> None:
        self.state = State()
        self.seed = seed
        self.sprite_names = sorted(sprites)
        numbered = [sprites[name] for name in self.sprite_names]
        self.atlas = Atlas([(cells_of(sprite), sprite.slowdown) for sprite in numbered])

        # The index of classes grows whenever a class is spawned for the first time.
        self._kinds: dict[int, type[HandleT]] = {}
        self._sorted_kinds: list[type[HandleT]] = []
        self._templates: dict[type[HandleT], Floats] = {}
        self._listeners: dict[str, list[type[HandleT]]] = {}
        # In each pair, `on_collision` of the first class is told about objects of the second.
        self.hearing: set[tuple[type[HandleT], type[HandleT]]] = set()
        # These are the pairs of kinds, by number, in which either one hears of the other.
        self.rivals: list[tuple[int, int]] = []

        # The rest lasts for one step.
        self.keys_down: frozenset[str] = frozenset()
        self.pointer_type: PointerType | None = None  # while `on_pointer` runs
        self.slowed: tuple[type[Handle], ...] = ()  # the classes that move at `pace`
        self.pace = 1.0
        self.destroyed: set[int] = set()  # rows that stay in the table until the step ends
        self.actor = 0  # the id of the object whose handler is running, or 0 for the game
        self.effects = Effects([], [], [])
        self._births: dict[tuple[int, int], int] = {}  # how many of a kind each parent spawned

    def add(self, kind: type[HandleT]) -> HandleT:
        """Add an object that has its class's defaults."""
        state = self.state
        if kind not in self._templates:
            self._templates[kind] = self._template(kind)
        row = state.append(self._templates[kind])
        # The id comes from the parent, not from a counter, so an object that a rollback adds
        # does not renumber the others.
        birth = self.actor, kind._kind
        self._births[birth] = nth = self._births.get(birth, 0) + 1
        table, tick = state.table, state.tick
        table[columns.ID, row] = child_id(*birth, tick, nth)
        table[columns.BORN, row] = table[columns.ANIMATED_FROM, row] = tick
        return self._handle(kind, row)

    def at(self, row: int) -> HandleT:
        """The object in a row of the table."""
        number: Any = self.state.table.item(columns.KIND, row)  # As a key, 7.0 is the same as 7.
        item = object.__new__(self._kinds[number])
        _set_world(item, self.world)
        _set_row(item, row)
        return item

    def living(self, kind: type[HandleT]) -> list[HandleT]:
        """The objects of a class and its subclasses that have not been destroyed."""
        return [
            self._handle(known, row)
            for known in self._sorted_kinds
            if issubclass(known, kind)
            for row in self.state.rows_of(known._kind)
            if row not in self.destroyed
        ]

    def slowed_rows(self) -> list[int]:
        """The rows of the objects that move at `pace` in this step."""
        kinds = [kind for kind in self._kinds.values() if issubclass(kind, self.slowed)]
        return [row for kind in kinds for row in self.state.rows_of(kind._kind)]

    def listening(self, handler: str) -> Iterator[HandleT]:
        """Let each object that has this handler act. Objects spawned meanwhile are left out."""
        for rows in [self.state.rows_of(kind._kind) for kind in self._listeners.get(handler, ())]:
            yield from self.acting(rows)

    def acting(self, rows: list[int]) -> Iterator[HandleT]:
        """Yield the living objects in these rows, and make each one the `actor` in its turn."""
        for row in rows:
            if row not in self.destroyed:
                self.actor = int(self.state.table.item(columns.ID, row))
                yield self.at(row)

    def finish_step(self) -> Effects:
        """Remove the objects that the step destroyed, and hand over its effects."""
        self.state.remove(self.destroyed)
        self.destroyed.clear()
        self._births.clear()
        effects, self.effects = self.effects, Effects([], [], [])
        return effects

    def _template(self, kind: type[HandleT]) -> Floats:
        """A row that holds the class's defaults. Setting them as fields checks their types."""
        if self._kinds.setdefault(kind._kind, kind) is not kind:
            raise GameError(f"Two classes are named {kind.__qualname__}. Rename one.")
        self._index_kinds()
        state, self.state = self.state, State()
        try:
            item = self._handle(kind, self.state.append(np.zeros(kind._column_count)))
            for name, value in kind._defaults.items():
                setattr(item, name, value)
            self.state.table[columns.KIND, 0] = kind._kind
            return self.state.table[:, 0].copy()
        finally:
            self.state = state

    def _index_kinds(self) -> None:
        """Work out which classes listen to what.

        The classes are sorted by number, because a rollback can change which was spawned first.
        """
        kinds = self._sorted_kinds = [kind for _, kind in sorted(self._kinds.items())]
        self._listeners = {
            handler: [kind for kind in kinds if kind._handles(handler)] for handler in _HANDLERS
        }
        self.hearing = {
            (kind, other)
            for kind in self._listeners["on_collision"]
            for other in kinds
            if issubclass(other, kind.collides_with or Handle)
        }
        self.rivals = [
            (kind._kind, other._kind)
            for index, kind in enumerate(kinds)
            for other in kinds[index:]
            if {(kind, other), (other, kind)} & self.hearing
        ]

    def _handle(self, kind: type[HandleT], row: int) -> HandleT:
        item = object.__new__(kind)
        _set_world(item, self.world)
        _set_row(item, row)
        return item
