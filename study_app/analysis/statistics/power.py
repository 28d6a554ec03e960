"""How many participants a test needs."""

import bisect

from scipy import stats

MOST = 100_000


def power_of(n: int, f_squared: float, df: int, alpha: float) -> float:
    """Of a within-participant F test, given sphericity. With one degree of freedom it is the
    two-sided paired t test, and `f_squared` is the square of Cohen's dz."""
    df2 = df * (n - 1)
    return float(stats.ncf.sf(stats.f.isf(alpha, df, df2), df, df2, f_squared * df * n))


def participants_needed(f_squared: float, df: int, alpha: float, power: float) -> int | None:
    counts = range(2, MOST + 1)
    place = bisect.bisect(
        counts, False, key=lambda n: not power_of(n, f_squared, df, alpha) < power
    )
    return counts[place] if place < len(counts) else None
