"""The error pages. A participant gets them in their study's language."""

import contextlib

import sqlalchemy as sa
from flask import Flask, g, render_template, request
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import HTTPException, TooManyRequests

from drizzle import DrizzleError
from study_app.design.compiling.studyfile import load_plan
from study_app.design.wording.words import N_, _
from study_app.errors import DatabaseLostError
from study_app.storage.database import cause
from study_app.web.participant.guard import current_participant
from study_app.web.site import site
from study_app.workflow.experimenter.versions import current_plan
from study_app.workflow.people import enrolment

_NOT_AVAILABLE = N_("The study is not available just now")
_TRY_LATER = N_("Please try again in a minute. The experimenter's terminal says what is wrong.")
_NOT_SAVED = N_("That step was not saved.")
_REFUSED = N_("That did not work"), N_("The study could not act on what this browser sent.")
_BY_STATUS = {
    404: (N_("Not Found"), N_("There is no page at this address.")),
    413: (N_("That was too much to send"), N_("Please go back, and shorten your answers.")),
    500: (_NOT_AVAILABLE, _TRY_LATER),
}
_FAULTS = DrizzleError, OSError, sa.exc.SQLAlchemyError


def _is_for_experimenter() -> bool:
    return request.path.startswith("/dashboard")


def _find_language() -> None:
    """The error may have come before the view knew its study, and may be that it cannot be read."""
    if "study" in g or _is_for_experimenter():
        return
    with contextlib.suppress(*_FAULTS), site().database.read() as tx:
        if participant := current_participant(tx):
            g.language = participant.study.language
            return
        if versions := enrolment.pinned_versions(tx):
            g.language = versions[0].study.language
        g.language = current_plan(site().database).study.language
    if "language" not in g:
        with contextlib.suppress(*_FAULTS):
            g.language = load_plan(site().folder).study.language


def _page(status: int, heading: str, *texts: str, **values: object) -> tuple[str, int]:
    _find_language()
    text = " ".join(_(each, **values) for each in texts)
    return render_template("error.html", heading=_(heading), text=text), status


def add_error_pages(app: Flask) -> None:
    @app.before_request
    def verify_database() -> None:
        if _is_for_experimenter():
            site().database.verify()

    @app.errorhandler(CSRFError)
    def stale_form(error: CSRFError) -> tuple[str, int]:
        safe = N_("Nothing was changed, and your earlier answers are safe.")
        return _page(400, N_("That page had expired"), safe)

    @app.errorhandler(HTTPException)
    def http_error(error: HTTPException) -> tuple[str, int]:
        status = error.code or 500
        if _is_for_experimenter():
            return _page(status, error.name, error.description or "")
        if isinstance(error, TooManyRequests):
            wait = N_(
                "There have been too many requests from your address. "
                "Please try again in %(seconds)s seconds."
            )
            return _page(status, N_("Too Many Requests"), wait, seconds=error.retry_after)
        heading, text = _BY_STATUS.get(status, _REFUSED)
        # A view that gives its own description marks it with `N_`. Werkzeug's are only in English.
        return _page(status, heading, vars(error).get("description") or text)

    @app.errorhandler(DatabaseLostError)
    def lost_database(error: DatabaseLostError) -> tuple[str, int]:
        # The terminal has been told once. Nobody can log in now, so the dashboard asks nobody to.
        if _is_for_experimenter():
            heading = "The study has lost its database"
            return render_template("error.html", heading=heading, text=error, is_loss=True), 503
        return _page(503, _NOT_AVAILABLE, _NOT_SAVED, _TRY_LATER)

    @app.errorhandler(DrizzleError)
    def study_error(error: DrizzleError) -> tuple[str, int]:
        # The message may quote a condition, so it goes to the experimenter's terminal only.
        app.logger.error("%s", error)
        return _page(503, _NOT_AVAILABLE, _TRY_LATER)

    @app.errorhandler(sa.exc.OperationalError)
    def database_error(error: sa.exc.OperationalError) -> tuple[str, int]:
        app.logger.error("The database refused: %s", cause(error))
        return _page(503, _NOT_AVAILABLE, _NOT_SAVED, _TRY_LATER)

    @app.errorhandler(OSError)
    def disk_error(error: OSError) -> tuple[str, int]:
        app.logger.error("The study's folder cannot be used: %s", error)
        return _page(503, _NOT_AVAILABLE, _TRY_LATER)
