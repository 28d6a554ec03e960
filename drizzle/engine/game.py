"""A game: its rules, sprites and options."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

import msgspec

from drizzle.engine.cells import COLUMNS, ROWS
from drizzle.engine.player import Player
from drizzle.engine.scene import Canvas
from drizzle.engine.sound import Sound
from drizzle.engine.sprite import Sprite
from drizzle.engine.storage import Handle
from drizzle.engine.world import World
from drizzle.errors import GameError


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Extend this with annotated fields, each with a default, to give a game options."""


class About:
    """What a study needs to know of a game, whether it runs on this engine or in a browser."""

    title: ClassVar[str] = "Untitled"
    rules_version: ClassVar[int] = 1
    """Raise this number when the same input would play out differently. Recordings store it."""

    uses_keyboard: ClassVar[bool] = True
    """A study tells people before they consent that they need one."""

    uses_pointer: ClassVar[bool] = False
    """Whether clients send the mouse. Under time warp, each of its moves causes a rollback."""

    metrics: ClassVar[Mapping[str, str]] = {}
    """What `measure` gives: each column's name, and its description."""

    options: Options = Options()

    def __init__(self, **options: Any) -> None:
        try:
            chosen = msgspec.convert(options, type(self.options))
        except msgspec.ValidationError as error:
            raise GameError(f"Wrong options for {self.title}: {error}.") from None
        object.__setattr__(self, "options", chosen)

    @property
    def instructions(self) -> str:
        """How to play, in Markdown."""
        return ""

    @property
    def is_silent(self) -> bool:
        """Whether it is known to make no sound, so that a study has none to delay."""
        return False


class Game(About):
    """A game holds no state of its own: whatever changes lives in objects, where it rolls back."""

    earlier_rules: ClassVar[tuple[type[Game], ...]] = ()
    """The game at its earlier versions, for old recordings and for studies that are running."""

    sprites: ClassVar[Mapping[str, Sprite]] = {}
    sounds: ClassVar[Mapping[str, Sound]] = {}
    world_size: tuple[int, int] = (COLUMNS, ROWS)
    bot: ClassVar[type[Player] | None] = None

    def __setattr__(self, name: str, value: Any) -> None:
        raise GameError(
            f"A Game cannot keep {name!r}, because a rollback would not restore it. "
            "Make it a field of a GameObject."
        )

    @classmethod
    def by_rules_version(cls) -> dict[int, type[Game]]:
        """A class that extends a game is another game, so it does not inherit the earlier rules."""
        return {each.rules_version: each for each in (*vars(cls).get("earlier_rules", ()), cls)}

    @property
    def is_silent(self) -> bool:
        return not self.sounds

    @property
    def scaled_targets(self) -> tuple[type[Handle], ...]:
        """The classes that attribute scaling slows, with their subclasses. A plain tuple will do."""
        return ()

    def on_start(self, world: World) -> None:
        """Spawn the first objects."""

    def on_step(self, world: World) -> None:
        """Called on every tick, before the objects' `on_step`."""

    def draw(self, world: World, canvas: Canvas) -> None:
        """Write text over the objects. It must not change the world."""

    def measure(self, world: World) -> Mapping[str, float | None]:
        """The game's metrics, from the world as it ended. They are exported and analysed."""
        return {}
