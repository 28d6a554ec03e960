"""A table whose rows are the comparisons of each person's staircase."""

from collections.abc import Iterator

import numpy as np

from study_app.analysis.dataset import Dataset, Staircases, StaircaseTrack, thresholds
from study_app.analysis.files.cells import yes_or_no
from study_app.analysis.files.columns import Sheet
from study_app.analysis.files.levels import Levels
from study_app.analysis.statistics import Floats
from study_app.design.labels import Labels
from study_app.design.orders.staircase import Bound, Judged, Walk, bound_of
from study_app.errors import StudyError

_HALF_WAY = 0.75  # from guessing to certainty


def add_staircases(
    dataset: Dataset, sheet: Sheet, labels: Labels, level: Levels, right: Floats
) -> None:
    rows, numbers = dataset.rows, [each for each in level.levels if not isinstance(each, str)]
    if not numbers or min(numbers) <= 0 or not np.isin(right[~np.isnan(right)], (0, 1)).all():
        raise StudyError(
            f"With --staircase, {level.name} must be numbers above 0, each the distance from the "
            "reference, and the outcome must be yes or no."
        )
    levels, marked = np.array(numbers, float)[level.codes], sheet.others.get("reversal")
    turns = marked.where(yes_or_no) if marked else None
    tracks = []
    for person, name in enumerate(dataset.subjects):
        own = np.flatnonzero(rows.subject == person)
        turned = _reversals(levels[own]) if turns is None else turns[own].tolist()
        answers = (None if np.isnan(each) else bool(each) for each in right[own])
        judged = list(map(Judged, levels[own].tolist(), answers, turned))
        walk = Walk(judged, levels[own[-1]], _bound(sheet, judged, own[-1]))
        tracks.append(StaircaseTrack(name, dataset.conditions[rows.condition[own[0]]], walk))
    dataset.staircases = stairs = Staircases(labels(level.name), 0, _HALF_WAY, tracks)
    label = labels("threshold")
    dataset.outcomes = [thresholds(stairs, label, rows, dataset.subjects, dataset.between)]


def _bound(sheet: Sheet, judged: list[Judged], row: int) -> Bound | None:
    """Our own export says it, from the staircase's rule and reference, which a table lacks."""
    if not (column := sheet.others.get("threshold_bound")):
        return bound_of(judged, 0, _HALF_WAY)
    bounds: dict[object, Bound] = {"above": "above", "below": "below"}
    has_answers = any(each.correct is not None for each in judged)
    return bounds.get(column.values[column.codes[row]]) if has_answers else None


def _reversals(levels: Floats) -> Iterator[bool]:
    """Whether the level turned round after each comparison."""
    heading = 0.0
    for move in [*np.sign(np.diff(levels)).tolist(), 0]:
        yield move * heading < 0
        heading = move or heading
