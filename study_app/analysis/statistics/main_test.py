"""The main test of every design: Brunner's ANOVA-type statistic, and contrasts from the same model.

Each cell's mean is that of whoever has the cell. The means' covariance V comes from the
participants' own residuals, group by group, so nothing is assumed of sphericity or of equal spreads.
For the means m and an effect's projection T,

    F = m'Tm / tr(TV)        df1 = tr(TV)² / tr(TVTV)

and df2 is Welch's degrees of freedom over the groups, times those of the effect's part within
participants. For one group without gaps this is the Greenhouse-Geisser test, and a contrast is the
paired t test.

Three guards keep the level where a few people decide an estimate:

- A small group can look steady by chance, as when all five say yes. So the error is never less than
  it would be if the groups' spreads were pooled. With equal groups the two are the same.
- So can a cell that few people have. What its gaps add to the error is worked out from no less than
  the pooled spread of its group's cells.
- Such a cell brings its own few degrees of freedom, by its share of the error.

Those who come back for a later visit may be the better players. So where there are gaps, a cell of a
later visit is the same cell of the visit before, plus the mean change in those who have both. All
of the above then goes for these *steps*, of which the means are sums.

Covariates adjust whatever compares groups, and so also an interaction with the groups. That is the
same test of the adjusted values, with the slopes' error added and their degrees of freedom taken
off. Everything else is tested as it would be without covariates.

`report/r/main_test.R` has the same test in R.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from scipy import linalg, special

from study_app.analysis.statistics import Bools, Floats, Ints
from study_app.analysis.statistics.covariates import regress
from study_app.analysis.statistics.terms import name_of, orthonormal, terms


class MainEffect(msgspec.Struct):
    effect: str
    F: float | None = None
    df1: float | None = None
    df2: float | None = None
    p: float | None = None


class _Group(NamedTuple):
    present: Bools  # by participant and step
    means: Floats  # of the cells
    covariance: Floats  # of the steps' means
    df_kept: Floats  # by step, the share of its degrees of freedom that any covariates leave

    def df(self, shares: Floats) -> float:
        """One less than the number of people whom an error rests on, if each cell has this share
        in it. Without gaps, that is everyone."""
        own = self.present @ (shares / self.present.sum(axis=0))
        return float(own.sum() ** 2 / np.square(own).sum() - 1) if own.any() else 1


class _Error(NamedTuple):
    parts: Floats  # for each group, the covariance of its contrasts
    pooling: float  # by which their sum is raised, to no less than the pooled one
    df: float


class MainFit(NamedTuple):
    groups: list[_Group]
    negligible: float  # what rounding leaves of a variance that is really 0
    sums: Floats  # by cell, the steps that add up to it. Without visits, each cell is one step.
    adjusted: "MainFit | None" = None  # for covariates. All comparisons of groups are passed to it.
    slopes: Floats | None = None  # if this is that fit, the covariance that they add to the means

    @property
    def means(self) -> Floats:
        return np.concatenate([each.means for each in self.groups])

    def fit_for(self, weights: Floats) -> "MainFit":
        """The fit that tests these contrasts, each of which is a row over all cells."""
        by_group = weights.reshape(-1, len(self.groups), len(self.sums))
        compares_groups = abs(by_group.sum(axis=1)).max() <= 1e-9 * abs(weights).max()
        return self.adjusted if self.adjusted and compares_groups else self

    def effects(
        self, factors: Sequence[str], shape: Sequence[int], between: int
    ) -> list[MainEffect]:
        """The first `between` of the factors are between subjects."""
        found = []
        for term in terms(len(shape)):
            among = orthonormal(shape[:between], term)
            within = orthonormal(shape[between:], tuple(place - between for place in term))
            found.append(self._test(name_of(term, factors), among, within))
        return found

    def estimate(self, weights: Floats) -> tuple[float, float, float | None]:
        """A weighted sum of the means, its standard error, and its df. The groups in it must weigh
        the same."""
        if self.adjusted and self.fit_for(weights) is self.adjusted:
            return self.adjusted.estimate(weights)
        rows = weights.reshape(len(self.groups), 1, -1)
        error = self._error(
            [(g, row) for g, row in zip(self.groups, rows, strict=True) if row.any()]
        )
        value = float(weights @ self.means)
        if error is None:
            return value, 0, None
        added = 0 if self.slopes is None else weights @ self.slopes @ weights
        return value, math.sqrt(error.parts.sum() * error.pooling + added), error.df

    def effect(self, contrasts: Floats) -> MainEffect:
        """Of several contrasts together, each of which is a row over all cells."""
        return self._test("", *split(contrasts.reshape(len(contrasts), len(self.groups), -1)))

    def _test(self, name: str, among: Floats, within: Floats) -> MainEffect:
        if self.adjusted and self.fit_for(np.kron(among, within).astype(float)) is self.adjusted:
            return self.adjusted._test(name, among, within)
        used = np.asarray(among.any(axis=0))
        error = self._error([(each, within) for each in itertools.compress(self.groups, used)])
        if error is None:
            return MainEffect(name)
        found = among @ self.means.reshape(len(self.groups), -1) @ within.T
        size = float(np.square(found).sum())
        projection, parts = among[:, used].T @ among[:, used], error.parts
        trace = float(np.diag(projection) @ np.trace(parts, axis1=1, axis2=2))
        products = np.tensordot(parts, parts, ([1, 2], [1, 2]))
        f = (size if size > self.negligible else 0) / (trace * error.pooling)
        df1 = trace**2 / float((np.square(projection) * products).sum())
        if self.slopes is not None:
            contrasts = np.kron(among, within)
            whole = contrasts @ self.slopes @ contrasts.T / error.pooling
            for column, part in zip(among.T[used], parts, strict=True):
                whole += np.kron(np.outer(column, column), part)
            f *= trace / float(np.trace(whole))
            df1 = float(np.trace(whole) ** 2 / np.square(whole).sum())
        df2 = error.df * float(np.trace(parts.sum(axis=0)) ** 2 / products.sum())
        return MainEffect(name, f, df1, df2, float(special.fdtrc(df1, df2, f)))

    def _error(self, contrasts: Sequence[tuple[_Group, Floats]]) -> _Error | None:
        """Of each group's contrasts among its cells. None if they are the same for everyone."""
        contrasts = [(group, rows @ self.sums) for group, rows in contrasts]
        parts = np.array([rows @ group.covariance @ rows.T for group, rows in contrasts])
        shares = parts.trace(axis1=1, axis2=2)
        by_cell = np.array(
            [(rows**2).sum(axis=0) * g.covariance.diagonal() for g, rows in contrasts]
        )
        if (total := shares.sum()) <= max(self.negligible, 1e-12 * by_cell.sum()):
            return None
        steps = by_cell.any(axis=0)
        dfs = [
            g.df(own) * g.df_kept[steps].min()
            for (g, _), own in zip(contrasts, by_cell, strict=True)
        ]
        people = np.array([len(group.present) for group, _ in contrasts])
        pooled = (shares * people) @ (people - 1) / (people - 1).sum() * (1 / people).sum()
        df = total**2 / (np.square(shares) / dfs).sum()
        return _Error(parts, max(float(pooled / total), 1), float(df))


def split(contrasts: Floats) -> tuple[Floats, Floats]:
    """Orthonormal contrasts among the groups and within them, whose products say the same as these,
    which are by contrast, group and cell."""

    def basis(rows: Floats) -> Floats:
        rows = rows.reshape(-1, rows.shape[2])
        return np.asarray(linalg.orth(rows.T, 1e-9).T * rows.any(axis=0))

    return basis(contrasts.swapaxes(1, 2)), basis(contrasts)


def steps_of(data: Floats, earlier: Ints | None) -> tuple[Floats, Floats]:
    """Each participant's steps, and for each cell the steps that add up to it."""
    steps, sums = data.copy(), np.eye(data.shape[1])
    if earlier is not None:
        for cell in np.flatnonzero(earlier >= 0):
            sums[cell] += sums[earlier[cell]]
            steps[:, cell] -= data[:, earlier[cell]]
    return steps, sums


def _group(steps: Floats, sums: Floats, df_kept: Floats) -> _Group:
    present = ~np.isnan(steps)
    having = present.sum(axis=0)
    means = np.nanmean(steps, axis=0)
    pulls = np.nan_to_num(steps - means) / np.sqrt(having * (having - 1.0))
    covariance = pulls.T @ pulls
    spreads = np.diag(covariance) * having
    # Changes are pooled with changes, and levels with levels.
    kind = (sums.sum(axis=1) > 1).astype(int)
    pooled = np.bincount(kind, spreads * (having - 1)) / np.bincount(kind, having - 1)
    lacking = (pooled[kind] - spreads).clip(0)
    covariance += np.diag(lacking * (1 / having - 1 / len(steps)))
    return _Group(present, sums @ means, covariance, df_kept)


def fit_main(
    data: Floats, groups: Ints, earlier: Ints | None = None, covariates: Floats | None = None
) -> MainFit | None:
    """`data` has a column for each cell of a group, and NaN for a gap. It gives None unless at least
    two people have each cell. `earlier` has each cell's place in the visit before, or -1.
    `covariates` are the columns that `inference.adjustment` chose."""
    steps, sums = steps_of(data, earlier)
    members = [groups == each for each in range(int(groups.max()) + 1)]
    if any((~np.isnan(steps[each])).sum(axis=0).min() < 2 for each in members):
        return None
    negligible = 1e-24 * float(np.nanmean(np.square(data)))
    fit = MainFit(
        [_group(steps[each], sums, np.ones(len(sums))) for each in members], negligible, sums
    )
    if covariates is None:
        return fit
    found, to_cells = regress(steps, groups, covariates), np.kron(np.eye(len(members)), sums)
    adjusted = fit._replace(
        groups=[
            _group(found.values[each], sums, kept)
            for each, kept in zip(members, found.df_kept, strict=True)
        ],
        slopes=to_cells @ found.covariance @ to_cells.T,
    )
    return fit._replace(adjusted=adjusted)
