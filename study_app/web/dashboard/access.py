"""Logging in and locking. The password is needed even on loopback: participants sit here too."""

from flask import Blueprint, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import TooManyRequests

from study_app.design.statuses import Kind, ParticipantStatus
from study_app.storage.database import Transaction
from study_app.web import visitor
from study_app.web.site import site
from study_app.workflow import lookup, settings
from study_app.workflow.experimenter import changes, password

blueprint = Blueprint("dashboard", __name__, url_prefix="/dashboard", template_folder="templates")


def chosen_kind() -> Kind:
    kind = request.args.get("kind", Kind.REAL)
    return Kind(kind) if kind in list(Kind) else abort(404, f"The kinds are: {', '.join(Kind)}.")


def is_blind(tx: Transaction, kind: Kind) -> bool:
    """Pilots and bots are there to be looked at, so only real participants are hidden."""
    return kind is Kind.REAL and bool(settings.get(tx, "blind"))


def refuse_if_blind(tx: Transaction, kind: Kind) -> None:
    if is_blind(tx, kind):
        abort(403, "Conditions and results are hidden. You can show them on the dashboard.")


def _is_logged_in() -> bool:
    return password.is_logged_in(site().database, session.get("dashboard", ""))


def _log_out() -> None:
    if token := session.pop("dashboard", None):
        password.log_out(site().database, token)


@blueprint.before_request
def require_login() -> ResponseReturnValue | None:
    if request.endpoint == "dashboard.login" or _is_logged_in():
        return None
    return redirect(url_for("dashboard.login"), 303)


@blueprint.errorhandler(CSRFError)
def stale_form(_: CSRFError) -> ResponseReturnValue:
    """Each new participant starts a new session in this browser, which outdates every open form."""
    from_our_page = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
    if from_our_page and request.form.get("csrf_token"):
        # The password is proof enough, and Lock must never leave the dashboard open.
        if request.endpoint == "dashboard.login":
            try:
                return login()
            except TooManyRequests as error:  # Flask handles no error that a handler raises.
                return render_template("dashboard/login.html", problem=error.description), 429
        if request.endpoint == "dashboard.lock":
            return lock()
    if not _is_logged_in():
        problem = "The dashboard is locked, so nothing was changed. Log in, and try again."
        return render_template("dashboard/login.html", problem=problem), 400
    text = "It was from before you last logged in, so nothing was changed. Please try again."
    return render_template("error.html", heading="That page was out of date", text=text), 400


@blueprint.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    if request.method == "POST":
        site().limits.logins.count(request.remote_addr)
        if not password.is_right(site().database, request.form.get("password", "")):
            return render_template("dashboard/login.html", problem="That is not the password."), 403
        _log_out()
        session["dashboard"] = password.log_in(site().database)
        return redirect(url_for("dashboard.login", accepted=1), 303)
    if "accepted" not in request.args:
        return render_template("dashboard/login.html", locked="locked" in request.args)
    if _is_logged_in():
        return redirect(url_for("dashboard.overview"), 303)
    problem = (
        "The password was right, but this browser kept no cookie. Allow cookies for this site."
    )
    return render_template("dashboard/login.html", problem=problem)


@blueprint.post("/lock")
def lock() -> ResponseReturnValue:
    """Lock the dashboard and change nothing else, so that this browser's participant can go on."""
    _log_out()
    return redirect(url_for("joining.welcome"), 303)


@blueprint.post("/next")
def next_participant() -> ResponseReturnValue:
    with site().database.read() as tx:
        participant = lookup.find(tx, visitor.token() or "")
    if participant and participant.status is ParticipantStatus.ACTIVE:  # not between two visits
        changes.abandon(site().database, participant.id)
    _log_out()
    visitor.start_clean(kind=Kind.PILOT if "pilot" in request.form else Kind.REAL)
    return redirect(url_for("joining.welcome"), 303)
