"""A browser game: files that we pin, and that the study's page runs in a frame with no server."""

import difflib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from drizzle import browser_games
from drizzle.browser_games import (
    PLAY_LOG_FILE,
    TASKS,
    BrowserAbout,
    BrowserSpec,
    GameFiles,
    PlayLog,
    Store,
)
from drizzle.engine import About, digest
from drizzle.front import OpenSeat
from drizzle.hosting import ProgramSpec
from drizzle.local import LOCAL_IMPAIRMENTS
from drizzle.simulated import TaskJob, TaskSeat, can_play, modules_of
from study_app.design.chosen_game import PINNED, ChosenGame
from study_app.design.factors import FACTORS, OTHERS, Vocabulary, show_condition
from study_app.design.kinds.kind import BotsSeat, Found, GameKind, Launching, Played, Shown, Sought
from study_app.design.kinds.web_files import (
    file_problems,
    files_of,
    kept_files,
    may_give_score,
    require_place,
)
from study_app.design.kinds.web_options import named_factors, own_options
from study_app.design.reading.problems import Problem
from study_app.design.settings import GAME, Settings, WebKeys
from study_app.design.treatment import GamePart, Treatment
from study_app.errors import StudyError

_INSTEAD = {
    "latency_ms": "input_lag_ms",
    "jitter_ms": "frame_jitter_ms",
    "frame_loss_percent": "frame_cap_fps",
}


class BrowserGame(GamePart, frozen=True, kw_only=True, tag="browser"):
    start: Literal["auto", "ready"] = "auto"


class FramedSpec(NamedTuple):
    """What each part is told. Only a game with a server has the last two."""

    page: BrowserSpec
    program: ProgramSpec | None = None
    seat: OpenSeat | None = None  # but for where the server listens


def _lacks_its_sound(name: str, files: GameFiles, sought: Sought) -> bool:
    """Whether the study would delay a sound that the task has today, and that its kept copy has not."""
    is_delayed = "audio_lag_ms" in named_factors(sought.settings.design)
    return (
        is_delayed
        and "sound.js" in files_of(name, sought.web, sought.home).paths.keys() - files.paths
    )


class Framed(GameKind):
    name, rank = "a browser game", 50
    part: ClassVar[type[GamePart]] = BrowserGame
    client = "browser"
    shown: ClassVar[Shown] = "frame"
    networked = False
    has_bots = logs_input = True
    honours: ClassVar[Sequence[str]] = tuple(
        name for each in LOCAL_IMPAIRMENTS if each.in_shim for name in each.settings
    )
    idle_keys = "client", "streaming", "sound"
    not_simulated = (
        "Bots cannot play {game}, a web game of your own, so it has no scores or measurements. They "
        "rated it by its conditions. To try the game itself, use `drizzle play` or a pilot run."
    )
    not_rehearsed = (
        "These bots have no browser, so they passed over the web game. That tested the pages, "
        "and not the game or its load. To try the game itself, use a pilot run."
    )
    how_run = (
        "The game ran in each participant's own browser, with no network in its way, and that "
        "browser reported the scores and the measurements."
    )

    def claims(self, name: str, settings: Settings, web: WebKeys) -> bool:
        return browser_games.is_browser_game(name)

    def find(self, name: str, sought: Sought) -> Found:
        """Of one of our tasks, a running study keeps the copy that it began with."""
        web, home, earlier = sought.web, sought.home, sought.earlier
        if task := TASKS.get(name):
            if web != WebKeys() and not task.server:
                raise StudyError(f"{name} is one of ours, so [game] cannot say how it is started.")
            files = kept_files(earlier, home) or files_of(name, web, home)
            if _lacks_its_sound(name, files, sought):
                raise StudyError(
                    f"This study keeps the copy of {name} that it began with, which makes no sound. "
                    "For audio_lag_ms, start a new study."
                )
            return Found(task, files=files.version, delays_cursor=task.delays_cursor)
        require_place(name, home)
        files = files_of(name, web, home)
        options = own_options(sought, files, self._commanded(web))
        hint = "The game's own options go under [game.options]."
        return Found(browser_games.own_game(options), files=files.version, hint=hint)

    def _commanded(self, web: WebKeys) -> set[str]:
        """The options that are passed to its server."""
        return set()

    def vocabulary(self, name: str, about: About, settings: Settings) -> Vocabulary:
        """A factor that a lab's only game does not read is refused, with the way to insist on it."""
        known, first_levels = (
            super().vocabulary(name, about, settings),
            named_factors(settings.design),
        )
        has_company = GAME in first_levels and GAME not in known.types
        acting = {*known.types, *OTHERS, *settings.design.noticed}
        unread = [each for each in first_levels if each not in acting]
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
        part = BrowserGame(**game.played_as(settings), files_hash=game.files, start=game.web.start)
        return Treatment(game=part)

    def refusal(self, factor: str, game: str) -> str:
        advice = (
            f"Use {_INSTEAD[factor]} in its place."
            if factor in _INSTEAD
            else f"It can have {', '.join(self.honours)} and options of its own."
        )
        return (
            f"{factor} cannot apply to {game}. A browser game runs on the player's own machine, "
            f"with no network, server or stream. {advice}"
            + " If the game has a server, give game.server."
            * (FACTORS[factor].part == "network")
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
        files = kept_files(game, home) or files_of(game.name, game.web, home)
        megabytes = max(sum(path.stat().st_size for path in files.paths.values()) / 10**6, 0.1)
        count = f"{len(files.paths)} file{'s' * (len(files.paths) > 1)}"
        yield f"Game: {game.name}, with {count} of {megabytes:.1f} MB in all, at version {game.files}"
        unread = [name for name in game.options if not browser_games.mentions(files, name)]
        commanded = self._commanded(game.web)
        passes_all = "options" in commanded - game.options.keys()
        if unread := [name for name in unread if name not in commanded and not passes_all]:
            yield f"  Make sure that it reads {', '.join(unread)} from drizzle.options. No script seems to."
        yield from (f"  {each.text}" for each in file_problems(files, game.page, game.web))

    def lacks_score(self, game: ChosenGame, settings: Settings, home: Path) -> str:
        if game.name in TASKS or may_give_score(files_of(game.name, game.web, home)):
            return ""
        return f"no file of {game.name} calls drizzle.score()."

    def score_doubt(self, game: ChosenGame) -> str:
        return (
            f"The score of {game.name} comes from the participant's browser, so it can be forged."
        )

    def pin(self, game: ChosenGame, home: Path) -> None:
        store = Store(home / PINNED)
        if store.has(str(game.files)):
            return
        files = files_of(game.name, game.web, home)
        if files.version != game.files:
            raise StudyError(f"The files of {game.name} are not those that the study pinned.")
        store.keep(files)

    def spec(self, launching: Launching) -> FramedSpec:
        game, web = launching.treatment.game, launching.game.web
        local = launching.local or launching.treatment.client.local()
        page = BrowserSpec(
            seed=launching.seed,
            seconds=game.session_seconds,
            options=game.options,
            local=local,
            start=web.start,
            copies=web.copies,
            seat=launching.seat,
            players=launching.treatment.company.players,
            bots=launching.treatment.company.bots,
        )
        return FramedSpec(page)

    def is_played_by_bots(self, name: str) -> bool:
        return can_play(name)

    def simulated(self, seats: Sequence[BotsSeat], home: Path) -> TaskJob:
        treatment = seats[0].treatment
        files = Store(home / PINNED).find(str(treatment.game.files_hash))
        if files is None:
            raise StudyError(
                f"The study's copy of {treatment.game.name} is not in {home / PINNED}."
            )
        played = [
            TaskSeat(
                each.spec.page,
                person=digest(each.bot) % 2**31,
                luck=digest(each.bot, each.spec.page.seed) % 2**31,
                skill=each.skill,
                delay=each.delay,
                folder=str(each.folder),
            )
            for each in seats
        ]
        bots_ms = list(treatment.company.bot_latencies_ms)
        folder = str(seats[0].match_folder)
        return TaskJob(treatment.game.name, played, bots_ms, modules_of(files), folder)

    def read_log(self, folder: Path) -> PlayLog:
        return PlayLog.from_bytes((folder / PLAY_LOG_FILE).read_bytes())
