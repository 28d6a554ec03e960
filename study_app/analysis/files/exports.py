"""What our own exports say of themselves, by their columns."""

import re
from collections.abc import Sequence

from drizzle.files import as_text, folded
from study_app.analysis.files.columns import Sheet, key_of
from study_app.analysis.files.options import FileOptions
from study_app.analysis.files.sheets import Top
from study_app.design.settings import VISIT
from study_app.results.columns.design_columns import POOL, TRIAL
from study_app.results.columns.visit_columns import HOURS, PLACE, VISITS_DONE
from study_app.results.wide import BETWEEN_FACTORS

PARTICIPANT, STATUS, FAILURES = "participant", "participant_status", "attention_failures"
# These are read whole from any table that has them.
OF_STAIRCASE = ("reversal", "threshold_bound")
OF_SESSION = ("match", "flags", "bots", "unlike_seats")
MARKS = {*OF_STAIRCASE, *OF_SESSION, "excluded", STATUS, FAILURES, "study_version", POOL}
MARKS |= {VISIT, VISITS_DONE, "party"}


def is_ours(header: Sequence[str]) -> bool:
    return {PARTICIPANT, STATUS, "kind", "excluded"} <= set(map(key_of, header))


def listed_in(top: Top, column: str) -> list[str]:
    """The factors that a column of the wide export names."""
    cells = top.cells(column) if column in top.names else []
    return re.findall(r"\{(.+?)\}", as_text(cells[0])) if cells else []


def factors_among(header: Sequence[str]) -> list[str]:
    """Those of a long export, which stand between these two columns. Some may have one level."""
    if not (is_ours(header) and "position" in header and "score" in header):
        return []
    names = header[header.index("position") + 1 : header.index("score")]
    return [each for each in names if each not in (VISIT, PLACE, HOURS, TRIAL.name)]


def factors_of(top: Top) -> list[str]:
    """The columns that may hold factors, in an export of either shape."""
    return factors_among(top.names) or listed_in(top, BETWEEN_FACTORS)


def is_asked_once(sheet: Sheet, name: str) -> bool:
    """Whether it is among the facts about the person, which a long export repeats in each row."""
    keys = list(map(key_of, sheet.header))
    return is_ours(keys) and "position" in keys and key_of(name) in keys[keys.index(STATUS) :]


def with_visit(sheet: Sheet, options: FileOptions) -> FileOptions:
    """It is a factor without being named, because a mean over visits would mix in who came back."""
    column = sheet.others.get(VISIT)
    if not (column and VISITS_DONE in sheet.others) or options.staircase or not column.values[1:]:
        return options
    sheet.notes.append(f"The column {column.name} is taken as a factor within participants.")
    sheet.named[column.name] = sheet.others.pop(VISIT)
    return options._replace(within=[*options.within, column.name])


def visit_in(sheet: Sheet) -> str | None:
    """The name of that factor's column, if this is such an export."""
    names = (name for name in sheet.named if folded(name) == VISIT)
    return next(names, None) if VISITS_DONE in sheet.others else None
