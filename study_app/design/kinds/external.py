"""An external game: the researcher's two commands, run on this machine with a delay between them."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

from msgspec import structs

from drizzle.engine import About
from drizzle.hosting import (
    ExternalSpec,
    Launcher,
    RunnerProcess,
    has_placeholder,
    stop_all,
)
from study_app.design.chosen_game import ChosenGame
from study_app.design.factors import FACTORS, Vocabulary
from study_app.design.kinds.commands import (
    PASSED_ON,
    levels_of,
    placeholders_of,
    require_placeholder_names,
    unknown_placeholders,
)
from study_app.design.kinds.kind import CARRIED, GameKind, GameProcess, Launching, Played
from study_app.design.reading.problems import Problem
from study_app.design.reading.values import wrong
from study_app.design.settings import DesignTable, ExternalTable, Settings, WebKeys
from study_app.design.treatment import Client, GamePart, Level, Network, Treatment


class ExternalGame(GamePart, frozen=True, kw_only=True, tag="external"):
    name: str = "external"
    server: list[str]
    client: list[str]
    port: int = 0
    protocol: Literal["tcp", "udp"] = "tcp"
    start_seconds: float = 30.0

    @property
    def lead_seconds(self) -> float:
        return self.start_seconds

    @property
    def is_udp(self) -> bool:
        return self.protocol == "udp"


def _table(settings: Settings) -> ExternalTable:
    assert settings.external
    return settings.external


def _is_named(factor: str, table: ExternalTable) -> bool:
    return has_placeholder((*table.server, *table.client), factor)


def _is_ours(factor: str, table: ExternalTable) -> bool:
    """Any other is an option of the game's, which we only pass on."""
    needs_no_client = factor in FACTORS and FACTORS[factor].part in ("network", "told")
    return needs_no_client and (factor in PASSED_ON or not _is_named(factor, table))


class External(GameKind):
    name, rank = "an external game", 10
    part, client, shown = ExternalGame, "external", "elsewhere"
    usual_name = "external"
    honours = ("network",)
    commands = ("external", "server"), ("external", "client")
    measures = CARRIED
    how_measured = "It was measured by a probe on a second path with the same delay."

    def claims(self, name: str, settings: Settings, web: WebKeys) -> bool:
        return settings.external is not None

    def vocabulary(self, name: str, about: About, settings: Settings) -> Vocabulary:
        """It may have any factor. Its `time_warp` is a switch, as in the paper's design."""
        typed = [each for each in FACTORS if _is_ours(each, _table(settings))] + ["time_warp"]
        types: dict[str, object] = {each: FACTORS[each].type for each in typed}
        require_placeholder_names(settings.design)
        for factor in settings.design.first_levels():
            types.setdefault(factor, Level)
        return Vocabulary(types, {each: FACTORS[each].default for each in typed})

    def factors(self, settings: Settings, are_written: bool) -> dict[str, Any]:
        factors = settings.design.factors
        if factors == DesignTable().factors and not _is_named("time_warp", _table(settings)):
            return {"latency_ms": factors["latency_ms"]}
        return factors

    def treatment(self, game: ChosenGame, settings: Settings) -> Treatment:
        """Its options have no default, so its practice gets their first levels."""
        table, network, factors = _table(settings), settings.network, settings.design.factors
        new = settings.design.noticed - FACTORS.keys()
        only_told = {name for name in new if not _is_named(name, table)}
        options = {
            name: each[0]
            for name, each in factors.items()
            if not _is_ours(name, table) and name not in only_told
        }
        return Treatment(
            game=ExternalGame(
                **structs.asdict(table), options=options, session_seconds=game.session_seconds
            ),
            network=Network(backend=network.backend, latency_is=network.latency),
            client=Client(kind=self.client),
        )

    def problems(self, about: About, settings: Settings, played: Played) -> Iterator[Problem]:
        table, factors = _table(settings), settings.design.factors
        used = {}
        for role, command in (("server", table.server), ("client", table.client)):
            key = f"external.{role}"
            if not command:
                yield wrong(key, [], "a list: the program, then its arguments")
                return
            try:
                used[role] = placeholders_of(key, command)
            except Problem as problem:
                yield problem
                return
            yield from unknown_placeholders(key, used[role], factors)
        if "port" not in used["client"]:
            yield Problem(
                "external.client",
                "external.client needs {port}, or it would not go through the delay.",
            )
        if "port" not in used["server"] and not table.port:
            yield Problem(
                "external.server",
                "external.server needs {port}, unless external.port says where it listens.",
            )
        for name in sorted(played[0][1].game.options.keys() - used["server"] - used["client"]):
            is_local = name in FACTORS and FACTORS[name].part == "client"
            yield Problem(
                settings.design.key_of(name),
                f"design.factors.{name} would change nothing: neither command has {{{name}}}."
                + " An external game has its own client, in which we can change nothing."
                * is_local,
                needs=["external"],
            )

    def lacks_score(self, game: ChosenGame, settings: Settings, home: Path) -> str:
        table = _table(settings)
        if any("{results}" in each for each in (*table.server, *table.client)):
            return ""
        return "neither command of [external] has {results}, to which the game writes its score."

    def spec(self, launching: Launching) -> ExternalSpec:
        game = launching.treatment.game
        assert isinstance(game, ExternalGame)
        return ExternalSpec(
            server=game.server,
            client=game.client,
            port=game.port,
            udp=game.is_udp,
            values=levels_of(launching.treatment),
            seed=launching.seed,
            seconds=game.session_seconds,
            start_seconds=game.start_seconds,
            delay=launching.delay,
            tolerance_ms=launching.tolerance_ms,
            # The probe's two ends must find each other before its first echo.
            lead_in_s=launching.checking_s + launching.longest_delay_ms / 1000,
            ticket=launching.ticket,
            folder=str(launching.folder),
            working_folder=str(launching.home),
        )

    def start(
        self, spec: ExternalSpec, launcher: Launcher, log: Path, wake: Callable[[], None]
    ) -> GameProcess:
        runner = RunnerProcess(spec, log)
        runner.on_news = wake
        return runner

    def clean_up(self, ticket: str) -> None:
        stop_all(ticket, 0)
