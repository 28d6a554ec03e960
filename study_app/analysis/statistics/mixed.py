"""A linear mixed model of each participant's condition means, which keeps those who lack some.

Each cell has a fixed mean. Each participant has a random intercept, and one more at each level of
each within-subject term but the highest, which is the residual. With the factors A and B, that is
`y ~ A * B + (1 | who) + (1 | who:A) + (1 | who:B)` in R. A random intercept alone would overstate
the effects within participants.

So the covariance V of someone's cells is a sum of known *kernels* G, each times a variance. The
variances are found by REML, with Fisher scoring. Below, W is the inverse of V over the cells that
someone has, padded with zeros, and C is the covariance of the estimated means. People in one group
who lack the same cells share one W.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize, special

from study_app.analysis.statistics import Floats, Ints, NoFitError
from study_app.analysis.statistics.main_test import MainEffect
from study_app.analysis.statistics.terms import Term, against_first, name_of, over_cells, terms

_MOST_STEPS = 200
# A step multiplies matrices of cells by cells, for each kernel and each pattern of gaps.
_MOST_PATTERNS, _MOST_WORK = 5000, 10**10
_TOO_LARGE = "the design is too large for it, with so many different patterns of gaps"
_TOO_LITTLE = "there is too little data to tell its variances apart"
_NO_ERROR = "the outcome has no random variation within participants"


class MixedFit(NamedTuple):
    means: Floats  # of each cell
    covariance: Floats
    slopes: Floats  # how that covariance changes with each variance that is above 0
    uncertainty: Floats  # the covariance of those variances

    def effects(self, factors: Sequence[str], shape: Sequence[int]) -> list[MainEffect]:
        return [
            self._test(name_of(term, factors), against_first(shape, term))
            for term in terms(len(shape))
        ]

    def estimate(self, weights: Floats) -> tuple[float, float, float]:
        """A weighted sum of the means, its standard error, and Satterthwaite's df."""
        variance = float(weights @ self.covariance @ weights)
        gradient = self.slopes @ weights @ weights
        df = 2 * variance**2 / float(gradient @ self.uncertainty @ gradient)
        return float(weights @ self.means), variance**0.5, df

    def _test(self, name: str, contrasts: Floats) -> MainEffect:
        """The contrasts are turned until they are independent. Their t tests then make one F test."""
        turn = np.linalg.eigh(contrasts @ self.covariance @ contrasts.T).eigenvectors
        sums, errors, dfs = np.array([self.estimate(row) for row in turn.T @ contrasts]).T
        f, q = float(np.square(sums / errors).mean()), len(dfs)
        if np.ptp(dfs) < 1e-8 or dfs.min() <= 2:
            df2 = float(dfs.mean()) if np.ptp(dfs) < 1e-8 else 2.0
        else:
            expected = float((dfs / (dfs - 2)).sum())
            df2 = 2 * expected / (expected - q)
        return MainEffect(name, f, q, df2, float(special.fdtrc(q, df2, f)))


class _Group(NamedTuple):
    """One group's part of the fit at some variances. The derivatives are those of the deviance."""

    deviance: float
    gradient: Floats
    expected: Floats  # second derivatives
    observed: Floats
    means: Floats
    covariance: Floats
    slopes: Floats


def _group(data: Floats, kernels: Floats, variances: Floats) -> _Group:
    v, count = np.tensordot(variances, kernels, 1), data.shape[1]
    masks, which = np.unique(~np.isnan(data), axis=0, return_inverse=True)
    which, y = which.ravel(), np.nan_to_num(data)
    deviance, patterns = 0.0, []
    for index, mask in enumerate(masks):
        padded = np.where(both := np.outer(mask, mask), v, np.eye(count))
        patterns.append((rows := np.flatnonzero(which == index), np.linalg.inv(padded) * both))
        deviance += len(rows) * np.linalg.slogdet(padded).logabsdet
    c = np.linalg.inv(sum(len(rows) * w for rows, w in patterns))
    means = c @ sum(w @ y[rows].sum(axis=0) for rows, w in patterns)

    def traces(left: Floats, right: Floats) -> Floats:
        return np.tensordot(left, right, ([1, 2], [2, 1]))

    k = len(kernels)
    gradient, expected, of_data = np.zeros(k), np.zeros((k, k)), np.zeros((k, k))
    wgw, wgu_sum = np.zeros_like(kernels), np.zeros((k, count))
    for rows, w in patterns:
        u = (y[rows] - means) @ w
        wg, gu = w @ kernels, u @ kernels
        deviance += (u * (y[rows] - means)).sum()
        gradient += len(rows) * np.trace(wg, axis1=1, axis2=2) - (gu * u).sum(axis=(1, 2))
        expected += len(rows) * traces(wg - 2 * w @ c @ wg, wg)
        of_data += np.tensordot(gu @ w, gu, ([1, 2], [1, 2]))
        wgw += len(rows) * wg @ w
        wgu_sum += gu.sum(axis=1) @ w
    expected += traces(cb := c @ wgw, cb)
    return _Group(
        deviance - np.linalg.slogdet(c).logabsdet,
        gradient - np.trace(cb, axis1=1, axis2=2),
        expected,
        2 * (of_data - wgu_sum @ c @ wgu_sum.T) - expected,
        means,
        c,
        cb @ c,
    )


def _kernel(shape: Sequence[int], term: Term) -> Floats:
    """1 where two cells are at the same levels of the term's factors."""
    return over_cells(shape, lambda place, k: np.eye(k) if place in term else np.ones((k, k)))


def _proposal(variances: Floats, parts: list[_Group]) -> tuple[Floats, float]:
    """The next variances, of which none is below 0, and how much better they should be."""
    gradient, information = sum(p.gradient for p in parts), np.sum([p.expected for p in parts], 0)
    if (np.diag(information) <= 1e-9 / variances.sum() ** 2).any():
        raise NoFitError(_TOO_LITTLE)
    scale = np.sqrt(np.diag(information))
    if np.linalg.eigvalsh(scaled := information / np.outer(scale, scale))[0] < 1e-9:
        raise NoFitError(_TOO_LITTLE)
    root = np.linalg.cholesky(scaled)
    target = np.linalg.solve(root, (information @ variances - gradient) / scale)
    proposed = optimize.nnls(root.T, target)[0] / scale
    return proposed, float((proposed - variances) @ information @ (proposed - variances))


def fit_mixed(data: Floats, groups: Ints) -> MixedFit:
    """`data` has an axis for each within-subject factor, and NaN for a gap. No cell may be empty."""
    shape, flat = data.shape[1:], data.reshape(len(data), -1)
    centre, spread = float(np.nanmean(flat)), float(np.nanstd(flat))
    if spread <= 1e-12 * abs(centre):
        raise NoFitError(_NO_ERROR)
    patterns = len(np.unique(np.column_stack([groups, np.isnan(flat)]), axis=0))
    if patterns > min(_MOST_PATTERNS, _MOST_WORK / (2 ** len(shape) * flat.shape[1] ** 3)):
        raise NoFitError(_TOO_LARGE)
    kernels = np.array([_kernel(shape, term) for term in terms(len(shape), 0)])
    members = [groups == each for each in np.unique(groups)]

    def at(variances: Floats) -> list[_Group]:
        return [_group((flat[rows] - centre) / spread, kernels, variances) for rows in members]

    parts = at(variances := np.full(len(kernels), 1 / len(kernels)))
    for _ in range(_MOST_STEPS):
        proposed, gain = _proposal(variances, parts)
        if gain < 1e-12:
            break
        # The residual variance may only near 0, where V has no inverse.
        share = 1 if proposed[-1] > variances[-1] / 100 else 0.9
        bar = sum(part.deviance for part in parts) + 1e-8
        while True:
            parts = at(tried := variances + share * (proposed - variances))
            if sum(part.deviance for part in parts) <= bar or (share := share / 2) < 1e-6:
                break
        if (variances := tried)[-1] < 1e-9:
            raise NoFitError(_NO_ERROR)
    else:
        raise NoFitError(f"its variances had not settled after {_MOST_STEPS} steps")
    used = np.flatnonzero(proposed)
    curvature = np.sum([part.observed for part in parts], 0)[np.ix_(used, used)]
    if not proposed[-1] or np.linalg.eigvalsh(curvature)[0] <= 0:
        raise NoFitError(_TOO_LITTLE)
    return MixedFit(
        centre + spread * np.concatenate([part.means for part in parts]),
        spread**2 * linalg.block_diag(*(part.covariance for part in parts)),
        spread**2 * np.array([linalg.block_diag(*(p.slopes[k] for p in parts)) for k in used]),
        2 * np.linalg.inv(curvature),
    )
