"""Makes covariates of what is known of each person."""

from collections.abc import Iterator, Sequence

import numpy as np

from study_app.analysis.dataset import Covariate, Dataset
from study_app.analysis.statistics import Floats
from study_app.analysis.study.data import StudyData
from study_app.design.analysis_plan import PRACTICE_SCORE


def as_categories(cells: Sequence[object]) -> Floats:
    """A column of 0 and 1 for each category but the first. None gives a row of NaN."""
    known = sorted({str(each) for each in cells if each is not None})
    # There must be a column, to show whose category is unknown.
    columns: Sequence[str | None] = known[1:] or [None]
    rows = [[np.nan if x is None else str(x) == each for each in columns] for x in cells]
    return np.array(rows, float).reshape(len(cells), len(columns))


def for_subjects(dataset: Dataset, values: Floats) -> Floats:
    """`values` has a row for each of `dataset.people`. A party has the mean of those that it has."""
    if not dataset.party_of:
        return values
    places = {name: place for place, name in enumerate(dataset.subjects)}
    party = [places[each] for each in dataset.party_of.values()]
    sums, counts = np.zeros((2, len(places), values.shape[1]))
    np.add.at(sums, party, np.nan_to_num(values))
    np.add.at(counts, party, ~np.isnan(values))
    return sums / np.where(counts, counts, np.nan)


def study_covariates(data: StudyData, dataset: Dataset) -> Iterator[Covariate]:
    """Whoever was asked in other words, or had another practice, has no value."""
    before = {each.question.name: each for each in data.questions if each.stage == "before"}
    for name in data.standing.table.covariates:
        wording = before.get(name)
        cells: list[object] = [None] * len(data.people)
        if wording or name == PRACTICE_SCORE:
            others = wording.others if wording else data.other_practice
            cells = [
                None if row["participant"] in others else row.get(f"{name}_once", row.get(name))
                for row in data.people
            ]
        if wording and not wording.question.is_numeric:
            values = as_categories(cells)
        else:
            values = np.array(cells, float).reshape(-1, 1)
        yield Covariate(name, data.labels(name), for_subjects(dataset, values))
