"""A Drizzle game: our server runs it, and streams it to a thin client in the study's page."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import ClassVar

from drizzle import FRAME_RATE, Game, games
from drizzle.engine import About, digest
from drizzle.hosting import Job, Launcher, ServerSpec
from drizzle.match import RECORDING_FILE, MatchSpec, Recording
from study_app.design.chosen_game import RULES_KEY, ChosenGame
from study_app.design.kinds.kind import (
    BotsSeat,
    Found,
    GameKind,
    GameProcess,
    Launching,
    Played,
    Shown,
    Sought,
)
from study_app.design.reading.problems import Problem
from study_app.design.reading.values import read_value, wrong
from study_app.design.settings import Settings, WebKeys
from study_app.design.treatment import BUILT_IN, Client, GamePart, Network, Treatment, fingerprint
from study_app.errors import StudyError

STREAMED_TO = (
    f"The Drizzle engine ran {{games}} on a server, and streamed {FRAME_RATE} frames a second as "
    "{modes} to "
)


class DrizzleGame(GamePart, frozen=True, tag="drizzle"):
    pass


class Streamed(GameKind):
    name, rank = "a Drizzle game", 100
    part, client = DrizzleGame, "browser"
    shown: ClassVar[Shown] = "stream"
    frame_rate_fps = FRAME_RATE
    runs_anywhere = has_bots = logs_input = declares_metrics = True
    honours = "network", "client", "compensation"
    how_run = STREAMED_TO + "a web browser."

    def claims(self, name: str, settings: Settings, web: WebKeys) -> bool:
        return True

    def find(self, name: str, sought: Sought) -> Found:
        """The rules are those that the table names, or else those that are kept, or else the newest."""
        table, home, earlier = sought.table, sought.home, sought.earlier
        if name not in BUILT_IN and (home / name / "index.html").exists():
            raise StudyError(
                f'{name} is a folder. Name its page: "{PurePath(name).as_posix()}/index.html".'
            )
        if name not in BUILT_IN and (home / name).is_dir():
            raise StudyError(
                f"{name} is a folder. Name the game's page in it or, if a server serves the pages, "
                "give game.server."
            )
        source = games.read_source(home / name) if games.is_file(name) else None
        newest = games.find(name if source is None else str(home / name), source)
        versions = newest.by_rules_version()
        if RULES_KEY not in table or RULES_KEY in newest.options.__struct_fields__:
            return Found(versions.get(earlier.rules_version, newest) if earlier else newest, source)
        asked = read_value(f"game.{RULES_KEY}", table[RULES_KEY], int)
        if asked not in versions:
            raise wrong(f"game.{RULES_KEY}", asked, " or ".join(map(str, versions)))
        return Found(versions[asked], source)

    def treatment(self, game: ChosenGame, settings: Settings) -> Treatment:
        table, network = settings.game, settings.network
        return Treatment(
            game=DrizzleGame(
                **game.played_as(settings),
                rules_version=game.rules_version,
                files_hash=game.source and fingerprint(game.source),
            ),
            network=Network(backend=network.backend, latency_is=network.latency),
            client=Client(kind=self.client, streaming=table.streaming, sound=table.sound),
        )

    def problems(self, about: About, settings: Settings, played: Played) -> Iterator[Problem]:
        """A game's options may leave a technique idle in some conditions, but not in all that have it."""
        assert isinstance(about, Game)
        treatments = [treatment for _, treatment in played]
        for compensation in dict.fromkeys(each.compensation for each in treatments):
            having = (each.game.options for each in treatments if each.compensation == compensation)
            misfits = [compensation.misfit(type(about)(**options)) for options in having]
            if all(misfits):
                yield Problem(settings.design.key_of(), str(misfits[0]))

    def lacks_score(self, game: ChosenGame, settings: Settings, home: Path) -> str:
        may_score = not game.source or "score" in game.source or "drizzle.games" in game.source
        return "" if may_score else f"{game.name} never sets world.score."

    def newer_rules(self, game: ChosenGame) -> type[About] | None:
        newest = None if game.source else games.find(game.name)
        return newest if newest and newest.rules_version != game.rules_version else None

    def spec(self, launching: Launching) -> ServerSpec:
        treatment, hold, pacing = launching.treatment, launching.hold, launching.pacing
        game, network = treatment.game, treatment.network
        countdown = max(round(game.countdown_seconds * FRAME_RATE), pacing.shortest_countdown_ticks)
        return ServerSpec(
            match=MatchSpec(
                game=launching.game.locate(launching.home),
                source=launching.game.source,
                rules_version=game.rules_version,
                seed=launching.seed,
                compensation=treatment.compensation,
                streaming=treatment.client.streaming,
                options=game.options,
                sound=treatment.client.sound,
                local=launching.local,
                lettering=launching.lettering,
                practice=game.practice,
                limit_ticks=max(round(game.session_seconds * FRAME_RATE), 1),
                countdown_ticks=hold.countdown_ticks if hold else countdown,
                settle_ticks=pacing.settle_ticks,
            ),
            ticket=launching.ticket,
            folder=str(launching.folder),
            delay=launching.delay,
            tolerance_ms=launching.tolerance_ms,
            total_ms=network.latency_ms if network.latency_is == "total" else 0,
            own_rtt_ms=launching.own_rtt_ms,
            modes=launching.modes,
            lead_in_s=pacing.lead_in_s,
            hold=hold,
        )

    def start(
        self, spec: ServerSpec, launcher: Launcher, log: Path, wake: Callable[[], None]
    ) -> GameProcess:
        return launcher.start_server(spec, log)

    def simulated(self, seats: Sequence[BotsSeat], home: Path) -> Job:
        (seat,) = seats
        return Job(seat.spec, digest(seat.bot, seat.spec.match.seed), seat.skill)

    def read_log(self, folder: Path) -> Recording:
        with (folder / RECORDING_FILE).open("rb") as file:
            return Recording.read(file)
