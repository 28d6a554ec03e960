"""Steps a world, and saves and restores it.

A step runs, in order: input handlers, timers, `on_step`, movement, collisions by time of impact,
`on_out`, the view, and the time limit.
"""

import bisect
import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from drizzle.engine import columns
from drizzle.engine.cells import COLUMNS, ROWS
from drizzle.engine.columns import Floats
from drizzle.engine.game import Game
from drizzle.engine.inputs import Event, KeyEvent
from drizzle.engine.lettering import PLAIN, Lettering
from drizzle.engine.meetings import find_meetings, stop_hard_objects
from drizzle.engine.objects import GameObject
from drizzle.engine.scene import Canvas, Scene, texts_of
from drizzle.engine.state import State
from drizzle.engine.storage import Effects, Storage
from drizzle.engine.world import World
from drizzle.errors import GameError

TIME_LIMIT = "time_limit"


class Simulation:
    def __init__(
        self, game: Game, seed: int, limit_ticks: int | None = None, practice: bool = False
    ) -> None:
        self.shape_shot: Callable[[GameObject], None] = lambda shot: None
        """Is called with each shot of `world.shoot`. Latency compensation replaces it."""
        self._game = game
        self._storage: Storage[GameObject] = Storage(game.sprites, seed)
        self.world = World(game, self._storage, lambda shot: self.shape_shot(shot), practice)
        self.atlas = self._storage.atlas
        self._limit_ticks = limit_ticks
        self._size = np.array([[self.world.width], [self.world.height]], float)
        game.on_start(self.world)
        self.opening_effects = self._finish_step()

    @property
    def state(self) -> State:
        return self._storage.state

    def snapshot(self) -> State:
        return self.state.copy()

    def restore(self, snapshot: State) -> None:
        self._storage.state = snapshot.copy()

    def object_at(self, row: int) -> GameObject:
        """The object in a row of the current state's table."""
        return self._storage.at(row)

    def measure(self, state: State) -> dict[str, float | str | None]:
        """The game's metrics for `state`. The simulation's own state is left as it was."""
        world, head = self.world, self.state
        self.restore(state)
        try:
            given = self._game.measure(world)
            self._refuse_stray_records()
        finally:
            self._storage.state = head
        if set(given) != set(self._game.metrics):
            raise GameError(
                f"measure() gave {sorted(given)}, but metrics declares {sorted(self._game.metrics)}."
            )
        return {
            k: None if v is None or not math.isfinite(v) else round(float(v), 6)
            for k, v in given.items()
        }

    def scene(self, lettering: Lettering = PLAIN) -> Scene:
        canvas = Canvas(lettering)
        for item in self._storage.listening("on_draw"):
            if item.visible:
                item.on_draw(canvas)
        self._game.draw(self.world, canvas)
        self._refuse_stray_records()
        scene = Scene(self.state, self.atlas)
        scene.texts, scene.glyphs = texts_of(canvas), lettering.glyphs
        if slowed := self._slowed_rows():  # A client that moves sprites needs their true speed.
            scene.table[columns.VELOCITY, slowed] *= self._storage.pace
        return scene

    def step(self, events: Sequence[Event] = (), target_pace: float = 1.0) -> Effects:
        """The game's `scaled_targets` cover only `target_pace` of a step's way along their paths."""
        world, state = self.world, self.state
        state.tick += 1
        self._storage.pace = target_pace
        self._storage.slowed = () if target_pace == 1 else self._game.scaled_targets
        self._take_input(events)
        self._ring_timers()
        self._storage.actor = 0
        self._game.on_step(world)
        for item in self._storage.listening("on_step"):
            item.on_step()

        table = state.table[:, : state.count]
        movement, stops = stop_hard_objects(table, self._accelerate(table))
        meetings = find_meetings(state, movement, self._storage.rivals, stops)
        left = self._move(table, movement)
        self._collide(meetings)
        for item in self._storage.acting(left):
            item.on_out()

        if state.tick == self._limit_ticks:
            world.end(TIME_LIMIT)
        return self._finish_step()

    def _refuse_stray_records(self) -> None:
        """Refuse a record that belongs to no step, because no step could confirm or undo it."""
        if stray := self._storage.effects.records:
            raise GameError(
                f"world.record({stray.pop().name!r}) was called from draw, on_draw or measure. "
                "Call it from a handler of the step in which the event happens."
            )

    def _accelerate(self, table: Floats) -> Floats:
        """Change the velocities, and return how far each object would move with nothing in its way."""
        if not (slowed := self._slowed_rows()):
            table[columns.VELOCITY] += table[columns.ACCELERATION]
            return table[columns.VELOCITY]
        paces = np.ones(table.shape[1])
        paces[slowed] = self._storage.pace
        table[columns.VELOCITY] += table[columns.ACCELERATION] * paces
        return table[columns.VELOCITY] * paces

    def _slowed_rows(self) -> list[int]:
        return self._storage.slowed_rows() if self._storage.slowed else []

    def _finish_step(self) -> Effects:
        self._follow()
        return self._storage.finish_step()

    def _take_input(self, events: Sequence[Event]) -> None:
        world, state = self.world, self.state
        if not events:
            self._storage.keys_down = state.held
            return
        keys = [event for event in events if isinstance(event, KeyEvent)]
        for key in keys:
            state.held = state.held | {key.key} if key.pressed else state.held - {key.key}
        self._storage.keys_down = state.held | {key.key for key in keys if key.pressed}
        for event in events:
            if isinstance(event, KeyEvent):
                for item in self._storage.listening("on_key"):
                    item.on_key(event.key, event.pressed)
            else:
                state.pointer = float(event.x), float(event.y)
                self._storage.pointer_type = event.pointer_type
                for item in self._storage.listening("on_pointer"):
                    item.on_pointer(*world.pointer, event.button, event.pressed)
                self._storage.pointer_type = None

    def _ring_timers(self) -> None:
        state = self.state
        if not state.timers or state.timers[0][0] > state.tick:
            return
        count = bisect.bisect(state.timers, state.tick, key=lambda timer: timer[0])
        due, state.timers = state.timers[:count], state.timers[count:]
        for _, object_id, name in due:
            row = state.row_of(object_id)
            for item in self._storage.acting([] if row is None else [row]):
                item.on_timer(name)

    def _move(self, table: Floats, movement: Floats) -> list[int]:
        """Move every object, and return the rows of those that have just left the world."""
        before, half = table[columns.POSITION], table[columns.HALF_SIZE]
        after, left = before + movement, []
        if np.count_nonzero(out := self._outside(after, half)):
            was_out = self._outside(before, half)
            left = ((out[0] | out[1]) > (was_out[0] | was_out[1])).nonzero()[0].tolist()
        table[columns.POSITION] = after
        return left

    def _outside(self, position: Floats, half: Floats) -> np.typing.NDArray[np.bool_]:
        return (position < -half) | (position - half > self._size)

    def _collide(self, meetings: Iterable[tuple[int, int]]) -> None:
        """Both objects hear of a meeting, even if the first one's handler destroys the second."""
        storage, destroyed = self._storage, self._storage.destroyed
        for row, other_row in meetings:
            if row in destroyed or other_row in destroyed:
                continue
            pair = storage.at(row), storage.at(other_row)
            for item, other in (pair, pair[::-1]):
                if (type(item), type(other)) in storage.hearing:
                    storage.actor = item.id
                    item.on_collision(other)

    def _follow(self) -> None:
        state = self.state
        if state.following is None or (row := state.row_of(state.following[0])) is None:
            return
        centred = state.table[columns.POSITION, row] - (COLUMNS / 2, ROWS / 2)
        slack = np.array(state.following[1:])
        self.world.view = tuple(np.clip(state.view, centred - slack, centred + slack).tolist())
