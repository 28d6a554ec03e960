"""How the study has been edited while people took part."""

from collections.abc import Iterator
from typing import NamedTuple

import sqlalchemy as sa

from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.edits import Edit, compare
from study_app.design.plan import Plan, shared_plan
from study_app.design.statuses import Kind
from study_app.storage.database import Database, Transaction
from study_app.storage.models import Participant, Version
from study_app.workflow.experimenter.locking import lock_in_force


class PendingEdit(NamedTuple):
    since: str  # the code of the last participant to enrol
    edit: Edit


def current_plan(database: Database) -> Plan:
    """The plan that someone who enrolled now would get."""
    with database.read() as tx:
        if held := lock_in_force(tx):
            return shared_plan(held.plan(database.folder).study)
        last = _last_enrolled(tx)
        running = last.study if last else None
        if last and last.kind is not Kind.REAL:
            running = last.study.as_only_tried()
    return shared_plan(load_plan(database.folder, running).study)


def _last_enrolled(tx: Transaction) -> Participant | None:
    """Once there are real participants only they count, so a pilot run of an edit changes nothing."""
    newest_first = (Participant.kind == Kind.REAL).desc(), Participant.id.desc()
    return tx.scalar(sa.select(Participant).order_by(*newest_first).limit(1))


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
