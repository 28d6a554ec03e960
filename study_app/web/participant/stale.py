"""Lets a tab that was left open find out that its participant has gone on in another."""

from flask import render_template
from flask.typing import ResponseReturnValue

from study_app.web import visitor
from study_app.web.participant.frame import participants_page
from study_app.web.participant.guard import blueprint, current_participant, to_step
from study_app.web.site import site
from study_app.workflow.experimenter.versions import current_plan
from study_app.workflow.people import moving


@blueprint.get("/step")
def current_step() -> ResponseReturnValue:
    """The key of this browser's next step. Any other reply means that the tab is out of date."""
    with site().database.read() as tx:
        participant = current_participant(tx)
        key = participant.next_step.key if participant else ""
        if not participant and not moving.left_at(tx, visitor.token()):
            key = f"consent/{current_plan(site().database).study.consent_version}"
        return key, {"Content-Type": "text/plain"}


@blueprint.get("/out-of-date")
def out_of_date() -> ResponseReturnValue:
    """It waits for a click, because the next step may be a game that another tab is playing."""
    with site().database.read() as tx:
        if (participant := current_participant(tx)) is None:
            return to_step(None)
        participants_page(participant, "out-of-date")
        return render_template("participant/out_of_date.html")
