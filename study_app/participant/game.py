"""The pages on which a game is played, and what their script asks."""

import re
from urllib.parse import quote

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from drizzle.latency.sockets import address
from study_app.models import Participant
from study_app.participant.guard import at_step, current_participant
from study_app.site import site
from study_app.workflow import attempts
from study_app.workflow.steps import Step, next_step

blueprint = Blueprint("game", __name__)

_HOST = re.compile(r"\[([0-9a-fA-F:.]+)\](?::\d+)?|([\w.-]+)(?::\d+)?", re.ASCII)


@blueprint.route("/practice", methods=["GET", "POST"])
@at_step("practice")
def practice(participant: Participant, step: Step) -> ResponseReturnValue:
    return _game_page(participant, step)


@blueprint.route("/play", methods=["GET", "POST"])
@at_step("play")
def play(participant: Participant, step: Step) -> ResponseReturnValue:
    return _game_page(participant, step)


@blueprint.get("/game")
def state() -> ResponseReturnValue:
    """The live attempt: `waiting`, `ready` (with a URL, for a browser), `playing` or `over`."""
    with site().database.read() as tx:
        participant = current_participant(tx)
        session = next_step(participant).session if participant else None
        if participant is None or session is None or (attempt := session.live) is None:
            return {"state": "over"}
        origin = _game_origin()
        if attempt.status == "ready" and participant.study.plays_in_browser:
            return {"state": "ready", "url": f"{origin}/play/{attempt.ticket}"}
        if attempt.status in ("ready", "playing"):
            return {"state": "playing"}
        return {"state": "waiting", "place": attempts.place_in_queue(tx, attempt)}


def _game_page(participant: Participant, step: Step) -> ResponseReturnValue:
    assert step.session is not None
    g.game_origin = _game_origin()
    if request.method == "POST":
        attempts.request(site().database, participant.id, step.session.position)
        return redirect(url_for(f".{step.name}"), 303)
    earlier = [session for session in participant.sessions if session.status != "pending"]
    return render_template(
        "participant/game.html",
        live=step.session.live is not None,
        last_status=step.session.attempts[-1].status if step.session.attempts else None,
        skipped=bool(earlier) and earlier[-1].status == "missing",
    )


def _game_origin() -> str:
    """Also restarts the orchestrator if it has died, which ends the attempts that died with it."""
    gateway = site().keeper.ensure()
    if not (named := _HOST.fullmatch(request.host)):
        abort(400, "The address of this page is not valid.")
    if site().behind_proxy:
        scheme = "wss" if request.is_secure else "ws"
        return f"{scheme}://{request.host}{quote(request.script_root)}/socket"
    host = named[1] or named[2] if gateway.host in ("0.0.0.0", "::") else gateway.host
    return f"ws://{address(host, gateway.port)}"
