"""Leaves out the people and the rows that the plan rules out, as the report on a study does."""

import numpy as np

from drizzle.files import as_text, folded, to_number
from study_app.analysis.files.cells import is_blank, is_blank_label
from study_app.analysis.files.columns import FileColumn, Sheet
from study_app.analysis.files.exports import FAILURES
from study_app.analysis.files.options import FileOptions
from study_app.analysis.files.people import combined, identities
from study_app.analysis.statistics import Bools
from study_app.analysis.study.exclusions import BY_THE_PLAN
from study_app.design.analysis_plan import ExcludeTable
from study_app.design.hypotheses.exclusion import failures_in_words, flags_in_words
from study_app.errors import StudyError


def _failures(column: FileColumn, code: int) -> float:
    value = column.values[code]
    count = 0.0 if is_blank(value) else to_number(as_text(value).replace(",", "."), ".")
    if count is None or count < 0 or count % 1:
        raise StudyError(
            f"{column.place(code)}: {as_text(value)[:60]!r} is not a number of failed checks."
        )
    return count


def _flagged(sheet: Sheet, flags: list[str], party: str | None) -> Bools:
    """A match goes whole."""
    if not (column := sheet.others.get("flags")):
        raise StudyError("The plan leaves sessions out by their flags, but no column has them.")
    rows = column.where(
        lambda x: any(each.strip().replace(" ", "_") in flags for each in folded(x).split(";"))
    )
    if not (party and rows.any()):
        return rows
    if not (match := sheet.others.get("match")):
        raise StudyError(
            "The plan leaves out the whole match of a flagged session, but there is no column match. "
            "Add one, with the same value in the rows that were one game."
        )
    matches = combined(identities(sheet.named[party]), identities(match))
    return rows | np.isin(matches, matches[rows & ~match.where(is_blank_label)])


def without_the_ruled_out(
    sheet: Sheet, options: FileOptions, party: str | None, rules: ExcludeTable
) -> tuple[Sheet, dict[str, str]]:
    """The other rows, and by name why each person is left out."""
    reasons: dict[str, str] = {}

    def without(rows: Bools, why: str, *, whole: bool) -> Sheet:
        ids = sheet.named[str(options.subject)]
        who = combined(*(identities(sheet.named[x]) for x in (ids.name, *options.between)))
        gone = np.isin(who, who[rows]) if whole else ~np.isin(who, who[~rows])
        if names := list(map(as_text, ids.take(gone).values)):
            reasons.update(dict.fromkeys(names, f"{why}, {BY_THE_PLAN}"))
            sheet.notes.append(f"Left out, because each {why}, {BY_THE_PLAN}: {', '.join(names)}.")
        return sheet.take(~(gone | rows))

    most, column = rules.attention_failures, sheet.others.get(FAILURES)
    if most and column and len(sheet.first.codes):
        counts = np.array([_failures(column, code) for code in range(len(column.values))])
        sheet = without(
            counts[column.codes] >= most, f"failed {failures_in_words(most)}", whole=True
        )
    if rules.flags and len(sheet.first.codes):
        rows, named = _flagged(sheet, rules.flags, party), flags_in_words(rules.flags)
        if options.staircase:  # A threshold rests on all of its comparisons.
            return without(rows, f"had a comparison {named}", whole=True), reasons
        with_match = ", or are of the same match" * bool(party)
        sheet.notes.append(
            f"Rows that the analysis plan leaves out because they are {named}{with_match}: {rows.sum()}."
        )
        sheet = without(rows, f"had only sessions {named}", whole=False)
    return sheet, reasons
