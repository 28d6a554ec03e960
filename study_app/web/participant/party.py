"""What each page of a party's member asks, while the party has games left."""

from flask import request
from flask.typing import ResponseReturnValue

from study_app.storage.models import Participant
from study_app.web.participant.gateway import reading
from study_app.web.participant.guard import blueprint, current_participant
from study_app.web.site import site
from study_app.workflow.procedure import parting
from study_app.workflow.together import attendance
from study_app.workflow.together.attendance import Heartbeat, Outlook, Ready, Situation

_READY = {each.value: each for each in Ready}


@blueprint.app_template_global()
def party_place(participant: Participant | None) -> str | None:
    """What their page names itself by, if others depend on them."""
    is_needed = participant and parting.is_needed(participant)
    return attendance.place_of(participant) if participant and is_needed else None


@blueprint.post("/party")
def party() -> ResponseReturnValue:
    with site().database.read() as tx:
        key = participant.id if (participant := current_participant(tx)) else None
    if key is None:
        return Outlook(Situation.OVER)._asdict()
    ready = _READY.get(request.form.get("ready", ""))
    beat = Heartbeat(request.form.get("turn"), ready, reading("idle_s") or 0)
    return attendance.hear(site().database, key, beat)._asdict()
