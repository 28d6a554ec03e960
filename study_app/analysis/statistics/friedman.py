"""Friedman's test, corrected for ties."""

import numpy as np
from scipy import special, stats

from drizzle.engine.columns import Floats


def friedman(data: Floats) -> dict[str, float | None]:
    """`data` is participants by levels. The p value is from the chi-squared distribution."""
    n, k = data.shape
    centred = stats.rankdata(data.round(9), axis=1) - (k + 1) / 2
    spread = float(np.square(centred).sum())
    if n < 2 or spread == 0:
        return {"chisq": None, "df": k - 1, "p": None, "kendall_w": None}
    chisq = (k - 1) * float(np.square(centred.sum(axis=0)).sum()) / spread
    p = float(special.chdtrc(k - 1, chisq))
    return {"chisq": chisq, "df": k - 1, "p": p, "kendall_w": chisq / (n * (k - 1))}
