"""The logarithm of a hypothesis's Bayes factor.

BayesFactor's models have one spread for all groups and no gaps. Here the estimate and its error are
the main test's, and the design says only how many people they are worth. Where the main test's error
is the pooled one, as with equal groups and no gaps, the result is BayesFactor's.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import linalg

from study_app.analysis.inference.hypotheses.cells import Located
from study_app.analysis.statistics import ALPHA, Floats
from study_app.analysis.statistics.bayes import log_bf_of_effect, log_bf_of_t
from study_app.analysis.statistics.main_test import split
from study_app.design.analysis_plan import Hypothesis


class _Sample(NamedTuple):
    sizes: Floats  # of the groups: how many have a cell, on average
    df: float  # of their pooled spread


def _sample(place: Located, contrasts: Floats, model_df: float) -> _Sample:
    """A small group that varies more leaves the error fewer df than pooling would claim. So they fall
    towards the model's own, by as much as pooling would understate the error."""
    layout, sizes, spreads = place.found.layout, [], []
    for group, used in enumerate(place.used):
        if used.any():
            own = layout.means[layout.groups == group][:, used]
            sizes.append(1 / np.mean(1 / (~np.isnan(own)).sum(axis=0)))
            scores = np.nan_to_num(own - np.nanmean(own, axis=0)) @ contrasts[:, used].T
            spreads.append(np.square(scores).sum() / (sizes[-1] - 1))
    n, variances = np.array(sizes), np.array(spreads)
    if len(n) == 1 or not variances.any():
        return _Sample(n, model_df)
    df = float((n - 1).sum())
    share = min(variances @ (n - 1) / df * (1 / n).sum() / (variances / n).sum(), 1)
    kept = min(each.df_kept.min() for each in place.source.fit.fit_for(place.weights).groups)
    return _Sample(n, max(model_df, df * share * kept))


def of_contrast(place: Located, t: float, df: float, side: int) -> float:
    rows = place.weights.reshape(len(place.used), -1)
    among, within = abs(rows).max(axis=1), abs(rows).sum(axis=0) * np.sign(split(rows[None])[1])
    sample = _sample(place, within, df)
    shares = among[among > 0] / among.sum()
    n = 1 / float(np.square(shares) @ (1 / sample.sizes))
    # Each factor between groups splits the sample in two, and takes the difference of the halves.
    return log_bf_of_t(t, n / 4 if _compares_people(place) else n, sample.df, side)


def _compares_people(place: Located) -> bool:
    layout, rows = place.found.layout, place.weights.reshape(len(place.used), -1)
    if layout.between:
        return bool(abs(rows.sum(axis=0)).max() < 1e-9 or place.is_between)
    has = layout.counts > 0  # In a list of conditions, each level may have people of its own.
    return not (has[:, rows[0] > 0].any(axis=1) & has[:, rows[0] < 0].any(axis=1)).any()


def most_at(p: float) -> float:
    """anovaBF's model assumes sphericity, and without that it can find strong evidence where the main
    test finds none. So it then gets no more than Sellke's bound, -1 / (e p ln p), which is under 2.5."""
    if p < ALPHA:
        return math.inf
    return -math.log(-math.e * p * math.log(p)) if p < 1 / math.e else 0


def of_effect(place: Located, hypothesis: Hypothesis, f: float, df2: float) -> float:
    """The data are each person's means over whatever the hypothesis averages over."""
    layout, used = place.found.layout, place.used
    among, within = split(place.weights.reshape(len(place.weights), *used.shape))
    groups = np.asarray(used.any(axis=1))
    sample = _sample(place, within, min(df2 / len(within), place.n - 1))
    df = (sample.df if groups.sum() > 1 else sample.sizes[0] - 1) * len(within)
    variances, turned = linalg.eigh(among[:, groups] / sample.sizes @ among[:, groups].T)
    means = place.source.fit.fit_for(place.weights).means.reshape(used.shape)
    squares = np.square(turned.T @ among @ means @ within.T)
    error = squares.sum() / (f * variances.sum() * len(within)) if f else math.inf
    own = (layout.conditions[each * used.shape[1]] for each in np.flatnonzero(groups))
    between = [x.name for x in layout.originals if x.between and x.name in hypothesis.factors]
    averaged = groups.sum() / len({tuple(map(each.get, between)) for each in own})
    people = None
    if len(between) < len(hypothesis.factors):
        cells = used.any(axis=0)
        levels = {
            tuple(layout.conditions[each].get(name) for name in hypothesis.factors)
            for each in np.flatnonzero(cells)
        }
        rest = (layout.means - place.source.fit.means.reshape(used.shape)[layout.groups])[:, cells]
        rest = rest[groups[layout.groups] & ~np.isnan(rest).all(axis=1)]
        own_df = len(rest) - int(groups.sum())
        spread = np.square(np.nanmean(rest, axis=1)).sum() / own_df * cells.sum()
        people = float(spread / error), own_df, len(levels)
    variances = variances.repeat(len(within))
    return log_bf_of_effect(squares.ravel() / variances / error, averaged / variances, df, people)
