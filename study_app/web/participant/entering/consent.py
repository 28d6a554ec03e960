"""The consent page, and the copy of it that a participant can save."""

from collections.abc import Container

from flask import abort, g, make_response, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from study_app.design.joining.consent import ConsentItem
from study_app.design.statuses import Kind
from study_app.design.wording.words import N_
from study_app.storage.models import Participant
from study_app.web import visitor
from study_app.web.media import standing_alone
from study_app.web.participant.entering.joining import barrier, blueprint
from study_app.web.participant.frame import newcomers_page, participants_page
from study_app.web.participant.guard import current_participant, onward, to_step
from study_app.web.site import site
from study_app.workflow.experimenter.versions import current_plan
from study_app.workflow.people import enrolment, moving

# Nothing is stored before consent, so the session holds the ticks of a page that was refused: the
# text's version, and a digit for each box. An address could be opened again, or be sent by another.
_REFUSED = "refused_ticks"


@blueprint.route("/consent", methods=["GET", "POST"])
def consent() -> ResponseReturnValue:
    token, kind, link = visitor.token(), visitor.kind(), visitor.link()
    with site().database.read() as tx:
        if participant := current_participant(tx):
            return _agreed_already(participant)
        if not token or moving.left_at(tx, token):
            return to_step(None)
        newcomers_page("consent")
        if barrier(tx, kind, link):
            return to_step(None)
    if request.method != "POST":
        return _page()
    site().limits.enrolments.count(request.remote_addr)
    session.pop(_REFUSED, None)
    if "decline" in request.form:
        if kind is Kind.REAL:
            enrolment.decline(site().database, token)
        visitor.declines()
        return redirect(url_for("ending.declined"), 303)
    if "agree" not in request.form:
        abort(400, N_("Please choose whether you agree to take part."))
    if request.form.get("version") != g.study.consent_version:
        return redirect(url_for(".consent", changed=1), 303)
    items = g.study.settings.consent.items
    ticked = {item.column for item in items if request.form.get(item.column)}
    if _unticked(ticked):
        digits = "".join(str(int(item.column in ticked)) for item in items)
        session[_REFUSED] = [g.study.consent_version, digits]
        return redirect(url_for(".consent"), 303)
    enrolment.enrol(site().database, g.study, token, kind, link=link, ticked=ticked)
    return onward()


def _page() -> str:
    version, digits = session.get(_REFUSED, ("", ""))
    was_refused = version == g.study.consent_version
    boxes = zip(g.study.settings.consent.items, digits, strict=True) if was_refused else ()
    ticked = {item.column for item, digit in boxes if digit == "1"}
    g.position, g.stale_url = None, url_for(".consent", changed=1)
    return render_template(
        "participant/consent.html",
        changed="changed" in request.args,
        ticked=ticked,
        unticked=_unticked(ticked) if was_refused else [],
    )


def _unticked(ticked: Container[str]) -> list[ConsentItem]:
    items = g.study.settings.consent.items
    return [item for item in items if item.required and item.column not in ticked]


def _agreed_already(participant: Participant) -> ResponseReturnValue:
    """A second click on the button just goes on. Any other choice is told that it does not count."""
    if request.method == "POST" and not _repeats_consent(participant):
        return redirect(url_for(".consent", changed=1), 303)
    if request.method == "POST" or "changed" not in request.args:
        return to_step(participant)
    participants_page(participant, "out-of-date")
    return render_template("participant/out_of_date.html", agreed=True)


def _repeats_consent(participant: Participant) -> bool:
    stored, form = participant.answers_by_place(), request.form
    columns = (item.column for item in participant.study.settings.consent.items)
    same_ticks = all(stored.get((0, each)) == bool(form.get(each)) for each in columns)
    return same_ticks and "decline" not in form


@blueprint.get("/consent/copy")
def consent_copy() -> ResponseReturnValue:
    with site().database.read() as tx:
        participant = current_participant(tx)
        study = participant.study if participant else current_plan(site().database).study
        g.language = study.language
        page = render_template("participant/consent_copy.html", study=study, person=participant)
    response = make_response(standing_alone(page, study, site().folder.path))
    response.headers["Content-Disposition"] = 'attachment; filename="consent.html"'
    return response
