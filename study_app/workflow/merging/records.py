"""What each of two databases knows of a person, and whose record counts. This writes nothing.

A person plays on one machine only, so of two records of them one is normally an earlier state of the
other. The later one counts, whichever way round and through however many sites they have travelled.
Notes and exclusions can be written at any site, so they go by the log, and not by any clock.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from study_app.design.statuses import AttemptStatus, ParticipantStatus
from study_app.storage.ledger import key_of
from study_app.storage.models import Attempt, Change, Participant, Session
from study_app.workflow.experimenter.changes import EXCLUDED, INCLUDED, NOTED, lines_of_both

Row = dict[str, Any]

_HAS_RESULT = AttemptStatus.COMPLETED, AttemptStatus.REPLACED
_WRITTEN_BY = {"notes": (NOTED,), "exclusion_reason": (EXCLUDED, INCLUDED)}


@dataclass
class PersonRecord:
    row: Row  # of the participants
    matches: dict[str, int] = field(default_factory=dict)  # of their attempts, by its ticket
    results: int = 0
    times: list[datetime] = field(default_factory=list)  # at which their attempts ended
    changes: Counter[tuple[datetime, str]] = field(default_factory=Counter)

    @property
    def id(self) -> int:
        return int(self.row["id"])

    @property
    def code(self) -> str:
        return self.code_at(self.row["site"])

    def code_at(self, site: str) -> str:
        return Participant(kind=self.row["kind"], number=self.row["number"], site=site).code

    @property
    def has_withdrawn(self) -> bool:
        return self.row["status"] is ParticipantStatus.WITHDRAWN

    @property
    def progress(self) -> tuple[int, int, datetime]:
        """It grows with whatever they do themselves, and with a redo."""
        return len(self.matches), self.results, self.row["active_at"]

    @property
    def last_ending(self) -> datetime:
        """Of a game or of their part. A withdrawal is carried apart, so it is none."""
        ended_at = None if self.has_withdrawn else self.row["ended_at"]
        return max(filter(None, [self.row["active_at"], ended_at, *self.times]))

    def has_split_from(self, other: "PersonRecord") -> bool:
        """Whether each has a game that the other lacks, as when a copied folder lets them play twice."""
        own, others = self.matches.keys(), other.matches.keys()
        return bool(own - others and others - own)


def read_records(connection: sa.Connection) -> dict[str, PersonRecord]:
    """By the key that names a person everywhere, in the order of their ids."""
    people = connection.execute(sa.select(Participant.__table__).order_by(Participant.id))
    by_id = {row["id"]: PersonRecord(dict(row)) for row in people.mappings()}
    attempts = sa.select(
        Session.participant_id, Attempt.ticket, Attempt.match_id, Attempt.status, Attempt.ended_at
    )
    for person, ticket, match, status, at in connection.execute(
        attempts.join_from(Attempt, Session)
    ):
        record = by_id[person]
        record.matches[ticket] = match
        record.results += status in _HAS_RESULT
        record.times += [at] if at else []
    changes = sa.select(Change.participant_id, Change.at, Change.action)
    for about, at, action in connection.execute(changes.where(Change.participant_id.is_not(None))):
        by_id[about].changes[at, action] += 1
    return {
        key_of(each.row["kind"], each.row["number"], each.row["consented_at"]): each
        for each in by_id.values()
    }


def is_later(theirs: PersonRecord, ours: PersonRecord, *, plays_here: bool) -> bool:
    """Another site that has merely given up its copy of someone who `plays_here` ends nothing."""
    if theirs.row["erased"] or ours.row["erased"] or theirs.has_split_from(ours):
        return False
    if theirs.progress != ours.progress:
        return theirs.progress > ours.progress
    return not plays_here and theirs.last_ending > ours.last_ending


def remarks(ours: PersonRecord, theirs: PersonRecord) -> Row:
    """The notes and the exclusion. What only one site has changed stands. If both have, the lines of
    both are kept, so an exclusion outweighs an inclusion that did not know of it."""

    def kept(name: str, is_about: Callable[[str], bool]) -> str | None:
        own: str | None = ours.row[name]
        other: str | None = theirs.row[name]
        if not any(is_about(action) for _, action in theirs.changes - ours.changes):
            return own
        if not any(is_about(action) for _, action in ours.changes - theirs.changes):
            return other
        return lines_of_both(own, other) if own and other else own or other

    return {name: kept(name, actions.__contains__) for name, actions in _WRITTEN_BY.items()}
