"""Consent, questions and ratings."""

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from study_app import visitor
from study_app.design.studyfile import load_study
from study_app.models import Participant
from study_app.participant.forms import question_form
from study_app.participant.guard import at_step, current_participant, onward, to_step
from study_app.site import site
from study_app.workflow import enrolment, progress
from study_app.workflow.steps import Step

blueprint = Blueprint("pages", __name__, template_folder="templates")

_BOTH = ["GET", "POST"]


@blueprint.route("/", methods=_BOTH)
def welcome() -> ResponseReturnValue:
    with site().database.read() as tx:
        participant = current_participant(tx)
        if participant and participant.status == "active":
            return to_step(participant)
    if participant:
        visitor.start_clean()
    elif not visitor.token():
        visitor.give_token()
    if request.method == "POST":
        return redirect(url_for(".consent"), 303)
    g.step, g.study, g.progress = "welcome", load_study(site().folder), 0
    return render_template("participant/welcome.html")


@blueprint.route("/consent", methods=_BOTH)
def consent() -> ResponseReturnValue:
    token = visitor.token()
    with site().database.read() as tx:
        if (participant := current_participant(tx)) or not token:
            return to_step(participant)
    study = load_study(site().folder)
    g.step, g.study, g.progress = "consent", study, 0
    if request.method == "GET":
        return render_template("participant/consent.html")
    if "decline" in request.form:
        enrolment.decline(site().database, token)
        visitor.give_token()
        return redirect(url_for(".declined"), 303)
    if "agree" not in request.form:
        abort(400, "Please choose whether you agree to take part.")
    if request.form.get("version") != study.consent_version:
        return render_template("participant/consent.html", changed=True)
    enrolment.enrol(site().database, study, token)
    return onward()


@blueprint.get("/declined")
def declined() -> ResponseReturnValue:
    g.step, g.study = "declined", load_study(site().folder)
    return render_template("participant/declined.html")


@blueprint.route("/demographics", methods=_BOTH)
@at_step("demographics")
def demographics(participant: Participant, step: Step) -> ResponseReturnValue:
    questions = participant.study.questions["before"]
    form = question_form(questions)
    if request.method == "POST" and form.validate():
        progress.answer_demographics(site().database, participant.id, form.data)
        return onward()
    return render_template(
        "participant/demographics.html", form=form, questions=questions, code=participant.code
    )


@blueprint.route("/instructions", methods=_BOTH)
@at_step("instructions")
def instructions(participant: Participant, step: Step) -> ResponseReturnValue:
    if request.method == "POST":
        progress.read_instructions(site().database, participant.id)
        return onward()
    return render_template("participant/instructions.html")


@blueprint.route("/rate", methods=_BOTH)
@at_step("rate")
def rate(participant: Participant, step: Step) -> ResponseReturnValue:
    questions = participant.study.questions["session"]
    form = question_form(questions)
    if request.method == "POST" and form.validate():
        progress.rate(site().database, participant.id, g.position, form.data)
        return onward()
    return render_template("participant/rate.html", form=form, questions=questions)


@blueprint.route("/done", methods=_BOTH)
@at_step("done")
def done(participant: Participant, step: Step) -> ResponseReturnValue:
    if request.method == "POST":
        visitor.start_clean()
        return redirect(url_for(".welcome"), 303)
    return render_template("participant/done.html", status=participant.status)
