"""Differences between two conditions, and Holm's correction."""

import math
from collections.abc import Sequence

import msgspec
import numpy as np
from scipy import special, stats

from study_app.analysis.statistics import Floats

EXACT_UP_TO = 500  # differences; beyond that the normal approximation is as good


class Paired(msgspec.Struct, kw_only=True):
    n: int
    difference: float
    ci95_half: float | None = None
    dz: float | None = None
    t: float | None = None
    p_paired_t: float | None = None
    V: float = 0
    rank_biserial: float | None = None
    p_exact: float = 1
    p_paired_t_holm: float | None = None
    p_exact_holm: float | None = None


def t_half_width(sd: float, n: int) -> float:
    """Of a 95% interval for a mean."""
    return float(special.stdtrit(n - 1, 0.975)) * sd / math.sqrt(n)


def paired(differences: Floats) -> Paired:
    """The paired t test, and Wilcoxon's signed-rank test with zeros dropped."""
    # Rounded, so that averages which are equal but for their last bits tie.
    differences, n = differences.round(9), len(differences)
    result = Paired(n=n, difference=float(differences.mean()))
    if n > 1 and np.ptp(differences) > 0:
        sd = float(differences.std(ddof=1))
        result.ci95_half, result.dz = t_half_width(sd, n), result.difference / sd
        result.t = result.dz * math.sqrt(n)
        result.p_paired_t = float(2 * special.stdtr(n - 1, -abs(result.t)))
    if len(moved := differences[differences != 0]):
        ranks = stats.rankdata(abs(moved))
        result.V = float(ranks[moved > 0].sum())
        result.rank_biserial = 2 * result.V / float(ranks.sum()) - 1
        result.p_exact = _signed_rank_p(ranks, result.V)
    return result


def _signed_rank_p(ranks: Floats, v: float) -> float:
    """Over all sign flips of the ranks as they are. SciPy's exact method ignores ties."""
    smaller = min(v, float(ranks.sum()) - v)
    if len(ranks) > EXACT_UP_TO:
        z = (smaller + 0.5 - ranks.sum() / 2) / math.sqrt(np.square(ranks).sum() / 4)
        return min(float(2 * special.ndtr(z)), 1)
    chances = np.zeros(round(2 * smaller) + 1)  # of each sum, in half ranks
    chances[0] = 1
    for step in (2 * ranks).round().astype(int):
        chances[step:] += chances[: max(len(chances) - step, 0)].copy()
        chances /= 2
    return min(float(2 * chances.sum()), 1)


def holm(family: Sequence[float | None]) -> list[float | None]:
    """A test that could not be made still counts towards the family's size."""
    adjusted: list[float | None] = [None] * len(family)
    highest = 0.0
    for rank, (p, index) in enumerate(
        sorted((p, i) for i, p in enumerate(family) if p is not None)
    ):
        adjusted[index] = highest = max(highest, min(p * (len(family) - rank), 1))
    return adjusted


def two_way_p(data: Floats, contrasts: Floats) -> float:
    """The exact binomial p, if each row's contrasts fall one of just two opposite ways, and else 0.

    One match each is such a case, if it is won or lost. A t test of that is too coarse: of 16 fair
    matches, it takes 12 wins for an effect, and 12 wins or 12 losses come in 7.7% of studies.
    """
    lowest = np.nanmin(data, axis=0)
    matters = (np.nanmax(data, axis=0) > lowest) & contrasts.any(axis=0)
    found = np.where(matters, data, lowest) @ contrasts.T
    ways, counts = np.unique(found[~np.isnan(found[:, 0])].round(9), axis=0, return_counts=True)
    if len(ways) != 2:
        return 0
    first, second = np.linalg.norm(ways, axis=1)
    if not first * second or ways[0] @ ways[1] > -first * second * (1 - 1e-6):
        return 0
    chance = second / (first + second)  # of the first way, at which the mean is 0
    tails = stats.binom.cdf(counts, counts.sum(), [chance, 1 - chance])
    return min(2 * float(np.min(tails)), 1)


def skewness(values: Floats) -> float:
    """It is 0 where it cannot be told."""
    if (n := len(values)) < 3 or np.ptp(values) <= 1e-12 * abs(values).max():
        return 0
    cubes = ((values - values.mean()) ** 3).sum()
    return float(cubes / values.std(ddof=1) ** 3 * n / ((n - 1) * (n - 2)))


def unskewed(t: float, skew: float) -> float:
    """Hall's transformation, which takes out of `t` the effect of its estimate's skewness."""
    return t + skew * t**2 / 3 + skew**2 * t**3 / 27 + skew / 6


def skewed_p(differences: Floats) -> float:
    """The p of a t test after Hall's transformation."""
    if (n := len(differences)) < 3 or not np.ptp(differences):
        return 0
    t = differences.mean() / differences.std(ddof=1) * math.sqrt(n)
    return float(2 * special.stdtr(n - 1, -abs(unskewed(t, skewness(differences) / math.sqrt(n)))))
