"""Reads the [game] table, for one game or for each level of the factor `game`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from drizzle import DrizzleError, games
from drizzle.browser_games import TASKS, BrowserAbout, is_browser_game
from drizzle.engine import About
from study_app.design.chosen_game import RULES_KEY, proper_name, short_name
from study_app.design.compiling.players import ONLY_WITH_A_SERVER
from study_app.design.compiling.web_keys import keys_of_task, read_web_keys
from study_app.design.factors import Vocabulary
from study_app.design.kinds import kind_named
from study_app.design.kinds.kind import Found, GameKind, Sought
from study_app.design.kinds.web_files import kept_files
from study_app.design.lessons import MODE
from study_app.design.reading.problems import Problem, are_sound, at, report
from study_app.design.reading.values import lowered, read_struct, read_table, read_value, show
from study_app.design.settings import (
    COMMAND_KEYS,
    GAME,
    GAME_KEYS,
    LEVEL_KEYS,
    DesignTable,
    GameTable,
    Settings,
    WebKeys,
)
from study_app.design.study import Study
from study_app.design.treatment import BUILT_IN, Level
from study_app.errors import StudyError

_WEB_KEYS = WebKeys.__struct_fields__
_PLAYERS = "players"  # Any game may say that it has one.
_CHOOSING = ("game.name", "game.server", "external.server", "external.client")  # what the game is
_OWN_KEYS = (RULES_KEY, "practice_seconds", "session_seconds")  # besides a game's options
_ONLY_ON_THE_WEB = (
    f"Only a web game has {', '.join(key for key in _WEB_KEYS if key != _PLAYERS)}. "
    'Name one as in name = "my-game/index.html".'
)


class ReadGame(NamedTuple):
    table: GameTable  # as it holds for this game
    kind: GameKind
    game: About
    source: str | None
    files: str | None
    cursor: str  # unless a condition has another
    web_keys: WebKeys | msgspec.UnsetType  # as in `ChosenGame`

    @property
    def idle_keys(self) -> set[str]:
        """Those of [game] that mean nothing to it."""
        has_sound = isinstance(self.game, BrowserAbout) and self.game.has_sound
        return set(self.kind.idle_keys) - ({"sound"} if has_sound else set())

    def modes(self, design: DesignTable) -> dict[str, About]:
        """The game in each mode that the design gives it, if it is a task of ours that has modes."""
        options = self.table.options
        if self.table.name not in TASKS or MODE not in options:
            return {}
        own = (e for e in design.conditions if e.get(GAME, self.table.name) == self.table.name)
        levels = [each[MODE] for each in own if MODE in each] or design.factors.get(MODE, ())
        return {each: type(self.game)(**options | {MODE: each}) for each in levels}

    def forms(self, design: DesignTable) -> list[About]:
        """The game as it is played: in each of its modes, or else as it is."""
        return list(self.modes(design).values()) or [self.game]

    def vocabulary(self, settings: Settings) -> Vocabulary:
        words = self.kind.vocabulary(self.table.name, self.game, settings)
        chosen = {"streaming": settings.game.streaming, "cursor": self.cursor} | self.table.options
        return words._replace(settings={k: chosen.get(k, v) for k, v in words.settings.items()})


class _Finder(NamedTuple):
    raw: Any  # the [game] table as it was typed
    settings: Settings
    home: Path
    running: Study | None

    def kind(self, name: str) -> GameKind:
        return kind_named(name, self.settings, self._web(name))

    def find(self, key: str, name: str) -> Found:
        earlier = self.running.games.get(name) if self.running else None
        sought = Sought(self._table(name), self._web(name), self.settings, self.home, earlier)
        try:
            return self.kind(name).find(name, sought)
        except Problem:
            raise
        except (DrizzleError, OSError) as error:  # A name may be too long for any file.
            raise Problem(key, str(error)) from None

    def read(self, raw: Any, name: str, found: Found) -> ReadGame:
        kind, web = self.kind(name), self._web(name)
        commands = tuple(key for where, key in kind.commands if where == "game")
        table = _read_table(raw, found, _WEB_KEYS * kind.in_frame, commands)
        table.name = name
        is_alone = not kind.in_frame and _PLAYERS not in table.options
        if is_alone and read_value("game.players", self._table(name).get(_PLAYERS, 1), int) != 1:
            raise Problem("game.players", f"{name} is {kind.name}. {ONLY_WITH_A_SERVER}")
        cursor = "delayed" if found.delays_cursor and not self._had_own_cursor(name) else "local"
        game = found.about(**table.options)
        web_keys = msgspec.UNSET if web == WebKeys() else web
        return ReadGame(table, kind, game, found.source, found.files, cursor, web_keys)

    def _table(self, name: str) -> dict[str, Any]:
        """Where a game has a table of its own, such as [game.pointing], that goes before [game]."""
        table = lowered(self.raw)
        return table | lowered(table.get(short_name(name).lower()))

    def _web(self, name: str) -> WebKeys:
        """A game that is not a web game may have options with these names."""
        table = self._table(name)
        is_folder = name not in BUILT_IN and "server" in table and not games.is_file(name)
        is_any_name = kind_named(name, self.settings, WebKeys()).usual_name
        if is_any_name or not (is_browser_game(name) or is_folder):
            return WebKeys()
        typed = {key: table[key] for key in _WEB_KEYS if key in table}
        if not (task := TASKS.get(name)) or not task.server:
            return read_web_keys(typed)
        earlier = self.running.games.get(name) if self.running else None
        kept = earlier.web if earlier and kept_files(earlier, self.home) else None
        return keys_of_task(name, task.server, typed, kept)

    def _had_own_cursor(self, name: str) -> bool:
        """A study in which people have played this game with their own cursor keeps that."""
        running = self.running
        if running is None or name not in running.games or name in running.delayed_cursors:
            return False
        return "local" in running.settings.design.factors.get("cursor", ["local"])


def read_games(
    raw: Any, settings: Settings, home: Path, running: Study | None
) -> tuple[list[ReadGame], bool]:
    """The study's games, unless a problem leaves them open, and whether they are a factor's levels."""
    shared = lowered(raw)
    if isinstance(shared.get("name"), list):
        raise Problem(
            "game.name",
            f"game.name is one game. For several, put game = {show(shared['name'])} under "
            "[design.factors].",
        )
    # A game's kind may go by any of these keys, and the table's other keys go by the game.
    plain = {key: each for key, each in shared.items() if key in GAME_KEYS}
    settings.game = read_struct("game", plain, GameTable)
    if not are_sound(*_CHOOSING):
        return [], False
    name = proper_name(settings.game.name)
    finder = _Finder(raw, settings, home, running)
    kind = finder.kind(name)
    if kind.usual_name:
        name = settings.game.name if "name" in shared else kind.usual_name
    found = finder.find("game.name", name)
    # As with any factor of ours, a game that has an option of this name keeps it.
    is_option = GAME in found.about.options.__struct_fields__ or kind.usual_name
    names = [] if is_option else list(dict.fromkeys(_respelled_levels(settings.design)))
    if not names:
        return [finder.read(raw, name, found)], False
    return list(_read_several(finder, names)), True


def _respelled_levels(design: DesignTable) -> Iterator[str]:
    """The levels of the factor `game`, which are also put back in their proper spelling."""
    for number, table in enumerate((design.factors, *design.conditions)):
        key = f"design.conditions[{number}].{GAME}" if number else f"design.factors.{GAME}"
        for typed in (each for each in table if each.strip().lower() == GAME):
            is_list = isinstance(table[typed], list)
            listed = table[typed] if is_list else [table[typed]]
            names = [proper_name(read_value(key, each, str)) for each in listed]
            table[typed] = names if is_list else names[0]
            yield from names


def _read_several(finder: _Finder, names: list[str]) -> Iterator[ReadGame]:
    key = finder.settings.design.key_of(GAME)
    for kind in map(finder.kind, names):
        if kind.usual_name:
            raise kind.among_others(key)
    found = {name: finder.find(key, name) for name in names}
    tables = {name: short_name(name).lower() for name in names}
    if len(set(tables.values())) < len(names):
        raise Problem(
            key, f"Two of the games {', '.join(names)} have the same name. Rename a file."
        )
    options = {name: each.about.options.__struct_fields__ for name, each in found.items()}
    any_option = dict.fromkeys(option for each in options.values() for option in each)
    web_keys = {name: _WEB_KEYS * finder.kind(name).in_frame for name in names}
    any_web_key = max(web_keys.values())
    keys = dict.fromkeys(
        (*GAME_KEYS, RULES_KEY, _PLAYERS, *any_web_key, *any_option, *tables.values())
    )
    shared = read_table("game", finder.raw, keys)
    shared_options = read_table("game.options", shared.pop("options", {}), any_option)
    for name, table in tables.items():
        own_keys = (*_OWN_KEYS, *options[name])
        own = read_table(
            f"game.{table}", shared.get(table, {}), (*own_keys, *web_keys[name], "options")
        )
        own_options = read_table(f"game.{table}.options", own.pop("options", {}), options[name])
        held: dict[str, Any] = {}
        for keyed, optional in ((shared, shared_options), (own, own_options)):
            held |= {key: each for key, each in keyed.items() if key not in web_keys[name]}
            held |= optional
        chosen = {key: held.pop(key) for key in options[name] if key in held}
        plain = {key: each for key, each in held.items() if key in (*GAME_KEYS, *_OWN_KEYS)}
        yield finder.read(plain | {"options": chosen}, name, found[name])


def _read_table(
    raw: Any, found: Found, web_keys: tuple[str, ...], commands: tuple[str, ...]
) -> GameTable:
    """The chosen game's own options may stand in [game], or in [game.options].

    An option that has the name of one of `web_keys` can stand only in the second.
    """
    kind = type(found.about.options)
    for option, default in msgspec.structs.asdict(found.about.options).items():
        if option in GAME_KEYS:
            raise StudyError(f"The game's option {option} needs another name: [game] has that key.")
        if not option.islower():
            raise StudyError(f"The game's option {option} needs another name, in lower case.")
        if not isinstance(default, Level):
            raise StudyError(f"The game's option {option} must be a number, text, true or false.")
    known = dict.fromkeys((*GAME_KEYS, *commands, RULES_KEY, *web_keys, *kind.__struct_fields__))
    known |= dict.fromkeys(lowered(raw).keys() & {_PLAYERS})
    is_misplaced = (lowered(raw).keys() - known.keys()) & set(_WEB_KEYS)
    hint = _ONLY_ON_THE_WEB if is_misplaced else found.hint
    if (lowered(raw).keys() - known.keys()) & set(COMMAND_KEYS):
        hint = 'Only a game with name = "manual" has before and after.'
    table = read_table("game", raw, known, hint, needs=(*_CHOOSING, *LEVEL_KEYS))
    if issubclass(found.about, BrowserAbout) and found.about.practice_seconds:
        table = {"practice_seconds": found.about.practice_seconds} | table
    game = read_struct("game", {k: v for k, v in table.items() if k in GAME_KEYS}, GameTable)
    for key in table.keys() & commands:
        with at(f"game.{key}"):
            setattr(game, key, read_value(f"game.{key}", table[key], list[str]) or msgspec.UNSET)
    options = read_table("game.options", game.options, kind.__struct_fields__, needs=_CHOOSING)
    for option in (table.keys() - web_keys) & set(kind.__struct_fields__):
        if option in options:
            report(Problem(f"game.{option}", f"game.{option} is given twice."))
        options[option] = table[option]
    game.options = msgspec.structs.asdict(read_struct("game", options, kind))
    return game
