"""Participants, their progress and their results."""

import io
import math
from collections import Counter

import sqlalchemy as sa
from flask import abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy.orm import selectinload

from drizzle.errors import DrizzleError
from study_app import visitor
from study_app.dashboard.access import blueprint
from study_app.database import Transaction
from study_app.design.factors import show_level
from study_app.design.studyfile import load_study
from study_app.models import Decline, Participant, Session
from study_app.results.csv_format import to_csv
from study_app.results.tables import sessions_table
from study_app.site import site
from study_app.workflow import enrolment
from study_app.workflow.flags import MEANINGS, session_flags
from study_app.workflow.steps import fraction_done, next_step

__all__ = ["blueprint"]

_PAGE_SIZE = 50


@blueprint.context_processor
def helpers() -> dict[str, object]:
    return {
        "next_step": next_step,
        "fraction_done": fraction_done,
        "session_flags": session_flags,
        "flag_meanings": MEANINGS,
        "show_level": show_level,
    }


@blueprint.get("/")
@blueprint.get("")
def overview() -> ResponseReturnValue:
    try:
        title, problem = load_study(site().folder).settings.title, None
    except DrizzleError as error:
        title, problem = "Study", str(error)
    with site().database.read() as tx:
        counts = Counter(tx.scalars(sa.select(Participant.status)))
        pages = max(math.ceil(counts.total() / _PAGE_SIZE), 1)
        page = min(max(request.args.get("page", 1, int), 1), pages)
        participants = tx.scalars(
            sa.select(Participant)
            .order_by(Participant.id.desc())
            .limit(_PAGE_SIZE)
            .offset((page - 1) * _PAGE_SIZE)
            .options(selectinload(Participant.sessions).selectinload(Session.attempts))
        )
        return render_template(
            "dashboard/overview.html",
            title=title,
            problem=problem,
            counts=counts,
            declined=tx.scalar(sa.select(sa.func.count()).select_from(Decline)),
            participants=participants.all(),
            here=enrolment.find(tx, visitor.token() or ""),
            page=page,
            pages=pages,
        )


def _participant_or_404(tx: Transaction, participant_id: int) -> Participant:
    return tx.get(Participant, participant_id) or abort(404, "There is no such participant.")


@blueprint.get("/participants/<int(max=2147483647):participant_id>")
def participant(participant_id: int) -> ResponseReturnValue:
    with site().database.read() as tx:
        person = _participant_or_404(tx, participant_id)
        answers = {(each.position, each.question): each.value for each in person.answers}
        return render_template("dashboard/participant.html", person=person, answers=answers)


@blueprint.post("/participants/<int(max=2147483647):participant_id>/abandon")
def abandon(participant_id: int) -> ResponseReturnValue:
    with site().database.read() as tx:
        _participant_or_404(tx, participant_id)
    enrolment.abandon(site().database, participant_id)
    return redirect(url_for(".participant", participant_id=participant_id), 303)


@blueprint.get("/results.csv")
def download() -> ResponseReturnValue:
    with site().database.read() as tx:
        data = to_csv(sessions_table(tx, "real"), as_file=True)
    return send_file(io.BytesIO(data), "text/csv", as_attachment=True, download_name="results.csv")
