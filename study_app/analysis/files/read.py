"""Puts a file's columns together as a dataset."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from drizzle.files import as_text, folded
from study_app.analysis.dataset import (
    Dataset,
    Movements,
    Outcome,
    Rows,
    VariedFactor,
)
from study_app.analysis.files.cells import Cells, is_blank_label
from study_app.analysis.files.columns import Sheet
from study_app.analysis.files.exports import is_asked_once, is_ours, visit_in, with_visit
from study_app.analysis.files.gathering import Gathered, TableGatherer, naming
from study_app.analysis.files.joining.paths import find_files, folder_of
from study_app.analysis.files.levels import Levels, read_levels, refuse_slip
from study_app.analysis.files.options import FileOptions
from study_app.analysis.files.outcomes import Results, add_outcomes
from study_app.analysis.files.parties import chosen_rows, counts_in, find_parties, matches_in
from study_app.analysis.files.people import (
    People,
    check_repeats,
    combined,
    find_people,
    identities,
    refuse_groups,
)
from study_app.analysis.files.plan.fitting import add_hypotheses, as_one_each, by_game, covariates
from study_app.analysis.files.plan.reading import FilePlan
from study_app.analysis.files.staircases import add_staircases
from study_app.analysis.files.wide.lengthening import refuse_blends, without_gaps
from study_app.analysis.inference.parties import by_party
from study_app.analysis.statistics import Floats, Ints
from study_app.design.compiling.design_table import MAX_CONDITIONS
from study_app.design.factors import FACTORS
from study_app.design.questions.types.choice import ChoiceQuestion
from study_app.errors import StudyError

_OFF = ("false", "none", "off", "no", "without", "control", "baseline")
_TECHNIQUE = re.compile("compensat|techni|method|assist|warp|predict", re.IGNORECASE)
_MOST_PEOPLE = 100_000


def read_file(files: Path | Sequence[Path], options: FileOptions) -> Dataset:
    """Several files are read as one table."""
    typed, notes = [files] if isinstance(files, Path) else files, list[str]()
    paths, plan = find_files(typed, notes), FilePlan(options.plan)
    gathered = TableGatherer(typed, options, plan).read(paths, notes)
    title = (
        f"{len(paths):,} files in {folder_of(paths).name or 'several folders'}"
        if paths[1:]
        else paths[0].name
    )
    with naming(None if paths[1:] else paths[0]):
        return _Reader(gathered, plan).dataset(title)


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
    def __init__(self, gathered: Gathered, plan: FilePlan) -> None:
        sheet, options, self.spread = gathered
        self.plan, options = plan, with_visit(sheet, options)
        self.subject = str(options.subject)
        self.is_as_in_study = bool(plan.path) and is_ours(sheet.header)
        _refuse_many(sheet, options)
        refuse_blends(sheet, plan.table.exclude.flags, options.measured())
        sheet, self.party, self.left_out = chosen_rows(_filled(sheet), options, plan.table.exclude)
        if self.spread:
            sheet = without_gaps(
                _filled(sheet), self.subject, [x for x in options.measured() if x in self.spread]
            )
        self.options = options = plan.with_varied_factors(sheet, options)
        numeric = (*options.measured(), *options.factors, *plan.further_columns)
        self.cells = Cells([sheet.named[name] for name in numeric], sheet, options.decimal, options)
        self.sheet = _filled(self._without_empty_rows(_filled(sheet)))
        self.notes = self.sheet.notes

    def _without_empty_rows(self, sheet: Sheet) -> Sheet:
        """Programs such as PsychoPy write a row for each page of instructions."""
        named, ids = sheet.named, sheet.named[self.subject]
        lacking = [
            named[name].where(self.cells.missing_test(named[name]))
            & named[name].where(lambda value: folded(value) != "none")
            for name in self.options.factors
            if name not in self.spread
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

    def _read_levels(self, name: str, people: Ints | None) -> Levels:
        return read_levels(self.sheet.named[name], self.cells, people, self.plan.order_of(name))

    def _levels(self) -> tuple[list[Levels], list[Levels]]:
        """Those between subjects, and those within."""
        named, ids = self.sheet.named, identities(self.sheet.named[self.subject])
        between = [self._read_levels(name, None) for name in self.options.between]
        who, within = combined(ids, *(each.codes for each in between)), []
        for found in between:
            if not self.is_as_in_study:
                refuse_slip(named[found.name], found, who, between=True)
        for name in self.options.within:
            # A wide export's words are sorted, as those of the long one are, whose orders differ.
            is_sorted = name in self.spread and is_ours(self.sheet.header)
            found = self._read_levels(name, None if is_sorted else who)
            is_fixed = len(found.levels) > 1 and combined(who, found.codes).max() == who.max()
            is_sure = name in self.spread or name == visit_in(self.sheet)  # Few may be back yet.
            if not (self.options.staircase or self.is_as_in_study or is_sure):
                refuse_slip(named[name], found, who, between=is_fixed)
            if is_fixed and not self.options.staircase:
                if name not in self.plan.supplied:
                    self.notes.append(
                        f"Nobody has two levels of {name}, so it is taken as --between."
                    )
                between.append(found)
            else:
                if name in self.plan.supplied and not self.is_as_in_study:
                    refuse_groups(name)
                within.append(found)
        self.notes += (f"{f.name} has one level." for f in (*between, *within) if len(f.levels) < 2)
        return between, within

    def dataset(self, title: str) -> Dataset:
        between, within = self._levels()
        self.labels = self.options.labeller(
            {f.name: f.unit for f in (*between, *within)}, self.plan.labels
        )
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
            Rows("table", people.codes, condition),
            [],
            left_out=self.left_out,
            notes=self.notes,
            simulated=all(who.startswith("SIM") for who in people.names),  # as in our own export
            subject_column=self.subject,
        )
        results = {name: self._results(name) for name in self.options.measured()}
        if self.options.staircase:
            add_staircases(
                dataset, self.sheet, self.labels, within[0], *(x for x, _ in results.values())
            )
        else:
            dataset = self._with_outcomes(dataset, people, between, results)
        add_hypotheses(dataset, self.plan, self.sheet)
        dataset.covariates += covariates(
            dataset, self.plan, self.sheet, self.cells, people, self.labels
        )
        return dataset

    def _results(self, name: str) -> tuple[Floats, bool]:
        column, choices = self.sheet.named[name], self.plan.choices_of(name)
        if pair := ChoiceQuestion(name=name, text="", choices=choices).no_and_yes:
            meant = dict(zip(map(folded, pair), ("no", "yes"), strict=True))
            column = column._replace(values=[meant.get(folded(x), x) for x in column.values])
        return self.cells.results(column, are_real=self.is_as_in_study)

    def _with_outcomes(
        self, dataset: Dataset, people: People, between: list[Levels], results: Results
    ) -> Dataset:
        sheet, parties = self.sheet, people.names
        dataset.rows = dataset.rows._replace(
            unlike_seats=counts_in(sheet, "unlike_seats"), bots=counts_in(sheet, "bots")
        )
        if self.party:
            parties = find_parties(sheet, self.subject, self.party, people, between)
            dataset.rows = dataset.rows._replace(match=matches_in(sheet))
        check_repeats(sheet, people, dataset.rows.condition, names_all=bool(self.plan.supplied))
        add_outcomes(dataset, sheet, self.options, self.labels, results, self.cells)
        dataset.outcomes = [
            part for each in dataset.outcomes for part in self._parts(dataset, each)
        ]
        if self.options.fitts:
            dataset.movements = self._movements(dataset.outcomes[0], *self.options.fitts)
        together = by_party(dataset, parties)
        self.notes += (
            f"Partners differ in {x}, so it is tested within parties." for x in together.split
        )
        return together

    def _parts(self, dataset: Dataset, outcome: Outcome) -> Iterable[Outcome]:
        name = outcome.name
        is_own_column = bool(self.spread) and name in self.sheet.named and name not in self.spread
        if is_own_column or (self.is_as_in_study and is_asked_once(self.sheet, name)):
            return [as_one_each(dataset, outcome)]
        return by_game(dataset, self.plan, outcome) if self.is_as_in_study else [outcome]

    def _factor(self, found: Levels, between: bool) -> VariedFactor:
        """A factor is taken for a technique by its name, or because its first level is none."""
        known = FACTORS.get(found.name.lower())
        is_off = folded(str(found.levels[0])) in _OFF or found.levels == [0, 1]
        technique = (
            known.part == "compensation" if known else is_off or bool(_TECHNIQUE.search(found.name))
        )
        factor = VariedFactor(found.name, self.labels(found.name), found.levels, between, technique)
        return factor._replace(is_visit=found.name == visit_in(self.sheet))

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
