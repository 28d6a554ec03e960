"""Finds the analysis that can test a hypothesis, or says why there is none.

That is its outcome's main test. If cells that the hypothesis does not use stand in the way of that
test, it is the same test without them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from study_app.analysis.dataset import Dataset, Outcome
from study_app.analysis.inference.comparisons import Main
from study_app.analysis.inference.hypotheses.results import UntestableError
from study_app.analysis.inference.hypotheses.weights import weights_of
from study_app.analysis.inference.layout import Layout, are_at, arrange, in_words
from study_app.analysis.inference.outcomes import Analysed, main_test
from study_app.analysis.inference.ties import Said
from study_app.analysis.statistics import Bools, Floats, Ints
from study_app.design.analysis_plan import Hypothesis
from study_app.design.factors import Condition


@dataclass
class Located:
    found: Analysed
    source: Main
    weights: Floats  # by contrast and cell

    @cached_property
    def used(self) -> Bools:
        """By group, and cell within it."""
        return self.weights.any(axis=0).reshape(self.found.layout.group_count, -1)

    @cached_property
    def has(self) -> Bools:
        """By subject, which of the cells that it uses they have."""
        return self.used[self.found.layout.groups] & (self.found.layout.counts > 0)

    @cached_property
    def sizes(self) -> Ints:
        """How many have any of those, in each group that it uses."""
        counts = np.bincount(self.found.layout.groups[self.has.any(axis=1)])
        return counts[counts > 0]

    @cached_property
    def n(self) -> int:
        return int(self.sizes.sum())

    @cached_property
    def is_between(self) -> bool:
        """Whether it compares the groups' own means, and not differences within them."""
        return bool(abs(self.weights.reshape(-1, self.used.shape[1]).sum(axis=1)).max() > 1e-9)

    @cached_property
    def is_adjusted(self) -> bool:
        return self.source.fit.fit_for(self.weights) is not self.source.fit

    @cached_property
    def at(self) -> Condition:
        first, *others = _used(self.found.layout, self.weights)
        return {k: v for k, v in first.items() if all(each.get(k) == v for each in others)}


def analysis_of(outcomes: Sequence[Analysed], hypothesis: Hypothesis) -> Analysed:
    """Of all of its outcome's conditions. Each of several games has its own."""
    parts = [
        each.whole or each
        for each in outcomes
        if each.outcome.name == hypothesis.outcome
        and all(hypothesis.at.get(k, v) == v for k, v in each.outcome.only.items())
    ]
    if len(parts) > 1:
        raise UntestableError(
            "Each game or mode has a scale of its own, and the hypothesis does not say which it is about."
        )
    if not parts or not parts[0].layout.subjects:
        raise UntestableError("Its outcome has no values.")
    return parts[0]


def locate(dataset: Dataset, whole: Analysed, hypothesis: Hypothesis) -> Located:
    outcome, layout = whole.outcome, whole.layout
    if outcome.is_only_described:
        raise UntestableError(outcome.untested)
    weights = _weights(dataset, outcome, layout, hypothesis)
    # Groups that met different conditions are tested as one list, but may have met these alike.
    is_merged = not layout.between and any(each.between for each in layout.originals)
    is_whole = weights is not None and whole.source is not None and not is_merged
    if weights is None and outcome.too_few_in:  # It may be about a visit that was left out.
        outcome = outcome._replace(asked_at=outcome.asked_at[:-1], too_few_in=())
        layout = arrange(dataset, outcome)
        weights = _weights(dataset, outcome, layout, hypothesis)
    if weights is None:
        raise UntestableError("Some of the conditions that it compares have no values.")
    if layout.tie and Said(layout.free).is_empty(weights):
        law = "are the same" if layout.tie.total is None else "add up to the same total"
        raise UntestableError(f"The players' values in every match {law}, so it can only be 0.")
    if hypothesis.margin and _has_bounds(dataset, outcome, _used(layout, weights)):
        raise UntestableError(
            "Some thresholds are known only as bounds, which can hide a difference beyond the margin."
        )
    if is_whole and whole.source:
        return Located(whole, whole.source, weights)
    part = main_test(dataset, _only_in(dataset, outcome, _used(layout, weights)))
    own = weights_of(hypothesis, part.layout.originals, part.layout.conditions)
    if not part.source or own is None or own.astype(bool).sum() != weights.astype(bool).sum():
        raise UntestableError(_too_few(layout, weights))
    return Located(part, part.source, own)


def _used(layout: Layout, weights: Floats) -> list[Condition]:
    return [layout.conditions[each] for each in np.flatnonzero(weights.any(axis=0))]


def _has_bounds(dataset: Dataset, outcome: Outcome, cells: list[Condition]) -> bool:
    tracks = dataset.staircases.tracks if dataset.staircases and outcome.has_bounds else []
    groups = [each.group for each in tracks if each.walk.bound]
    return any(are_at(groups, each).any() for each in cells)


def _weights(
    dataset: Dataset, outcome: Outcome, layout: Layout, hypothesis: Hypothesis
) -> Floats | None:
    """A layout lacks a factor of which only one level has values, and that may be another level."""
    is_there = are_at(dataset.conditions, {**outcome.at, **hypothesis.at})
    for name, levels in outcome.asked_at:
        is_there &= [each.get(name) in levels for each in dataset.conditions]
    if np.isnan(outcome.values[is_there[outcome.rows.condition]]).all():
        return None
    return weights_of(hypothesis, layout.originals, layout.conditions)


def _only_in(dataset: Dataset, outcome: Outcome, cells: list[Condition]) -> Outcome:
    """The same cells of earlier visits stay, because a later visit's mean is built on them."""
    for visit in (each for each in dataset.factors if each.is_visit and each.name in cells[0]):
        cells = [
            cell | {visit.name: level}
            for cell in cells
            for level in visit.levels[: visit.levels.index(cell[visit.name]) + 1]
        ]
    kept = np.any([are_at(dataset.conditions, each) for each in cells], axis=0)
    return outcome._replace(values=np.where(kept[outcome.rows.condition], outcome.values, np.nan))


def _too_few(layout: Layout, weights: Floats) -> str:
    having = (layout.in_all_cells(layout.counts, 0) > 0).sum(axis=0)
    if not len(scarce := np.flatnonzero(weights.any(axis=0) & (having < 2))):
        return f"Fewer than two {layout.unit.many} have its conditions in each visit and the one before."
    where = ", ".join(in_words(layout.conditions[scarce[0]], layout.originals))
    return f"Only one {layout.unit.one} has a value in one of its conditions ({where}), and a test needs two."
