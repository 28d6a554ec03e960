"""The study as a whole: who is where, the balance, the switches, the log and the downloads."""

import math
from datetime import datetime
from importlib.util import find_spec

import sqlalchemy as sa
from flask import abort, g, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from drizzle import DrizzleError
from drizzle.errors import how_to_install
from study_app.design.describing.games import newer_rules_notice
from study_app.design.factors import show_condition, show_level
from study_app.design.statuses import Kind, ParticipantStatus
from study_app.design.steps.flags import ALL_MEANINGS, BLIND_MEANINGS
from study_app.errors import StudyError
from study_app.orchestrator.headroom import noted_headroom
from study_app.orchestrator.machine import require_disk_room
from study_app.results.anonymous.export import AnonymousTables
from study_app.results.bonuses import BONUSES
from study_app.results.formats.registry import FORMATS
from study_app.results.tables import CODEBOOK, MAIN_TABLE, TABLES, Tables
from study_app.storage import ledger
from study_app.storage.models import Change, Decline, Participant
from study_app.web import visitor
from study_app.web.dashboard import bonuses, glance, people, reports
from study_app.web.dashboard.access import blueprint, chosen_kind, is_blind, refuse_if_blind
from study_app.web.dashboard.equipment import equipment_glance
from study_app.web.dashboard.lobby import lobby_glance
from study_app.web.dashboard.visits import due_back
from study_app.web.site import site
from study_app.workflow import lookup, settings
from study_app.workflow.experimenter import changes, locking, versions
from study_app.workflow.operation import current_operation
from study_app.workflow.people import erasure
from study_app.workflow.people.completion import completion_notes
from study_app.workflow.playing import waiting
from study_app.workflow.playing.flags import session_flags
from study_app.workflow.playing.summary import result_of
from study_app.workflow.procedure.debriefing import awaits_debrief, debriefed_at
from study_app.workflow.procedure.ordering import balance_of

__all__ = ["blueprint", "bonuses", "people", "reports"]

_PAGE_SIZE = 50
_DOWNLOADS = [*TABLES, CODEBOOK]


@blueprint.context_processor
def helpers() -> dict[str, object]:
    return {
        "session_flags": session_flags,
        "flag_meanings": ALL_MEANINGS | BLIND_MEANINGS,
        "show_level": show_level,
        "show_condition": show_condition,
        "result_of": result_of,
        "awaits_debrief": awaits_debrief,
        "debriefed_at": debriefed_at,
    }


def _page(count: int) -> tuple[int, int]:
    pages = max(math.ceil(count / _PAGE_SIZE), 1)
    return min(max(request.args.get("page", 1, int), 1), pages), pages


@blueprint.get("/")
@blueprint.get("")
def overview() -> ResponseReturnValue:
    try:
        plan, problem = versions.current_plan(site().database), None
    except DrizzleError as error:
        plan, problem = None, str(error)
    try:
        require_disk_room(site().folder)
    except DrizzleError as error:
        g.disk_problem = str(error)
    kind, remnants = chosen_kind(), erasure.finish(site().database, quickly=True)
    headroom = noted_headroom(site().folder) if plan and plan.needs_server else None
    has_spss = all(map(find_spec, ("pandas", "pyreadstat")))
    with site().database.read() as tx:
        groups = Participant.kind, Participant.status
        rows = tx.execute(sa.select(*groups, sa.func.count()).group_by(*groups)).all()
        totals = {each: sum(n for of, _, n in rows if of == each) for each in Kind}
        page, pages = _page(totals[kind])
        participants = tx.scalars(
            sa.select(Participant)
            .where(Participant.kind == kind)
            .order_by(Participant.number.desc(), Participant.site)
            .limit(_PAGE_SIZE)
            .offset((page - 1) * _PAGE_SIZE)
        ).all()
        held, hidden = locking.lock_in_force(tx), is_blind(tx, Kind.REAL)
        blind = is_blind(tx, kind)
        wanted = current_operation(site().folder, plan.study).participants if plan else None
        enrolled = list(versions.plans_of(tx, kind))
        screens = any(q.eligible for each in enrolled for q in each.study.questions["before"])
        statuses = {status for of, status, _ in rows if of == kind}
        has_visits = (plan and plan.design.visits) or ParticipantStatus.BETWEEN_VISITS in statuses
        return render_template(
            "dashboard/overview.html",
            design_lock=held,
            unused=held and locking.unused_edits(site().folder, held, hide_levels=hidden),
            title=plan.study.settings.title if plan else "Study",
            problem=problem,
            remnants=remnants,
            newer_rules=plan and newer_rules_notice(plan.study),
            pending=plan and versions.pending_edit(tx, plan, hide_levels=hidden),
            designs=len({each.design_identity for each in enrolled}),
            kind=kind,
            totals=totals,
            counts={status: n for of, status, n in rows if of == kind},
            screened_out_by=glance.screened_out_by(tx, kind) if screens else {},
            declined=tx.scalar(sa.select(sa.func.count()).select_from(Decline)),
            participants=participants,
            flags_of=glance.flags_of(tx, participants, blind),
            here=lookup.find(tx, visitor.token() or ""),
            page=page,
            pages=pages,
            plan=plan,
            balance=plan and balance_of(site().database, tx, kind, plan),
            broken_parties=plan and plan.study.players > 1 and glance.broken_parties(tx, kind),
            wanted=wanted if kind is Kind.REAL else None,
            present=glance.present(tx, kind),
            due=due_back(tx, kind) if has_visits else None,
            completions=completion_notes(site().folder, plan.study) if plan else (),
            with_a_game=glance.playing(tx),
            start_error=glance.start_error(tx, kind),
            sound=glance.soundness(tx, kind, blind),
            switches={name: settings.get(tx, name, False) for name in changes.SWITCHES},
            blind=blind,
            formats={name: each for name, each in FORMATS.items() if name != "sav" or has_spss},
            how_to_get_spss=how_to_install("spss"),
            has_bonus=any(each.study.settings.payment for each in (*enrolled, plan) if each),
            other_tables=[name for name in _DOWNLOADS if name != MAIN_TABLE],
            queue=waiting.queue(tx),
            equipment=equipment_glance(tx, plan),
            lobby=lobby_glance(tx, kind, plan),
            headroom=headroom,
            capacity=plan and headroom and headroom.capacity(site().folder, plan),
        )


@blueprint.post("/switch/<name>")
def switch(name: str) -> ResponseReturnValue:
    if name not in changes.SWITCHES:
        abort(404)
    changes.switch(site().database, name, request.form.get("on") == "True")
    return redirect(url_for(".overview"), 303)


@blueprint.post("/settle")
def settle() -> ResponseReturnValue:
    until = request.form.get("until", type=datetime.fromisoformat)
    if not (until and until.tzinfo):
        abort(400, "That does not say which copies were dealt with.")
    erasure.settle(site().database, until)
    return redirect(url_for(".overview"), 303)


@blueprint.get("/log")
def log() -> ResponseReturnValue:
    with site().database.read() as tx:
        page, pages = _page(tx.scalar(sa.select(sa.func.count()).select_from(Change)) or 0)
        query = sa.select(Change).order_by(Change.id.desc())
        blind = is_blind(tx, Kind.REAL)
        return render_template(
            "dashboard/log.html",
            changes=tx.scalars(query.limit(_PAGE_SIZE).offset((page - 1) * _PAGE_SIZE)).all(),
            versions=list(versions.past_edits(tx, hide_levels=blind)),
            blind=blind,
            page=page,
            pages=pages,
        )


@blueprint.get("/results.<suffix>")
def download(suffix: str) -> ResponseReturnValue:
    chosen = next(
        (each for each in FORMATS.values() if each.suffix == f".{suffix}"), None
    ) or abort(404)
    kind, table = chosen_kind(), request.args.get("table", MAIN_TABLE)
    anonymous = "anonymous" in request.args
    if table not in _DOWNLOADS and not (table == BONUSES and chosen.of_one):
        abort(404, f"The tables are: {', '.join(_DOWNLOADS)}.")
    noted = ledger.copying(site().folder, "download from the dashboard", kind)
    with noted, site().database.read() as tx:
        refuse_if_blind(tx, kind)
        tables = (AnonymousTables if anonymous else Tables)(tx, site().folder, kind)
        try:
            data = chosen.write(tables, table)
        except StudyError as error:  # It says why this format cannot be written.
            abort(409, str(error))
    name = f"{'results' if table == MAIN_TABLE else table}-{kind}{'-anonymous' * anonymous}{chosen.suffix}"
    return send_file(data, chosen.media_type, as_attachment=True, download_name=name)
