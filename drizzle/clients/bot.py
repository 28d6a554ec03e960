"""Connects a simulated player to a live game. To the server it is a client like any other."""

import contextlib
import math
import time
from collections.abc import Callable

from drizzle.clients.connection import GameConnection
from drizzle.display.raster import as_grid
from drizzle.engine.player import Player
from drizzle.match import protocol
from drizzle.match.bot_client import BotClient


def play_live(url: str, player: Player, on_frame: Callable[[], object] = lambda: None) -> None:
    """Play until the game ends. Raises if the connection ends first."""
    client, wait_s = None, math.inf
    with contextlib.closing(GameConnection(url)) as game:
        while not game.ended:
            for picture in game.read(wait_s):
                client = client or BotClient(player, game.start.local if game.start else None)
                client.take(picture.tick, as_grid(picture.content), picture.received_at * 1000)
                on_frame()
            replies: list[protocol.FromClient] = []
            while client and client.due_ms <= (now_ms := time.perf_counter() * 1000):
                replies += client.act(now_ms)
            game.send(*replies)
            wait_s = client.due_ms / 1000 - time.perf_counter() if client else math.inf
