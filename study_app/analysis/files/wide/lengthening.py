"""Makes a wide table long, with a row for each person and condition."""

import itertools
from collections.abc import Sequence

import numpy as np

from drizzle.errors import TableError
from drizzle.files import Value, as_text, excerpt, folded, to_number
from study_app.analysis.files.cells import is_blank
from study_app.analysis.files.columns import (
    FILE,
    SLOT,
    FileColumn,
    Sheet,
    end_to_end,
    key_of,
    name_in,
)
from study_app.analysis.files.exports import MARKS, OF_SESSION, is_ours
from study_app.analysis.files.options import FileOptions, quoted
from study_app.analysis.files.people import ID_KEYS
from study_app.analysis.files.sheets import TableFile, Top, Wanted, from_full_row
from study_app.analysis.files.wide.patterns import Levels, Pattern, matched
from study_app.design.compiling.design_table import MAX_CONDITIONS
from study_app.design.questions.branch_rules import ASKED
from study_app.design.settings import VISIT
from study_app.design.steps.flags import AFTER_DEBRIEF
from study_app.errors import StudyError
from study_app.results.wide import SESSIONS

_FIRST_ROWS = 50  # among which the header is looked for
_UNNAMED = "value"


class Lengthener:
    """`options` has the factors and outcomes that the patterns give, beside those that were named."""

    def __init__(self, given: FileOptions) -> None:
        self._patterns = [Pattern.typed(each) for each in dict.fromkeys(given.wide)]
        self.outcomes = _outcomes(self._patterns, given)  # of each pattern
        measured = {key_of(each): each for each in given.measured()}
        self.outcomes = [measured.get(key_of(each), each) for each in self.outcomes]
        rest = [each for each in self.outcomes if key_of(each) not in measured]
        outcomes = list(given.outcomes or rest)
        self._used = [at for at, x in enumerate(self.outcomes) if x in outcomes or x not in rest]
        self._used = self._used or [0]  # Only columns about the person are wanted.
        first, *others = (self._patterns[at] for at in self._used)
        for each in others:
            if set(map(key_of, each.factors)) != set(map(key_of, first.factors)):
                raise StudyError(
                    f"{quoted(first.text)} and {quoted(each.text)} have different factors. Give "
                    "them the same, or analyse them one at a time."
                )
        named = {key_of(each): each for each in given.factors}
        self.factors = [named.get(key_of(each), each) for each in first.factors]
        within = [*given.within, *(each for each in self.factors if key_of(each) not in named)]
        within.sort(key=lambda each: each == VISIT and key_of(each) not in named)  # as in a study
        self.options = given._replace(within=within, outcomes=outcomes)
        self._slots: dict[Levels, int] = {}  # of all files, so that a slot has one meaning
        self._headings: dict[str, list[str]] = {}  # by outcome and slot

    def plain(self, columns: Sequence[str]) -> list[str]:
        """Those that the file has as they are."""
        return [each for each in columns if each not in (*self.factors, *self.outcomes)]

    def landmarks(self, file: TableFile, plain: Sequence[str]) -> list[str]:
        """Columns that the header has. It is the first row that is full and has several matches."""
        best: tuple[int, list[str]] = (0, [])
        for grid in file.grids.values():
            try:
                rows = list(itertools.islice(grid.rows(), _FIRST_ROWS))
            except TableError:  # Under the wrong separator, a quote may seem not to close.
                continue
            for _, row in rows if plain else from_full_row(rows):
                names = list(map(name_in, row))
                found = [name for each in self._patterns for name in each.matches(names)]
                if found[1:] and set(map(key_of, plain)) <= set(map(key_of, names)):
                    best = max(best, (len(found), found), key=lambda each: each[0])
                    break
        return [*plain, *best[1]]

    def columns_in(
        self, top: Top, plain: Sequence[str], notes: list[str]
    ) -> list[dict[str, Levels]]:
        """Those of each pattern."""
        taken = {*map(key_of, plain), *MARKS, *ID_KEYS}
        names = [each for each in top.names if key_of(each) not in taken]
        found = matched(self._patterns, names, notes, is_ours=is_ours(top.names))
        for at in self._used:
            if len(found[at]) < 2:
                which = "".join(f"only the column {each}" for each in found[at]) or "no column"
                raise TooFewColumnsError(
                    f"--wide {quoted(self._patterns[at].text)} matches {which}, and a factor needs "
                    "two levels."
                )
            if len(found[at]) > MAX_CONDITIONS:
                raise StudyError(
                    f"--wide {quoted(self._patterns[at].text)} matches {len(found[at])} columns, and "
                    f"there may be at most {MAX_CONDITIONS} conditions."
                )
        return found

    def wanted(self, top: Top, others: Wanted) -> Wanted:
        found = self.columns_in(top, others.named, [])
        spread = [name for at in self._used for name in found[at]]
        marks = (key for key in map(key_of, top.names) if key.startswith(self._marks))
        return Wanted([*others.named, *spread], {*others.whole, *marks, key_of(top.names[0])})

    @property
    def _marks(self) -> tuple[str, ...]:
        """What our own export says of each session, beside its outcomes."""
        return (*OF_SESSION, SESSIONS, *(key_of(each + ASKED) for each in self.outcomes))

    def long(self, sheet: Sheet, plain: Sequence[str], notes: list[str]) -> Sheet:
        found = self.columns_in(Top(0, list(sheet.header), []), plain, notes)
        columns = {self.outcomes[at]: self._by_levels(at, found[at]) for at in self._used}
        cells = list(dict.fromkeys(levels for own in columns.values() for levels in own))
        slots = np.array([self._slots.setdefault(each, len(self._slots)) for each in cells])
        person, cell = np.divmod(np.arange(len(sheet.first.codes) * len(cells)), len(cells))
        numbers = sheet.first.numbers[person] + SLOT * slots[cell]

        def repeated(column: FileColumn) -> FileColumn:
            return column._replace(codes=column.codes[person], numbers=numbers)

        def spread(name: str, by_cell: list[FileColumn | None]) -> FileColumn:
            parts = [each or sheet.first.filled_with(name, "") for each in by_cell]
            headings = self._headings.setdefault(name, [])
            headings += [name] * (len(self._slots) - len(headings))
            for slot, column in zip(slots, by_cell, strict=True):
                headings[slot] = column.name if column else headings[slot]
            whole = end_to_end(name, parts).take(cell * len(sheet.first.codes) + person)
            return whole._replace(numbers=numbers, headings=headings)

        named = {name: repeated(sheet.named[name]) for name in plain}
        for at, name in enumerate(self.factors):
            levels: list[Value] = list(dict.fromkeys(each[at] for each in cells))
            codes = np.array([levels.index(each[at]) for each in cells])[cell]
            named[name] = FileColumn(name, levels, codes, numbers)
        for name, own in columns.items():
            named[name] = spread(name, [sheet.named.get(own.get(each, "")) for each in cells])
        others = {
            key: repeated(each) for key, each in sheet.others.items() if not _is_spread(key, found)
        }
        outcome, own = next(iter(columns.items()))
        endings = [key_of(own.get(each, "")).removeprefix(key_of(outcome)) for each in cells]
        for mark in self._marks:
            by_cell = [sheet.others.get(mark + each) if each else None for each in endings]
            if any(by_cell):
                others[mark] = spread(mark, by_cell)
        return sheet._replace(named=named, others=others)

    def _by_levels(self, at: int, found: dict[str, Levels]) -> dict[Levels, str]:
        """A pattern's columns, by their levels in the order of `factors`."""
        pattern = self._patterns[at]
        order = [list(map(key_of, pattern.factors)).index(key_of(each)) for each in self.factors]
        known = {_meaning(each): each for each in self._slots}
        columns: dict[Levels, str] = {}
        for name, levels in found.items():
            levels = tuple(pattern.with_units(levels)[each] or "none" for each in order)
            levels = known.setdefault(_meaning(levels), levels)
            if levels in columns:
                raise StudyError(
                    f"The columns {columns[levels]} and {name} are of the same condition. Rename one."
                )
            columns[levels] = name
            self._slots.setdefault(levels, len(self._slots))
        return columns


class TooFewColumnsError(StudyError):
    """Another pattern may be the right one."""


def _meaning(levels: Levels) -> tuple[Value, ...]:
    numbers = (to_number(each.replace(",", "."), ".") for each in levels)
    return tuple(folded(x) if n is None else n for x, n in zip(levels, numbers, strict=True))


def _is_spread(key: str, found: list[dict[str, Levels]]) -> bool:
    return any(key == key_of(name) for own in found for name in own)


def _outcomes(patterns: list[Pattern], given: FileOptions) -> list[str]:
    """A pattern that has no words of its own takes the one name that --outcome has left over."""
    names = [each.outcome for each in patterns]
    spare = [each for each in given.outcomes if key_of(each) not in map(key_of, names)]
    names = [each or (spare[0] if len(spare) == 1 else _UNNAMED) for each in names]
    for name in names:
        if list(map(key_of, names)).count(key_of(name)) > 1:
            raise StudyError(
                f"Two patterns of --wide give the outcome {excerpt(name)}. Each outcome has one."
            )
    return names


def without_gaps(sheet: Sheet, subject: str, outcomes: Sequence[str]) -> Sheet:
    """An empty cell is a condition that the person did not meet. Everyone keeps a row, to be named.
    So does every condition, but in our own export, where it may be one of those who are left out."""
    is_empty = np.all([sheet.named[each].where(is_blank) for each in outcomes], axis=0)
    slots = sheet.first.numbers % FILE // SLOT
    for codes in (sheet.named[subject].codes, *[slots] * (not is_ours(sheet.header))):
        first = np.unique(codes, return_index=True)[1]
        is_empty[first[~np.isin(codes[first], codes[~is_empty])]] = False
    return sheet.take(~is_empty)


def refuse_blends(sheet: Sheet, flags: Sequence[str], outcomes: Sequence[str]) -> None:
    """Our wide export has one cell for all repetitions of a condition, which cannot be taken apart."""
    if not (counts := sheet.others.get(SESSIONS)):
        return
    unwanted = {AFTER_DEBRIEF, *flags}
    causes = [
        (
            sheet.others.get("flags"),
            lambda cell: not unwanted.isdisjoint(cell.split(";")),
            "a flag leaves out one or more of them",
        ),
        (
            sheet.others.get("unlike_seats"),
            lambda cell: (to_number(cell.replace(",", "."), ".") or 0) % 1,
            "the other seats' levels differed between them",
        ),
        *(
            (sheet.named.get(each), lambda cell: ";" in cell, "their answers differ")
            for each in outcomes
        ),
    ]
    is_blend = counts.where(lambda value: as_text(value) not in ("", "0", "1"))
    for column, test, cause in causes:
        if column and (rows := is_blend & column.where(lambda v, f=test: f(as_text(v)))).any():  # type: ignore[misc]
            raise StudyError(
                f"{column.place_of_row(int(rows.argmax()))}: this cell is of several sessions, and "
                f"{cause}. Analyse the long export, which export-results writes without --wide."
            )
