"""The page that checks a participant's computer and connection."""

from flask import current_app, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from study_app.design.joining.screening import MOST_BEEPS, Readings
from study_app.design.steps.check import Check
from study_app.orchestrator.address import has_been_up_since, last_address
from study_app.storage.models import Participant
from study_app.web.participant.gateway import game_origin, reading
from study_app.web.participant.guard import onward, serves
from study_app.web.site import site
from study_app.workflow.procedure import screening


@serves(Check)
def check(participant: Participant, step: Check) -> ResponseReturnValue:
    if request.method != "POST":
        return _page(participant, outage="outage" in request.args)
    if "leave" in request.form:
        screening.give_up(site().database, participant.id)
        return onward()
    pressed, moved = (request.form.get(name) == "true" for name in ("keyboard", "mouse"))
    video = request.form.get("video") == "true" if participant.plan.needs_webcodecs else None
    counted = request.form.getlist("beeps", int)
    heard = counted == screening.beeps(participant) if step.limits.sound else None
    readings = Readings(pressed, reading("frame_rate_fps"), reading("rtt_ms"), video, moved, heard)
    if readings.rtt_ms is None and participant.plan.needs_server:
        if not has_been_up_since(site().folder, request.form.get("gateway", type=float)):
            # It is our fault, so it costs no try.
            return redirect(url_for(".check", outage=1), 303)
        current_app.logger.warning(
            "%s could not reach the game at %s. If nobody can, mend the proxy or the firewall.",
            participant.code,
            game_origin(),
        )
    earlier = request.form.get("earlier", -1, int)
    screening.record_try(site().database, participant.id, earlier, readings)
    return onward()


def _page(participant: Participant, *, outage: bool) -> str:
    if participant.plan.needs_server:
        g.game_origin = game_origin()
    return render_template(
        "participant/check.html",
        plan=participant.plan,
        problems=screening.problems(participant),
        outage=outage,
        beeps=screening.beeps(participant),
        most_beeps=MOST_BEEPS,
        tests_video=participant.plan.needs_webcodecs,
        gateway=last_address(site().folder),
    )
