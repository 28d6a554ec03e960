"""The last page of a visit that is not the last, from which the next one begins."""

from datetime import datetime, timedelta

from flask import g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from study_app.storage.models import Participant
from study_app.web import visitor
from study_app.web.participant.guard import onward
from study_app.web.site import site
from study_app.workflow.procedure import visits


def to_the_minute(due_at: datetime) -> datetime:
    """Rounded up, so that nobody who comes at the time shown is too early."""
    return (due_at + timedelta(minutes=1, microseconds=-1)).replace(second=0, microsecond=0)


def is_back(participant: Participant) -> bool:
    """On Prolific they have then begun another study, to which the last visit's code does not belong."""
    link = visitor.returning_link()
    return link is not None and visits.is_new_link(participant, link)


def between_visits(participant: Participant, owed: dict[str, object]) -> str:
    """It never leaves for the platform by itself, because they have to read how to come back."""
    assert participant.due_at
    is_due = visits.is_due(participant)
    if is_due and "back" in request.args:  # They opened their link, so this is no ending to them.
        g.step, g.progress = "welcome", 0
    return render_template(
        "participant/between_visits.html",
        due_at=None if is_due else to_the_minute(participant.due_at),
        is_welcomed=g.step == "welcome",
        early="early" in request.args,
        **({} if is_back(participant) else owed),
    )


def begin_visit(participant: Participant) -> ResponseReturnValue:
    visit = request.form.get("visit", 0, int)
    if visits.begin(site().database, participant.id, visit, visitor.returning_link()):
        return onward()
    return redirect(url_for("steps.done", early=1, stay=1), 303)
