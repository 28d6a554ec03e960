"""How the study has been edited while people took part."""

from collections.abc import Iterator
from typing import NamedTuple

import sqlalchemy as sa
from msgspec import structs

from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.edits import Edit, compare
from study_app.design.plan import Plan, shared_plan
from study_app.design.statuses import Kind
from study_app.design.treatment import JITTER_VERSION
from study_app.storage.database import Database, Transaction
from study_app.storage.models import Participant, Version
from study_app.workflow.experimenter.locking import lock_in_force
from study_app.workflow.operation import current_site

MIXED_JITTER = 0  # stands for the version of someone who met more than one

_LAST_ENROLLED = (
    sa.select(Participant)
    .where(~Participant.merged)
    .order_by((Participant.kind == Kind.REAL).desc(), Participant.id.desc())
    .limit(1)
)


class PendingEdit(NamedTuple):
    since: str  # the code of the last participant to enrol
    edit: Edit


def current_plan(database: Database) -> Plan:
    """The plan that someone who enrolled now would get."""
    with database.read() as tx:
        if held := lock_in_force(tx):
            current_site(database.folder)  # No lock has the name, so a bad one stops enrolment.
            return shared_plan(held.plan(database.folder).study)
        last = _last_enrolled(tx)
        running = last.study if last else None
        if last and last.kind is not Kind.REAL:
            running = last.study.as_only_tried()
    return shared_plan(load_plan(database.folder, running).study)


def has_older_jitter(plan: Plan) -> bool:
    return plan.study.jitter_version != JITTER_VERSION and any(
        each.network.jitter_ms for each in plan.treatments
    )


def plan_as_met(person: Participant) -> Plan:
    """Their plan, with the version of jitter that their games really had. Pools go by this."""
    if not has_older_jitter(person.plan):
        return person.plan
    played = (each.treatment.network for session in person.sessions for each in session.completed)
    met = {each.jitter_version for each in played if each.jitter_ms}
    if JITTER_VERSION not in met:
        return person.plan
    version = JITTER_VERSION if len(met) == 1 else MIXED_JITTER
    return shared_plan(structs.replace(person.study, jitter_version=version))


def _last_enrolled(tx: Transaction) -> Participant | None:
    """Once there are real participants only they count, so a pilot run of an edit changes nothing.

    Nor does a merge change what is played here.
    """
    return tx.scalar(_LAST_ENROLLED)


def pending_edit(tx: Transaction, plan: Plan, *, hide_levels: bool = False) -> PendingEdit | None:
    """How the plan differs from that of the last person to enrol."""
    last = _last_enrolled(tx)
    if last is None:
        return None
    edit = compare(last.plan, plan, plans_of(tx, last.kind), hide_levels=hide_levels)
    return edit and PendingEdit(last.code, edit)


def plans_of(tx: Transaction, kind: Kind) -> list[Plan]:
    used = sa.select(Participant.version_id).where(Participant.kind == kind)
    return [each.plan for each in tx.scalars(sa.select(Version).where(Version.id.in_(used)))]


def past_edits(
    tx: Transaction, *, hide_levels: bool = False
) -> Iterator[tuple[Version, Edit | None]]:
    """Each version, the oldest first, and how it differs from the one before it."""
    plans: list[Plan] = []
    for version in tx.scalars(sa.select(Version).order_by(Version.created_at)).all():
        edit = compare(plans[-1], version.plan, plans, hide_levels=hide_levels) if plans else None
        yield version, edit
        plans.append(version.plan)
