"""Follow-up comparisons between the levels of one factor, from the data or from a fitted model."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from scipy import special

from study_app.analysis.dataset import VariedFactor
from study_app.analysis.layout import Layout, crossed
from study_app.analysis.statistics import Floats, Ints
from study_app.analysis.statistics.gee import GeeFit
from study_app.analysis.statistics.independent import Independent, independent
from study_app.analysis.statistics.mixed import MixedFit
from study_app.analysis.statistics.paired import Paired, holm, paired
from study_app.design.factors import Condition
from study_app.design.treatment import Level

_MOST_FOR_ALL_PAIRS = 6


class Contrast(msgspec.Struct):
    """Of a model's means. For yes/no answers it is a log odds ratio, whose `t` is a z with no df."""

    difference: float
    ci95_half: float | None = None
    t: float | None = None
    df: float | None = None
    p: float | None = None
    p_holm: float | None = None


Test = Paired | Independent | Contrast


class Comparison(msgspec.Struct):
    """`level` minus `reference`, where the other factors are `at` these levels."""

    level: Level
    reference: Level
    at: Condition
    test: Test


class Observed(NamedTuple):
    """The participants who have every cell of their group."""

    data: Floats
    groups: Ints

    def values(self, cells: Ints) -> Floats:
        """Each participant's mean over these cells, if they are in their group."""
        groups, within = np.divmod(cells, self.data.shape[1])
        return np.asarray(
            self.data[np.isin(self.groups, groups)][:, np.unique(within)].mean(axis=1)
        )

    def mean(self, cells: Ints) -> float:
        return float(self.values(cells).mean())

    def test(self, these: Ints, those: Ints, between: bool) -> Test:
        pair = self.values(these), self.values(those)
        return independent(*pair) if between else paired(pair[0] - pair[1])


class Modelled(NamedTuple):
    fit: MixedFit | GeeFit
    means: Floats  # of each cell

    def mean(self, cells: Ints) -> float:
        return float(self.means[cells].mean())

    def test(self, these: Ints, those: Ints, between: bool) -> Test:
        weights = np.zeros(len(self.means))
        weights[these], weights[those] = 1 / len(these), -1 / len(those)
        difference, error, df = self.fit.estimate(weights)
        if error < 1e-12:
            return Contrast(difference)
        t, freedom = difference / error, df or np.inf
        half = float(special.stdtrit(freedom, 0.975)) * error
        return Contrast(difference, half, t, df, float(2 * special.stdtr(freedom, -abs(t))))


Source = Observed | Modelled


def compare(
    layout: Layout,
    source: Source,
    factor: VariedFactor,
    level: Level,
    reference: Level,
    at: Condition,
) -> Comparison:
    these, those = (layout.cells_at(at | {factor.name: each}) for each in (level, reference))
    return Comparison(level, reference, at, source.test(these, those, factor.between))


def family(
    layout: Layout,
    source: Source,
    factor: VariedFactor,
    apart: Sequence[VariedFactor] | None = None,
) -> list[Comparison]:
    """Each level against the first, with Holm's correction. Named groups have no natural first, so
    a few of them are compared in all pairs.

    That is done at each combination of the factors `apart`, by default all the others. The rest are
    averaged over.
    """
    apart = [each for each in layout.factors if each is not factor] if apart is None else apart
    pairs = list(itertools.combinations(factor.levels, 2))
    if not factor.between or factor.is_numeric or len(factor.levels) > _MOST_FOR_ALL_PAIRS:
        pairs = pairs[: len(factor.levels) - 1]
    found = [
        compare(layout, source, factor, level, reference, at)
        for at in crossed(apart)
        for reference, level in pairs
    ]
    tests = [each.test for each in found]
    for corrected in (name for name in tests[0].__struct_fields__ if name.endswith("_holm")):
        raw = [getattr(each, corrected.removesuffix("_holm")) for each in tests]
        for test, p in zip(tests, holm(raw), strict=True):
            setattr(test, corrected, p)
    return found


class ReportedTest(NamedTuple):
    """The one test of a comparison that is reported. Its size has the sign of what it found."""

    symbol: str
    statistic: float | None
    df: float | None
    p: float | None
    p_holm: float | None
    size_symbol: str
    size: float | None


def reading(test: Test, by_rank: bool) -> ReportedTest:
    """Ratings are tested by their ranks, and so are differences that are the same for everyone."""
    if isinstance(test, Contrast):
        symbol = "z" if test.df is None else "t"
        return ReportedTest(symbol, test.t, test.df, test.p, test.p_holm, "", test.difference)
    if isinstance(test, Paired):
        if by_rank or test.t is None:
            return ReportedTest(
                "V", test.V, None, test.p_exact, test.p_exact_holm, "r", test.rank_biserial
            )
        return ReportedTest(
            "t", test.t, test.n - 1, test.p_paired_t, test.p_paired_t_holm, "dz", test.dz
        )
    if by_rank:
        p, corrected = test.p_mann_whitney, test.p_mann_whitney_holm
        return ReportedTest("U", test.U, None, p, corrected, "r", test.rank_biserial)
    return ReportedTest("t", test.t, test.df, test.p_welch, test.p_welch_holm, "d", test.d)
