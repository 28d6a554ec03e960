"""What a web game needs to be played: its pinned files, the front, and perhaps its server."""

import contextlib
import secrets
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from drizzle import FRAME_RATE
from drizzle.browser_games import BrowserSpec, GameFiles, PlayLog, Served, Store, joined, result_of
from drizzle.errors import GameError
from drizzle.front import Admission, EndSeat, FrontProcess, OpenSeat, SeatEnded, Tickets
from drizzle.hosting import Listening, ProgramEnded, ProgramSpec, with_metrics
from drizzle.hosting.launcher import LocalLauncher
from drizzle.hosting.server.spec import pacing
from drizzle.match.output import LOG_FILE
from drizzle.match.result import Ending, Reason, Result
from drizzle.network.impairments.delay import Delay

_POLL_S = 0.02
_TOLERANCE_MS = 2000  # Nothing is stored, so a busy machine is no reason to stop the game.


class GameServer(NamedTuple):
    command: list[str]
    values: dict[str, str]  # of the placeholders that depend on the condition
    delay: Delay = Delay()
    datagrams: bool = False
    home: Path | None = None  # the study's folder, if there is one

    def values_for(self, spec: BrowserSpec) -> dict[str, str]:
        return {
            "seed": str(spec.seed),
            "seconds": f"{spec.seconds:g}",
            "players": "1",
        } | self.values


class WebGame(NamedTuple):
    files: GameFiles
    page: str | None  # None if its server serves the pages
    spec: BrowserSpec
    server: GameServer | None = None


class Stage(NamedTuple):
    """It holds one match at a time."""

    folder: Path
    front: FrontProcess
    launcher: LocalLauncher

    @property
    def store(self) -> Store:
        return Store(self.folder / "pinned")


@contextlib.contextmanager
def open_stage() -> Iterator[Stage]:
    with contextlib.ExitStack() as stack:
        made = tempfile.TemporaryDirectory(prefix="drizzle-", ignore_cleanup_errors=True)
        folder = Path(stack.enter_context(made))
        front = FrontProcess(Tickets(folder / "seats"))
        stack.callback(front.stop)
        yield Stage(folder, front, stack.enter_context(contextlib.closing(LocalLauncher())))


class LoneMatch:
    def __init__(self, stage: Stage, game: WebGame, parent: str) -> None:
        """Returns when it can be played. `parent` is the origin of the page that will frame it."""
        self._front, self._ticket, self.spec = stage.front, secrets.token_urlsafe(), game.spec
        stage.store.keep(game.files)
        self._seat = game.server and _Seat(stage, game, game.server, self._ticket)
        served = Served(
            store=str(stage.store.folder),
            version=game.files.version,
            page=game.page,
            copies=game.spec.copies,
            has_server=game.spec.has_server,
            server_names=game.spec.server_names,
        )
        origin = f"{parent.rpartition(':')[0]}:{stage.front.port}"
        admission = Admission(served=served, parent=parent, origin=origin)
        self.url = stage.front.tickets.admit(self._ticket, admission)
        self.line = self._seat and f"{origin}/.line/{self._ticket}"

    def end(self, log: PlayLog) -> Result:
        played = result_of(log, self.spec.local)
        served = self._seat and self._seat.end(at_once=played.status is not Ending.COMPLETED)
        self._front.tickets.dismiss(self._ticket)
        return joined(played, served) if served else played


class _Seat:
    """A game's server, and the seat that leads to it. A thread tells the seat if the server ends."""

    def __init__(self, stage: Stage, game: WebGame, server: GameServer, ticket: str) -> None:
        self._front, self._ticket, folder = stage.front, ticket, stage.folder / ticket
        program = ProgramSpec(
            command=server.command,
            values=server.values_for(game.spec),
            store=str(stage.store.folder),
            version=game.files.version,
            home=str(server.home or stage.folder),
            folder=str(folder),
            ticket=ticket,
        )
        self._server = stage.launcher.start_program(program, folder / LOG_FILE)
        self._program = ProgramEnded(Reason.SERVER_STOPPED)
        self._is_over = threading.Event()
        listening = self._next_news()
        if not isinstance(listening, Listening):
            raise GameError(f"The game's server did not start. {listening.detail}".strip())
        longest_ms = server.delay.steady_ms + server.delay.swing_ms
        seat = OpenSeat(
            ticket=ticket,
            host=listening.host,
            port=listening.port,
            delay=server.delay,
            datagrams=server.datagrams,
            tolerance_ms=_TOLERANCE_MS,
            longest_ms=longest_ms,
            checking_s=pacing(server.delay, longest_ms).shortest_countdown_ticks / FRAME_RATE,
        )
        self._front.open_seat(seat)
        threading.Thread(target=self._watch, daemon=True).start()

    def end(self, *, at_once: bool) -> Result:
        """Our side's part of the result."""
        self._front.end_seat(EndSeat(self._ticket, Reason.CLOSED if at_once else None))
        seat = None
        while self._front.alive and not (seat and seat.ticket == self._ticket):
            time.sleep(_POLL_S)
            seat = self._front.news()
        seat = seat or SeatEnded(ticket=self._ticket, started=False, stopped=Reason.GATEWAY_STOPPED)
        self._server.dismiss()
        self._is_over.wait()
        self._front.close(self._ticket)
        faults = ((each.stopped, each.detail) for each in (self._program, seat) if each.stopped)
        return with_metrics(seat.as_result(next(faults, None)), self._program.metrics)

    def _next_news(self) -> Listening | ProgramEnded:
        while True:
            was_alive, news = self._server.alive, self._server.poll()
            if isinstance(news, Listening | ProgramEnded):
                return news
            if not was_alive:
                return self._program
            time.sleep(_POLL_S)

    def _watch(self) -> None:
        news = self._next_news()
        if isinstance(news, ProgramEnded):
            self._program = news
        self._is_over.set()
        self._front.end_seat(EndSeat(self._ticket, self._program.stopped, self._program.detail))
