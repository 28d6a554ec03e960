"""Renders each sample with the participant's own template, and joins them in one document."""

import re
from pathlib import Path
from typing import NamedTuple

import msgspec
from flask import Flask, g, render_template
from markupsafe import Markup
from msgspec import UNSET
from msgspec.structs import replace
from werkzeug.datastructures import MultiDict

from study_app.design.describing.branches import notes_on
from study_app.design.plan import Plan
from study_app.design.statuses import Kind, ParticipantStatus
from study_app.design.steps.lobby import Lobby
from study_app.design.steps.pages import Page
from study_app.design.steps.play import Play
from study_app.design.steps.step import Step
from study_app.storage.models import Answer, Participant, Version
from study_app.web.media import standing_alone
from study_app.web.participant.forms import QuestionForm
from study_app.web.participant.lobby import in_words
from study_app.web.participant.playing.game import heading_of
from study_app.web.preview.inert import inert_body
from study_app.web.preview.samples import EXAMPLE_CODE, Sample, chapters, example_bonus
from study_app.web.site import site
from study_app.workflow.playing.chaining import Turn
from study_app.workflow.together.lobby import Standing


class _Sheet(NamedTuple):
    number: int
    caption: str
    language: Markup  # the attributes of the page's <html>
    body: Markup


def render_preview(app: Flask, plan: Plan, top: str = "") -> str:
    """The document needs no other file. `top` is markup to put before it."""
    sheets: dict[str, list[_Sheet]] = {}
    taken: set[str] = set()
    number = 0
    for title, samples in chapters(plan).items():
        for sample in samples:
            number += 1
            page = _render(app, plan, sample)
            language = Markup("".join(re.findall("<html([^>]*)>", page)))
            body = Markup(inert_body(page, taken, f"-on-{number}"))
            sheets.setdefault(title, []).append(_Sheet(number, sample.caption, language, body))
    static = Path(str(app.static_folder))
    styles = [(static / name).read_text("utf-8") for name in ("study.css", "dashboard/preview.css")]
    document = app.jinja_env.get_template("preview.html").render(
        study=plan.study, sheets=sheets, styles=Markup("\n".join(styles)), top=Markup(top)
    )
    with app.app_context():
        return standing_alone(document, plan.study, site().folder.path)


def _render(app: Flask, plan: Plan, sample: Sample) -> str:
    """The page has a request of its own, whose cookies go nowhere, and it reads no database."""
    settings, step = plan.study.settings, sample.step
    with app.app_context(), app.test_request_context(f"/{step.name if step else ''}"):
        g.token = None
        app.preprocess_request()  # This puts the study's language in force.
        g.study, g.step = plan.study, step.name if step else sample.template
        if sample.status:
            g.participant = _stand_in(plan, sample.status)
            g.participant.answers = [Answer(question=k, value=v) for k, v in sample.answers.items()]
        if sample.progress is not None:
            g.progress = sample.progress
        return render_template(
            f"participant/{sample.template}.html",
            plan=plan,
            study=plan.study,
            step=step,
            contact=lambda: settings.contact,
            recruitment=lambda: settings.recruitment,
            return_code=lambda: EXAMPLE_CODE,
            told_bonus=lambda: example_bonus(plan, sample),
            **_for_step(plan, step),
            **sample.values,
        )


def _for_step(plan: Plan, step: Step | None) -> dict[str, object]:
    """What its view gives its template. Some of that is in words, so the language must be in force."""
    if isinstance(step, Page):
        form = QuestionForm([replace(each, show_if=UNSET) for each in step.questions], MultiDict())
        for field, question in zip(form.fields, step.questions, strict=True):
            field.only_if = list(notes_on(question))  # Every branch shows, with its whole rule.
        return {"page": step, "form": form, "wait_s": step.least_seconds}
    if isinstance(step, Lobby):
        return {"words": in_words(Standing(plan.study.players - 1, step.seconds))}
    if isinstance(step, Play):
        turn = Turn(step, 1)
        following = next(iter(plan.steps[plan.steps.index(step) + 1 :]), None)
        chained = type(step) is Play and (
            plan.design.games_a_session > 1 or type(following) is Play
        )
        return {"heading": heading_of(plan, turn), "turn": turn, "leads_to": chained and turn}
    return {"gateway": {}, "tests_video": plan.needs_webcodecs}


def _stand_in(plan: Plan, status: ParticipantStatus) -> Participant:
    """A participant who is in no database."""
    settings = plan.study.settings
    return Participant(
        kind=Kind.REAL,
        number=1,
        status=status,
        passed={},
        checks=[{}],
        waited_s=60 * plan.study.lobby.wait_minutes,
        erased=status is ParticipantStatus.WITHDRAWN and settings.on_withdrawal == "erase",
        recruitment_hash=settings.recruitment and EXAMPLE_CODE,
        version=Version(document=msgspec.json.encode(plan.study).decode()),
    )
