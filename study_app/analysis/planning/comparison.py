"""What a hypothesis will compare in a design that has no data yet, by the weights of its test.

For example, latency compared at two levels and averaged over two groups takes one difference from each
person, and weighs each group's mean of it by a half. A difference of those groups takes each person's
mean over their conditions, and weighs the groups by -1 and 1.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from study_app.analysis.dataset import VariedFactor
from study_app.analysis.inference.hypotheses.weights import weights_of
from study_app.analysis.planning.chance import Shape
from study_app.analysis.statistics import Floats
from study_app.analysis.statistics.terms import orthonormal
from study_app.design.analysis_plan import Hypothesis
from study_app.design.factors import Condition
from study_app.design.hypotheses.outcomes import PlannedOutcome, conditions_of, factors_of
from study_app.design.labels import Label
from study_app.design.plan import Plan
from study_app.design.schedule import written_conditions
from study_app.design.settings import VISIT
from study_app.design.sides import as_met

_MIXED = (
    "It compares some players with their partners and others with other parties, so no one spread "
    "describes it. With `at`, hold the other side at one level."
)


class UnplannableError(Exception):
    """Why one hypothesis gets no sample size. The others still do."""


class Part(NamedTuple):
    """Of those participants or parties who meet the same cells."""

    cells: list[int]
    rows: Floats  # what is taken from each of them: a row for each df, and a column for each cell
    within: tuple[str, ...]  # the hypothesis's factors that are compared within them


class Compared(NamedTuple):
    cells: list[Condition]  # in the factors that vary
    weights: Floats  # by df and cell
    parts: list[Part]
    shape: Shape
    is_between: bool  # whether it compares groups, so that covariates adjust it

    @property
    def order(self) -> int:
        """0 if each participant gives a value, 1 if a difference, and 2 if a difference of those."""
        return len(self.parts[0].within)


def compared_in(
    plan: Plan, hypothesis: Hypothesis, outcome: PlannedOutcome, visits: int | None = None
) -> Compared:
    """Of a hypothesis that fits the plan. With `visits`, it is of only so many of the first."""
    factors = [
        VariedFactor(name, Label(name), list(levels))
        for name, levels in factors_of(plan).items()
        if len(levels) > 1 and name in outcome.over
    ]
    every = conditions_of(plan, [each.name for each in factors])
    every = [each for each in every if not visits or each.get(VISIT) in (None, *range(visits + 1))]
    if (weights := weights_of(hypothesis, factors, every)) is None:
        raise UnplannableError("The design's conditions cannot test it.")
    used = np.flatnonzero(weights.any(axis=0))
    cells, weights = [every[each] for each in used], weights[:, used]
    counts = Counter(filter(None, _met_by_groups(plan, cells, is_per_match=not outcome.limited)))
    parts = [_part(hypothesis, cells, weights, list(each)) for each in counts]
    if len({each.within for each in parts}) > 1 or sum(map(len, counts)) > len(cells):
        raise UnplannableError(_MIXED)
    difference = weights[0] if len(weights) == 1 else _one_difference(hypothesis, cells)
    weight = sum(
        np.square(difference[part.cells]).sum() / np.square(part.rows[0]).sum() / count
        for part, count in zip(parts, counts.values(), strict=True)
    )
    within = len(parts[0].rows)
    shape = Shape(len(plan.groups), counts.total(), float(weight), len(weights) // within, within)
    return Compared(cells, weights, parts, shape, len(parts[0].within) < len(hypothesis.factors))


def _met_by_groups(
    plan: Plan, cells: Sequence[Condition], *, is_per_match: bool
) -> Iterator[tuple[int, ...]]:
    """The places of the cells to which each group gives values. A party has all of its seats'."""
    written, players = written_conditions(plan.design), plan.study.players
    for group in plan.groups:
        own = [each for each in written if each.items() >= group.levels.items()]
        met = as_met(own, plan.other_factors if players > 1 else [])
        if players > 2 and is_per_match:  # Only the singled-out seat counts, where there is one.
            met = [each for each in met if each in own or each not in written]
        yield tuple(
            place
            for place, cell in enumerate(cells)
            if any(all(k == VISIT or each.get(k) == v for k, v in cell.items()) for each in met)
        )


def _levels(cells: Sequence[Condition], name: str) -> list[object]:
    return list(dict.fromkeys(each[name] for each in cells))


def _part(
    hypothesis: Hypothesis, cells: Sequence[Condition], weights: Floats, places: list[int]
) -> Part:
    own, tested = [cells[each] for each in places], weights[:, places]
    is_difference = np.allclose(tested.sum(axis=1), 0)
    levels = {name: _levels(own, name) for name in hypothesis.factors if is_difference}
    levels = {name: each for name, each in levels.items() if len(each) > 1}
    crossed = list(itertools.product(*levels.values()))
    columns = [crossed.index(tuple(each[name] for name in levels)) for each in own]
    rows = orthonormal([len(each) for each in levels.values()], tuple(range(len(levels))))
    # So scaled, each row varies as a difference of two levels does, given sphericity.
    rows = rows[:, columns] * math.sqrt(2 ** len(levels)) * len(crossed) / len(own)
    if np.linalg.matrix_rank(np.vstack([rows, tested]), 1e-9) > len(rows):
        raise UnplannableError(_MIXED)
    return Part(places, rows, tuple(levels))


def _one_difference(hypothesis: Hypothesis, cells: Sequence[Condition]) -> Floats:
    """Of the first two levels of each factor of a whole effect."""
    signs = np.ones(len(cells))
    for name in hypothesis.factors:
        first, second = _levels(cells, name)[:2]
        signs *= [(each[name] == second) - (each[name] == first) for each in cells]
    return np.asarray(signs * 2 ** len(hypothesis.factors) / np.count_nonzero(signs))
