"""One of a study's games, and the forms of its name: one of ours, a page, a folder or a Python file."""

import os
import posixpath
import re
from collections.abc import Container
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import msgspec

from drizzle import browser_games, games
from drizzle.hosting import has_placeholder
from study_app.design.settings import Settings, WebKeys
from study_app.design.treatment import BUILT_IN

PINNED = "pinned"  # the folder that keeps every version of the games' files
RULES_KEY = "rules_version"


class ChosenGame(msgspec.Struct, kw_only=True):
    """As the study has it played."""

    name: str
    title: str = ""
    source: str | None = None  # if the game is one file
    files: str | None = None  # the version of its files, if it is a folder of them
    rules_version: int = 1
    options: dict[str, Any] = {}
    practice_seconds: float
    session_seconds: float
    instructions: str = ""  # Markdown
    web_keys: WebKeys | msgspec.UnsetType = msgspec.UNSET  # unless all are at their defaults

    @property
    def web(self) -> WebKeys:
        return self.web_keys or WebKeys()

    @property
    def task(self) -> type[browser_games.BrowserAbout]:
        """What it declares as a task of ours. An external game has no files, and any name it likes."""
        return browser_games.task_of(self.name) if self.files else browser_games.BrowserAbout

    @property
    def has_bot(self) -> bool:
        return has_bot(self.web, self.options)

    @property
    def seats(self) -> int:
        """Where there is a bot, someone who plays alone plays with it."""
        return max(self.web.players, 1 + self.has_bot)

    @property
    def page(self) -> str | None:
        """Its first page, by its name among its files. None if its server serves the pages."""
        return place_of(self.name, Path()).page

    def played_as(self, settings: Settings) -> dict[str, Any]:
        """The fields that a game of any kind has in a treatment."""
        return {
            "name": self.name,
            "options": self.options,
            "session_seconds": self.session_seconds,
            "countdown_seconds": settings.game.countdown_seconds,
        }

    def locate(self, folder: os.PathLike[str]) -> str:
        """The name by which Drizzle finds the game. For a file, that is its path in this folder."""
        return str(Path(folder, self.name)) if self.source else self.name


def has_bot(web: WebKeys, options: Container[str]) -> bool:
    """A server shows that it can fill seats by asking how many, unless `bots` is its own option."""
    return has_placeholder(web.server, "bots") and "bots" not in options


class Whereabouts(NamedTuple):
    """Where a web game's files are."""

    folder: Path
    page: str | None


def place_of(name: str, home: Path) -> Whereabouts:
    path = browser_games.locate(name, home)
    return (
        Whereabouts(path.parent, path.name)
        if browser_games.is_browser_game(name)
        else Whereabouts(path, None)
    )


def proper_name(typed: str) -> str:
    """One spelling, whatever the letter case of one of ours, and whichever way a path's slashes lean."""
    if typed.lower() in BUILT_IN:
        return typed.lower()
    is_web = browser_games.is_page(typed) or (
        re.search(r"[/\\]", typed) and not games.is_file(typed)
    )
    return posixpath.normpath(typed.replace("\\", "/")) if is_web else typed


def short_name(name: str) -> str:
    """What a game is called in its title, and in lower case in the name of its table."""
    return PurePath(name).stem if games.is_file(name) else name.partition("/")[0]
