"""Serves the pinned files of browser games. A game's frame has no cookies, so these routes read none."""

from flask import Blueprint, abort, request, url_for
from werkzeug import Response

from drizzle.browser_games import Addresses, file_response, shim_response
from study_app.storage.models import Version
from study_app.web.site import site

blueprint = Blueprint("game_files", __name__, url_prefix="/games")


@blueprint.get("/shim.js")
def shim() -> Response:
    return shim_response()


def first_page_url(of_study: Version, name: str) -> str:
    """What a file is sent as also depends on the copies, which the study's version fixes."""
    game = of_study.study.game(name)
    version = f"{game.files}~{of_study.id}" if game.web.copies else game.files
    return url_for("game_files.file", version=version, name=game.page)


@blueprint.get("/<version>/<path:name>")
def file(version: str, name: str) -> Response:
    files_version, _, study_version = version.partition("~")
    copies = _copies(files_version, study_version) if study_version.isalnum() else {}
    addresses = Addresses.of(copies, root=url_for(".file", version=version, name=""))
    files = site().folder.pinned.find(files_version)
    if files and files.for_server:  # Such a game is played on the front, which asks for a ticket.
        abort(404)
    return file_response(files, name, request.environ, url_for(".shim"), addresses)


def _copies(files_version: str, study_version: str) -> dict[str, str]:
    with site().database.read() as tx:
        version = tx.get(Version, study_version)
        games = version.study.games.values() if version else ()
        return next((each.web.copies for each in games if each.files == files_version), {})
