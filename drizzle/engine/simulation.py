"""Steps a world, and saves and restores it.

A step runs, in order: input handlers, `on_step`, movement, collisions by time of impact,
`on_out`, and the time limit.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from drizzle.engine import columns
from drizzle.engine.collisions import Sweep
from drizzle.engine.columns import Floats, Rows
from drizzle.engine.game import Game
from drizzle.engine.inputs import Event
from drizzle.engine.objects import GameObject
from drizzle.engine.scene import Canvas, Scene
from drizzle.engine.state import State
from drizzle.engine.world import World

TIME_LIMIT = "time_limit"


def _handles(kind: type[GameObject], handler: str) -> bool:
    return getattr(kind, handler) is not getattr(GameObject, handler)


def _hears_of(kind: type[GameObject], other: type[GameObject]) -> bool:
    return _handles(kind, "on_collision") and issubclass(other, kind.collides_with or GameObject)


class Simulation:
    def __init__(self, game: Game, seed: int, limit_ticks: int | None = None) -> None:
        self.world = World(game, seed)
        self.atlas = self.world._atlas
        self._limit_ticks = limit_ticks
        self._size = np.array([[self.world.width], [self.world.height]], float)
        self._listeners: dict[str, list[type[GameObject]]] = {}
        self._rivals: list[tuple[type[GameObject], type[GameObject]]] = []
        self._kinds_indexed = -1
        game.on_start(self.world)
        self._finish_step()

    @property
    def state(self) -> State:
        return self.world._state

    def snapshot(self) -> State:
        return self.state.copy()

    def restore(self, snapshot: State) -> None:
        self.world._state = snapshot.copy()

    def scene(self) -> Scene:
        canvas = Canvas()
        self.world.game.draw(self.world, canvas)
        scene = Scene.of(self.state, self.atlas)
        scene.texts = canvas._texts
        return scene

    def step(self, events: Sequence[Event] = ()) -> None:
        world, state = self.world, self.state
        state.tick += 1
        self._take_input(events)
        world._actor = 0
        world.game.on_step(world)
        for item in self._each("on_step"):
            item.on_step()

        table = state.table[:, : state.count]
        table[columns.VELOCITY] += table[columns.ACCELERATION]
        meetings = self._find_meetings(table)
        was_out = self._outside(table)
        table[columns.POSITION] += table[columns.VELOCITY]
        left = (self._outside(table) > was_out).nonzero()[0]
        self._collide(meetings)
        for item in self._acting(left):
            item.on_out()

        if state.tick == self._limit_ticks:
            world.end(TIME_LIMIT)
        self._finish_step()

    def _finish_step(self) -> None:
        self.state.remove(self.world._destroyed)
        self.world._destroyed.clear()
        self.world._births.clear()

    def _take_input(self, events: Sequence[Event]) -> None:
        state = self.state
        pressed = {event.key for event in events if event.pressed}
        for event in events:
            state.held = state.held | {event.key} if event.pressed else state.held - {event.key}
        self.world._down = state.held | pressed
        for event in events:
            for item in self._each("on_key"):
                item.on_key(event.key, event.pressed)

    def _index_kinds(self) -> None:
        """Work out once who listens to what, in an order that no rollback can change."""
        if self._kinds_indexed == len(self.world._kinds):
            return
        kinds = [kind for _, kind in sorted(self.world._kinds.items())]
        self._kinds_indexed = len(kinds)
        self._listeners = {
            handler: [kind for kind in kinds if _handles(kind, handler)]
            for handler in vars(GameObject)
            if handler.startswith("on_")
        }
        self._rivals = [
            (kind, other)
            for index, kind in enumerate(kinds)
            for other in kinds[index:]
            if _hears_of(kind, other) or _hears_of(other, kind)
        ]

    def _each(self, handler: str) -> Iterator[GameObject]:
        """The objects that have this handler, as of now: not those that it goes on to spawn."""
        self._index_kinds()
        for rows in [self.world._rows(kind) for kind in self._listeners[handler]]:
            yield from self._acting(rows)

    def _acting(self, rows: Rows) -> Iterator[GameObject]:
        world = self.world
        for row in rows.tolist():
            if row not in world._destroyed:
                item = world._object(row)
                world._actor = item.id
                yield item

    def _outside(self, table: Floats) -> np.typing.NDArray[np.bool_]:
        position, half = table[columns.POSITION], table[columns.HALF_SIZE]
        out = (position < -half) | (position - half > self._size)
        either: np.typing.NDArray[np.bool_] = out[0] | out[1]
        return either

    def _find_meetings(self, table: Floats) -> list[tuple[float, int, int]]:
        self._index_kinds()
        solid = table[columns.KIND] * (table[columns.SOLIDNESS] > 0)
        rows = {kind: (solid == kind._kind).nonzero()[0] for pair in self._rivals for kind in pair}
        sweep = None
        meetings: list[tuple[float, int, int]] = []
        for kind, other in self._rivals:
            if len(rows[kind]) and len(rows[other]):
                sweep = sweep or Sweep(table)
                if found := sweep.contacts(rows[kind], rows[other]):
                    pairs = zip(*(part.tolist() for part in found), strict=True)
                    meetings += (m for m in pairs if kind is not other or m[1] < m[2])
        return sorted(meetings)

    def _collide(self, meetings: list[tuple[float, int, int]]) -> None:
        """Both objects hear of a meeting, even if the first one's handler destroys the second."""
        world = self.world
        for _, row, other_row in meetings:
            if row in world._destroyed or other_row in world._destroyed:
                continue
            pair = world._object(row), world._object(other_row)
            for item, other in (pair, pair[::-1]):
                if _hears_of(type(item), type(other)):
                    world._actor = item.id
                    item.on_collision(other)
