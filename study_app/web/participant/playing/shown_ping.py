"""Gives a page the ping that it is to show, and takes its word for how much of that it showed."""

from flask import abort, request
from flask.typing import ResponseReturnValue

from study_app.web.participant.guard import blueprint
from study_app.web.participant.playing.game import asked_about
from study_app.web.site import site
from study_app.workflow.playing import shown_ping

_MOST_READINGS = 100_000  # That is over a day.


@blueprint.route("/game/ping", methods=["GET", "POST"])
def ping() -> ResponseReturnValue:
    """The count comes when the game is over, so that nothing is written during play."""
    with site().database.read() as tx:
        if (attempt := asked_about(tx)) is None:
            return {}
        if request.method != "POST":
            readings = shown_ping.readings(attempt.treatment, attempt.own_seed)
            return {"attempt": attempt.id, "readings": readings, "shown": attempt.pings_shown or 0}
    if not 0 <= (count := request.form.get("shown", -1, int)) <= _MOST_READINGS:
        abort(400)
    shown_ping.note_shown(site().database, attempt.id, count)
    return {}
