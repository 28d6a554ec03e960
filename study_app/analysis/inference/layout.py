"""An outcome's values, arranged by subject and cell. The design is read from what is there.

Factors that are not fully crossed become one factor, whose levels are their combinations. So the
conditions (0 ms, 0%), (100 ms, 0%) and (0 ms, 2%) are three levels of the factor `condition`.
A player's own level and the others' often fail to cross just because each match has two sides. A further
factor that is crossed with all of their combinations then keeps its own test.
"""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from study_app.analysis.dataset import Dataset, Outcome, Tie, Unit, VariedFactor, across_of
from study_app.analysis.inference.ties import free_directions
from study_app.analysis.statistics import Bools, Floats, Ints
from study_app.design.factors import Condition, distinct, show_condition
from study_app.design.labels import Label
from study_app.design.treatment import Level


@dataclass
class Layout:
    factors: list[VariedFactor]  # as they are tested, those between subjects first
    originals: list[VariedFactor]  # as the design has them
    conditions: list[Condition]  # of each cell, in the original factors
    subjects: list[str]  # who have a value
    groups: Ints  # of each of them
    sums: Floats  # by subject, and cell within their group
    counts: Floats
    means: Floats  # Repetitions are averaged, and then a party's members. A gap is NaN.
    absent: list[str]  # who should have values, and have none
    unobserved: list[Condition]  # in which nobody has one
    unit: Unit
    tie: Tie | None = None
    free: Floats | None = None  # as `ties.free_directions` gives them
    common: Condition = field(default_factory=dict)  # the factors of which it has just one level

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.factors]

    @property
    def lists(self) -> list[VariedFactor]:
        """The tested factors whose levels are combinations of the design's own."""
        return [each for each in self.factors if each not in self.originals]

    @property
    def beside_lists(self) -> list[VariedFactor]:
        """The factors that are crossed with such a list, and were kept out of it."""
        kinds = {each.between for each in self.lists}
        return [each for each in self.factors if each in self.originals and each.between in kinds]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(each.levels) for each in self.factors)

    @property
    def between(self) -> dict[str, int]:
        return {each.name: len(each.levels) for each in self.factors if each.between}

    @property
    def group_count(self) -> int:
        return math.prod(self.between.values())

    @property
    def is_contest(self) -> bool:
        """Whether it is of one group's zero-sum outcome, whose results may be just wins and losses."""
        return self.tie is not None and self.tie.total is not None and not self.between

    @property
    def pairs(self) -> list[tuple[VariedFactor, VariedFactor]]:
        """Each factor that the other players have a level of too, and theirs."""
        return [(a, b) for a in self.originals for b in self.originals if b.mirrors == a.name]

    @property
    def complete(self) -> Bools:
        return np.asarray(self.counts.all(axis=1))

    @property
    def earlier(self) -> Ints | None:
        """Each cell's place in the visit before, or -1. None if the visits have the same people."""
        axes = [axis for axis, f in enumerate(self.factors[len(self.between) :]) if f.is_visit]
        if not axes or self.complete.all():
            return None
        places = np.arange(self.means.shape[1]).reshape(self.shape[len(self.between) :])
        before = np.roll(places, 1, axes[0])
        return np.where(before < places, before, -1).ravel()

    def by_factor(self, data: Floats) -> Floats:
        """With an axis for each within-subject factor."""
        return data.reshape(len(data), *self.shape[len(self.between) :])

    def in_all_cells(self, data: Floats, elsewhere: float = np.nan) -> Floats:
        """With a column for every cell, those of the other groups too."""
        wide = np.full((len(data), self.group_count, data.shape[1]), elsewhere, float)
        wide[np.arange(len(data)), self.groups] = data
        return wide.reshape(len(data), -1)

    def evened_answers(self) -> tuple[Floats, Floats]:
        """How often each participant said yes in every cell, and how often they were asked. A cell's
        answers are shared out evenly, so that each person weighs the same, as in the main test."""
        counts = self.in_all_cells(self.counts, 0)
        asked = (counts > 0) * counts.sum(axis=0) / np.count_nonzero(counts, axis=0)
        return asked * self.in_all_cells(np.nan_to_num(self.means), 0), asked

    def cells_at(self, levels: Condition) -> Ints:
        """The cells that are at these levels of the tested factors."""
        index = tuple(
            f.levels.index(levels[f.name]) if f.name in levels else slice(None)
            for f in self.factors
        )
        return np.ravel(np.arange(len(self.conditions)).reshape(self.shape)[index])

    @property
    def across(self) -> VariedFactor | None:
        return across_of(self.factors)

    @property
    def switch(self) -> VariedFactor | None:
        """The factor whose range of benefit is asked for: warp, or another with two levels."""
        others = (f for f in self.factors if f is not self.across and not f.is_visit)
        pairs = [f for f in others if len(f.levels) == 2]
        return min(pairs, key=lambda f: (f.name != "time_warp", not f.technique), default=None)


def crossed(factors: Sequence[VariedFactor]) -> list[Condition]:
    combinations = itertools.product(*(each.levels for each in factors))
    return [dict(zip((f.name for f in factors), each, strict=True)) for each in combinations]


def part_of(condition: Condition, factors: Iterable[VariedFactor]) -> Condition:
    return {each.name: condition[each.name] for each in factors if each.name in condition}


def are_at(conditions: Sequence[Condition], levels: Mapping[str, Level]) -> Bools:
    """Which of the conditions have all these levels."""
    return np.array([each.items() >= levels.items() for each in conditions], bool)


def in_words(condition: Condition, factors: Iterable[VariedFactor]) -> list[str]:
    """Each level with its factor, such as "time warp on". Text says enough by itself."""
    return [
        each.label.bare(level) if isinstance(level, str) else each.label.setting(level)
        for each in factors
        if (level := condition.get(each.name)) is not None
    ]


def _tested(
    factors: list[VariedFactor], used: list[Condition], name: str, between: bool
) -> tuple[list[VariedFactor], list[Condition]]:
    """The factors to test, and their cells."""
    found = distinct(part_of(each, factors) for each in used)
    is_whole = all(len(each) == len(factors) for each in found)
    if is_whole and len(found) == math.prod(len(each.levels) for each in factors):
        return factors, crossed(factors)
    sides = {name for each in factors if each.mirrors for name in (each.name, each.mirrors)}
    further = (each for each in factors if each.name not in sides and each.between == between)
    apart = further if is_whole and sides else (each for each in factors if each.is_visit)
    for each in reversed(list(apart)):
        rest = [other for other in factors if other is not each]
        tested, cells = _tested(rest, found, name, between)
        if len(cells) * len(each.levels) == len(found):
            return [*tested, each], [cell | own for cell in cells for own in crossed([each])]
    words = {show_condition(each): " and ".join(in_words(each, factors)) for each in found}
    return [VariedFactor(name, Label.typed(name.title(), words), list(words), between)], found


def arrange(dataset: Dataset, outcome: Outcome) -> Layout:
    rows, conditions = outcome.rows, dataset.conditions
    is_its = are_at(conditions, outcome.at)
    for name, levels in outcome.asked_at:
        is_its &= [each.get(name) in levels for each in conditions]
    given = is_its[rows.condition] & ~np.isnan(outcome.values)
    used = {index: conditions[index] for index in np.unique(rows.condition[given]).tolist()}
    people, person = np.unique(rows.subject[given], return_inverse=True)
    possible = [each for each in dataset.factors if each.name in outcome.over]
    originals = [
        each.keeping(met)
        for each in sorted(possible, key=lambda each: not each.between)
        if len(met := {condition.get(each.name) for condition in used.values()}) > 1
    ]
    found = list(used.values()) or [{}]
    outer, groups = _tested([f for f in originals if f.between], found, "group", True)
    inner, cells = _tested([f for f in originals if not f.between], found, "condition", False)
    if len(groups) * len(cells) > len(distinct(part_of(each, originals) for each in found)):
        # The groups met different conditions. Each then lacks the others', and is modelled so.
        has_one = len(np.unique(person * len(conditions) + rows.condition[given])) == len(people)
        merged, listed = _tested(originals, found, "condition", has_one)
        outer, inner = merged, []
        groups, cells = (listed, [{}]) if has_one else ([{}], listed)
    every = [group | cell for group in groups for cell in cells]
    place = np.zeros(len(conditions), np.int64)
    place[list(used)] = [every.index(part_of(each, originals)) for each in used.values()]
    group, cell = np.divmod(place[rows.condition[given]], len(cells))
    group_of = np.zeros(len(people), np.int64)
    group_of[person] = group

    def total(weights: Floats | None) -> Floats:
        sums = np.bincount(person * len(cells) + cell, weights, len(people) * len(cells))
        return sums.reshape(len(people), len(cells)).astype(float)

    sums, counts = total(outcome.values[given]), total(None)
    weighted, weights = sums, counts
    if (
        rows.person is not None and not outcome.tie
    ):  # Under a tie, it is each match that counts once.
        keys = rows.person[given] * len(cells) + cell
        _, own, repeats = np.unique(keys, return_inverse=True, return_counts=True)
        weighted, weights = total(outcome.values[given] / repeats[own]), total(1 / repeats[own])
    elsewhere = np.setdiff1d(rows.subject, rows.subject[is_its[rows.condition]])
    absent = np.setdiff1d(np.arange(len(dataset.subjects)), np.union1d(people, elsewhere))
    wanted = distinct(part_of(each, possible) for each in itertools.compress(conditions, is_its))
    had = [part_of(each, possible) for each in used.values()]
    varied = {each.name for each in originals}
    layout = Layout(
        [*outer, *inner],
        originals,
        every,
        [dataset.subjects[each] for each in people],
        group_of,
        sums,
        counts,
        weighted / np.where(weights, weights, np.nan),
        [dataset.subjects[each] for each in absent],
        [each for each in wanted if each not in had],
        dataset.unit,
        outcome.tie,
        common=part_of(found[0], (each for each in possible if each.name not in varied)),
    )
    if outcome.tie and rows.match is not None and len(people):
        means, cell = layout.in_all_cells(layout.means), place[rows.condition[given]]
        layout.free = free_directions(outcome.tie, rows.match[given], cell, means)
    return layout
