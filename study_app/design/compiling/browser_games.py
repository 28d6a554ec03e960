"""Finds a study's browser games, and checks that its factors can apply to them."""

import difflib
import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

from drizzle import browser_games
from drizzle.browser_games import TASKS, BrowserAbout, GameFiles, Store
from study_app.design.factors import FACTORS, level_of, show_condition
from study_app.design.plan import Plan
from study_app.design.reading.toml import MOST_KEYS
from study_app.design.reading.values import read_table, wrong
from study_app.design.settings import GAME, TIMES, DesignTable, GameTable
from study_app.design.study import ChosenGame, Study
from study_app.design.treatment import BrowserGame, Level
from study_app.errors import StudyError

PINNED = "pinned"  # the folder that keeps every version of the games' files
LOCAL_FACTORS = ("input_lag_ms", "cursor", "frame_cap_fps", "frame_jitter_ms")
DEFAULT_FACTORS = {"input_lag_ms": [0, 50, 100, 200]}
_STUDYS_OWN = ("attempts", "backups", "languages", PINNED, "reports", "run")
_INSTEAD = {
    "latency_ms": "input_lag_ms",
    "jitter_ms": "frame_jitter_ms",
    "frame_loss_percent": "frame_cap_fps",
}
_OPTION_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
USUAL_SCREEN_HZ = 60


def page_name(typed: str) -> str:
    """A page's path in one spelling, whichever way its slashes lean."""
    return posixpath.normpath(typed.replace("\\", "/"))


def files_of(name: str, home: Path, running: Study | None) -> GameFiles:
    """Of one of our tasks, a running study keeps the copy that it began with."""
    earlier = running.games.get(name) if running and name in TASKS else None
    if kept := earlier and earlier.files and Store(home / PINNED).find(earlier.files):
        return kept
    if name not in TASKS:
        _require_place(name, home)
    page = browser_games.locate(name, home)
    files = browser_games.scan(page.parent) if page.parent.is_dir() else None
    if files is None or page.name not in files.paths:
        pages = [path.relative_to(home).as_posix() for path in sorted(home.glob("*/*.[hH][tT]*"))]
        close = "".join(
            f" Did you mean {each}?" for each in difflib.get_close_matches(name, pages, 1)
        )
        raise StudyError(f"There is no file {page}.{close}")
    if fatal := [each.text for each in browser_games.problems(files, page.name) if each.is_fatal]:
        raise StudyError(f"{name} could not start. {' '.join(fatal[:5])}")
    return files


def _require_place(name: str, home: Path) -> None:
    top, _, rest = name.partition("/")
    if PureWindowsPath(name).anchor or top == ".." or top.endswith(":"):
        raise StudyError(
            f"{name} is not in the study's folder. Copy the game's folder into {home}, and name "
            'its page as in "my-game/index.html".'
        )
    if (
        not rest
        or top.lower() in _STUDYS_OWN
        or home.resolve().is_relative_to((home / name).parent.resolve())
    ):
        raise StudyError(
            f"Everything beside {name} would be served to participants, the study's data included. "
            'Give the game a folder of its own, as in "my-game/index.html".'
        )


def keep_files(study: Study, home: Path) -> None:
    """Copy into the store whichever of the study's versions of its games' files it still lacks."""
    store = Store(home / PINNED)
    for game in study.games.values():
        if game.files and not store.has(game.files):
            if (files := files_of(game.name, home, None)).version != game.files:
                raise StudyError(f"The files of {game.name} are not those that the study pinned.")
            store.keep(files)


def own_game(raw: Any, design: DesignTable, files: GameFiles) -> type[BrowserAbout]:
    """Its options are those in [game.options], and the factors that its code reads.

    Any other factor is refused, because a mistyped one would change nothing and spoil the study.
    """
    names = {name.strip().lower() for name in raw} if isinstance(raw, dict) else set()
    declared = read_table("game.options", raw, names)
    varied: dict[str, Any] = {}
    for name, level in _first_levels(design):
        if name not in FACTORS and name not in declared:
            varied.setdefault(name, level)
    if (count := len(declared) + len(varied)) > MOST_KEYS:
        raise StudyError(
            f"[game.options] and the design give the game {count:,} options. "
            f"The most is {MOST_KEYS:,}."
        )
    declared |= {name: each for name, each in varied.items() if browser_games.mentions(files, name)}
    for typed in raw:
        if not _OPTION_NAME.fullmatch(typed):
            raise wrong("An option's name", typed, "in lower case, as in target_size")
    for name, default in declared.items():
        if name in (*LOCAL_FACTORS, *_INSTEAD, "time_warp", *GameTable.__struct_fields__):
            where = "[design.factors]" if name in FACTORS else "[game]"
            raise StudyError(f"{name} belongs under {where}. An option needs another name.")
        if not isinstance(default, Level):
            raise wrong(f"The option {name}", default, "a number, text, true or false")
    return browser_games.own_game(declared)


def _first_levels(design: DesignTable) -> Iterator[tuple[str, Any]]:
    stairs = {design.staircase.factor: design.staircase.reference} if design.staircase else {}
    for table in (design.factors, *design.conditions, stairs):
        for typed, levels in table.items():
            name = typed.strip().lower()
            if name not in (GAME, TIMES) and _OPTION_NAME.fullmatch(name):
                yield name, levels[0] if isinstance(levels, list) and levels else levels


def require_declared(design: DesignTable, options: Collection[str], game: str) -> None:
    for name, level in _first_levels(design):
        if name not in (*FACTORS, *options):
            close = difflib.get_close_matches(name, [*LOCAL_FACTORS, *options], 1)
            raise StudyError(
                f"The factor {name} would change nothing: it is not one of ours, and {game} does "
                f"not seem to read it.{f' Did you mean {close[0]}?' if close else ''} If the game "
                f"does read drizzle.options.{name}, declare it under [game.options], as in "
                f"{show_condition({name: level})}."
            )


def check_browser_games(plan: Plan) -> None:
    table = plan.study.settings.game
    if not plan.needs_server:
        for key in ("client", "streaming", "sound"):
            if getattr(table, key) != getattr(GameTable(), key):
                raise StudyError(f"game.{key} cannot apply to a browser game. Take that line out.")
    for condition, treatment in zip(plan.conditions, plan.treatments, strict=True):
        if not isinstance(game := treatment.game, BrowserGame):
            continue
        if table.client != "browser":
            raise StudyError(f'{game.name} is a browser game, so game.client must be "browser".')
        for name in (each for each in FACTORS if each not in (*LOCAL_FACTORS, *game.options)):
            if level_of(treatment, name) != FACTORS[name].default:
                raise StudyError(_cannot_apply(name, game.name))
        if misfit := game.name in TASKS and TASKS[game.name](**game.options).misfit:
            raise StudyError(f"With {show_condition(condition)}: {misfit}.")


def _cannot_apply(factor: str, game: str) -> str:
    advice = (
        f"Use {_INSTEAD[factor]} in its place."
        if factor in _INSTEAD
        else f"It can have {', '.join(LOCAL_FACTORS)} and options of its own."
    )
    return (
        f"{factor} cannot apply to {game}. A browser game runs on the player's own machine, with "
        f"no network, server or stream. {advice}"
    )


def browser_notes(plan: Plan) -> Iterator[str]:
    """What `check` says, where a player would not meet what the levels suggest."""
    clients = [each.client for each in plan.treatments if isinstance(each.game, BrowserGame)]
    for cap in sorted({each.frame_cap_fps for each in clients} - {0}):
        if cap > USUAL_SCREEN_HZ:
            yield f"Frame cap: {cap:g} needs a screen that is at least so fast. On others it is flagged."
        elif abs((refreshes := USUAL_SCREEN_HZ / cap) - round(refreshes)) > 0.01:
            yield (
                f"Frame cap: a game gets a divisor of the screen's rate, so {cap:g} gives "
                f"{USUAL_SCREEN_HZ / (int(refreshes) + 1):.3g} on a {USUAL_SCREEN_HZ} Hz screen."
            )
    if any(each.frame_jitter_ms and not each.frame_cap_fps for each in clients):
        yield "Frame jitter: with no frame cap it also lowers the frame rate. Add frame_cap_fps = [30]."


def file_notes(home: Path, game: ChosenGame) -> Iterator[str]:
    if not game.files or game.name in TASKS:
        return
    files = Store(home / PINNED).find(game.files) or files_of(game.name, home, None)
    megabytes = sum(path.stat().st_size for path in files.paths.values()) / 10**6
    count = f"{len(files.paths)} file{'s' * (len(files.paths) > 1)}"
    yield f"Game: {game.name}, with {count} of {max(megabytes, 0.1):.1f} MB in all, at version {game.files}"
    if unread := [name for name in game.options if not browser_games.mentions(files, name)]:
        yield f"  Make sure that it reads {', '.join(unread)} from drizzle.options. No script seems to."
    yield from (f"  {each.text}" for each in browser_games.problems(files, game.page))
