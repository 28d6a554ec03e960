"""Locks a study's design, so that newcomers get it whatever the study's files say.

A lock holds the whole study and is kept in the database. So it needs none of the files, and it
goes wherever the data goes.
"""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

import msgspec

from drizzle import DrizzleError
from study_app.design.compiling.remote import require_reach
from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.edits import compare
from study_app.design.describing.frozen import frozen_text, hash_of, run_with
from study_app.design.operation import Operation
from study_app.design.plan import Plan
from study_app.design.study import Study
from study_app.errors import StudyError
from study_app.storage.database import Database, Transaction
from study_app.storage.folder import StudyFolder
from study_app.storage.models import now
from study_app.workflow import settings
from study_app.workflow.experimenter.changes import log
from study_app.workflow.operation import current_operation

_SETTING = "design_locks"  # every lock that the study has had, the oldest first


class DesignLock(msgspec.Struct, kw_only=True):
    at: datetime
    text: str  # what is hashed. It is stored as it was written, so no upgrade changes the hash.
    document: str  # the study, with the settings for running it as they were then
    lifted: bool = False

    @property
    def hash(self) -> str:
        return hash_of(self.text)

    @property
    def study(self) -> Study:
        return msgspec.json.decode(self.document, type=Study)

    def plan(self, folder: StudyFolder) -> Plan:
        """The locked study, with today's settings for running it."""
        study = self.study.as_played_now()
        plan = Plan(run_with(study, current_operation(folder, study)))
        require_reach(plan)
        return plan


class UnusedEdits(NamedTuple):
    changes: list[str]
    problem: str | None = None  # why the study's files cannot be read


def all_locks(tx: Transaction) -> list[DesignLock]:
    return msgspec.convert(settings.get(tx, _SETTING, []), list[DesignLock])


def lock_in_force(tx: Transaction) -> DesignLock | None:
    return next((each for each in all_locks(tx) if not each.lifted), None)


def lock_hash_of(tx: Transaction, study: Study) -> str | None:
    """The hash of the newest lock, lifted or not, that froze exactly this study."""
    text = frozen_text(study)
    return next(
        (each.hash for each in all_locks(tx)[::-1] if frozen_text(each.study) == text), None
    )


def lock(database: Database, study: Study, publish: Callable[[DesignLock], None]) -> DesignLock:
    """If `publish` cannot write the lock's document, nothing is locked."""
    database.folder.pin_files(study)
    new = DesignLock(
        at=now(), text=frozen_text(study), document=msgspec.json.encode(study).decode()
    )
    with database.write() as tx:
        if lock_in_force(tx):
            raise StudyError("The design is locked already.")
        publish(new)
        settings.put(tx, _SETTING, msgspec.to_builtins([*all_locks(tx), new]))
        log(tx, "locked the design", detail=new.hash)
    return new


def unlock(database: Database) -> DesignLock | None:
    """The lock that was lifted, if there was one."""
    with database.write() as tx:
        if held := lock_in_force(tx):
            lifted = [msgspec.structs.replace(each, lifted=True) for each in all_locks(tx)]
            settings.put(tx, _SETTING, msgspec.to_builtins(lifted))
            log(tx, "unlocked the design", detail=held.hash)
        return held


def add_past_locks(tx: Transaction, others: list[DesignLock]) -> int:
    """Another site's, of which none is in force here. Returns how many were new."""
    own = all_locks(tx)
    known = {(each.at, each.text) for each in own}
    new = [msgspec.structs.replace(e, lifted=True) for e in others if (e.at, e.text) not in known]
    if new:
        settings.put(tx, _SETTING, msgspec.to_builtins(sorted(own + new, key=lambda e: e.at)))
    return len(new)


def unused_edits(
    folder: StudyFolder, held: DesignLock, *, hide_levels: bool = False
) -> UnusedEdits:
    """How the study's files differ from the lock, apart from the settings for running it."""
    try:
        written = load_plan(folder, held.study)
    except DrizzleError as error:
        return UnusedEdits([], str(error))
    locked = Plan(run_with(held.study.as_played_now(), Operation.of(written.study.settings)))
    edit = compare(locked, written, hide_levels=hide_levels)
    return UnusedEdits(edit.changes if edit else [])
