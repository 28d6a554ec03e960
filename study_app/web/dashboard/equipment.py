"""The panel of a game that we only time: what to set, how it is going, and the scores."""

import math
import time
from typing import NamedTuple

import sqlalchemy as sa
from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from drizzle import DrizzleError
from study_app.design.factors import Condition
from study_app.design.kinds import kind_of
from study_app.design.plan import Plan
from study_app.design.questions.types.text import MAX_TEXT
from study_app.design.statuses import AttemptStatus, Kind, ParticipantStatus
from study_app.design.wording.numerals import to_type
from study_app.storage.database import Transaction
from study_app.storage.models import Attempt, Participant, Session
from study_app.web.dashboard.access import blueprint
from study_app.web.site import site
from study_app.workflow.experimenter import setting_up

_RECENT, _SCORED = 20, 3
_UNDER_WAY = AttemptStatus.STARTING, AttemptStatus.READY, AttemptStatus.PLAYING


class EquipmentGlance(NamedTuple):
    game: Attempt | None  # the one that has the equipment
    to_set: Condition | None  # if it waits for the experimenter's word
    left_s: int | None
    failed: Attempt | None  # the last game, if it did
    fault: str  # as in `Rig`
    scored: list[Attempt]  # the latest that take a score


def equipment_glance(tx: Transaction, plan: Plan | None) -> EquipmentGlance | None:
    """Of real people and pilots alike, who share the equipment. Someone may be on an older version
    of the study, so their games count whatever the file now says."""
    people = sa.select(Attempt).join(Session).join(Participant).where(~Participant.merged)
    people = people.where(
        Participant.kind != Kind.SIMULATED, Participant.status != ParticipantStatus.WITHDRAWN
    )
    live = tx.scalars(people.where(Attempt.status.in_(_UNDER_WAY)))
    game = next((each for each in live if kind_of(each.treatment).is_only_timed), None)
    fault = site().folder.rig.fault
    if not (game or (plan and plan.study.is_only_timed)):
        return None
    ended = people.where(Attempt.ended_at.is_not(None)).order_by(Attempt.id.desc())
    recent = [e for e in tx.scalars(ended.limit(_RECENT)) if kind_of(e.treatment).is_only_timed]
    has_failed = not game and recent and recent[0].status is AttemptStatus.FAILED
    waits = game and game.status is AttemptStatus.READY
    clock = game and setting_up.clock_of(site().folder, game)
    return EquipmentGlance(
        game=game,
        to_set=kind_of(game.treatment).to_set_by_hand(game.treatment) if game and waits else None,
        left_s=max(math.ceil(clock.ends_at - time.time()), 0) if clock else None,
        failed=recent[0] if has_failed else None,
        fault=fault,
        scored=[each for each in (game, *recent) if each and setting_up.takes_score(each)][
            :_SCORED
        ],
    )


blueprint.add_app_template_filter(to_type, "to_type")


@blueprint.context_processor
def equipment_helpers() -> dict[str, object]:
    return {"game_name": setting_up.game_name, "takes_score": setting_up.takes_score}


@blueprint.post("/games/<int(max=2147483647):attempt_id>/<any(set, wrong, score):action>")
def tend(attempt_id: int, action: str) -> ResponseReturnValue:
    database, text = site().database, request.form.get("text", "").replace("\0", "")
    if len(text) > MAX_TEXT:
        abort(400, f"That is over {MAX_TEXT:,} characters. Go back, and shorten it.")
    person = request.form.get("person", type=int)
    back = url_for(".participant", participant_id=person) if person else url_for(".overview")
    try:
        if action == "set":
            setting_up.confirm(database, attempt_id)
        elif action == "wrong":
            setting_up.reject(database, attempt_id, text)
        else:
            setting_up.type_score(database, attempt_id, text)
    except DrizzleError as error:
        return render_template("dashboard/not_done.html", problem=str(error), back=back), 409
    return redirect(back, 303)
