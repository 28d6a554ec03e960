"""Differences between two groups of people."""

import math

import msgspec
import numpy as np
from scipy import special, stats

from study_app.analysis.statistics import Floats


class Independent(msgspec.Struct, kw_only=True):
    n: int
    difference: float
    ci95_half: float | None = None
    d: float | None = None  # Cohen's, with the pooled standard deviation
    t: float | None = None
    df: float | None = None
    p_welch: float | None = None
    U: float = 0
    rank_biserial: float | None = None
    p_mann_whitney: float = 1
    p_welch_holm: float | None = None
    p_mann_whitney_holm: float | None = None


def independent(these: Floats, those: Floats) -> Independent:
    """Welch's t test, and Mann and Whitney's by the normal approximation, corrected for ties."""
    these, those = these.round(9), those.round(9)  # so that equal averages tie
    sizes = np.array([len(these), len(those)])
    result = Independent(n=int(sizes.sum()), difference=float(these.mean() - those.mean()))
    if sizes.min() > 1 and np.ptp(these) + np.ptp(those) > 0:
        variances = np.array([these.var(ddof=1), those.var(ddof=1)])
        error = math.sqrt((variances / sizes).sum())
        result.df = df = error**4 / float((np.square(variances / sizes) / (sizes - 1)).sum())
        result.t = result.difference / error
        result.p_welch = float(2 * special.stdtr(df, -abs(result.t)))
        result.ci95_half = float(special.stdtrit(df, 0.975)) * error
        result.d = result.difference / math.sqrt(variances @ (sizes - 1) / (result.n - 2))
    result.U = float(sizes.prod()) / 2
    if np.ptp(np.concatenate([these, those])) > 0:
        test = stats.mannwhitneyu(these, those, method="asymptotic")
        result.U, result.p_mann_whitney = float(test.statistic), float(test.pvalue)
        result.rank_biserial = 2 * result.U / float(sizes.prod()) - 1
    return result
