"""Serves each kind of step at its own route, and only to a participant whose next step it is."""

from collections.abc import Callable
from typing import Any, TypeVar

from flask import Blueprint, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from study_app.design.steps import STEP_KINDS
from study_app.design.steps.step import Step
from study_app.storage.database import Transaction
from study_app.storage.models import Participant
from study_app.web import visitor
from study_app.web.participant.frame import participants_page
from study_app.web.participant.strangers import address_in_page
from study_app.web.site import site
from study_app.workflow import lookup

StepT = TypeVar("StepT", bound=Step)
StepView = Callable[[Participant, StepT], ResponseReturnValue]
LossTest = Callable[[Participant, str], bool]

blueprint = Blueprint("steps", __name__, template_folder="templates")


def current_participant(tx: Transaction) -> Participant | None:
    token = visitor.token()
    return lookup.find(tx, token) if token else None


def to_page(step: Step) -> Response:
    return redirect(address_in_page(f"steps.{step.name}"), 303)


def to_step(participant: Participant | None) -> Response:
    if participant is None:
        return redirect(url_for("joining.welcome"), 303)
    return to_page(participant.next_step)


def onward() -> Response:
    """Redirect to wherever this browser's participant now is."""
    with site().database.read() as tx:
        return to_step(current_participant(tx))


def serves(
    base: type[StepT],
    store: Callable[[str], Response | None] = lambda name: None,
    loses_answers: LossTest = lambda participant, name: False,
) -> Callable[[StepView[StepT]], StepView[StepT]]:
    """Make a view serve every kind of step that extends `base`.

    A POST goes to `store` first, with the kind's name. If that answers, the view is not called.
    If the form is for another step than the next, and `loses_answers`, the page that follows says so.
    """

    def register(view: StepView[StepT]) -> StepView[StepT]:
        def route(name: str) -> ResponseReturnValue:
            stored = request.method == "POST" and store(name)
            return stored or _guarded(name, view, loses_answers)

        for name in (kind.name for kind in STEP_KINDS if issubclass(kind, base)):
            blueprint.add_url_rule(
                f"/{name}", name, route, defaults={"name": name}, methods=["GET", "POST"]
            )
        return view

    return register


def _guarded(name: str, view: StepView[Any], loses_answers: LossTest) -> ResponseReturnValue:
    posted = request.method == "POST"
    with site().database.read() as tx:
        if (participant := current_participant(tx)) is None:
            return redirect(url_for("joining.welcome", not_stored=1 if posted else None), 303)
        step = participant.next_step
        if step.name != name or (
            posted and request.form.get("position", type=int) != step.position
        ):
            if posted and loses_answers(participant, name):
                # With `stay`, the last page does not leave for the platform before this is read.
                return redirect(url_for(f"steps.{step.name}", not_stored=1, stay=1), 303)
            return to_page(step)
        participants_page(participant, name)
        g.tx, g.position = tx, step.position
        return view(participant, step)
