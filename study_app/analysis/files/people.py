"""Who each row belongs to, and who is marked to be left out."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drizzle.files import Value, as_text, folded
from study_app.analysis.files.cells import SWITCHES, is_blank, is_blank_label, yes_or_no
from study_app.analysis.files.columns import FileColumn, Sheet
from study_app.analysis.files.exports import factors_among, is_ours
from study_app.analysis.files.levels import Levels, natural, require_filled
from study_app.analysis.files.options import quoted
from study_app.analysis.statistics import Bools, Ints
from study_app.analysis.study.selection import WHY_NOT_FINISHED, commonest
from study_app.design.factors import show_level
from study_app.design.questions.branch_rules import ASKED
from study_app.design.statuses import ParticipantStatus
from study_app.design.steps.flags import AFTER_DEBRIEF
from study_app.errors import StudyError
from study_app.results.columns.design_columns import POOL
from study_app.results.columns.visit_columns import VISITS_DONE

ID_KEYS = {"id", "pid", "subj", "sub", "vp"}  # of the columns that usually name people
ID_KEYS |= {
    who + ending
    for who in ("participant", "subject", "person", "player")
    for ending in ("", "id", "_id", "_nr", "_no", "_number", "_code")
}
_SUMMARY = re.compile(r"(?:means?|averages?|avg|median|totals?|sum|std|stdev|mittelwert)\b")
_MOST_SUMMARIES = 8
_GROUPS = re.compile(
    r"gro?up|grp|cohort|between|(?<![a-z])(arm|site|team|class)(?![a-z])", re.IGNORECASE
)
_REPEATS = re.compile(
    r"trial|rep|block|session|run|round|day|week|visit|wave|time|attempt|position|phase|order|game",
    re.IGNORECASE,
)


class People(NamedTuple):
    names: list[str]
    codes: Ints  # each row's place among them


def combined(*codes: Ints) -> Ints:
    """One code for each combination, in their order."""
    together = codes[0]
    for each in codes:
        together = _ranks(together * (each.max() + 1) + each)
    return together


def _ranks(keys: Ints) -> Ints:
    if keys.max() > 4 * len(keys):
        return np.unique(keys, return_inverse=True)[1]
    return (np.cumsum(np.bincount(keys) > 0) - 1)[keys]  # Counting is far quicker than sorting.


def identity(value: Value) -> str:
    """The same for P04 and p4, and for 4 and 4.0."""
    whole = re.sub(r"^(\d+)[.,]0$", r"\1", folded(value))
    return re.sub(r"(?<![\d.,])0+(?=\d)", "", whole)


def identities(column: FileColumn) -> Ints:
    known: dict[str, int] = {}
    places = [known.setdefault(identity(each), len(known)) for each in column.values]
    return np.array(places, np.int64)[column.codes]


def _mark(column: FileColumn, code: int) -> bool | None:
    value = column.values[code]
    found = True if folded(value) in ("x", "excluded", "exclude") else yes_or_no(value)
    if found is None and not is_blank(value):
        raise StudyError(
            f"{column.place(code)}: {as_text(value)[:60]!r} could mean yes or no. "
            "Write 1 or true to leave it out, and 0, false or nothing to keep it."
        )
    return found


def without_the_marked(
    sheet: Sheet, subject: str, between: Sequence[str]
) -> tuple[Sheet, dict[str, str]]:
    """The other rows, and by name why each person is left out.

    A mark leaves out the whole person, unless other rows of theirs say that they are not excluded.
    """
    ids = sheet.named[subject]
    who = combined(*(identities(sheet.named[name]) for name in (subject, *between)))
    marked = gone = np.zeros(len(who), bool)
    if column := sheet.others.get("excluded"):
        marks = np.array([_mark(column, code) for code in range(len(column.values))], float)
        marked, kept = marks[column.codes] == 1, marks[column.codes] == 0
        gone = np.isin(who, np.setdiff1d(who[marked], who[kept]))
    if column := sheet.others.get("participant_status"):
        unfinished = column.where(WHY_NOT_FINISHED.__contains__)
        if done := sheet.others.get(VISITS_DONE):  # As in a study's report, one visit is enough.
            has_none = done.where(lambda value: is_blank(value) or as_text(value) == "0")
            unfinished &= has_none | column.where(
                lambda value: value == ParticipantStatus.WITHDRAWN
            )
        gone = gone | np.isin(who, who[unfinished])

    def left_out(rows: Bools, why: str) -> dict[str, str]:
        first = np.sort(np.flatnonzero(rows)[np.unique(who[rows], return_index=True)[1]])
        names = [as_text(ids.values[ids.codes[row]]) for row in first]
        if names:
            sheet.notes.append(f"Left out, because the file marks them {why}: {', '.join(names)}.")
        return dict.fromkeys(names, f"is marked {why} in the file")

    reasons = left_out(gone, "excluded or unfinished")
    if (column := sheet.others.get(POOL)) and not gone.all():
        own = column.codes[~gone][np.unique(who[~gone], return_index=True)[1]]
        outside = ~gone & (column.codes != commonest(own.tolist()))
        reasons |= left_out(outside, "as playing under other settings")
        gone = gone | outside
    if count := int((marked & ~gone).sum()):
        sheet.notes.append(f"Rows left out because only they are marked excluded: {count}.")
    if column := sheet.others.get("flags"):
        late = column.where(lambda value: AFTER_DEBRIEF in as_text(value).split(";")) & ~gone
        if names := dict.fromkeys(as_text(ids.values[code]) for code in ids.codes[late]):
            sheet.notes.append(
                f"Rows left out because they are flagged {AFTER_DEBRIEF}: {late.sum()}, of "
                f"{', '.join(names)}."
            )
        marked = marked | late
    sheet = sheet.take(~(gone | marked))
    if (column := sheet.others.get("study_version")) and len(column.values) > 1:
        sheet.notes.append(
            f"The file holds {len(column.values)} versions of a study, which are analysed as one. "
            "If a question's wording was edited, run analyze on the study itself."
        )
    return sheet, reasons


def without_summaries(sheet: Sheet, subject: str | None, notes: list[str]) -> Sheet:
    """A spreadsheet often has each column's mean in a last row. But SD alone may be someone's initials."""
    column = sheet.column(
        subject or next((x for x in sheet.others if x in ID_KEYS), sheet.header[0])
    )
    if not column or not (subject or len(column.values) == len(column.codes)):
        return sheet
    last = [folded(column.values[code]) for code in column.codes[1:][-_MOST_SUMMARIES:]]
    below = list(itertools.dropwhile(lambda text: not _SUMMARY.match(text), last))
    if not below or len(set(below)) < len(below) or re.search(r"\d", "".join(below)):
        return sheet
    first = len(column.codes) - len(below)
    notes.append(
        f"Row {column.numbers[first]} and any below it were taken for summaries, not people."
    )
    return sheet.take(np.arange(len(column.codes)) < first)


def find_people(column: FileColumn, between: Sequence[Levels], notes: list[str]) -> People:
    require_filled(column)
    ids = identities(column)
    who = combined(ids, *(each.codes for each in between))
    first = np.unique(who, return_index=True)[1]
    names = [as_text(column.values[column.codes[row]]) for row in first]
    _check_spellings(column, who, notes)
    if len(first) > ids.max() + 1:
        _require_restart(column, between, ids, first)
        groups = [", ".join(show_level(f.levels[f.codes[row]]) for f in between) for row in first]
        names = [f"{name} ({group})" for name, group in zip(names, groups, strict=True)]
        notes.append(
            "The ids start again in each group, so the same id in two groups is taken for two "
            "people. If they are the same people, name that column with --within, in place of --between."
        )
    order = sorted(range(len(names)), key=lambda place: natural(names[place]))
    return People([names[each] for each in order], np.argsort(order)[who])


def _check_spellings(column: FileColumn, who: Ints, notes: list[str]) -> None:
    """Two spellings are one person, unless together they have too many rows for that."""
    spellings: dict[int, dict[str, None]] = defaultdict(dict)
    for row in np.sort(np.unique(combined(who, column.codes), return_index=True)[1]).tolist():
        spellings[int(who[row])][as_text(column.values[column.codes[row]])] = None
    counts = np.bincount(who)
    usual = max((counts[each] for each, texts in spellings.items() if len(texts) == 1), default=0)
    merged = []
    for person, texts in spellings.items():
        if len(texts) > 1 and counts[person] > 1.5 * usual > 0:
            raise StudyError(
                f"Column {column.name} has {' and '.join(map(repr, texts))}, each with rows enough "
                "for one person. Give them one spelling if they are one person, or else other names."
            )
        merged += [" and ".join(texts)] * (len(texts) > 1)
    if merged:
        notes.append(f"Taken for one person, with two spellings: {'; '.join(merged[:20])}.")


def _require_restart(column: FileColumn, between: Sequence[Levels], ids: Ints, first: Ints) -> None:
    """If few ids are in several groups, that is a slip and not a numbering of each group from 1."""
    shared = np.bincount(ids[first]) > 1
    groups = combined(*(each.codes for each in between))[first]
    if 2 * shared.sum() <= np.bincount(groups).min():
        rows = ids == shared.argmax()
        factor = next(each for each in between if np.ptp(each.codes[rows]))
        levels = " and ".join(repr(factor.levels[each]) for each in np.unique(factor.codes[rows]))
        other = int((rows & (factor.codes != factor.codes[rows][0])).argmax())
        raise StudyError(
            f"{column.place_of_row(other)}: "
            f"Participant {as_text(column.values[column.codes[rows.argmax()]])} has {levels} in the "
            f"column {factor.name}. With --between, each person has one level. Mend the slip, or "
            "give two people two ids."
        )


def _same_ids(name: str) -> str:
    return (
        f"The same ids come under several values of the column {name}. If those are "
        f"different people, add --between {quoted(name)}. If they are the same people, "
    )


def refuse_groups(name: str) -> None:
    """A plan does not say whether a factor is within people, and a group's ids may start again."""
    if _GROUPS.search(name):
        raise StudyError(f"{_same_ids(name)}add --within {quoted(name)}.")


def check_repeats(sheet: Sheet, people: People, conditions: Ints, *, names_all: bool) -> None:
    """Rows that repeat someone's condition are averaged. But they may be those of two people, with
    one id in two groups. That is refused if a column's name or the order of the rows suggests it.
    With `names_all`, a note names any column that may be a factor and is averaged over."""
    cell = combined(people.codes, conditions)
    if not (repeats := len(cell) - cell.max() - 1):
        return
    sheet.notes.append(f"Rows that repeat a participant's condition, as further trials: {repeats}.")
    others = [each for each in sheet.others.values() if not each.name.endswith(ASKED)]
    if is_ours(sheet.header):  # Its ids are sure, and only its factors can have been left unnamed.
        others = [each for each in others if each.name in factors_among(sheet.header)]
    for column in others:
        codes = identities(column)
        parts = combined(people.codes, codes)
        # Each of a person's levels of this column must come with most of their conditions.
        each_has = (parts.max() + 1) / len(people.names)
        is_crossed = combined(cell, codes).max() + 1 >= 0.85 * each_has * (cell.max() + 1)
        is_split = each_has > 1.1
        if not (is_split and is_crossed) or column.where(is_blank_label).any():
            continue
        in_runs = np.count_nonzero(np.diff(codes)) == codes.max()
        # Groups go by words or by small numbers. Other values are those of a factor.
        texts = [folded(each) for each in column.values]
        could_be = not any(t in SWITCHES or re.fullmatch(r"[\d.,]{2,}", t) for t in texts)
        is_named_so, is_repeat = _GROUPS.search(column.name), _REPEATS.search(column.name)
        message = _same_ids(column.name)
        if codes.max() == parts.max() and not is_named_so:  # As a group, each would be alone.
            message = (
                f"The same ids come under several values of the column {column.name}. If those are "
                f"different people, name it with --subject {quoted(column.name)}. If they are the "
                "same people, "
            )
        if is_named_so or (in_runs and could_be and not is_repeat):
            raise StudyError(f"{message}add --within {quoted(column.name)}.")
        if could_be and not is_repeat and not set(texts) <= {"0", "1"}:
            sheet.notes.append(f"{message}their rows are rightly averaged over it.")
        elif names_all and not is_repeat:
            sheet.notes.append(
                f"The column {column.name} varies within people, and their rows are averaged over it. "
                f"If it is a factor, add --within {quoted(column.name)}."
            )
