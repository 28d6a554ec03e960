"""`drizzle play` for a browser game: one page on this machine, with no study round it."""

import contextlib
import json
import logging
import secrets
import webbrowser
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click
import msgspec
from werkzeug import Request, Response
from werkzeug.middleware.shared_data import SharedDataMiddleware
from werkzeug.serving import BaseWSGIServer, make_server

from drizzle import browser_games
from drizzle.browser_games import BrowserSpec, PlayLog
from drizzle.errors import DrizzleError, GameError
from drizzle.local.settings import LocalImpairments
from drizzle.match.result import Ending, Result
from drizzle.network.transport.sockets import LOOPBACK

_LONGEST_S = 3600


def _options(name: str, typed: Sequence[str]) -> dict[str, Any]:
    given = {}
    for each in typed:
        option, has_value, text = each.partition("=")
        if not has_value:
            raise click.UsageError(f"--option {each} needs a value, as in --option speed=20.")
        try:
            given[option] = json.loads(text)
        except ValueError:
            given[option] = text
    if not (task := browser_games.TASKS.get(name.lower())):
        return given
    if unknown := given.keys() - (known := task.options.__struct_fields__):
        raise GameError(f"{task.title} has no option {min(unknown)}. It has {', '.join(known)}.")
    if misfit := (about := task(**given)).misfit:
        raise GameError(f"Wrong options for {about.title}: {misfit}.")
    return msgspec.structs.asdict(about.options)


def _summary(result: Result) -> str:
    if result.status is not Ending.COMPLETED:
        return f"The game did not finish ({result.reason}). {result.detail}".strip()
    got = result.measurements
    measured = {"input_lag_p50_ms": got.input_lag_p50_ms, "frame_rate_fps": got.frame_rate_fps}
    figures = {"score": result.score} | result.metrics | measured
    shown = ", ".join(f"{name} {value}" for name, value in figures.items() if value is not None)
    return f"The game ended ({result.reason}): {shown}. {result.detail}".strip()


class PlaySite:
    """A WSGI app with the page, the game's files as they are on disk, and a place for each log."""

    def __init__(
        self,
        name: str,
        options: Sequence[str],
        local: LocalImpairments,
        on_log: Callable[[PlayLog, Result], object],
    ) -> None:
        self._page, self._options = browser_games.locate(name, Path.cwd()), _options(name, options)
        self._local, self._on_log = local, on_log
        self._files = self._read_files()

    def server(self) -> BaseWSGIServer:
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        ours = {"/browser-games": str(browser_games.WEB_FILES)}
        app = SharedDataMiddleware(self._app, ours, cache=False)
        return make_server(LOOPBACK, 0, app, threaded=True)

    def _read_files(self) -> browser_games.GameFiles:
        files = browser_games.scan(self._page.parent) if self._page.is_file() else None
        if files is None or self._page.name not in files.paths:
            raise GameError(f"There is no file {self._page}.")
        for problem in browser_games.problems(files, self._page.name):
            if problem.is_fatal:
                raise GameError(problem.text)
        return files

    def _app(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        try:
            response = self._respond(Request(environ))
        except DrizzleError as error:
            response = Response(str(error), 400)
        return response(environ, start_response)

    def _respond(self, request: Request) -> Response:
        match request.path.split("/", 3)[1:]:
            case [""]:
                page = Path(__file__).with_suffix(".html")
                return Response(page.read_bytes(), mimetype="text/html")
            case ["shim.js"]:
                return browser_games.shim_response()
            case ["files", version, name] if version == self._files.version:
                return browser_games.file_response(
                    self._files, name, request.environ, "/shim.js", browser_games.Addresses()
                )
            case ["trial"]:
                return Response(json.dumps(self._trial()), mimetype="application/json")
            case ["log"] if request.method == "POST":
                log = PlayLog.from_bytes(request.get_data())
                self._on_log(log, result := browser_games.result_of(log, self._local))
                return Response(_summary(result))
        return Response("Not found.\n", 404)

    def _trial(self) -> dict[str, Any]:
        """The files are read anew, so that an edit shows in the next game."""
        self._files, seed = self._read_files(), secrets.randbits(31)
        local = msgspec.structs.replace(self._local, seed=seed)
        spec = BrowserSpec(seed=seed, seconds=_LONGEST_S, options=self._options, local=local)
        url = f"/files/{self._files.version}/{quote(self._page.name)}"
        return {"url": url, **msgspec.to_builtins(spec)}


def play_in_browser(
    name: str, options: Sequence[str], local: LocalImpairments, opens: bool
) -> None:
    site = PlaySite(name, options, local, lambda _, result: click.echo(_summary(result)))
    with site.server() as server:
        url = f"http://{LOOPBACK}:{server.port}/"
        click.echo(f"Play at {url} and stop with Ctrl+C.")
        if opens:
            webbrowser.open(url)
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()
