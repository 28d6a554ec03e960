"""Partial eta squared and its interval, from an F test."""

import math

from scipy import optimize, special, stats

_HUGE = 1e6  # Past this noncentrality, the numerator of F is as good as known.


def partial_eta_squared(f: float, df1: float, df2: float) -> tuple[float, float, float]:
    """With the ends of its 95% interval, which come from the noncentral F distribution."""

    def end(chance: float) -> float:
        def excess(noncentrality: float) -> float:
            below = float(stats.ncf.cdf(f, df1, df2, noncentrality))  # NaN, far out in a tail
            return (noncentrality < f * df1 if math.isnan(below) else below) - chance

        if float(special.fdtr(df1, df2, f)) <= chance:
            return 0
        if f * df1 > _HUGE:
            found = f * df1 * float(special.chdtri(df2, chance)) / df2
        else:
            found = optimize.brentq(excess, 1e-12, 50 + 20 * f * df1)
        return found / (found + df2)

    return f * df1 / (f * df1 + df2), end(0.975), end(0.025)
