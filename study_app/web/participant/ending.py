"""The ways out: the last page, withdrawing, and declining."""

from flask import Blueprint, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from study_app.design.statuses import ParticipantStatus
from study_app.design.steps.step import LastPage
from study_app.storage.models import Participant
from study_app.web import visitor
from study_app.web.participant.frame import anyones_page, participants_page
from study_app.web.participant.guard import current_participant, onward, serves, to_step
from study_app.web.site import site
from study_app.workflow.operation import recruitment_of
from study_app.workflow.people import erasure, withdrawal
from study_app.workflow.playing import setbacks

blueprint = Blueprint("ending", __name__)

# Withdrawing after the end costs nobody their pay. Their id may be erased, so their browser keeps it.
_OWED = "finished_as"


@serves(LastPage)
def done(participant: Participant, step: LastPage) -> ResponseReturnValue:
    if "again" in request.form:
        setbacks.try_again(site().database, participant.id)
        return onward()
    if request.method == "POST":
        visitor.start_clean()
        return to_step(None)
    if participant.erased:
        key = participant.id
        g.tx.rollback()  # This page's own view of the data would hold up the erasure.
        g.remnants = erasure.remnants_of(site().database, key)
    recruitment, headers = recruitment_of(site().folder, participant.study), {}
    if not recruitment:
        return render_template("participant/done.html")
    if participant.status is ParticipantStatus.WITHDRAWN and _OWED in session:
        code, url = recruitment.way_back(ParticipantStatus.FINISHED, session[_OWED])
        return render_template("participant/done.html", had_finished=True, code=code, url=url)
    code, url = recruitment.way_back(participant.status, participant.recruitment_id or "")
    finished = participant.status is ParticipantStatus.FINISHED
    if (
        recruitment.redirect
        and participant.recruitment_id
        and finished
        and "stay" not in request.args
    ):
        # A redirect would be blocked, because the page's policy lets no form lead to another site.
        headers["Refresh"] = f"0; url={url}"
    return render_template("participant/done.html", code=code, url=url), headers


def owed_to(participant: Participant) -> dict[str, object]:
    """What `way_back.html` is given on a page other than the last, if they have finished."""
    recruitment = recruitment_of(site().folder, participant.study)
    if not recruitment or participant.status is not ParticipantStatus.FINISHED:
        return {}
    code, url = recruitment.way_back(participant.status, participant.recruitment_id or "")
    return {"had_finished": True, "code": code, "url": url}


def come_back(participant: Participant) -> ResponseReturnValue:
    """Send someone who has opened the study again to their step. If that is the last page, it does
    not send them on to their platform a second time, or they could never withdraw."""
    if participant.status is ParticipantStatus.FINISHED:
        return redirect(url_for("steps.done", stay=1), 303)
    return to_step(participant)


@blueprint.route("/withdraw", methods=["GET", "POST"])
def withdraw() -> ResponseReturnValue:
    with site().database.read() as tx:
        participant = current_participant(tx)
        if participant is None or participant.status is ParticipantStatus.WITHDRAWN:
            return to_step(participant)
        if request.method != "POST":
            participants_page(participant, "withdraw")
            return render_template("participant/withdraw.html", **owed_to(participant))
        if participant.status is ParticipantStatus.FINISHED and participant.recruitment_id:
            session[_OWED] = participant.recruitment_id
    withdrawal.withdraw(site().database, participant.id)
    return onward()


@blueprint.get("/declined")
def declined() -> ResponseReturnValue:
    with site().database.read() as tx:
        if participant := current_participant(tx):  # "Nothing has been stored" would be untrue.
            return come_back(participant)
    anyones_page("declined")
    return render_template("participant/declined.html")
