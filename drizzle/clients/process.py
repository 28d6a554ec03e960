"""Starts the pygame client as a child of this process, which need not import pygame itself."""

from pathlib import Path

from drizzle.engine.lettering import PLAIN, Lettering
from drizzle.processes import Child, Done, Failure, Message, Request

_MODULE = "drizzle.clients.window"


class CheckWindow(Request, frozen=True):
    """Asks the client to open its window and then exit."""


class ShowGame(Message, frozen=True):
    url: str
    modes: list[str]  # Every streaming mode of the study is loaded, so that none starts sooner.
    lettering: Lettering = PLAIN  # for the window's own words
    pings: list[int] | None = None  # With a list, even an empty one, the window has a row for them.


class PingsShown(Message, frozen=True):
    count: int  # so far


class WindowProcess(Child):
    """A window that shows one game."""

    def __init__(
        self,
        url: str,
        modes: list[str],
        log: Path,
        lettering: Lettering = PLAIN,
        pings: list[int] | None = None,
    ) -> None:
        super().__init__(_MODULE, log)
        self.send(ShowGame(url, modes, lettering, pings))

    def poll(self) -> Failure | PingsShown | None:
        """The window's next news, such as why it could not show the game."""
        return self.receive(Failure | PingsShown, timeout_s=0)


def check_window() -> None:
    """Raise a `DrizzleError` if this machine cannot open a game window."""
    child = Child(_MODULE)
    try:
        child.ask(CheckWindow(), Done)
    finally:
        child.stop()
