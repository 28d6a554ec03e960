"""Checks a test against a margin where the values are skewed, as scores often are.

One level then has a longer tail than the other, and a sample that misses the tail has both too small a
difference and too small an error. Such a sample's differences do not look skewed, so Hall's correction
by their own skewness is too weak. But the values still do, and so the worse of the two is taken.
"""

import math

import numpy as np
from scipy import special

from study_app.analysis.inference.hypotheses.cells import Located
from study_app.analysis.statistics.paired import skewness, unskewed

_SKEWED = 0.5  # With less, the t test's level is off by about a point at most.


def p_of(place: Located, t: float, df: float, side: int) -> float | None:
    """One-sided. It is None if the values are not skewed, or are yes or no, which has its own guard."""
    layout = place.found.layout
    if place.found.outcome.answers:
        return None
    variance, third, standardised = 0.0, 0.0, []
    for group, row in enumerate(place.weights.reshape(len(place.used), -1)):
        own, row = layout.means[layout.groups == group][:, row != 0], row[row != 0]
        if not len(row) or len(own := own[~np.isnan(own).any(axis=1)]) < 2:
            continue
        contrast = own @ row
        variance += (share := contrast.var(ddof=1) / len(own))
        third += skewness(contrast) * share**1.5 / math.sqrt(len(own))
        levels = (own[:, cells].mean(axis=1) for cells in (row < 0, row > 0) if cells.any())
        standardised += [(x - x.mean()) / x.std() for x in levels if np.ptp(x.round(9))]
    if not variance or not standardised:
        return None
    root = math.sqrt(place.sizes.min())
    worst = max(-side * third / variance**1.5 * root, abs(skewness(np.concatenate(standardised))))
    return float(special.stdtr(df, -unskewed(side * t, -worst / root))) if worst > _SKEWED else None
