"""The ways out: the last page, withdrawing, and declining."""

from collections.abc import Mapping
from functools import partial

from flask import Blueprint, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from study_app.design.describing.deception import Deception, deception_of
from study_app.design.joining.recruitment import RecruitmentTable
from study_app.design.statuses import ParticipantStatus
from study_app.design.steps.step import PARTY_LOST, LastPage
from study_app.storage.models import Participant
from study_app.web import visitor
from study_app.web.participant.frame import anyones_page, participants_page
from study_app.web.participant.guard import current_participant, onward, serves, to_step
from study_app.web.participant.visits import begin_visit, between_visits, is_back
from study_app.web.site import site
from study_app.workflow.people import erasure, withdrawal
from study_app.workflow.people.completion import recruitment_at
from study_app.workflow.playing import setbacks
from study_app.workflow.procedure import debriefing

blueprint = Blueprint("ending", __name__)

# Withdrawing after the end costs nobody their pay. Their id may be erased, so their browser keeps it.
_OWED, _OWED_AS, _OWED_FOR = "finished_as", "paid_as", "paid_for_visit"
_MET = "met_bots"  # It keeps this too, with whose it is, so that they can still be told.
_MISLED = "misled"  # And this.


@serves(LastPage)
def done(participant: Participant, step: LastPage) -> ResponseReturnValue:
    if "again" in request.form:
        setbacks.try_again(site().database, participant.id)
        return onward()
    if "end" in request.form:
        debriefing.choose_to_end(site().database, participant.id)
        return onward()
    if "visit" in request.form:
        return begin_visit(participant)
    if request.method == "POST":
        visitor.start_clean()
        return to_step(None)
    if participant.status is ParticipantStatus.BETWEEN_VISITS:
        return between_visits(participant, owed_to(participant))
    if participant.erased:
        key = participant.id
        g.tx.rollback()  # This page's own view of the data would hold up the erasure.
        g.remnants = erasure.remnants_of(site().database, key)
    recruitment, headers = _recruitment(participant), {}
    bots = _on_bots(participant)
    if debriefing.is_held_back(participant):
        deception: Mapping[str, object] = {"may_end": True}
    else:
        deception = _on_deception(participant)
        debriefing.note_last_page(site().database, participant)
    page = partial(render_template, "participant/done.html", **bots, **deception)
    if participant.status is ParticipantStatus.WITHDRAWN and _OWED in session:
        status = ParticipantStatus(session.get(_OWED_AS, ParticipantStatus.FINISHED))
        owed = _owed(participant, recruitment, status, session[_OWED])
        return page(**owed)
    if participant.status is ParticipantStatus.UNMATCHED:  # It never redirects: they are told why.
        lost = PARTY_LOST in participant.passed
        return page(lost_party=lost, **owed_to(participant))
    if _ended_between_visits(participant):
        return page(**({} if is_back(participant) else owed_to(participant)))
    if not recruitment:
        return page()
    code, url = recruitment.way_back(participant.status, participant.recruitment_id or "")
    finished = participant.status is ParticipantStatus.FINISHED
    if (
        recruitment.redirect
        and participant.recruitment_id
        and finished
        and not (bots or deception)  # They would never see it.
        and not participant.study.settings.payment  # Nor their bonus.
        and "stay" not in request.args
    ):
        # A redirect would be blocked, because the page's policy lets no form lead to another site.
        headers["Refresh"] = f"0; url={url}"
    return page(code=code, url=url), headers


def _ended_between_visits(participant: Participant) -> bool:
    return participant.status is ParticipantStatus.ABANDONED and participant.chose_to_end


def _recruitment(participant: Participant) -> RecruitmentTable | None:
    """With the completion code and link of their latest visit. An erasure forgets which that was."""
    has_left = participant.status is ParticipantStatus.WITHDRAWN
    visit = session.get(_OWED_FOR, 1) if has_left else participant.visit
    return recruitment_at(site().folder, participant.study, visit)


def _on_bots(participant: Participant) -> Mapping[str, int | None]:
    """What `bots.html` is given, if they met a bot, or were promised that they would be told."""
    study = participant.study
    if not study.seats_bots:
        return {}
    if participant.erased:
        whose, kept = session.get(_MET, (None, {}))
        return dict(kept) if whose == participant.id else {"bots": None}
    has_played = any(each.attempts for each in participant.sessions)
    is_told = participant.met_bots or (study.fills_seats and has_played)
    return {"bots": participant.met_bots} if is_told else {}


def _on_deception(participant: Participant) -> Mapping[str, object]:
    """What `deception.html` is given, if they were misled."""
    if participant.erased and deception_of(participant.plan):
        whose, *kept = session.get(_MISLED, [None])
        if whose != participant.id:
            return {"may_be_misled": True}
        misled = Deception(*kept)
    else:
        misled = debriefing.misled(participant)
    return {"misled": misled} if misled else {}


def paid_as(
    participant: Participant, recruitment: RecruitmentTable | None
) -> ParticipantStatus | None:
    """The ending whose code and link they have earned, if they have done all that they could.

    Whoever was left by their party is paid as a finisher, unless the study has a way for them.
    """
    between = ParticipantStatus.BETWEEN_VISITS
    if recruitment and (participant.status is between or _ended_between_visits(participant)):
        is_paid = any(recruitment.way_back(between, ""))
        return ParticipantStatus.FINISHED if is_paid or recruitment.platform == "prolific" else None
    if participant.status is ParticipantStatus.UNMATCHED:
        was_left = PARTY_LOST in participant.passed and participant.left_party_at is None
        has_way = recruitment and any(recruitment.way_back(participant.status, ""))
        return ParticipantStatus.FINISHED if was_left and not has_way else participant.status
    return participant.status if participant.status is ParticipantStatus.FINISHED else None


def owed_to(participant: Participant) -> dict[str, object]:
    """What `way_back.html` is given, if they have earned their pay."""
    recruitment = _recruitment(participant)
    status = paid_as(participant, recruitment)
    recruitment_id = participant.recruitment_id or ""
    return _owed(participant, recruitment, status, recruitment_id) if status else {}


def _owed(
    participant: Participant,
    recruitment: RecruitmentTable | None,
    status: ParticipantStatus,
    recruitment_id: str,
) -> dict[str, object]:
    code, url = recruitment.way_back(status, recruitment_id) if recruitment else ("", "")
    return {"paid_as": status, "code": code, "url": url, "own_code": participant.code}


def come_back(participant: Participant) -> ResponseReturnValue:
    """Send someone who has opened the study again to their step. If that is the last page, it does
    not send them on to their platform a second time, or they could never withdraw."""
    if participant.status is ParticipantStatus.FINISHED:
        return redirect(url_for("steps.done", stay=1), 303)
    if participant.status is ParticipantStatus.BETWEEN_VISITS:
        return redirect(url_for("steps.done", back=1), 303)
    return to_step(participant)


@blueprint.route("/withdraw", methods=["GET", "POST"])
def withdraw() -> ResponseReturnValue:
    with site().database.read() as tx:
        participant = current_participant(tx)
        if participant is None or participant.status is ParticipantStatus.WITHDRAWN:
            return to_step(participant)
        if request.method != "POST":
            participants_page(participant, "withdraw")
            return render_template("participant/withdraw.html", **owed_to(participant))
        status = paid_as(participant, _recruitment(participant))
        if status is ParticipantStatus.UNMATCHED or (status and participant.recruitment_id):
            session.update({_OWED: participant.recruitment_id or "", _OWED_AS: status.value})
            session[_OWED_FOR] = participant.visit
        if participant.study.seats_bots:
            session[_MET] = participant.id, _on_bots(participant)
        if deception_of(participant.plan):
            session[_MISLED] = participant.id, *debriefing.misled(participant)
            debriefing.note_last_page(site().database, participant)  # Nothing is written later.
    withdrawal.withdraw(site().database, participant.id)
    return onward()


@blueprint.get("/declined")
def declined() -> ResponseReturnValue:
    with site().database.read() as tx:
        if participant := current_participant(tx):  # "Nothing has been stored" would be untrue.
            return come_back(participant)
    anyones_page("declined")
    return render_template("participant/declined.html")
