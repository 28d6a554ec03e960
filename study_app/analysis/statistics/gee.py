"""Logistic GEE for yes/no answers, with independence as the working correlation.

With a parameter for each cell the fit has a closed form: each cell's log odds over all its answers.
Their robust covariance comes from how far each participant pulls each of them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from scipy import special

from study_app.analysis.statistics import Floats, NoFitError
from study_app.analysis.statistics.terms import against_first, name_of, terms


class WaldEffect(msgspec.Struct):
    effect: str
    df: int
    chi2: float | None = None
    p: float | None = None
    p_small_sample: float | None = None  # of the same statistic as Hotelling's T², by F


class GeeFit(NamedTuple):
    log_odds: Floats
    pulls: Floats  # participants by cells
    df: int  # participants less groups

    def effects(self, factors: Sequence[str], shape: Sequence[int]) -> list[WaldEffect]:
        return [
            self._test(name_of(term, factors), against_first(shape, term))
            for term in terms(len(shape))
        ]

    def estimate(self, weights: Floats) -> tuple[float, float, None]:
        """A weighted sum of the log odds, and its robust standard error. It has no df."""
        return float(weights @ self.log_odds), float(np.linalg.norm(self.pulls @ weights)), None

    def _test(self, name: str, contrasts: Floats) -> WaldEffect:
        pulls, q, df = self.pulls @ contrasts.T, len(contrasts), self.df
        if q > df or np.linalg.matrix_rank(pulls, tol=1e-9) < q:
            return WaldEffect(name, q)
        found = contrasts @ self.log_odds
        chi2 = float(found @ np.linalg.solve(pulls.T @ pulls, found))
        f = chi2 / len(pulls) * (df - q + 1) / q
        p_small = float(special.fdtrc(q, df - q + 1, f))
        return WaldEffect(name, q, chi2, float(special.chdtrc(q, chi2)), p_small)


def fit_gee(yes: Floats, asked: Floats, groups: int = 1) -> GeeFit:
    """Both arrays count answers, by participant and cell. No cell may be empty."""
    totals = asked.sum(axis=0)
    shares = yes.sum(axis=0) / totals
    if unanimous := int(((shares == 0) | (shares == 1)).sum()):
        where = "one condition" if unanimous == 1 else f"{unanimous} conditions"
        raise NoFitError(f"the outcome was always the same in {where}, whose log odds are infinite")
    pulls = (yes - asked * shares) / (totals * shares * (1 - shares))
    return GeeFit(special.logit(shares), pulls, len(yes) - groups)


def share_interval(yes: Floats, asked: Floats) -> tuple[float, float, float]:
    """One cell's share of yes: its standard error, and Wilson's 95% interval.

    One person's answers resemble each other, so they count for as many independent answers as would
    give the same standard error. Where all agree, each person counts once.
    """
    share = float(yes.sum() / asked.sum())
    error = float(np.linalg.norm(yes - asked * share) / asked.sum())
    worth = share * (1 - share) / error**2 if error > 1e-12 else int(np.count_nonzero(asked))
    z2 = float(special.ndtri(0.975)) ** 2 / min(worth, float(asked.sum()))
    half = (z2 * share * (1 - share) + z2**2 / 4) ** 0.5
    return (
        error,
        max((share + z2 / 2 - half) / (1 + z2), 0),
        min((share + z2 / 2 + half) / (1 + z2), 1),
    )
