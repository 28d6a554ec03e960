"""The mean of each cell, with its intervals."""

import math

import msgspec
import numpy as np
from scipy import special

from study_app.analysis.inference.layout import Layout
from study_app.analysis.statistics import Bools
from study_app.analysis.statistics.gee import share_interval
from study_app.analysis.statistics.main_test import MainFit
from study_app.analysis.statistics.mixed import MixedFit
from study_app.analysis.statistics.paired import t_half_width
from study_app.design.factors import Condition


class CellSummary(msgspec.Struct):
    levels: Condition
    n: int
    mean: float
    sd: float | None = None
    se: float | None = None
    ci95: tuple[float, float] | None = None
    ci95_half: float | None = None
    cm95_half: float | None = None  # Cousineau-Morey

    def set_interval(self, se: float, half: float) -> None:
        self.se, self.ci95_half, self.ci95 = se, half, (self.mean - half, self.mean + half)


def observed_cells(layout: Layout, people: Bools) -> list[CellSummary]:
    """Of these participants. Cousineau-Morey intervals are within each group, and need no gaps."""
    data, count = layout.means, layout.means.shape[1]
    values = layout.in_all_cells(data)[people]
    within = layout.in_all_cells(data - data.mean(axis=1, keepdims=True))[people]
    cells = []
    for levels, column, centred in zip(layout.conditions, values.T, within.T, strict=True):
        if not (n := int((given := ~np.isnan(column)).sum())):
            continue
        cells.append(cell := CellSummary(levels, n, float(column[given].mean())))
        if n > 1:
            cell.sd = float(column[given].std(ddof=1))
            cell.set_interval(cell.sd / math.sqrt(n), t_half_width(cell.sd, n))
        if n > 1 and count > 1 and layout.complete[people].all():
            half = t_half_width(float(centred[given].std(ddof=1)), n)
            cell.cm95_half = half * math.sqrt(count / (count - 1))
    return cells


def modelled_cells(layout: Layout, fit: MixedFit | MainFit) -> list[CellSummary]:
    """The means that the model estimates for everyone. `n` and `sd` are of those who have the cell."""
    cells = observed_cells(layout, np.ones(len(layout.subjects), bool))
    for cell, weights in zip(cells, np.eye(len(cells)), strict=True):
        cell.mean, se, df = fit.estimate(weights)
        cell.set_interval(se, se * float(special.stdtrit(df or 1, 0.975)))
    return cells


def share_cells(layout: Layout) -> list[CellSummary]:
    """The mean of the participants' own shares of yes."""
    yes, asked = (each.T for each in layout.evened_answers())
    cells = []
    for levels, these, of in zip(layout.conditions, yes, asked, strict=True):
        cells.append(
            cell := CellSummary(levels, int(np.count_nonzero(of)), float(these.sum() / of.sum()))
        )
        if cell.n > 1:
            cell.se, low, high = share_interval(these, of)
            cell.ci95 = low, high
    return cells
