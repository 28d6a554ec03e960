"""The page on which a game is played, and what its script asks."""

import time

from flask import g, jsonify, render_template, request, url_for
from flask.typing import ResponseReturnValue

from study_app.design.kinds import kind_of
from study_app.design.plan import Plan
from study_app.design.statuses import LIVE, AttemptStatus, Kind
from study_app.design.steps.play import Play
from study_app.design.wording.words import _
from study_app.storage.database import Transaction
from study_app.storage.models import Attempt, Participant
from study_app.web import visitor
from study_app.web.participant.gateway import game_origin, reading
from study_app.web.participant.guard import blueprint, current_participant, onward, serves, to_page
from study_app.web.participant.party import party_place
from study_app.web.participant.playing import front
from study_app.web.site import site
from study_app.workflow.experimenter.setting_up import clock_of
from study_app.workflow.lookup import token_hash
from study_app.workflow.playing import attempts, chaining, matches, setbacks, waiting
from study_app.workflow.playing.chaining import Turn
from study_app.workflow.procedure import practice
from study_app.workflow.together import attendance

_MOST_DIGITS = 10  # of an id that the database can look up


def heading_of(plan: Plan, turn: Turn) -> str:
    count = plan.design.games_a_session
    if type(turn.step) is not Play or count == 1:
        return str(turn.step.heading)
    game = _("Game %(number)s of %(count)s", number=turn.trial, count=count)
    return f"{turn.step.heading} · {game}"


@serves(Play)
def game_page(participant: Participant, step: Play) -> ResponseReturnValue:
    posted = request.method == "POST"
    if posted and "stop" in request.form:
        setbacks.stop(site().database, participant.id)
        return onward()
    if posted and "again" in request.form:
        practice.practise_again(site().database, participant.id)
        return onward()
    if step.in_frame:
        front.prepare_page(participant.study.games.values())
    if participant.plan.needs_server or not step.in_frame:
        g.game_origin = game_origin()
    if posted and participant.study.is_only_timed and participant.kind is Kind.SIMULATED:
        # A bot of `rehearse` must neither set off the lab's commands nor keep anyone waiting.
        if launch := matches.request(site().database, participant.id, step.position, virtual=True):
            attempts.record(site().database, launch.id, launch.kind.passed_over(launch.treatment))
        return onward()
    if posted:
        taken = attendance.get_ready(
            site().database, participant.id, step.position, reading("rtt_ms")
        )
        # The page's script takes any other answer, a redirect included, as a refusal.
        return ("", 204) if taken and "from_script" in request.form else to_page(step)
    session = participant.session_at(step.position)
    assert session is not None
    last_status = attempts.last_status(g.tx, session.id)
    live = last_status in LIVE
    trouble = setbacks.trouble(session) if last_status and not live else None
    plan, turn = participant.plan, Turn(step, session.trials_played + 1 if last_status else 1)
    return render_template(
        f"participant/{plan.page}.html",
        plan=plan,
        step=step,
        heading=heading_of(plan, turn),
        turn=turn,
        leads_to=chaining.turn_after(participant, turn),
        live=live,
        trouble=trouble,
        ready_for=party_place(participant),
        was_paused=participant.party_size > 1 and not trouble and chaining.was_paused(session),
        may_practise=practice.may_practise_again(participant),
    )


@blueprint.post("/game/next")
def next_game() -> ResponseReturnValue:
    """Requests the game that is chained to the one under way, or calls it off. `null` if there is none."""
    database = site().database
    with database.read() as tx:
        if (participant := current_participant(tx)) is None:
            return jsonify(None)
        g.study = participant.study  # for its language
        key, plan, is_bot = participant.id, participant.plan, participant.kind is Kind.SIMULATED
    if "call_off" in request.form:
        named = request.form["call_off"]
        if (attempt_id := _attempt_id(named)) or named == "any":
            chaining.call_off_next(database, key, attempt_id)
        return jsonify(None)
    if (upcoming := chaining.request_next(database, key)) is None:
        return jsonify(None)
    return {
        "attempt": upcoming.attempt_id,
        "state_url": url_for("steps.game_state", attempt=upcoming.attempt_id),
        "heading": heading_of(plan, upcoming.turn),
        "progress": round(100 * upcoming.fraction_done),
        "leads_on": upcoming.leads_on,
        **({"game": upcoming.game} if is_bot else {}),
    }


def _attempt_id(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < _MOST_DIGITS else None


def asked_about(tx: Transaction) -> Attempt | None:
    """The participant's attempt that the request names, or else the live one at their next step."""
    if "attempt" not in request.args:
        participant = current_participant(tx)
        session = participant and participant.session_at(participant.next_step.position)
        return session.live if session else None
    key, token = _attempt_id(request.args["attempt"]), visitor.token()
    attempt = tx.get(Attempt, key) if key else None
    if attempt and token and attempt.session.participant.token_hash == token_hash(token):
        return attempt
    return None


def _timer_state(attempt: Attempt) -> dict[str, object]:
    """The times are from now, because a tablet's own clock may be wrong."""
    if (clock := clock_of(site().folder, attempt)) is None:
        return {"state": "waiting", "place": 0}
    at = time.time()
    return {
        "state": "playing",
        "begins_in_s": clock.begins_at - at,
        "ends_in_s": clock.ends_at - at,
    }


@blueprint.get("/game")
def game_state() -> ResponseReturnValue:
    """The live attempt: `waiting`, `ready` (with a URL, for a browser), `playing` or `over`."""
    with site().database.read() as tx:
        if (attempt := asked_about(tx)) is None or attempt.status not in LIVE:
            return {"state": "over"}
        kind = kind_of(attempt.treatment)
        if kind.page_runs_it_alone:
            return {"state": "playing"}
        if kind.is_only_timed and attempt.status is not AttemptStatus.REQUESTED:
            return _timer_state(attempt)
        door = f"{front.front_origin()}/.line" if kind.in_frame else f"{game_origin()}/play"
        if attempt.status is AttemptStatus.READY and kind.in_browser:
            return {"state": "ready", "url": f"{door}/{attempt.ticket}"}
        if attempt.status in (AttemptStatus.READY, AttemptStatus.PLAYING):
            return {"state": "playing"}
        return {"state": "waiting", "place": waiting.keep_place(site().database, tx, attempt)}
