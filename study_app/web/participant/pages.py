"""The one view of every step that shows a text or asks questions.

A POST is always answered with a redirect, so Back and reload never send a form again. What was
typed on a refused page therefore waits in the database for the GET that follows. A page that
screens is the exception. Whoever typed it may be a child, so it is sent straight back and not kept.
"""

from collections.abc import Sequence

from flask import render_template, request
from flask.typing import ResponseReturnValue
from werkzeug import Response
from werkzeug.datastructures import MultiDict

from study_app.design.questions.question import Question, Value
from study_app.design.steps.pages import Page
from study_app.storage.models import Participant
from study_app.web import visitor
from study_app.web.participant.forms import QuestionForm
from study_app.web.participant.guard import serves, to_page
from study_app.web.site import site
from study_app.workflow.procedure import progress
from study_app.workflow.procedure.asking import questions_of


def _valid_answers(questions: Sequence[Question]) -> dict[str, Value] | None:
    return QuestionForm(questions, request.form).validate()


def _store_page(name: str) -> Response | None:
    token, position = visitor.token() or "", request.form.get("position", type=int)
    following = progress.submit_page(site().database, token, name, position, _valid_answers)
    return to_page(following) if following else None


def _loses_answers(participant: Participant, name: str) -> bool:
    """Whether a form that came too late differs from what is stored. A double click's does not."""
    if participant.ruled_out_by:  # Most of their answers were not stored the first time either.
        return False
    position = request.form.get("position", type=int)
    for step in participant.steps:
        if isinstance(step, Page) and (step.name, step.position) == (name, position):
            sent = _valid_answers(questions_of(participant, step))
            stored = participant.answers_by_place()
            return sent is None or any(
                stored.get((position or 0, question)) != value for question, value in sent.items()
            )
    return False


@serves(Page, _store_page, _loses_answers)
def page(participant: Participant, step: Page) -> ResponseReturnValue:
    questions = questions_of(participant, step)
    refused: MultiDict[str, str] = MultiDict((participant.refused or {}).get(step.key, {}))
    if request.method == "POST" and any(each.eligible for each in questions):
        refused = MultiDict(request.form)
    elif request.method == "POST":
        typed = {each.name: request.form.getlist(each.name) for each in questions}
        progress.keep_refused(site().database, participant.id, step, typed)
        return to_page(step)
    form = QuestionForm(questions, refused)
    if refused:
        form.validate()
    wait_s = progress.seconds_to_wait(participant, step)
    return render_template("participant/page.html", page=step, form=form, wait_s=wait_s)
