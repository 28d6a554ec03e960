"""The analysis plan that stands now: the lock's if one is in force, and otherwise the study file's.

A study without a plan is reported on whatever state its files are in. So the files are compiled
only if the study file speaks of a plan, and then a plan that cannot be read is an error.
"""

import contextlib
import re
from datetime import UTC, datetime
from typing import NamedTuple

from drizzle import DrizzleError
from drizzle.files import check_size, read_text
from study_app.design.analysis_plan import ANALYSIS, PRACTICE_SCORE, AnalysisTable
from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.analysis import differences
from study_app.design.hypotheses.checking import GameYields, with_analysis
from study_app.design.hypotheses.reading import read_analysis
from study_app.design.plan import Plan, shared_plan
from study_app.design.reading.files import STUDY_FILE, is_present
from study_app.design.reading.problems import ProblemsError, gathering
from study_app.design.reading.toml import MOST_MB, read_toml
from study_app.design.reading.values import lowered
from study_app.errors import StudyError
from study_app.storage.database import Database, Transaction
from study_app.storage.folder import StudyFolder
from study_app.workflow.experimenter.locking import DesignLock, lock_in_force
from study_app.workflow.experimenter.versions import current_plan
from study_app.workflow.operation import current_labels

# Also where it is misspelt, or has landed in another table.
_OF_A_PLAN = re.compile(r"anal[yi][sz]|hypothes|covariate|attention_failures|\bexclude\b", re.I)


class StandingPlan(NamedTuple):
    plan: Plan | None = (
        None  # the study that it is part of. Without any, there is no analysis plan.
    )
    written_by: datetime | None = None  # It was last changed then, or earlier.
    lock: DesignLock | None = None
    note: str = ""  # if it is not what the study file has

    @property
    def table(self) -> AnalysisTable:
        return analysis_of(self.plan)


def analysis_of(plan: Plan | None) -> AnalysisTable:
    return (plan and plan.study.settings.analysis) or AnalysisTable()


def _uncommented(folder: StudyFolder) -> str:
    """The study file's text, without the lines that are comments."""
    with contextlib.suppress(OSError, DrizzleError):
        check_size(folder.study_file, MOST_MB)
        lines = read_text(folder.study_file).splitlines()
        return "\n".join(each for each in lines if not each.lstrip().startswith("#"))
    return ""


def standing_plan(database: Database, tx: Transaction, last: Plan | None) -> StandingPlan:
    """`last` is the newest version of the study that anyone enrolled under."""
    folder = database.folder
    if held := lock_in_force(tx):
        return StandingPlan(shared_plan(held.study), held.at, held, _unused(folder, held))
    had_one = bool(last and last.study.settings.analysis)
    if not (had_one or _OF_A_PLAN.search(_uncommented(folder))):
        return StandingPlan()
    if not is_present(folder.study_file):
        note = f"There is no {STUDY_FILE}, so the analysis plan is the last that anyone enrolled under."
        return StandingPlan(last, note=note)
    try:
        plan = _written(database, last)
    except DrizzleError as error:
        raise StudyError(
            f"The report needs the analysis plan, so mend this first. {error}"
        ) from None
    return StandingPlan(plan, datetime.fromtimestamp(folder.study_file.stat().st_mtime, UTC))


def _written(database: Database, last: Plan | None) -> Plan:
    """If the study cannot be run here, as when its game has gone, its last version will do."""
    try:
        return current_plan(database)
    except ProblemsError as error:
        if not last or any(_OF_A_PLAN.search(each.key) for each in error.problems):
            raise
    with gathering(path := database.folder.study_file):
        written = read_analysis(lowered(read_toml(path)).get(ANALYSIS, {}))
        plan = with_analysis(last, written, GameYields())
    return plan


def _unused(folder: StudyFolder, held: DesignLock) -> str:
    locked = shared_plan(held.study)
    if not (locked.study.settings.analysis or _OF_A_PLAN.search(_uncommented(folder))):
        return ""
    start = "The analysis goes by the locked design, and not by"
    try:
        written = load_plan(folder, held.study)
    except DrizzleError:
        return f"{start} {STUDY_FILE}, which has a mistake."
    found = differences(locked, written, current_labels(folder, written.study))
    unused = "; ".join(each.what for each in found)
    return unused and f"{start} these later edits of the analysis plan in {STUDY_FILE}: {unused}."


def plan_stamp(tx: Transaction, folder: StudyFolder) -> list[str]:
    """It changes whenever the standing plan or its note may have, and compiles nothing."""
    stamp = [held.hash] if (held := lock_in_force(tx)) else []
    if _OF_A_PLAN.search(text := _uncommented(folder)):
        try:
            stamp.append(repr(lowered(read_toml(folder.study_file)).get(ANALYSIS)))
        except DrizzleError:
            stamp.append(text)
    return stamp


def asks_for_practice_score(tx: Transaction, folder: StudyFolder, versions: list[Plan]) -> bool:
    """Whether these versions, the lock or the study file have it as a covariate."""
    plans = [*versions, *(shared_plan(each.study) for each in [lock_in_force(tx)] if each)]
    text = _uncommented(folder).lower()
    is_written = PRACTICE_SCORE in text and "covariates" in text
    return is_written or any(PRACTICE_SCORE in analysis_of(each).covariates for each in plans)
