"""A browser game: files that we pin, and that the study's page runs in a frame with no server."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

from drizzle import browser_games
from drizzle.browser_games import (
    NOT_PLAYED,
    PLAY_LOG_FILE,
    TASKS,
    BrowserAbout,
    BrowserSpec,
    GameFiles,
    PlayLog,
    Store,
)
from drizzle.engine import About
from drizzle.local import LOCAL_IMPAIRMENTS
from drizzle.match import Ending, Result
from study_app.design.chosen_game import PINNED, ChosenGame
from study_app.design.factors import FACTORS, Vocabulary, show_condition
from study_app.design.kinds.kind import Found, GameKind, Launching, Played, Sought
from study_app.design.reading.problems import Problem
from study_app.design.reading.toml import MOST_KEYS
from study_app.design.reading.values import read_table, wrong
from study_app.design.settings import GAME, DesignTable, GameTable, Settings
from study_app.design.treatment import GamePart, Level, Treatment
from study_app.errors import StudyError

_STUDYS_OWN = ("attempts", "backups", "languages", PINNED, "reports", "run")
_INSTEAD = {
    "latency_ms": "input_lag_ms",
    "jitter_ms": "frame_jitter_ms",
    "frame_loss_percent": "frame_cap_fps",
}
_OPTION_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")


class BrowserGame(GamePart, frozen=True, tag="browser"):
    pass


class Framed(GameKind):
    name, rank = "a browser game", 50
    part, client, shown = BrowserGame, "browser", "frame"
    networked = False
    has_bots = logs_input = True
    honours = tuple(name for each in LOCAL_IMPAIRMENTS if each.in_shim for name in each.settings)
    idle_keys = "client", "streaming", "sound"
    how_run = (
        "The game ran in each participant's own browser, with no network in its way, and that "
        "browser reported the scores and the measurements."
    )

    def claims(self, name: str, settings: Settings) -> bool:
        return browser_games.is_browser_game(name)

    def find(self, name: str, sought: Sought) -> Found:
        """Of one of our tasks, a running study keeps the copy that it began with."""
        table, settings, home, earlier = sought
        if task := TASKS.get(name):
            kept = earlier and earlier.files and Store(home / PINNED).find(earlier.files)
            files = kept or _files_of(name, home)
            return Found(task, files=files.version, delays_cursor=task.delays_cursor)
        _require_place(name, home)
        files = _files_of(name, home)
        options = _own_options(table.get("options", {}), settings.design, files, earlier)
        hint = "The game's own options go under [game.options]."
        return Found(browser_games.own_game(options), files=files.version, hint=hint)

    def vocabulary(self, name: str, about: About, settings: Settings) -> Vocabulary:
        """A factor that a lab's only game does not read is refused, with the way to insist on it."""
        known, first_levels = super().vocabulary(name, about, settings), _named(settings.design)
        has_company = GAME in first_levels and GAME not in known.types
        unread = [each for each in first_levels if each not in known.types]
        if name in TASKS or has_company or not unread:
            return known
        factor = unread[0]
        close = difflib.get_close_matches(factor, [*self.honours, *about.options.__struct_fields__])
        raise Problem(
            settings.design.key_of(factor),
            f"The factor {factor} would change nothing: it is not one of ours, and {name} does "
            f"not seem to read it.{f' Did you mean {close[0]}?' if close else ''} If the game "
            f"does read drizzle.options.{factor}, declare it under [game.options], as in "
            f"{show_condition({factor: first_levels[factor]})}.",
        )

    def factors(self, settings: Settings, are_written: bool) -> dict[str, Any]:
        return settings.design.factors if are_written else {"input_lag_ms": [0, 50, 100, 200]}

    def treatment(self, game: ChosenGame, settings: Settings) -> Treatment:
        return Treatment(game=BrowserGame(**game.played_as(settings), files_hash=game.files))

    def refusal(self, factor: str, game: str) -> str:
        advice = (
            f"Use {_INSTEAD[factor]} in its place."
            if factor in _INSTEAD
            else f"It can have {', '.join(self.honours)} and options of its own."
        )
        return (
            f"{factor} cannot apply to {game}. A browser game runs on the player's own machine, "
            f"with no network, server or stream. {advice}"
        )

    def problems(self, about: About, settings: Settings, played: Played) -> Iterator[Problem]:
        assert isinstance(about, BrowserAbout)
        for condition, treatment in played:
            if settings.game.client != self.client:
                yield Problem(
                    "game.client",
                    f'{treatment.game.name} is a browser game, so game.client must be "browser".',
                )
            if misfit := type(about)(**treatment.game.options).misfit:
                yield Problem(
                    settings.design.key_of(), f"With {show_condition(condition)}: {misfit}."
                )

    def notes(self, game: ChosenGame, home: Path) -> Iterator[str]:
        if game.name in TASKS:
            return
        files = Store(home / PINNED).find(str(game.files)) or _files_of(game.name, home)
        megabytes = max(sum(path.stat().st_size for path in files.paths.values()) / 10**6, 0.1)
        count = f"{len(files.paths)} file{'s' * (len(files.paths) > 1)}"
        yield f"Game: {game.name}, with {count} of {megabytes:.1f} MB in all, at version {game.files}"
        if unread := [name for name in game.options if not browser_games.mentions(files, name)]:
            yield f"  Make sure that it reads {', '.join(unread)} from drizzle.options. No script seems to."
        yield from (f"  {each.text}" for each in browser_games.problems(files, game.page))

    def pin(self, game: ChosenGame, home: Path) -> None:
        store = Store(home / PINNED)
        if store.has(str(game.files)):
            return
        files = _files_of(game.name, home)
        if files.version != game.files:
            raise StudyError(f"The files of {game.name} are not those that the study pinned.")
        store.keep(files)

    def spec(self, launching: Launching) -> BrowserSpec:
        game = launching.treatment.game
        local = launching.local or launching.treatment.client.local()
        return BrowserSpec(
            seed=launching.seed, seconds=game.session_seconds, options=game.options, local=local
        )

    def simulated(self, spec: BrowserSpec, bot: str, skill: float) -> Result:
        """A bot cannot run it, and passes over it."""
        return Result(
            status=Ending.COMPLETED, reason=NOT_PLAYED, started=True, duration_s=spec.seconds
        )

    def read_log(self, folder: Path) -> PlayLog:
        return PlayLog.from_bytes((folder / PLAY_LOG_FILE).read_bytes())


def _files_of(name: str, home: Path) -> GameFiles:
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


def _named(design: DesignTable) -> dict[str, Any]:
    return {k: v for k, v in design.first_levels().items() if _OPTION_NAME.fullmatch(k)}


def _own_options(
    raw: Any, design: DesignTable, files: GameFiles, earlier: ChosenGame | None
) -> dict[str, Any]:
    """Those in [game.options], and the factors that its code reads. Each has its default."""
    names = {name.strip().lower() for name in raw} if isinstance(raw, dict) else set()
    declared = read_table("game.options", raw, names)
    varied = {k: v for k, v in _named(design).items() if k not in (*FACTORS, *declared, GAME)}
    count = len(declared) + len(varied)
    if count > MOST_KEYS:
        raise Problem(
            "game.options",
            f"[game.options] and the design give the game {count:,} options. "
            f"The most is {MOST_KEYS:,}.",
        )
    declared |= {name: each for name, each in varied.items() if browser_games.mentions(files, name)}
    for typed in raw:
        if not _OPTION_NAME.fullmatch(typed):
            raise Problem(
                f"game.options.{typed}",
                "An option's name must be in lower case, as in target_size.",
            )
    for name, default in declared.items():
        if name in GameTable.__struct_fields__:
            raise Problem(
                f"game.options.{name}",
                f"{name} belongs under [game]. An option needs another name.",
            )
        # Unread, it would take the place of our factor and do nothing.
        is_kept = earlier is not None and name in earlier.options
        if name in FACTORS and not (is_kept or browser_games.mentions(files, name)):
            raise Problem(
                f"game.options.{name}",
                f"{name} belongs under [design.factors], since no script of the game seems to read "
                f"drizzle.options.{name}. If one does, give the option another name.",
            )
        if not isinstance(default, Level):
            raise wrong(
                f"game.options.{name}" if name in names else design.key_of(name),
                default,
                "a number, text, true or false",
            )
    return declared
