"""The page on which a participant waits for other players.

Loading it shows that they are there, so it works by reloading alone. Its script asks a lighter route.
"""

import math

from flask import g, render_template, request, url_for
from flask.typing import ResponseReturnValue

from study_app.design.statuses import ParticipantStatus
from study_app.design.steps.lobby import Lobby
from study_app.design.wording.words import _, ngettext
from study_app.storage.models import Participant
from study_app.web.participant.guard import blueprint, current_participant, onward, serves
from study_app.web.site import site
from study_app.workflow.together import lobby
from study_app.workflow.together.lobby import Standing


def in_words(standing: Standing) -> dict[str, str]:
    """The page's two sentences, by the ids of their elements."""
    missing = ngettext(
        "We are waiting for %(num)s more player.",
        "We are waiting for %(num)s more players.",
        standing.missing,
    )
    if not standing.missing:
        missing = _("Enough players are here. The experimenter will bring you together.")
    seconds = math.ceil(standing.left_s)
    left = _(
        "You will have to wait at most %(minutes)s min %(seconds)s s more.",
        minutes=seconds // 60,
        seconds=seconds % 60,
    )
    return {"missing": missing, "left": left}


@serves(Lobby)
def wait(participant: Participant, step: Lobby) -> ResponseReturnValue:
    key = participant.id
    g.tx.rollback()  # The write can then have this view's connection.
    standing = lobby.arrive(site().database, key)
    if standing is None or request.method == "POST":
        return onward()
    g.stale_url = url_for(".lobby")  # It is others who move them on, so this tab just follows.
    return render_template("participant/lobby.html", words=in_words(standing))


@blueprint.get("/lobby/state")
def lobby_state() -> ResponseReturnValue:
    """The page's `words` while they wait, and then the `call` for the tab's title."""
    with site().database.read() as tx:
        if (participant := current_participant(tx)) is None:
            return {}
        key, g.language = participant.id, participant.study.language
    if standing := lobby.ask(site().database, key):
        return {"words": in_words(standing)}
    with site().database.read() as tx:
        participant = tx.get_one(Participant, key)
        # Where bots fill seats, the call is the same for all, so that it is true and tells nothing.
        is_active = participant.status is ParticipantStatus.ACTIVE
        has_people = is_active and not participant.study.fills_seats
    return {"call": _("The players are here") if has_people else _("Your wait is over")}


@blueprint.post("/lobby/leave")
def leave_lobby() -> ResponseReturnValue:
    with site().database.read() as tx:
        participant = current_participant(tx)
        key = participant.id if participant and isinstance(participant.next_step, Lobby) else None
    if key:
        lobby.leave(site().database, key)
    return "", 204
