"""Finds a web game's files in the study's folder, and refuses those that could not be played."""

import difflib
from functools import lru_cache
from pathlib import Path, PureWindowsPath

from drizzle import browser_games
from drizzle.browser_games import TASKS, FileProblem, GameFiles, Store
from drizzle.files import NODE_MODULES
from study_app.design.chosen_game import PINNED, ChosenGame, place_of
from study_app.design.reading.problems import Problem
from study_app.design.settings import WebKeys
from study_app.errors import StudyError

_STUDYS_OWN = ("attempts", "backups", "languages", PINNED, "reports", "run")
_PACKED = (".wasm", ".pck", ".data", ".gz", ".br", ".zip", ".unityweb")
_MOST_SEARCHED_BYTES = 20 * 2**20


def files_of(name: str, web: WebKeys, home: Path) -> GameFiles:
    folder, page = place_of(name, home)
    # We may be installed in the study's folder, whose Node packages are no part of our tasks.
    files = _scan(folder, web, folder if name in TASKS else home) if folder.is_dir() else None
    if files is None or (page and page not in files.paths):
        found = home.glob("*/*.[hH][tT]*" if page else "*/")
        names = [path.relative_to(home).as_posix() for path in sorted(found)]
        close = "".join(f" Did you mean {e}?" for e in difflib.get_close_matches(name, names, 1))
        missing = f"file {folder / page}" if page else f"folder {folder}"
        raise StudyError(f"There is no {missing}.{close}")
    fatal = [each for each in file_problems(files, page, web) if each.is_fatal]
    if fatal:
        key = fatal[0].key
        said = " ".join([each.text for each in fatal if each.key == key][:5])
        raise Problem(key, said) if key else StudyError(f"{name} could not start. {said}")
    return files


def kept_files(game: ChosenGame | None, home: Path) -> GameFiles | None:
    """The copy that the study has pinned, if it has."""
    return Store(home / PINNED).find(game.files) if game and game.files else None


def _scan(folder: Path, web: WebKeys, home: Path) -> GameFiles:
    return (
        browser_games.scan_with_server(folder, home) if web.server else browser_games.scan(folder)
    )


def file_problems(files: GameFiles, page: str | None, web: WebKeys) -> list[FileProblem]:
    return browser_games.problems(
        files, page, web.copies, has_server=bool(web.server), server_names=web.server_names
    )


@lru_cache(maxsize=16)
def may_give_score(files: GameFiles) -> bool:
    """False only if it surely never calls `drizzle.score`. A packed or huge file may hide the call."""
    seen = set()
    for name, path in files.paths.items():
        if NODE_MODULES in name.split("/"):
            continue
        if name.lower().endswith(_PACKED) or path.stat().st_size > _MOST_SEARCHED_BYTES:
            return True
        data = path.read_bytes()
        seen |= {word for word in (b"drizzle", b"score") if word in data}
        if len(seen) == 2:
            return True
    return False


def require_place(name: str, home: Path) -> None:
    top = name.partition("/")[0]
    if PureWindowsPath(name).anchor or top == ".." or top.endswith(":"):
        raise StudyError(
            f"{name} is not in the study's folder. Copy the game's folder into {home}, and name "
            'its page as in "my-game/index.html".'
        )
    folder = place_of(name, home).folder
    if top.lower() in _STUDYS_OWN or home.resolve().is_relative_to(folder.resolve()):
        raise StudyError(
            f"Everything beside {name} would be served to participants, the study's data included. "
            'Give the game a folder of its own, as in "my-game/index.html".'
        )
