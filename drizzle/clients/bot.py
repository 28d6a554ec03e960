"""Connects a simulated player to a live game. To the server it is a client like any other."""

from drizzle import protocol
from drizzle.clients.player import Player
from drizzle.clients.remote import Remote
from drizzle.display.raster import as_grid


def play_live(url: str, player: Player) -> None:
    """Play until the game ends. Raises if the connection ends first."""
    remote = Remote(url)
    while not remote.closed.is_set():
        if picture := remote.next_picture(0.05):
            remote.report(picture)
            for event in player.see(as_grid(picture.content)):
                remote.send(protocol.Input(picture.tick, event))
    if remote.error:
        raise remote.error
