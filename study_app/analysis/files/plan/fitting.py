"""Fits the plan's hypotheses and covariates to a table's dataset."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import structs

from drizzle.files import as_text, folded, to_number
from study_app.analysis.dataset import Covariate, Dataset, Outcome, first_of_each
from study_app.analysis.files.cells import Cells, is_blank_label
from study_app.analysis.files.columns import FileColumn, Sheet
from study_app.analysis.files.exports import is_ours
from study_app.analysis.files.people import People
from study_app.analysis.files.plan.reading import FilePlan
from study_app.analysis.inference.layout import are_at, part_of
from study_app.analysis.statistics import Floats
from study_app.analysis.study.covariates import as_categories, for_subjects
from study_app.design.analysis_plan import Hypothesis
from study_app.design.factors import distinct
from study_app.design.hypotheses.cells import narrowed
from study_app.design.hypotheses.fitting import fit_all, names_like, require_room
from study_app.design.labels import Labels
from study_app.design.lessons import MODE
from study_app.design.questions.sets import READY_SETS, STANDARD_NAMES
from study_app.design.reading.problems import Problem, gathering
from study_app.design.settings import GAME
from study_app.design.treatment import Level
from study_app.errors import StudyError

# The other questions' columns begin with q_.
_READY = {*STANDARD_NAMES, *READY_SETS, *(x.name for each in READY_SETS.values() for x in each)}


def as_one_each(dataset: Dataset, outcome: Outcome) -> Outcome:
    """An outcome that has one value for each person, which all their rows repeat."""
    values = first_of_each(outcome.values, outcome.rows.subject)
    return outcome._replace(values=values, over=dataset.between, is_asked_once=True)


def by_game(dataset: Dataset, plan: FilePlan, outcome: Outcome) -> Iterator[Outcome]:
    """In our own export, each game's or mode's own figures are analysed apart, as in its study."""
    held = [x.at for x in plan.table.hypotheses if names_like(x.outcome, [outcome.name])]
    has_modes = bool(held) and all(names_like(MODE, each) for each in held)
    apart = [f for f in dataset.factors if f.name == GAME or (f.name == MODE and has_modes)]
    if outcome.name.startswith("q_") or outcome.name in _READY or not apart:
        yield outcome
        return
    for only in distinct(part_of(each, apart) for each in dataset.conditions):
        if not np.isnan(
            outcome.values[are_at(dataset.conditions, only)[outcome.rows.condition]]
        ).all():
            where = [each.label.bare(only[each.name]) for each in reversed(apart)]
            yield outcome._replace(only=only, where=where)


def add_hypotheses(dataset: Dataset, plan: FilePlan, sheet: Sheet) -> None:
    """Any that the table's design cannot test is refused."""
    if not plan.path:
        return
    outcomes = {each.name: each for each in dataset.outcomes}
    factors: dict[str, Sequence[Level]] = {name: [level] for name, level in plan.unvaried(sheet)}
    factors |= {each.name: each.levels for each in dataset.factors}

    def testable(hypothesis: Hypothesis, key: str) -> Hypothesis:
        outcome = outcomes[hypothesis.outcome]
        for name in (
            each for each in (*hypothesis.factors, *hypothesis.at) if each not in outcome.over
        ):
            message = (
                f"{outcome.name} is one value for each person, so it has none for each {name}."
            )
            raise Problem(f"{key}.factor", message)
        over = [each for each in dataset.factors if each.name in outcome.over]
        hypothesis = narrowed(hypothesis, key, [part_of(x, over) for x in dataset.conditions])
        for name in outcome.only.keys() - hypothesis.at.keys():
            message = f"Each {name}'s {outcome.name} has a scale of its own. Name one {name} in at."
            raise Problem(f"{key}.at", message)
        require_room(hypothesis, key, outcome.limits or (None, None), bool(outcome.answers))
        return hypothesis

    with gathering(plan.path):
        fitted = fit_all(plan.table.hypotheses, factors, outcomes, testable)
    dataset.plan = structs.replace(plan.table, hypotheses=fitted, covariates=plan.covariates)


def covariates(
    dataset: Dataset, plan: FilePlan, sheet: Sheet, cells: Cells, people: People, labels: Labels
) -> Iterator[Covariate]:
    for name in plan.covariates:
        column = sheet.named[name]
        if _has_categories(column, cells, is_exported=is_ours(sheet.header)) or plan.choices_of(
            name
        ):
            is_missing, known = cells.missing_test(column), dict[str, int]()
            codes = [
                np.nan
                if is_missing(x) and folded(x) != "none"
                else known.setdefault(folded(x), len(known))
                for x in column.values
            ]
            own, words = _of_each(column, np.array(codes, float)[column.codes], people), list(known)
            values = as_categories([None if np.isnan(x) else words[int(x)] for x in own])
        else:
            found = cells.results(column, are_real=is_ours(sheet.header))[0]
            values = _of_each(column, found, people).reshape(-1, 1)
        yield Covariate(name, labels(name), for_subjects(dataset, values))


def _has_categories(column: FileColumn, cells: Cells, *, is_exported: bool) -> bool:
    """A few words among many numbers are slips, unless we wrote them."""
    is_missing = cells.missing_test(column)
    given = [x for x in column.values if not (is_blank_label(x) or is_missing(x))]
    words = sum(to_number(each, cells.decimal or ".") is None for each in given)
    return words > 0 if is_exported else 2 * words >= len(given) > 0


def _of_each(column: FileColumn, values: Floats, people: People) -> Floats:
    """Each person's one value. It may stand in only some of their rows."""
    rows = np.flatnonzero(~np.isnan(values))
    own = np.full(len(people.names), np.nan)
    who, first = np.unique(people.codes[rows], return_index=True)
    own[who] = values[rows[first]]
    if len(others := rows[values[rows] != own[people.codes[rows]]]):
        row = int(others[0])
        raise StudyError(
            f"{column.place_of_row(row)}: {as_text(column.values[column.codes[row]])[:60]!r} differs "
            f"from an earlier row of participant {people.names[people.codes[row]]}. A covariate has "
            "one value for each person."
        )
    return own
