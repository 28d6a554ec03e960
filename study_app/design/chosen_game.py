"""One of a study's games, and the forms of its name: one of ours, a page, or a Python file."""

import os
import posixpath
from pathlib import Path, PurePath
from typing import Any

import msgspec

from drizzle import browser_games, games
from study_app.design.settings import Settings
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

    @property
    def page(self) -> str:
        """Its first page, by its name among its files."""
        return browser_games.locate(self.name, Path()).name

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


def proper_name(typed: str) -> str:
    """One spelling, whatever the letter case of one of ours, and whichever way a page's slashes lean."""
    if typed.lower() in BUILT_IN:
        return typed.lower()
    return posixpath.normpath(typed.replace("\\", "/")) if browser_games.is_page(typed) else typed


def short_name(name: str) -> str:
    """What a game is called in its title, and in lower case in the name of its table."""
    if browser_games.is_page(name):
        return name.partition("/")[0]
    return PurePath(name).stem if games.is_file(name) else name
