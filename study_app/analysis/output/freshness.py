"""Whether a report still shows the study's data. Each report's page holds the stamp of its data."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

import sqlalchemy as sa

from study_app.analysis.output.report_folder import PAGE
from study_app.design.statuses import Kind
from study_app.design.treatment import fingerprint
from study_app.storage.database import Transaction
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Decline, Participant, Presence
from study_app.workflow.experimenter.standing_plan import plan_stamp
from study_app.workflow.operation import chosen_labels, current_operation

_STAMP = re.compile(rb'<meta name="drizzle-data" content="(\d+)-(\w+)">')
_HEAD_BYTES = 500


class DataStamp(NamedTuple):
    erased: int  # people of all kinds, since an erasure removes every report
    digest: str

    def __str__(self) -> str:
        return f"{self.erased}-{self.digest}"


class StoredReport(NamedTuple):
    made_at: datetime
    outdated: bool


def erased_count(tx: Transaction) -> int:
    return tx.scalar(sa.select(sa.func.count()).where(Participant.erased)) or 0


def data_stamp(tx: Transaction, folder: StudyFolder, kind: Kind) -> DataStamp:
    """Of all that `read_study` reads. Every answer, game and redo moves its person's `active_at`."""
    person = Participant
    # So does each look that a page takes at the lobby, which changes nothing that a report says.
    has_waited = person.id.in_(sa.select(Presence.participant_id))
    is_waiting = has_waited & person.party_id.is_(None) & person.ended_at.is_(None)
    active_at = sa.case((~is_waiting, person.active_at))
    query = sa.select(person.id, person.status, active_at, person.exclusion_reason)
    rows = tx.execute(query.where(person.kind == kind).order_by(person.id))
    people = [tuple(row) for row in rows]
    declined = kind is Kind.REAL and tx.scalar(sa.select(sa.func.count()).select_from(Decline))
    unpinned = chosen_labels(folder), current_operation(folder).base_lag_ms
    return DataStamp(
        erased_count(tx), fingerprint((people, declined, unpinned, *plan_stamp(tx, folder)))
    )


def stored_report(tx: Transaction, folder: StudyFolder, kind: Kind) -> StoredReport | None:
    """A report from before an erasure counts as none, should it have outlasted that."""
    path = folder.report(kind) / PAGE
    try:
        with path.open("rb") as file:
            found = _STAMP.search(file.read(_HEAD_BYTES))
        made_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    except FileNotFoundError:
        return None
    then, now = found and DataStamp(int(found[1]), found[2].decode()), data_stamp(tx, folder, kind)
    return None if then and then.erased != now.erased else StoredReport(made_at, then != now)
