"""One participant's page, what can be done there, and replays."""

from flask import Response, abort, redirect, render_template, request, send_from_directory, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy.orm import selectinload

from drizzle import DrizzleError
from drizzle.browser_games import TASKS, locate
from study_app.design.questions.types.text import MAX_TEXT
from study_app.results.columns.design_columns import group_as_met
from study_app.results.films import filmed_seats, films_document, has_replay, replay_script
from study_app.results.replays import latency_chart, replay_document
from study_app.storage.database import Transaction
from study_app.storage.models import Attempt, Participant, Session
from study_app.web.dashboard.access import blueprint, is_blind, refuse_if_blind
from study_app.web.site import site
from study_app.workflow.experimenter import changes, redo
from study_app.workflow.people import erasure, moving, withdrawal

_PERSON = "/participants/<int(max=2147483647):participant_id>"
_ATTEMPT = "/attempts/<int(max=2147483647):attempt_id>"
_BOTH_KEPT = (
    "The notes had been changed elsewhere while you wrote, so the lines of both were saved. "
    "Please read them over."
)
_ERASED = (
    "Another player of this match has had their data erased. Each view of it would show what they "
    "did, so it has no replay."
)


def _participant(tx: Transaction, participant_id: int) -> Participant:
    games = selectinload(Participant.sessions).selectinload(Session.attempts)
    person = tx.get(Participant, participant_id, options=[games])
    return person or abort(404, "There is no such participant.")


def _attempt(tx: Transaction, attempt_id: int) -> Attempt:
    attempt = tx.get(Attempt, attempt_id) or abort(404, "There is no such attempt.")
    refuse_if_blind(tx, attempt.session.participant.kind)
    if attempt.match.has_erased_seat:
        abort(410, _ERASED)
    return attempt


@blueprint.get(_PERSON)
def participant(participant_id: int, **messages: str) -> str:
    remnants = erasure.remnants_of(site().database, participant_id)
    with site().database.read() as tx:
        person = _participant(tx, participant_id)
        return render_template(
            "dashboard/participant.html",
            person=person,
            remnants=remnants,
            group=group_as_met(person),
            answers=person.answers_by_place(),
            blind=is_blind(tx, person.kind),
            code=changes.open_code(site().folder, person),
            return_code=moving.return_code(site().secret_key, person.id, person.consented_at),
            has_code=changes.has_open_code(person),
            notes_version=changes.notes_version(person),
            can_redo=redo.can_redo(person),
            can_undo=redo.can_undo,
            has_replay=has_replay,
            **messages,
        )


@blueprint.post(f"{_PERSON}/<action>")
def act(participant_id: int, action: str) -> ResponseReturnValue:
    database = site().database
    with database.read() as tx:
        _participant(tx, participant_id)
    text = request.form.get("text", "").replace("\r\n", "\n").replace("\0", "")
    if len(text) > MAX_TEXT:
        abort(400, f"That is over {MAX_TEXT:,} characters. Go back, and shorten it.")
    try:
        match action:
            case "abandon":
                changes.abandon(database, participant_id)
            case "notes":
                edited = request.form.get("edited", "")
                if not changes.write_notes(database, participant_id, text, edited):
                    return participant(participant_id, problem=_BOTH_KEPT)
            case "exclude" | "include":
                changes.exclude(database, participant_id, text if action == "exclude" else None)
            case "redo":
                redo.redo(database, participant_id, request.form.get("position", 0, int))
            case "undo":
                redo.undo(database, participant_id, request.form.get("position", 0, int))
            case "withdraw" if request.form.get("sure"):
                withdrawal.withdraw(database, participant_id, by_experimenter=True)
            case "code":
                changes.resume_code(database, participant_id, request.form.get("replacing", ""))
            case _:
                abort(400, "That is not something that can be done, or it was not confirmed.")
    except DrizzleError as error:
        return participant(participant_id, problem=str(error)), 409
    return redirect(url_for(".participant", participant_id=participant_id), 303)


@blueprint.get(f"{_PERSON}/latency")
def latency(participant_id: int) -> ResponseReturnValue:
    with site().database.read() as tx:
        person = _participant(tx, participant_id)
        refuse_if_blind(tx, person.kind)
        chart = latency_chart(site().folder, person)
    return Response(render_template("dashboard/latency.svg", chart=chart), mimetype="image/svg+xml")


@blueprint.get(_ATTEMPT)
def replay(attempt_id: int) -> ResponseReturnValue:
    with site().database.read() as tx:
        attempt = _attempt(tx, attempt_id)
        if not (name := replay_script(attempt)):
            return render_template("dashboard/replay.html", attempt=attempt)
        script = url_for(".task_script", task=attempt.treatment.game.name, name=name)
        seats = filmed_seats(attempt)
        return render_template("dashboard/film.html", attempt=attempt, script=script, seats=seats)


@blueprint.get(f"{_ATTEMPT}/frames")
def frames(attempt_id: int) -> ResponseReturnValue:
    with site().database.read() as tx:
        attempt = _attempt(tx, attempt_id)
        document = films_document if replay_script(attempt) else replay_document
        return document(site().folder, attempt)


@blueprint.get("/tasks/<task>/<path:name>")
def task_script(task: str, name: str) -> ResponseReturnValue:
    """As installed, and never as pinned: a study's folder must not be able to run a script here."""
    if task not in TASKS or not name.endswith(".js"):
        abort(404)
    folder = locate(task, site().folder.path).parent
    return send_from_directory(folder, name, mimetype="text/javascript")
