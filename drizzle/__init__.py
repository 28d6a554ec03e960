"""Drizzle: a cloud game engine with time warp. This module is the API for game authors."""

import importlib
from typing import TYPE_CHECKING

__all__ = [
    "FRAME_RATE",
    "Canvas",
    "Display",
    "DrizzleError",
    "Game",
    "GameObject",
    "KeyEvent",
    "Options",
    "Player",
    "PointerEvent",
    "Random",
    "Solidness",
    "Sound",
    "Sprite",
    "World",
    "load_sprite",
]

if TYPE_CHECKING:
    from drizzle.engine.columns import Solidness
    from drizzle.engine.display import Display
    from drizzle.engine.game import Game, Options
    from drizzle.engine.inputs import KeyEvent, PointerEvent
    from drizzle.engine.objects import GameObject
    from drizzle.engine.player import Player
    from drizzle.engine.rng import Random
    from drizzle.engine.scene import Canvas
    from drizzle.engine.sound import Sound
    from drizzle.engine.sprite import Sprite
    from drizzle.engine.world import FRAME_RATE, World
    from drizzle.errors import DrizzleError
    from drizzle.files.sprites import load_sprite
else:
    # Each name is imported when it is first used, because `--help` and the gateway need no engine.
    _HOMES = {
        "Solidness": "engine.columns",
        "Display": "engine.display",
        "Game": "engine.game",
        "Options": "engine.game",
        "KeyEvent": "engine.inputs",
        "PointerEvent": "engine.inputs",
        "GameObject": "engine.objects",
        "Player": "engine.player",
        "Random": "engine.rng",
        "Canvas": "engine.scene",
        "Sound": "engine.sound",
        "Sprite": "engine.sprite",
        "FRAME_RATE": "engine.world",
        "World": "engine.world",
        "DrizzleError": "errors",
        "load_sprite": "files.sprites",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'drizzle' has no attribute {name!r}")
        return getattr(importlib.import_module(f"drizzle.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
