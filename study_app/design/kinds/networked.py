"""A networked web game: a browser game whose traffic we delay on its way to the researcher's server."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

from msgspec import structs

from drizzle.browser_games import JOINING_ROUND_TRIPS, TASKS, task_of
from drizzle.engine import About
from drizzle.front import OpenSeat
from drizzle.hosting import (
    PLACEHOLDERS,
    SERVER_PLACEHOLDERS,
    Launcher,
    ProgramSpec,
    match_values,
    stop_all,
)
from drizzle.network import LOOPBACK
from study_app.design.chosen_game import PINNED, ChosenGame
from study_app.design.factors import FACTORS, OTHERS, Vocabulary
from study_app.design.kinds.browser import BrowserGame, Framed, FramedSpec
from study_app.design.kinds.commands import (
    PASSED_ON,
    levels_of_match,
    placeholders_of,
    unknown_placeholders,
)
from study_app.design.kinds.kind import CARRIED, Found, GameProcess, Launching, Played, Sought
from study_app.design.reading.problems import Problem
from study_app.design.settings import Settings, WebKeys
from study_app.design.treatment import Client, Network, Treatment, fingerprint

_KEY = "game.server"
_PLAYERS = "players"
_BACKEND = "relay"  # Only the front can tell a game's traffic from its files.


class NetworkedGame(BrowserGame, frozen=True, kw_only=True, tag="networked"):
    messages: Literal["stream", "datagrams"] = "stream"
    command_hash: str = ""  # The command itself may hold a path, and treatments are published.

    @property
    def is_udp(self) -> bool:
        return self.messages == "datagrams"


def _has_results(game: ChosenGame) -> bool:
    return "results" in placeholders_of(_KEY, game.web.server)


class Networked(Framed):
    name, rank = "a web game with a server", 40
    part = NetworkedGame
    networked = runs_anywhere = True
    honours = "network", *Framed.honours
    measures = CARRIED
    how_run = (
        "In each participant's own browser, {games} ran as a web page, which was connected to a "
        "server that was started for that game alone."
    )
    how_measured = (
        "It acted on all traffic between page and server, apart from the game's files, and was "
        "measured on the same path."
    )

    def claims(self, name: str, settings: Settings, web: WebKeys) -> bool:
        return bool(web.server)

    def find(self, name: str, sought: Sought) -> Found:
        found = super().find(name, sought)
        if name in TASKS:
            return found
        others = (_PLAYERS, *SERVER_PLACEHOLDERS, *found.about.options.__struct_fields__)
        used = placeholders_of(_KEY, sought.web.server)
        for problem in unknown_placeholders(_KEY, used, others):
            raise problem
        return found

    def vocabulary(self, name: str, about: About, settings: Settings) -> Vocabulary:
        for factor in settings.design.first_levels():
            own = factor.removeprefix("other_")
            if own != factor and own in task_of(name).option_facts:
                raise Problem(
                    settings.design.key_of(factor),
                    f"{factor} cannot apply to {name}, because both seats of a match have the same "
                    f"{own}. Only an impairment can differ between them, as in other_latency_ms.",
                )
        words, options = super().vocabulary(name, about, settings), about.options.__struct_fields__
        sides = {k: own for k, own in OTHERS.items() if k not in options and own not in options}
        types = words.types | {other: FACTORS[own].type for other, own in sides.items()}
        return Vocabulary(types, words.settings, sides)

    def _commanded(self, web: WebKeys) -> set[str]:
        return placeholders_of(_KEY, web.server) - {*PLACEHOLDERS, *PASSED_ON, _PLAYERS}

    def factors(self, settings: Settings, are_written: bool) -> dict[str, Any]:
        return settings.design.factors if are_written else {"latency_ms": [0, 50, 100, 200]}

    def treatment(self, game: ChosenGame, settings: Settings) -> Treatment:
        part = NetworkedGame(
            **structs.asdict(super().treatment(game, settings).game),
            messages=game.web.messages,
            command_hash=fingerprint(game.web.server),
        )
        network = Network(backend=settings.network.backend, latency_is=settings.network.latency)
        client = Client(sound=settings.game.sound or not task_of(game.name).has_sound)
        return Treatment(game=part, network=network, client=client)

    def refusal(self, factor: str, game: str) -> str:
        if game in TASKS:
            netcode = (name for name, each in TASKS[game].option_facts.items() if each.is_netcode)
            return (
                f"{factor} cannot apply to {game}, which draws its own picture and has its own "
                f"netcode. That has the factors {', '.join(netcode)}."
            )
        return (
            f"{factor} cannot apply to {game}, which draws its own picture and has its own netcode. "
            f"To pass it to the game, put {{{factor}}} into {_KEY}."
        )

    def problems(self, about: About, settings: Settings, played: Played) -> Iterator[Problem]:
        yield from super().problems(about, settings, played)
        if settings.network.backend != _BACKEND:
            yield Problem(
                "network.backend",
                f'{self.name.capitalize()} needs network.backend = "{_BACKEND}". A back end that '
                "delays packets would delay its files too, and their loading would show the condition.",
            )
        if any(each.network.loss_percent and not each.game.is_udp for _, each in played):
            yield Problem(
                settings.design.key_of("loss_percent"),
                "loss_percent drops whole WebSocket messages, which most games cannot bear. If this "
                'one can, put messages = "datagrams" under [game].',
            )

    def lacks_score(self, game: ChosenGame, settings: Settings, home: Path) -> str:
        if _has_results(game) or not (cause := super().lacks_score(game, settings, home)):
            return ""
        return f"{cause} Nor has {_KEY} the placeholder {{results}}, for the server's score."

    def score_doubt(self, game: ChosenGame) -> str:
        if game.name in TASKS:  # Its server always gives the score.
            return ""
        if not _has_results(game):
            return f"{super().score_doubt(game)} Let its server write the score to {{results}}."
        return (
            f"Whenever the server of {game.name} writes no score to {{results}}, the one from the "
            "participant's browser counts, and that can be forged."
        )

    def spec(self, launching: Launching) -> FramedSpec:
        game, web = launching.treatment.game, launching.game.web
        network, longest_ms = launching.treatment.network, launching.longest_delay_ms
        page = structs.replace(
            super().spec(launching).page,
            options=game.options | ({} if launching.treatment.client.sound else {"sound": False}),
            has_server=True,
            server_names=web.server_names,
            settle_ms=JOINING_ROUND_TRIPS * longest_ms,
        )
        values = (
            match_values(game.options, launching.treatment.company.bots)
            | levels_of_match(launching.treatments, launching.other_factors)
            | {"seed": str(launching.seed), "seconds": f"{game.session_seconds:g}"}
        )
        program = ProgramSpec(
            command=web.server,
            values=values,
            players=page.players,
            store=str(launching.home / PINNED),
            version=str(game.files_hash),
            home=str(launching.home),
            folder=str(launching.match_folder),
            ticket=launching.ticket,
        )
        seat = OpenSeat(
            ticket=launching.ticket,
            match=launching.match,
            seat=page.seat,
            players=page.people,
            host=LOOPBACK,
            port=0,
            delay=launching.delay,
            datagrams=game.is_udp,
            tolerance_ms=launching.tolerance_ms,
            total_ms=network.latency_ms if network.latency_is == "total" else 0,
            own_rtt_ms=launching.own_rtt_ms,
            longest_ms=longest_ms,
            checking_s=launching.checking_s,
        )
        return FramedSpec(page, program, seat)

    def start(
        self, spec: FramedSpec, launcher: Launcher, log: Path, wake: Callable[[], None]
    ) -> GameProcess:
        assert spec.program
        return launcher.start_program(spec.program, log)

    def clean_up(self, ticket: str) -> None:
        stop_all(ticket, 0)
