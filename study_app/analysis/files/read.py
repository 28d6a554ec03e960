"""Puts a file's columns together as a dataset."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from drizzle.errors import TableError
from drizzle.files import as_text, check_size, excerpt, folded
from study_app.analysis.dataset import (
    Dataset,
    Movements,
    Outcome,
    Rows,
    Staircases,
    StaircaseTrack,
    VariedFactor,
    thresholds,
)
from study_app.analysis.files.cells import Cells, is_blank_label, yes_or_no
from study_app.analysis.files.levels import Levels, read_levels, refuse_slip
from study_app.analysis.files.options import FileOptions
from study_app.analysis.files.outcomes import add_outcomes
from study_app.analysis.files.parties import chosen_rows, counts_in, find_parties, matches_in
from study_app.analysis.files.people import check_repeats, combined, find_people, identities
from study_app.analysis.files.sheets import MOST_MB, Sheet, read_sheet
from study_app.analysis.files.visits import visit_in, with_visit
from study_app.analysis.inference.parties import by_party
from study_app.analysis.statistics import Floats
from study_app.design.compiling.design_table import MAX_CONDITIONS
from study_app.design.factors import FACTORS
from study_app.design.orders.staircase import Bound, Judged, Walk, bound_of
from study_app.errors import StudyError

_OFF = ("false", "none", "off", "no", "without", "control", "baseline")
_TECHNIQUE = re.compile("compensat|techni|method|assist|warp|predict", re.IGNORECASE)
_HALF_WAY = 0.75  # from guessing to certainty
_MOST_PEOPLE = 100_000
_LONGEST_MESSAGE = 750  # It may quote many cells.


def read_file(path: Path, options: FileOptions) -> Dataset:
    columns = options.columns()
    check_size(path, MOST_MB)
    try:
        return _Reader(read_sheet(path, columns, options.sheet), options).dataset(path.name)
    except (StudyError, TableError) as error:
        raise StudyError(f"{path}: {excerpt(str(error), _LONGEST_MESSAGE)}") from None


def _refuse_many(sheet: Sheet, options: FileOptions) -> None:
    """An outcome that is named by mistake may have a million values, each of which takes time."""
    if (count := len(sheet.named[str(options.subject)].values)) > _MOST_PEOPLE:
        raise StudyError(
            f"The column {options.subject} has {count:,} ids, and the most is {_MOST_PEOPLE:,}. "
            "Does it number the rows?"
        )
    for name in options.between if options.staircase else options.factors:
        # A level may have several spellings. The exact limit is that on the conditions.
        if (count := len(sheet.named[name].values)) > 2 * MAX_CONDITIONS:
            raise StudyError(
                f"The column {name} has {count:,} values, and a factor may have at most "
                f"{MAX_CONDITIONS} levels. Is it an outcome?"
            )


class _Reader:
    def __init__(self, sheet: Sheet, options: FileOptions) -> None:
        self.options = options = with_visit(sheet, options)
        self.subject = str(options.subject)
        _refuse_many(sheet, options)
        sheet, self.party, self.left_out = chosen_rows(_filled(sheet), options)
        numeric = (sheet.named[name] for name in (*options.measured(), *options.factors))
        self.cells = Cells(numeric, sheet.separator, options.decimal, options.missing)
        self.sheet = _filled(self._without_empty_rows(_filled(sheet)))
        self.notes = self.sheet.notes

    def _without_empty_rows(self, sheet: Sheet) -> Sheet:
        """Programs such as PsychoPy write a row for each page of instructions."""
        named, ids = sheet.named, sheet.named[self.subject]
        lacking = [
            named[name].where(lambda v: folded(v) != "none" and self.cells.is_missing(v))
            for name in self.options.factors
        ]
        empty = np.any([ids.where(is_blank_label), *lacking], axis=0)
        for name in self.options.measured():
            empty = empty & self.cells.lacking(named[name]) if empty.any() else empty
        if empty.any():
            rows = "1 row has" if empty.sum() == 1 else f"{empty.sum()} rows have"
            was = "was" if empty.sum() == 1 else "were"
            sheet.notes.append(f"{rows} no condition and no outcome, and {was} passed over.")
            who = identities(ids)
            lost = ids.take(~np.isin(who, who[~empty]) & ~ids.where(is_blank_label))
            self.left_out |= dict.fromkeys(map(as_text, lost.values), "has no row with a condition")
        return sheet.take(~empty)

    def _levels(self) -> tuple[list[Levels], list[Levels]]:
        """Those between subjects, and those within."""
        named, ids = self.sheet.named, identities(self.sheet.named[self.subject])
        between = [read_levels(named[name], self.cells, None) for name in self.options.between]
        who, within = combined(ids, *(each.codes for each in between)), []
        for found in between:
            refuse_slip(named[found.name], found, who, between=True)
        for name in self.options.within:
            found = read_levels(named[name], self.cells, who)
            is_fixed = len(found.levels) > 1 and combined(who, found.codes).max() == who.max()
            if not (self.options.staircase or name == visit_in(self.sheet)):  # Few may be back yet.
                refuse_slip(named[name], found, who, between=is_fixed)
            if is_fixed and not self.options.staircase:
                self.notes.append(f"Nobody has two levels of {name}, so it is taken as --between.")
                between.append(found)
            else:
                within.append(found)
        self.notes += (f"{f.name} has one level." for f in (*between, *within) if len(f.levels) < 2)
        return between, within

    def dataset(self, title: str) -> Dataset:
        between, within = self._levels()
        self.labels = self.options.labeller({f.name: f.unit for f in (*between, *within)})
        people = find_people(self.sheet.named[self.subject], between, self.notes)
        varied = [f for f in between + within * (not self.options.staircase) if len(f.levels) > 1]
        condition = combined(np.zeros_like(people.codes), *(each.codes for each in varied))
        if (count := condition.max() + 1) > MAX_CONDITIONS:
            raise StudyError(
                f"The factors make {count} conditions, and the most is {MAX_CONDITIONS}. "
                "Is one of them an outcome?"
            )
        first = np.unique(condition, return_index=True)[1]
        dataset = Dataset(
            title,
            [self._factor(each, any(each is one for one in between)) for each in varied],
            [{each.name: each.levels[each.codes[row]] for each in varied} for row in first],
            people.names,
            rows := Rows("table", people.codes, condition),
            [],
            left_out=self.left_out,
            notes=self.notes,
            simulated=all(who.startswith("SIM") for who in people.names),  # as in our own export
            subject_column=self.subject,
        )
        results = {n: self.cells.results(self.sheet.named[n]) for n in self.options.measured()}
        if self.options.staircase:
            self._add_staircases(dataset, rows, within[0], *results.values())
            return dataset
        parties = people.names
        dataset.rows = rows._replace(
            unlike_seats=counts_in(self.sheet, "unlike_seats"), bots=counts_in(self.sheet, "bots")
        )
        if self.party:
            parties = find_parties(self.sheet, self.subject, self.party, people, between)
            dataset.rows = dataset.rows._replace(match=matches_in(self.sheet))
        check_repeats(self.sheet, people, condition)
        add_outcomes(dataset, self.sheet, self.options, self.labels, results)
        if self.options.fitts:
            dataset.movements = self._movements(dataset.outcomes[0], *self.options.fitts)
        together = by_party(dataset, parties)
        self.notes += (
            f"Partners differ in {x}, so it is tested within parties." for x in together.split
        )
        return together

    def _factor(self, found: Levels, between: bool) -> VariedFactor:
        """A factor is taken for a technique by its name, or because its first level is none."""
        known = FACTORS.get(found.name.lower())
        is_off = folded(str(found.levels[0])) in _OFF or found.levels == [0, 1]
        technique = (
            known.part == "compensation" if known else is_off or bool(_TECHNIQUE.search(found.name))
        )
        factor = VariedFactor(found.name, self.labels(found.name), found.levels, between, technique)
        return factor._replace(is_visit=found.name == visit_in(self.sheet))

    def _add_staircases(
        self, dataset: Dataset, rows: Rows, level: Levels, result: tuple[Floats, bool]
    ) -> None:
        right, numbers = result[0], [each for each in level.levels if not isinstance(each, str)]
        if not numbers or min(numbers) <= 0 or not np.isin(right[~np.isnan(right)], (0, 1)).all():
            raise StudyError(
                f"With --staircase, {level.name} must be numbers above 0, each the distance from the "
                "reference, and the outcome must be yes or no."
            )
        levels, marked = np.array(numbers, float)[level.codes], self.sheet.others.get("reversal")
        turns = marked.where(yes_or_no) if marked else None
        tracks = []
        for person, name in enumerate(dataset.subjects):
            own = np.flatnonzero(rows.subject == person)
            turned = _reversals(levels[own]) if turns is None else turns[own].tolist()
            answers = (None if np.isnan(each) else bool(each) for each in right[own])
            judged = list(map(Judged, levels[own].tolist(), answers, turned))
            walk = Walk(judged, levels[own[-1]], self._bound(judged, own[-1]))
            tracks.append(StaircaseTrack(name, dataset.conditions[rows.condition[own[0]]], walk))
        dataset.staircases = stairs = Staircases(self.labels(level.name), 0, _HALF_WAY, tracks)
        label = self.labels("threshold")
        dataset.outcomes = [thresholds(stairs, label, rows, dataset.subjects, dataset.between)]

    def _bound(self, judged: list[Judged], row: int) -> Bound | None:
        """Our own export says it, from the staircase's rule and reference, which a table lacks."""
        if not (column := self.sheet.others.get("threshold_bound")):
            return bound_of(judged, 0, _HALF_WAY)
        bounds: dict[object, Bound] = {"above": "above", "below": "below"}
        has_answers = any(each.correct is not None for each in judged)
        return bounds.get(column.values[column.codes[row]]) if has_answers else None

    def _movements(self, time: Outcome, *columns: str) -> Movements:
        distance, size = (self.cells.results(self.sheet.named[name])[0] for name in columns)
        if not (usable := (distance > 0) & (size > 0) & ~np.isnan(time.values)).any():
            raise StudyError(
                f"For --fitts, no row has {' and '.join(columns)} above 0, and a time."
            )
        return Movements(time.rows, distance, size, time.values, time.label).take(usable)


def _filled(sheet: Sheet) -> Sheet:
    if not len(next(iter(sheet.named.values())).codes):
        raise StudyError(" ".join(["There are no rows to analyse.", *sheet.notes]))
    return sheet


def _reversals(levels: Floats) -> Iterator[bool]:
    """Whether the level turned round after each comparison."""
    heading = 0.0
    for move in [*np.sign(np.diff(levels)).tolist(), 0]:
        yield move * heading < 0
        heading = move or heading
