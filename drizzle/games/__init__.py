"""The games that come with Drizzle, by name."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from drizzle.clients.player import Player
from drizzle.engine.game import Game
from drizzle.errors import GameError
from drizzle.games.saucer_shoot.bot import SaucerBot
from drizzle.games.saucer_shoot.game import SaucerShoot


class Entry(NamedTuple):
    game: type[Game]
    bot: Callable[[int, float], Player]  # from a seed, and a skill from 0 to 1


DEFAULT_GAME = "saucer-shoot"
GAMES = {DEFAULT_GAME: Entry(SaucerShoot, SaucerBot)}


def find(name: str) -> Entry:
    if name not in GAMES:
        raise GameError(f"There is no game {name!r}. The games are: {', '.join(GAMES)}.")
    return GAMES[name]


def load(name: str, options: Mapping[str, Any] | None = None) -> Game:
    return find(name).game(**(options or {}))
