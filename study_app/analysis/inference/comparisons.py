"""Follow-up comparisons between the levels of one factor, by the main test or by one of its checks."""

import itertools
import math
from collections.abc import Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

import msgspec
import numpy as np
from scipy import special

from study_app.analysis.dataset import VariedFactor
from study_app.analysis.inference.layout import Layout, crossed
from study_app.analysis.inference.ties import Said
from study_app.analysis.statistics import Floats, Ints
from study_app.analysis.statistics.gee import GeeFit
from study_app.analysis.statistics.independent import Independent, independent
from study_app.analysis.statistics.main_test import MainEffect, MainFit
from study_app.analysis.statistics.mixed import MixedFit
from study_app.analysis.statistics.paired import Paired, holm, paired, skewed_p, two_way_p
from study_app.design.factors import Condition
from study_app.design.treatment import Level

_MOST_FOR_ALL_PAIRS = 6


class Contrast(msgspec.Struct):
    """Of a model's means. That of a GEE is a log odds ratio, whose `t` is a z with no df."""

    difference: float
    ci95_half: float | None = None
    t: float | None = None
    df: float | None = None
    p: float | None = None
    p_holm: float | None = None
    size: float | None = None  # of the main test's: Cohen's dz within participants, or d between


TestT = TypeVar("TestT", Contrast, Paired | Independent, covariant=True)


class Comparison(msgspec.Struct, Generic[TestT]):
    """`level` minus `reference`, where the other factors are `at` these levels."""

    level: Level
    reference: Level
    at: Condition
    test: TestT


class Tester(Protocol[TestT]):
    def test(self, these: Ints, those: Ints, between: bool) -> TestT:
        """The mean of some cells against that of others."""


def _weights(cells: int, these: Ints, those: Ints) -> Floats:
    weights = np.zeros(cells)
    weights[these], weights[those] = 1 / len(these), -1 / len(those)
    return weights


def _contrast(
    fit: MainFit | MixedFit | GeeFit, cells: int, these: Ints, those: Ints, most_df: float = np.inf
) -> Contrast:
    difference, error, df = fit.estimate(_weights(cells, these, those))
    if error < 1e-12:
        return Contrast(difference)
    df = df and min(df, most_df)
    t, freedom = difference / error, df or np.inf
    half = float(special.stdtrit(freedom, 0.975)) * error
    return Contrast(difference, half, t, df, float(2 * special.stdtr(freedom, -abs(t))))


class Main(NamedTuple):
    """Contrasts from the main test's model, which has everyone.

    Holm's correction reads a p far out in the tail, where Welch's df are too many for a small group.
    So a contrast between groups that `is_one_of_many` has no more df than its smallest group.

    A contrast between groups is adjusted for any covariates. Its `size` is still in units of the
    outcome's own spread, so that it can be compared with other studies'.
    """

    fit: MainFit
    layout: Layout
    is_one_of_many: bool = False

    @property
    def for_follow_ups(self) -> "Main":
        return self._replace(is_one_of_many=len(self.layout.conditions) > 2)

    def mean(self, cells: Ints, between: bool = False) -> float:
        """One that is to be compared `between` groups is adjusted for any covariates."""
        fit = self.fit.adjusted if between and self.fit.adjusted else self.fit
        return float(fit.means[cells].mean())

    def test(self, these: Ints, those: Ints, between: bool) -> Contrast:
        first, second = self._own_means(these), self._own_means(those)
        parts = first + second if between else list(map(np.subtract, first, second))
        parts = [each[~np.isnan(each)] for each in parts]
        sizes = [len(each) for each in parts]
        is_capped = between and self.is_one_of_many
        most_df = max(min(sizes) - 1, 1) * len(first) if is_capped else np.inf
        found = _contrast(self.fit, len(self.layout.conditions), these, those, most_df)
        if min(sizes) < 2:
            return found
        if found.t is not None:
            spread = sum(each.var() * len(each) for each in parts) / (sum(sizes) - len(sizes))
            found.size = found.difference / math.sqrt(spread) if spread > 0 else None
            if self.layout.is_contest:
                weights = _weights(len(self.layout.conditions), these, those)
                found.p = max(found.p or 0, two_way_p(self.layout.means, weights[None]))
                if self.layout.tie and self.layout.tie.seats > 2:
                    # One seat's share of three is skewed, and Holm reads a p far out in the tail.
                    found.p = max(found.p, skewed_p(parts[0]))
        elif round(found.difference, 9):
            # All differ by the same amount. The p is the share of the ways to deal their values
            # out to the two levels in which that is so.
            chosen = sum(sizes[: len(first)])
            found.p = 2 / (math.comb(sum(sizes), chosen) if between else 1 << sum(sizes))
            if (tie := self.layout.tie) and tie.total is not None and not between:
                # One seat of three loses two fair matches in three.
                found.p = min(2 * (1 - 1 / tie.seats) ** sum(sizes), 1)
        return found

    def effect(self, contrasts: Floats) -> MainEffect:
        """The main test of these contrasts, each of which is a row over all cells."""
        found = self.fit.effect(contrasts)
        if self.layout.is_contest and found.p is not None:
            found.p = max(found.p, two_way_p(self.layout.means, contrasts))
        return found

    def _own_means(self, cells: Ints) -> list[Floats]:
        """For each group that these cells are of, its members' means over them."""
        layout = self.layout
        groups, within = np.divmod(cells, layout.means.shape[1])
        means = layout.means[:, within[groups == groups[0]]].mean(axis=1)
        return [means[layout.groups == each] for each in dict.fromkeys(groups)]


class Observed(NamedTuple):
    """A check: plain tests of the participants who have every cell of their group."""

    data: Floats
    groups: Ints

    def values(self, cells: Ints) -> Floats:
        """Each participant's mean over these cells, if they are in their group."""
        groups, within = np.divmod(cells, self.data.shape[1])
        return np.asarray(
            self.data[np.isin(self.groups, groups)][:, np.unique(within)].mean(axis=1)
        )

    def test(self, these: Ints, those: Ints, between: bool) -> Paired | Independent:
        pair = self.values(these), self.values(those)
        return independent(*pair) if between else paired(pair[0] - pair[1])


class Modelled(NamedTuple):
    """A check: contrasts of a mixed model or a GEE."""

    fit: MixedFit | GeeFit
    cells: int

    def test(self, these: Ints, those: Ints, between: bool) -> Contrast:
        return _contrast(self.fit, self.cells, these, those)


def compare(
    layout: Layout,
    source: Tester[TestT],
    factor: VariedFactor,
    level: Level,
    reference: Level,
    at: Condition,
) -> Comparison[TestT]:
    these, those = (layout.cells_at(at | {factor.name: each}) for each in (level, reference))
    return Comparison(level, reference, at, source.test(these, those, factor.between))


def family(
    layout: Layout,
    source: Tester[TestT],
    factor: VariedFactor,
    said: Said,
    apart: Sequence[VariedFactor] | None = None,
) -> list[Comparison[TestT]]:
    """Each level against the first, with Holm's correction. Named groups have no natural first, so
    a few of them are compared in all pairs.

    That is done at each combination of the factors `apart`, by default all the others. The rest are
    averaged over. A comparison is left out if a tie makes it one that has been `said`.
    """
    apart = [each for each in layout.factors if each is not factor] if apart is None else apart
    pairs = list(itertools.combinations(factor.levels, 2))
    if not factor.between or factor.is_numeric or len(factor.levels) > _MOST_FOR_ALL_PAIRS:
        pairs = pairs[: len(factor.levels) - 1]

    def is_new(at: Condition, *levels: Level) -> bool:
        cells = (layout.cells_at(at | {factor.name: each}) for each in levels)
        return layout.free is None or said.is_new(_weights(len(layout.conditions), *cells)[None])

    found = [
        compare(layout, source, factor, level, reference, at)
        for at in crossed(apart)
        for reference, level in pairs
        if is_new(at, level, reference)
    ]
    if not (tests := [each.test for each in found]):
        return found
    for corrected in (name for name in tests[0].__struct_fields__ if name.endswith("_holm")):
        raw = [getattr(each, corrected.removesuffix("_holm")) for each in tests]
        for test, p in zip(tests, holm(raw), strict=True):
            setattr(test, corrected, p)
    return found
