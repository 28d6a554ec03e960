"""The page round the game's frames. It starts a match whenever it is asked to, and takes its logs.

It shows all the seats side by side, or with `?seat=2` only that one.
"""

import contextlib
import json
import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from werkzeug import Request, Response
from werkzeug.middleware.shared_data import SharedDataMiddleware
from werkzeug.sansio.utils import host_is_trusted
from werkzeug.serving import make_server

from drizzle.browser_games import WEB_FILES, PlayLog
from drizzle.errors import DrizzleError
from drizzle.match.result import Ending, Result
from drizzle.network.transport.sockets import LOOPBACK
from drizzle.tryout.stage import SHARED_DOMAIN, Stage, StagedMatch, WebGame

_ISOLATED = {  # for a game's threads
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
}
_MEASURED = ("rtt_p50_ms", "rtt_p95_ms", "input_lag_p50_ms", "frame_rate_fps", "load_s")


def summary(result: Result) -> str:
    if result.status is not Ending.COMPLETED:
        return f"The game did not finish ({result.reason}). {result.detail}".strip()
    measured = {name: getattr(result.measurements, name) for name in _MEASURED}
    figures = {"score": result.score} | result.metrics | measured
    shown = ", ".join(f"{name} {value}" for name, value in figures.items() if value is not None)
    return f"The game ended ({result.reason}): {shown}. {result.detail}".strip()


class PlaySite:
    def __init__(
        self,
        stage: Stage,
        next_game: Callable[[], WebGame],
        on_log: Callable[[int, PlayLog, Result], object],
        players: int = 1,
    ) -> None:
        """`on_log` is told the seat first. `players` is that of every game."""
        # What the page has seen in each seat, if it is checking the game.
        self.notes: dict[int, set[str]] = {seat: set() for seat in range(1, players + 1)}
        self._players = players
        self.refusal: str | None = None  # why the last match could not be started
        self._stage, self._next_game, self._on_log = stage, next_game, on_log
        self._match: StagedMatch | None = None
        self._is_over = False  # for some seat of that match
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def serving(self) -> Iterator[str]:
        """Gives the page's address."""
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        app = SharedDataMiddleware(self._app, {"/browser-games": str(WEB_FILES)}, cache=False)
        with make_server(LOOPBACK, 0, app, threaded=True) as server:
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            try:
                yield f"http://{SHARED_DOMAIN if self._players > 1 else LOOPBACK}:{server.port}/"
            finally:
                server.shutdown()
                with self._lock:
                    self._drop_match()

    def _app(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        try:
            response = self._respond(Request(environ))
        except DrizzleError as error:
            self.refusal = str(error)
            response = Response(self.refusal, 400)
        return response(environ, start_response)

    def _respond(self, request: Request) -> Response:
        origin = request.host_url.rstrip("/")
        is_own = request.origin in (None, origin)
        hosts = [SHARED_DOMAIN] if self._players > 1 else [LOOPBACK, "localhost"]
        if not (is_own and host_is_trusted(request.host, hosts)):
            return Response("This page answers only itself.\n", 403)
        seat = request.args.get("seat", 1, int)
        if seat not in self.notes:
            return Response(f"The game has no seat {seat}.\n", 404)
        match request.method, request.path:
            case "GET", "/":
                page = Path(__file__).with_suffix(".html").read_text("utf-8")
                page = page.replace("PLAYERS", str(self._players))
                return Response(page, headers=_ISOLATED, mimetype="text/html")
            case "POST", "/trial":
                return Response(json.dumps(self._trial(seat, origin)), mimetype="application/json")
            case "POST", "/note":
                self.notes[seat].add(request.get_data(as_text=True))
                return Response()
            case "POST", "/log":
                return Response(self._take(seat, request.args.get("url"), request.get_data()))
        return Response("Not found.\n", 404)

    def _trial(self, seat: int, origin: str) -> dict[str, Any]:
        """A seat that is free is taken. To ask for any other is to start again."""
        with self._lock:
            if not self._match or self._is_over or seat in self._match.taken:
                self._drop_match()
                self._match = StagedMatch(self._stage, self._next_game())
            place = self._match.take(seat, origin)
        return {"game": {"url": place.url, **msgspec.to_builtins(place.spec)}, "line": place.line}

    def _take(self, seat: int, url: str | None, packed: bytes) -> str:
        log = PlayLog.from_bytes(packed)
        with self._lock:
            match = self._match
            if not (match and seat in match.taken and match.taken[seat].url == url):
                return "The game was started again in another tab."
            self._is_over = True
        result = match.end(seat, log)
        self._on_log(seat, log, result)
        return summary(result)

    def _drop_match(self) -> None:
        if self._match:
            self._match.drop()
        self._match, self._is_over = None, False
