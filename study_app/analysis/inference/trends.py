"""Curves of an outcome on each numeric factor, and the two figures that are read from them.

A *midpoint* is the level at which a rating's curve crosses the middle of its scale. A technique's
*worth* is a horizontal distance: if the score at 400 ms with warp is that at 150 ms without it, then
warp is worth 250 ms there. Both are looked for only between the lowest and highest level tested.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import numpy as np

from study_app.analysis.dataset import VariedFactor, across_of
from study_app.analysis.inference.layout import Layout, part_of
from study_app.analysis.inference.ties import Said
from study_app.analysis.statistics import Floats
from study_app.analysis.statistics.bootstrap import Interval, estimate, resampled_sums
from study_app.analysis.statistics.curves import means as curves
from study_app.analysis.statistics.curves.shares import fit_binomial, logit
from study_app.design.factors import Condition
from study_app.design.treatment import Level

_LEAST_LEVELS = 3
_LAG = re.compile("lag|laten|delay|ping|rtt", re.IGNORECASE)
_STEPS = 257  # along a curve, between which it is taken to be straight


class Curve(msgspec.Struct):
    factor: str
    at: Condition
    model: str
    converged: bool
    a: float | None = None
    b: float | None = None
    c: float | None = None
    ci95: dict[str, Interval] = {}
    r2: float | None = None  # of the means
    bic: float | None = None
    best: bool = False


class Midpoint(msgspec.Struct):
    factor: str
    at: Condition
    midpoint: float
    level: float | None = None  # None if it is not crossed
    ci95: Interval = (None, None)


class Worth(msgspec.Struct):
    factor: str
    technique: str
    level: Level  # the technique's
    reference: Level
    at: Condition  # with the level of `factor`
    worth: float | None = None  # None if the curve without the technique never gives that outcome
    ci95: Interval = (None, None)


class Trend(NamedTuple):
    """The line that is drawn through one row of means, and that figures are read from."""

    factor: VariedFactor
    at: Condition
    x: Floats
    means: Floats
    curve: Curve | None  # None if it only joins the means
    model: curves.Model
    parameters: Floats  # a batch

    def along(self, steps: int = _STEPS) -> tuple[Floats, Floats]:
        x = np.union1d(np.linspace(self.x[0], self.x[-1], steps), self.x)
        return x, self.model.predict(self.parameters, x)


def _lines(layout: Layout) -> Iterator[tuple[VariedFactor, Condition, Floats, Floats]]:
    """Each row of means: its factor, where it is, its levels, and which cells make each point.

    Where there are groups, a factor within participants first gets its rows over all of them.
    A row that a tie makes flat, or the image of another, is left out.
    """
    said = Said(layout.free)
    for factor in sorted(layout.originals, key=lambda each: bool(each.mirrors)):
        others = [each for each in layout.originals if each is not factor]
        within = [each for each in others if not each.between]
        for apart in [others] if factor.between or within == others else [within, others]:
            rows: dict[object, dict[float, list[int]]] = defaultdict(lambda: defaultdict(list))
            places = {}
            for cell, levels in enumerate(layout.conditions):
                if (x := factor.quantity(levels.get(factor.name, ""))) is not None:
                    at = part_of(levels, apart)
                    places[key := frozenset(at.items())] = at
                    rows[key][x].append(cell)
            for key, at in places.items():
                if len(xs := sorted(rows[key])) >= _LEAST_LEVELS:
                    cells = np.arange(len(layout.conditions))
                    picks = np.array([np.isin(cells, rows[key][x]) for x in xs], float)
                    if said.is_new(np.diff(picks / picks.sum(axis=1, keepdims=True), axis=0)):
                        yield factor, at, np.array(xs), picks.T


def _noise(values: Floats, counts: Floats) -> float:
    """The sum of squares that no curve can explain. If it can be, each person's mean is taken out."""
    values, counts = values[counts.any(axis=1)], counts[counts.any(axis=1)]
    if counts.all():
        values = values - values.mean(axis=1, keepdims=True)
    return float((np.square(values - values.sum(axis=0) / counts.sum(axis=0)) * counts).sum())


def fit_trends(
    layout: Layout, sums: Floats, counts: Floats, *, binary: bool
) -> tuple[list[Curve], list[Trend]]:
    """All the curves, and the best of each row. Both arrays are by participant and cell.

    The best has the lowest BIC. So a third parameter must explain clearly more than noise would.
    Three means cannot tell one shape from another, so there none is best, and the means are joined.
    """
    found, trends, lines = [], [], list(_lines(layout))
    batch = resampled_sums(np.hstack([sums, counts]), layout.groups) if lines else np.zeros((1, 2))
    all_sums, all_counts = np.split(batch, 2, axis=1)
    for factor, at, x, picks in lines if np.ptp(sums[counts > 0] / counts[counts > 0]) else ():
        totals, sizes = all_sums @ picks, all_counts @ picks
        means = totals / np.where(sizes, sizes, np.nan)
        is_flat = np.ptp(y := means[0]) <= 1e-12 * abs(y).max()
        models = [curves.LINEAR, *[curves.QUADRATIC] * (len(x) > _LEAST_LEVELS)]
        models += [curves.EXPONENTIAL] * bool((y >= 0).all() or (y <= 0).all())
        models = models[:1] if is_flat else models
        spread, n = float(np.square(y - y.mean()).sum()), float(sizes[0].sum())
        noise = 0 if binary else _noise(sums @ picks, counts @ picks) + 1e-12 * spread
        fitted = []
        for model in [curves.LOGISTIC] if binary else models:
            parameters = (
                fit_binomial(logit, x, totals, sizes)
                if binary
                else curves.least_squares(model, x, means)
            )
            found.append(curve := Curve(factor.name, at, model.name, False))
            if np.isnan(parameters[0]).any():
                continue
            parameters[0, 1] *= not is_flat  # What rounding leaves of a slope is none.
            estimates = dict(zip("abc", filter(None, map(estimate, parameters.T)), strict=False))
            for name, each in estimates.items():
                setattr(curve, name, each.value)
            misses = np.square(y - model.predict(parameters[:1], x)[0])
            curve.converged, curve.r2 = True, None if is_flat else 1 - float(misses.sum()) / spread
            curve.ci95 = {name: each.ci95 for name, each in estimates.items()}
            if not (binary or is_flat):
                curve.bic = n * math.log((noise + misses @ sizes[0]) / n) + model.size * math.log(n)
            fitted.append((curve, model, parameters))
        if len(x) == _LEAST_LEVELS and not binary:
            trends.append(Trend(factor, at, x, y, None, curves.joined(x), means))
        elif fitted:
            curve, model, parameters = min(fitted, key=lambda each: each[0].bic or 0)
            curve.best = len(x) > _LEAST_LEVELS
            trends.append(Trend(factor, at, x, y, curve, model, parameters))
    return found, trends


def midpoint_of(trend: Trend, middle: float) -> Midpoint:
    """Both the curve and the means themselves must cross it."""
    result = Midpoint(trend.factor.name, trend.at, middle)
    if trend.means.min() <= middle <= trend.means.max() and (
        found := estimate(curves.first_reach(*trend.along(), middle))
    ):
        result.level, result.ci95 = found.value, found.ci95
    return result


def _is_sloped(trend: Trend) -> bool:
    """A flat curve gives almost any outcome at any latency, or at none. So it must go the same way
    in all resamples but one in a thousand."""
    changes = np.diff(trend.model.predict(trend.parameters, trend.x[[0, -1]])).ravel()
    return bool(changes[0] and np.mean(changes * changes[0] < 0) <= 0.001)


def worths(layout: Layout, trends: list[Trend]) -> Iterator[Worth]:
    """Of each level of each technique against its first, at each latency that was tested.
    At the lowest, it has nothing to make up for."""
    lag = across_of(layout.originals)
    if lag is None or not (lag.label.unit == "ms" or _LAG.search(lag.name)):
        return
    rows = [t for t in trends if t.factor is lag and len(t.at) == len(layout.originals) - 1]
    for technique in (each for each in layout.originals if each.technique and each is not lag):
        name, reference = technique.name, technique.levels[0]
        for trend in (each for each in rows if each.at[name] != reference):
            base = next((each for each in rows if each.at == trend.at | {name: reference}), None)
            if base is None or not _is_sloped(base):
                continue
            grid, without = base.along()
            others = {key: level for key, level in trend.at.items() if key != name}
            places = trend.x[1:]
            for x, y in zip(places, trend.model.predict(trend.parameters, places).T, strict=True):
                at = others | {lag.name: lag.levels[lag.levels.index(x)]}
                worth = Worth(lag.name, name, trend.at[name], reference, at)
                if found := estimate(x - curves.first_reach(grid, without, y)):
                    worth.worth, worth.ci95 = found.value, found.ci95
                yield worth
