"""Reads the [game] table, for one game or for each level of the factor `game`."""

from functools import partial
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import msgspec

from drizzle import DrizzleError, Game, games
from drizzle.browser_games import TASKS, BrowserAbout, is_browser_game
from drizzle.engine import About
from study_app.design.compiling import browser_games
from study_app.design.compiling.rules import RULES_KEY, choose_rules
from study_app.design.factors import RESERVED_NAMES
from study_app.design.reading.values import read_struct, read_table, read_value, show
from study_app.design.settings import GAME, DesignTable, GameTable
from study_app.design.study import Study
from study_app.design.treatment import BUILT_IN, Level
from study_app.errors import StudyError

_OWN_KEYS = (RULES_KEY, "practice_seconds", "session_seconds")  # besides a game's options


class ReadGame(NamedTuple):
    table: GameTable  # as it holds for this game
    game: About
    source: str | None
    files: str | None  # the version of a browser game's
    cursor: str  # unless a condition has another

    @property
    def option_types(self) -> dict[str, Any]:
        return {each.name: each.type for each in msgspec.structs.fields(self.game.options)}


class _Found(NamedTuple):
    name: str
    newest: type[About]
    source: str | None = None
    files: str | None = None


def short_name(name: str) -> str:
    """What a game is called in the name of its table, and of its instructions' file."""
    if is_browser_game(name) and name not in TASKS:
        return name.partition("/")[0].lower()
    return (PurePath(name).stem if games.is_file(name) else name).lower()


def read_external(raw: Any) -> ReadGame:
    name = read_value("game.name", _lowered(raw).get("name", "external"), str)
    return _read(raw, _Found(name, Game), None)


def read_games(
    raw: Any, design: DesignTable, folder: Path, running: Study | None
) -> tuple[list[ReadGame], bool]:
    """The study's games, and whether they are the levels of a factor."""
    typed = _lowered(raw).get("name", games.DEFAULT_GAME)
    if isinstance(typed, list):
        raise StudyError(
            f"game.name is one game. For several, put game = {show(typed)} under [design.factors]."
        )
    find = partial(_find, raw=raw, design=design, folder=folder, running=running)
    named = find("game.name", typed)
    levels = _levels_of_game(design)
    # A game that has an option of that name keeps it.
    if not levels or GAME in named.newest.options.__struct_fields__:
        if named.files and named.name not in TASKS:
            browser_games.require_declared(
                design, named.newest.options.__struct_fields__, named.name
            )
        return [_read(raw, named, running)], False
    names = dict.fromkeys(proper_name("The factor game", each) for each in levels)
    found = {name: find("The factor game", name) for name in names}
    tables = [short_name(name) for name in found]
    if len(set(tables)) < len(tables):
        raise StudyError(f"Two of the games {', '.join(found)} have the same name. Rename a file.")
    options = [name for each in found.values() for name in each.newest.options.__struct_fields__]
    keys = dict.fromkeys((*GameTable.__struct_fields__, RULES_KEY, *options, *tables))
    shared = read_table("game", raw, keys)
    shared |= read_table("game.options", shared.pop("options", {}), dict.fromkeys(options))
    read = []
    for each in found.values():
        own_keys = (*_OWN_KEYS, *each.newest.options.__struct_fields__)
        table = short_name(each.name)
        own = read_table(f"game.{table}", shared.get(table, {}), (*own_keys, "options"))
        own |= read_table(
            f"game.{table}.options", own.pop("options", {}), each.newest.options.__struct_fields__
        )
        held = {k: v for k, v in shared.items() if k in (*GameTable.__struct_fields__, *own_keys)}
        read.append(_read(held | own, each, running))
    return read, True


def _lowered(raw: Any) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in raw.items()} if type(raw) is dict else {}


def _levels_of_game(design: DesignTable) -> list[Any]:
    given = (_lowered(table).get(GAME, []) for table in (design.factors, *design.conditions))
    return [level for each in given for level in (each if isinstance(each, list) else [each])]


def proper_name(key: str, typed: object) -> str:
    name: str = read_value(key, typed, str)
    if name.lower() in BUILT_IN:
        return name.lower()
    return browser_games.page_name(name) if is_browser_game(name) else name


def _find(
    key: str, typed: object, raw: Any, design: DesignTable, folder: Path, running: Study | None
) -> _Found:
    name = proper_name(key, typed)
    source = games.read_source(folder / name) if games.is_file(name) else None
    try:
        if is_browser_game(name):
            files, table = browser_games.files_of(name, folder, running), _lowered(raw)
            own = _lowered(table.get(short_name(name))).get("options")
            declared = table.get("options", {}) if own is None else own
            about = TASKS.get(name) or browser_games.own_game(declared, design, files)
            return _Found(name, about, files=files.version)
        if name not in BUILT_IN and (folder / name / "index.html").exists():
            raise StudyError(
                f'{name} is a folder. Name its page: "{PurePath(name).as_posix()}/index.html".'
            )
        return _Found(
            name, games.find(name if source is None else str(folder / name), source), source
        )
    except (DrizzleError, OSError) as error:  # A name may be too long for any file.
        raise StudyError(f"{key}: {error}") from None


def _read(raw: Any, found: _Found, running: Study | None) -> ReadGame:
    earlier = running.games.get(found.name) if running else None
    rules = found.newest
    if issubclass(rules, Game):
        rules = choose_rules(rules, _lowered(raw), earlier.rules_version if earlier else None)
    table = _read_table(raw, rules)
    table.name = found.name
    cursor = _usual_cursor(rules, running if earlier else None, found.name)
    return ReadGame(table, rules(**table.options), found.source, found.files, cursor)


def _usual_cursor(rules: type[About], running: Study | None, name: str) -> str:
    """A study in which people have played this game with their own cursor keeps that."""
    if not (issubclass(rules, BrowserAbout) and rules.delays_cursor):
        return "local"
    if running is None or name in running.delayed_cursors:
        return "delayed"
    return (
        "local"
        if "local" in running.settings.design.factors.get("cursor", ["local"])
        else "delayed"
    )


def _read_table(raw: Any, rules: type[About]) -> GameTable:
    """The chosen game's own options may stand in [game], or in [game.options]."""
    kind = type(rules.options)
    reserved = RESERVED_NAMES if issubclass(rules, Game) else ()
    for option, default in msgspec.structs.asdict(rules.options).items():
        if option in (*reserved, *GameTable.__struct_fields__) or not option.islower():
            raise StudyError(f"The game's option {option} needs another name, in lower case.")
        if not isinstance(default, Level):
            raise StudyError(f"The game's option {option} must be a number, text, true or false.")
    keys = (*GameTable.__struct_fields__, RULES_KEY, *kind.__struct_fields__)
    try:
        table = read_table("game", raw, keys)
    except StudyError as error:
        if issubclass(rules, BrowserAbout) and rules not in TASKS.values():
            raise StudyError(f"{error} The game's own options go under [game.options].") from None
        raise
    game = read_struct(
        "game", {k: v for k, v in table.items() if k in GameTable.__struct_fields__}, GameTable
    )
    options = read_table("game.options", game.options, kind.__struct_fields__)
    for option in table.keys() & kind.__struct_fields__:
        if option in options:
            raise StudyError(f"game.{option} is given twice.")
        options[option] = table[option]
    game.options = msgspec.structs.asdict(read_struct("game", options, kind))
    return game
