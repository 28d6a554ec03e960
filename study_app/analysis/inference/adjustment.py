"""Which of the plan's covariates can adjust an outcome, and why the others cannot.

The choice goes by the covariates and by who has which cell, and never by the outcome's values. So it
cannot favour a finding.
"""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import numpy as np

from study_app.analysis.dataset import Covariate, Dataset
from study_app.analysis.inference.cells import CellSummary
from study_app.analysis.inference.layout import Layout
from study_app.analysis.statistics import Bools, Floats
from study_app.analysis.statistics.covariates import filled, ranks
from study_app.analysis.statistics.main_test import steps_of
from study_app.design.wording.prose import either, some


class Adjustment(msgspec.Struct):
    covariates: list[str] = []  # those that every comparison of groups is adjusted for
    unused: dict[str, str] = {}  # the others, each with a clause that says why
    imputed: dict[str, list[str]] = {}  # by covariate, who was given their group's mean of it
    on_unused: list[str] = []  # the same two, as sentences
    on_imputed: list[str] = []
    cells: list[CellSummary] = []  # the adjusted means, at the covariates' means over everyone


class Chosen(NamedTuple):
    result: Adjustment
    columns: Floats | None  # a row for each of the layout's subjects, and NaN where it is unknown


def choose_covariates(dataset: Dataset, layout: Layout) -> Chosen:
    """They are taken in the plan's order. The layout must be one that the main test can fit."""
    compared = {*dataset.between, *dataset.split}
    if compared and not compared & {each.name for each in layout.originals}:
        return Chosen(Adjustment(), None)  # Only one group has it, so there is nothing to explain.
    places = {name: place for place, name in enumerate(dataset.subjects)}
    rows, subjects = [places[each] for each in layout.subjects], np.array(layout.subjects)
    result, taken = Adjustment(), np.empty((len(rows), 0))
    unused, of_all = list[tuple[str, str]](), _why_no_groups(dataset, layout)
    for each in dataset.covariates:
        values = each.values.reshape(len(places), -1)[rows].astype(float)
        lacking = np.isnan(values).any(axis=1)
        alone = _alone(values, ~lacking)
        values[lacking | alone] = np.nan
        if why := of_all or _why_not(layout, taken, values, alone):
            result.unused[each.name] = why
            unused.append((each.label.noun, why))
            continue
        taken = np.column_stack([taken, values])
        result.covariates.append(each.name)
        if (lacking | alone).any():
            result.imputed[each.name] = subjects[lacking | alone].tolist()
            result.on_imputed += _imputed(
                each, subjects[lacking].tolist(), subjects[alone].tolist()
            )
    if of_all and unused:  # One sentence does for them all.
        unused = [(either(noun for noun, _ in unused), of_all)]
    result.on_unused += (f"We did not adjust for {noun}, because {why}." for noun, why in unused)
    return Chosen(result, taken if result.covariates else None)


def _alone(values: Floats, known: Bools) -> Bools:
    """Who is the only one in a category. Its slope would fit them exactly, and so take them out of
    the comparison and make their group look steadier than it is."""
    alone = np.zeros(len(values), bool)
    if values.size and known.any():
        kinds, kind, counts = np.unique(values[known], False, True, True, axis=0)
        alone[known] = (counts[kind.ravel()] == 1) & (len(kinds) <= values.shape[1] + 1)
    return alone


def _why_no_groups(dataset: Dataset, layout: Layout) -> str:
    if layout.between:
        return ""
    if any(each.between for each in layout.originals):
        return "the groups met different conditions, and so were tested as one list of conditions"
    return f"covariates adjust only comparisons between groups of {dataset.unit.many}"


def _why_not(layout: Layout, taken: Floats, values: Floats, alone: Bools) -> str:
    groups, many = layout.groups, layout.unit.many
    if not values.size:
        return "it did not vary"
    known = np.bincount(groups, ~np.isnan(values[:, 0]))
    if (known < np.maximum(np.bincount(groups) / 2, 2)).any():
        what = "shared a category of it with anyone" if alone.any() else "had it"
        return f"too few of the {many} in one group {what}"
    if not ranks(filled(values, groups), groups)[0]:
        return f"it did not vary{', but for categories of one' * bool(alone.any())}"
    both = filled(np.column_stack([taken, values]), groups)
    if ranks(both, groups)[0] == (ranks(both[:, : taken.shape[1]], groups)[0] if taken.size else 0):
        return "it only repeated the covariates before it"
    having = ~np.isnan(steps_of(layout.means, layout.earlier)[0].T)
    for _, has in sorted({each.tobytes(): each for each in having}.items()):
        overall, within = ranks(both[has], groups[has])
        # With more slopes than this, the residuals no longer show which group varies more.
        if 2 * overall > has.sum() - layout.group_count:
            return f"there were too few {many} to fit it{' as well' * bool(taken.size)}"
        if within < overall:
            return "its effect could not be told apart from that of the groups"
    return ""


def _imputed(covariate: Covariate, lacking: list[str], alone: list[str]) -> Iterator[str]:
    noun = covariate.label.noun
    for who, which in ((lacking, "had no value for"), (alone, "were alone in a category of")):
        if who:
            yield f"Those who {which} {noun} were given their group's mean of it: {some(who)}."
