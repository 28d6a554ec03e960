"""Builds the Flask app: blueprints, security headers and error pages."""

import copy
import time
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from flask import Blueprint, Flask, Request, Response, current_app, g, request, session
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask_wtf.csrf import CSRFProtect, generate_csrf
from werkzeug.middleware.proxy_fix import ProxyFix

import drizzle.clients
from drizzle import DrizzleError
from drizzle.browser_games import WEB_FILES
from drizzle.front import source
from study_app.web import cookies, game_files, media, participant
from study_app.web.dashboard import views as dashboard
from study_app.web.errors import add_error_pages
from study_app.web.languages import add_languages
from study_app.web.preview import views as preview  # noqa: F401 (importing it adds its routes)
from study_app.web.site import Site

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class _Sessions(SecureCookieSessionInterface):
    """The cookie follows the address that the study is reached at."""

    def __init__(self, site: Site) -> None:
        self.salt = f"session/{site.place}"  # A login to a copy of the folder is none to this one.
        self._checked = lru_cache(maxsize=1024)(self._check)

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        """A browser sends the same cookies with every request, so they are checked once a minute."""
        content = self._checked(app, request.environ.get("HTTP_COOKIE", ""), time.time() // 60)
        return None if content is None else self.session_class(copy.deepcopy(content))

    def _check(self, app: Flask, header: str, minute: float) -> dict[str, Any] | None:
        name, open_session = self.get_cookie_name(app), super().open_session

        def opened_from(value: str | None) -> SecureCookieSession | None:
            return open_session(app, Request({"HTTP_COOKIE": f"{name}={value or ''}"}))

        opened = opened_from(cookies.ours(header, name, opened_from))
        return None if opened is None else dict(opened)

    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root or "/"

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


class _App(Flask):
    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        """No view or hook is `async`, and Flask would look into a dozen of them for each request."""
        return func


def _csrf_token() -> str:
    """A token has no time limit, so each browser's is signed only once."""
    if "csrf_token" not in session:
        return str(generate_csrf())
    return _signed_token(current_app.secret_key, session["csrf_token"])


@lru_cache(maxsize=1024)
def _signed_token(key: str, unsigned: str) -> str:
    return str(generate_csrf())


def build_app(site: Site) -> Flask:
    app = _App("study_app.web", instance_path=str(site.folder.path))
    app.extensions["study"] = site
    app.config.update(
        SESSION_COOKIE_SAMESITE="Lax",
        WTF_CSRF_TIME_LIMIT=None,  # A participant may take a long break on any page.
        MAX_CONTENT_LENGTH=2**20,
        MAX_FORM_MEMORY_SIZE=None,  # The limit above is enough, and long answers need all of it.
    )
    add_languages(app)
    app.before_request(participant.refuse_other_browsers)  # It explains more than CSRF's refusal.
    CSRFProtect(app).exempt(participant.browser_game.report)  # Its ticket is as hard to guess.
    app.context_processor(lambda: {"csrf_token": _csrf_token})
    client_files = Path(drizzle.clients.__file__).parent / "web"
    client = Blueprint("client", __name__, static_folder=client_files, static_url_path="/client")
    host = Blueprint("host", __name__, static_folder=WEB_FILES, static_url_path="/browser-games")
    ours = *participant.BLUEPRINTS, dashboard.blueprint, game_files.blueprint, media.blueprint
    for blueprint in (*ours, client, host):
        app.register_blueprint(blueprint)
    app.after_request(_secure)
    app.after_request(cookies.drop_outdated)
    add_error_pages(app)
    _open_on_first_request(app, site)
    app.session_interface = _Sessions(site)
    if site.reach.behind_proxy:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_host=1, x_prefix=1)  # type: ignore[method-assign]
    return app


def _open_on_first_request(app: Flask, site: Site) -> None:
    """Flask reads the secret key before any of its hooks run, so this wraps the whole app."""
    inner = app.wsgi_app

    def opening(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        if app.secret_key is None:
            try:
                site.open()
            except DrizzleError as error:
                return Response(f"{error}\n", 503, mimetype="text/plain")(environ, start_response)
            app.config["SESSION_COOKIE_NAME"] = site.cookie_name("session")
            app.secret_key = site.secret_key
        return inner(environ, start_response)

    app.wsgi_app = opening  # type: ignore[method-assign]


def _policy() -> str:
    """A frame may go only where `frame-src` says, also when its game sends it there."""
    front = source(g.get("front") or "")
    reached = [f"{source(g.game_origin)}/"] if "game_origin" in g else []
    if front:  # The page holds its seat's line.
        reached += [front, front.replace("http", "ws", 1)]
    frames = front or "'self'"
    return " ".join([f"{_POLICY}; frame-src {frames}; connect-src 'self'", *reached])


def _secure(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _policy())
    if g.get("front"):  # A game has SharedArrayBuffer only in such a page.
        response.headers["Cross-Origin-Opener-Policy"] = "same-origin"
        response.headers["Cross-Origin-Embedder-Policy"] = "require-corp"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    if not (request.endpoint or "").endswith("static"):
        # Back must not show the next person what the last one answered.
        if request.blueprint not in (game_files.blueprint.name, media.blueprint.name):
            response.headers["Cache-Control"] = "no-store"
    elif request.path.endswith(".js"):
        # Windows' registry may call it plain text, which browsers refuse as a module.
        response.mimetype = "text/javascript"
        # A page with this header starts a worker only from a script that has it too.
        response.headers["Cross-Origin-Embedder-Policy"] = "require-corp"
    return response
