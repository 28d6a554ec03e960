"""Takes covariates out of the values that groups are compared by.

Each cell has slopes of its own, which all groups share. They are fitted within the groups, so a real
difference between groups cannot pass for a slope. Without gaps, any contrast of the adjusted means is
that of `lm(y ~ group + covariates)`, where y is each person's own contrast or mean over the cells.

Whoever lacks a covariate is given their own group's mean of it. The mean of all groups would leave a
part of the groups' difference in the covariate unadjusted.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from study_app.analysis.statistics import Floats, Ints

_ROUNDING = 1e-8  # in standard deviations


class Regressed(NamedTuple):
    values: Floats  # by participant and cell: their group's adjusted mean, plus their residual
    covariance: Floats  # that the slopes' own errors add to the means, by group and cell
    df_kept: Floats  # by group and cell, the share of its degrees of freedom that the slopes leave


def _group_means(values: Floats, groups: Ints) -> Floats:
    members, known = 1.0 * (groups == np.arange(groups.max() + 1)[:, None]), ~np.isnan(values)
    return np.asarray(members @ np.where(known, values, 0) / (members @ known))


def filled(covariates: Floats, groups: Ints) -> Floats:
    """Without NaN, and in standard deviations from the mean of everyone."""
    whole = np.where(np.isnan(covariates), _group_means(covariates, groups)[groups], covariates)
    spread = whole.std(axis=0)
    varies = spread > 1e-12 * abs(whole).max(axis=0)
    return np.asarray((whole - whole.mean(axis=0)) / np.where(varies, spread, np.inf))


def ranks(covariates: Floats, groups: Ints) -> tuple[int, int]:
    """In how many ways they vary over everyone, and within the groups. They must be `filled`."""
    centres = covariates.mean(axis=0), _group_means(covariates, groups)[groups]
    overall, within = (int(np.linalg.matrix_rank(covariates - x, _ROUNDING)) for x in centres)
    return overall, within


def _kept_by_group(groups: Ints, leverages: Floats, overall: float) -> Floats:
    """The share of each group's degrees of freedom that the slopes leave. They follow a group whose
    covariates vary more, which then looks steadier than it is. Equal groups' spreads are only added up,
    so one share does for them all, as in `lm`."""
    df = np.bincount(groups) - 1
    if not np.ptp(df):
        return np.full(len(df), overall)
    return np.asarray((df - np.bincount(groups, leverages)).clip(1) / df)


def regress(data: Floats, groups: Ints, covariates: Floats) -> Regressed:
    """`data` has a column for each cell, in which each group has someone. Both may have NaN."""
    whole, count = filled(covariates, groups), int(groups.max()) + 1
    # A covariate's mean rests only on those who have it, so each of them pulls it further.
    pull = 1 / _group_means(1.0 - np.isnan(covariates), groups)[groups]
    values, residuals = np.full(data.shape, np.nan), np.zeros(data.shape)
    shifts = np.zeros((count, data.shape[1], len(data)))  # each value's weight in each adjustment
    df_kept = np.ones((count, data.shape[1]))
    alike = defaultdict(list)  # The cells that the same people have are fitted together.
    for cell, column in enumerate(np.isnan(data).T):
        alike[column.tobytes()].append(cell)
    for cells in map(np.array, alike.values()):
        has = np.flatnonzero(~np.isnan(data[:, cells[0]]))
        block = np.ix_(has, cells)
        x, y, own = whole[has], data[block], groups[has]
        centres, means = _group_means(x, own), _group_means(y, own)
        x, y = x - centres[own], y - means[own]
        solver = np.linalg.pinv(x, _ROUNDING) if abs(x).max() > _ROUNDING else 0 * x.T
        slopes, df = solver @ y, len(y) - count - round(np.trace(solver @ x))
        kept = _kept_by_group(own, (x * solver.T).sum(axis=1), df / (len(y) - count))
        df_kept[:, cells] = kept[:, None]
        rest = y - (x * pull[has]) @ slopes
        rest -= _group_means(rest, own)[own]
        values[block] = (means - centres @ slopes)[own] + rest / np.sqrt(kept[own, None])
        residuals[block] = rest / np.sqrt(df)
        shifts[np.ix_(np.arange(count), cells, has)] = (centres @ solver)[:, None]
    weights = shifts.reshape(-1, len(data))
    covariance = weights @ weights.T * np.tile(residuals.T @ residuals, (count, count))
    return Regressed(values, covariance, df_kept)
