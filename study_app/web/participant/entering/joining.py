"""The ways in: the welcome page, a recruitment link, and going on in another browser."""

import contextlib

from flask import (
    Blueprint,
    abort,
    current_app,
    g,
    redirect,
    render_template,
    request,
    url_for,
)
from flask.typing import ResponseReturnValue

from drizzle import DrizzleError
from study_app.design.describing.outline import longest_minutes
from study_app.design.joining.recruitment import RecruitLink
from study_app.design.statuses import UNDER_WAY, Kind, ParticipantStatus
from study_app.simulation.passes import HEADER, is_valid_pass
from study_app.storage.database import Transaction
from study_app.storage.models import Participant
from study_app.web import pilot_pass, visitor
from study_app.web.participant.ending import come_back, owed_to
from study_app.web.participant.entering.signed_links import TOKEN, fault_of_token
from study_app.web.participant.frame import anyones_page, newcomers_page
from study_app.web.participant.guard import current_participant, to_step
from study_app.web.site import site
from study_app.workflow import lookup
from study_app.workflow.experimenter.versions import current_plan
from study_app.workflow.operation import current_operation
from study_app.workflow.people import enrolment, moving
from study_app.workflow.people.recruits import owner_of
from study_app.workflow.procedure import visits

blueprint = Blueprint("joining", __name__)

_BOTH = ["GET", "POST"]


@blueprint.route("/", methods=_BOTH)
def welcome() -> ResponseReturnValue:
    with site().database.read() as tx:
        participant = current_participant(tx)
        if request.args and (link := _link_in_address(tx)):
            return _follow(tx, participant, link)
        if participant:
            if participant.status in UNDER_WAY or participant.recruitment_hash:
                return come_back(participant)
            if participant.status is ParticipantStatus.SCREENED_OUT and participant.ruled_out_by:
                # Back leads here. The next person begins with the button on the last page.
                return come_back(participant)
            # This may be the next person at a lab's laptop, or the last one looking back.
            return _welcome(tx, Kind.REAL, None, taken=True, last=participant)
        if left_at := moving.left_at(tx, visitor.token()):
            if request.method == "POST":
                visitor.start_clean()
                return to_step(None)
            anyones_page("moved")
            return render_template("participant/moved.html", left_at=left_at)
        if (link := visitor.link()) and visitor.kind() is Kind.REAL:
            return _follow(tx, None, link)  # It may have been used in another browser meanwhile.
        return _welcome(tx, visitor.kind(), link, taken=False)


def _link_in_address(tx: Transaction) -> RecruitLink | None:
    """A link from before an edit of the study still works, so each version has a try at reading it."""
    studies = [version.study for version in enrolment.pinned_versions(tx)]
    with contextlib.suppress(DrizzleError):
        studies.insert(0, current_plan(site().database).study)
    tables = [study.settings.recruitment for study in studies if study.settings.recruitment]
    links = [link for table in tables if (link := table.read_link(request.args))]
    if links:
        site().limits.links.count(request.remote_addr)
    return min(links, key=lambda link: not link.id, default=None)


def _follow(
    tx: Transaction, participant: Participant | None, link: RecruitLink
) -> ResponseReturnValue:
    if not link.id:
        anyones_page("unlinked")
        return render_template("participant/unlinked.html", unusable=True)
    earlier = visitor.link()
    if participant is None:
        piloting = visitor.kind() is Kind.PILOT
    elif participant.kind is Kind.PILOT:
        earlier = RecruitLink(participant.recruitment_id or "", participant.link_details)
        if earlier == link or (participant.visits_done and _is_return(participant, link)):
            return come_back(participant)
        piloting = participant.status in UNDER_WAY
    else:
        piloting = False
    # After a preview, which needs no password, a real link in the same browser is still real.
    previewed = earlier is not None and earlier.is_preview
    kind = Kind.PILOT if link.is_preview or (piloting and not previewed) else Kind.REAL
    owner = owner_of(site().folder, tx, link.id) if kind is Kind.REAL else None
    if owner is not None:
        table = owner.study.settings.recruitment
        if owner.visits_done and table and not table.fault_of_ids(link):
            visitor.returns_by(link)
        return come_back(owner) if owner is participant else _offer_to_move(tx, owner, link)
    if not _may_enrol(kind, link):
        anyones_page("unlinked")
        return render_template("participant/unlinked.html", refused=True)
    taken = bool(participant or moving.left_at(tx, visitor.token()))
    return _welcome(tx, kind, link, taken=taken)


def _is_return(pilot: Participant, link: RecruitLink) -> bool:
    """A pilot owns no id, so their later visit is known only in their own browser."""
    return pilot.status in UNDER_WAY and link.id == pilot.recruitment_id


def _may_enrol(kind: Kind, link: RecruitLink) -> bool:
    """Whether the platform can have made this link. The experimenter may pilot with any.

    A signature expires within minutes, so a browser has to show a link's only once.
    """
    table = current_operation(site().folder).recruitment
    is_invited = kind is Kind.PILOT and not link.is_preview
    if not table or is_invited or visitor.has_shown(kind, link):
        return True
    token = request.args.get(TOKEN, "")
    fault = table.fault_of_ids(link) or fault_of_token(table, link, token, request.host)
    if fault:
        current_app.logger.warning("A link to the study was refused, because %s.", fault)
    else:
        visitor.shows(link)
    return not fault


def _welcome(
    tx: Transaction,
    kind: Kind,
    link: RecruitLink | None,
    *,
    taken: bool,
    last: Participant | None = None,
) -> ResponseReturnValue:
    """A browser that is `taken` is someone else's until the newcomer presses Begin."""
    if last and request.method != "POST":
        g.last = last
    try:
        plan = newcomers_page("welcome")
    except DrizzleError:
        if "last" in g:  # Nobody can begin, but the last person can still have their page.
            return come_back(g.last)
        raise
    g.step = barrier(tx, kind, link) or g.step
    begins = request.method == "POST" and g.step == "welcome"
    if begins if taken else (kind, link) != (visitor.kind(), visitor.link()):
        visitor.start_clean(kind=kind, link=link, by_link=link is not None)
    elif not visitor.token():
        visitor.give_token()
    if begins:
        visitor.begins()
        return redirect(url_for(".consent"), 303)
    return render_template(
        f"participant/{g.step}.html", kind=kind, minutes=longest_minutes(plan), plan=plan
    )


def barrier(tx: Transaction, kind: Kind, link: RecruitLink | None) -> str | None:
    """The page that stands in a newcomer's way, if any does."""
    if not enrolment.is_open(site().database, tx, g.study, kind, link):
        return "closed"
    return "unlinked" if g.study.settings.recruitment and kind is Kind.REAL and not link else None


def _offer_to_move(tx: Transaction, owner: Participant, link: RecruitLink) -> ResponseReturnValue:
    """The link's owner is in another browser. An id is no secret, so it alone moves nobody.

    Someone whom another link displaced in this very browser needs no code to finish here. If they
    had finished they get their credit, but whoever sits here next cannot withdraw them.
    """
    was_here = any(lookup.find(tx, each) is owner for each in visitor.earlier_tokens())
    may_finish = was_here and owner.status is ParticipantStatus.ACTIVE
    is_theirs = any(map(link.is_submission_of, owner.links)) or _is_signed_return(owner, link)
    needs_code = owner.merged or not (may_finish or is_theirs)
    if request.method == "POST" and "move" in request.form and not needs_code:
        moving.by_link(site().database, owner.id, token := visitor.new_token())
        return _go_on_as(token)
    anyones_page("elsewhere")
    owed = owed_to(owner) if was_here else {}
    return render_template("participant/elsewhere.html", needs_code=needs_code, **owed)


def _is_signed_return(owner: Participant, link: RecruitLink) -> bool:
    """A later visit's submission is new to us, so only Prolific's signature can vouch for it."""
    if owner.status is not ParticipantStatus.BETWEEN_VISITS:
        return False
    table = current_operation(site().folder).recruitment
    return bool(table and table.workspace_id) and _may_enrol(Kind.REAL, link)


def _go_on_as(token: str) -> ResponseReturnValue:
    with site().database.read() as tx:
        participant = lookup.find(tx, token)
        assert participant is not None
        link = visitor.returning_link()
        visitor.start_clean(token, by_link=participant.recruitment_hash is not None)
        if link and visits.is_new_link(participant, link):
            visitor.returns_by(link)
        return come_back(participant)


@blueprint.route("/resume", methods=_BOTH)
def resume() -> ResponseReturnValue:
    if request.method == "POST":
        site().limits.codes.count(request.remote_addr)
        code = request.form.get("code", "")
        token = visitor.repeatable_token(code)
        if moving.by_code(site().database, code, token):
            return _go_on_as(token)
        return redirect(url_for(".resume", wrong=1), 303)
    anyones_page("resume")
    return render_template("participant/resume.html", wrong="wrong" in request.args)


@blueprint.route("/pilot/<code>", methods=_BOTH)
def pilot(code: str) -> ResponseReturnValue:
    """The dashboard's link for piloting one seat of several, in a browser that is not logged in."""
    if not pilot_pass.is_valid(code):
        abort(403, "This link for a pilot is out of date. The dashboard has a new one.")
    with site().database.read() as tx:
        own = current_participant(tx)
        if own and own.kind is Kind.PILOT and own.status in UNDER_WAY:
            return come_back(own)
        taken = bool(own or moving.left_at(tx, visitor.token()))
        return _welcome(tx, Kind.PILOT, None, taken=taken)


@blueprint.get("/rehearse")
def rehearse() -> ResponseReturnValue:
    if not is_valid_pass(site().secret_key, request.headers.get(HEADER, "")):
        abort(403, "This address is for `drizzle-study rehearse`.")
    visitor.start_clean(kind=Kind.SIMULATED)
    return to_step(None)
