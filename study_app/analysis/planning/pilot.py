"""The spread of what a hypothesis compares, in data that was taken before the study."""

import math
from typing import NamedTuple

import numpy as np
from scipy import stats

from study_app.analysis.dataset import Dataset, Outcome
from study_app.analysis.inference.adjustment import choose_covariates
from study_app.analysis.inference.layout import Layout, arrange
from study_app.analysis.planning.comparison import Compared, UnplannableError
from study_app.analysis.statistics import Floats
from study_app.analysis.statistics.covariates import filled
from study_app.analysis.statistics.main_test import fit_main
from study_app.analysis.statistics.paired import two_way_p
from study_app.design.analysis_plan import Hypothesis
from study_app.design.factors import Condition
from study_app.design.hypotheses.fitting import names_like
from study_app.design.settings import VISIT

CONFIDENCE = 0.8  # of the SD's interval. At 95%, five people would call for eight times the sample.
LEAST_DF = 3


class Spread(NamedTuple):
    sd: float
    highest: float  # the upper end of its interval
    n: int
    epsilon: float
    jump: float  # as `Prospect` has it
    adjusted_for: list[str]
    slopes: int


class Pilot(NamedTuple):
    """One outcome's values in the cells that a hypothesis compares."""

    dataset: Dataset
    outcome: Outcome
    layout: Layout
    compared: Compared
    values: Floats  # by the layout's subject, and cell

    def difference(self, hypothesis: Hypothesis) -> float | None:
        """As `effect` means it, if each cell has a value. An interaction of many levels gets none."""
        if np.isnan(self.values).all(axis=0).any():
            return None
        means, (cells, weights, *_) = np.nanmean(self.values, axis=0), self.compared
        if len(weights) == 1:
            return float(weights[0] @ means)
        if len(hypothesis.factors) > 1:
            return None
        levels = [each[hypothesis.factor] for each in cells]
        return float(np.ptp([means[[x == each for x in levels]].mean() for each in levels]))

    def spread(self) -> Spread:
        """It is pooled over the groups, so a difference between them adds nothing to it."""
        names, covariates = self._covariates()
        taken = []  # for each part, its members' numbers and then their covariates
        for part in self.compared.parts:
            own = np.column_stack([self.values[:, part.cells] @ part.rows.T, covariates])
            if len(own := own[~np.isnan(own).any(axis=1)]):
                taken.append(own)
        n, count, unit = sum(map(len, taken)), self.compared.shape.within, self.dataset.unit
        if n - len(taken) < LEAST_DF:
            least = LEAST_DF + len(self.compared.parts)
            has = (
                f"Only {n} {unit.many} have"
                if n > 1
                else f"{'Only one' if n else 'No'} {unit.one} has"
            )
            raise UnplannableError(
                f"{has} all the values that it compares, and a spread needs {least}."
            )
        y, x = np.hsplit(np.vstack([each - each.mean(axis=0) for each in taken]), [count])
        slopes, _, rank, _ = np.linalg.lstsq(x, y)
        if (df := n - len(taken) - rank) < LEAST_DF:  # The plain spread errs on the safe side.
            names, df = [], n - len(taken)
        else:
            y = y - x @ slopes
        covariance = y.T @ y / df
        sd = math.sqrt(np.trace(covariance) / count)
        if sd <= 1e-9 * np.nanmax(abs(self.values)):
            raise UnplannableError(f"What it compares does not vary among these {n} {unit.many}.")
        epsilon = _huynh_feldt(covariance, df)
        freedom = df * count * epsilon
        highest = sd * math.sqrt(freedom / stats.chi2.ppf((1 - CONFIDENCE) / 2, freedom))
        first = taken[0][:, :1]
        is_exact = self.layout.is_contest and count == 1 and two_way_p(first, np.ones((1, 1)))
        jump = float(np.ptp(first)) if is_exact else 0
        return Spread(sd, highest, n, epsilon, jump, names, int(rank) * bool(names))

    def _covariates(self) -> tuple[list[str], Floats]:
        """Those that the test would use on this data."""
        layout, none = self.layout, np.empty((len(self.values), 0))
        if not (
            self.compared.is_between and layout.subjects and fit_main(layout.means, layout.groups)
        ):
            return [], none
        result, columns = choose_covariates(self.dataset, layout)
        return result.covariates, none if columns is None else filled(columns, layout.groups)


def _huynh_feldt(covariance: Floats, df: int) -> float:
    """Epsilon, without the downward bias that it has in a small sample."""
    size, plain = len(covariance), np.trace(covariance) ** 2 / np.square(covariance).sum()
    return float(np.clip(((df + 1) * plain - 2) / max(df - plain, 1e-9), 1, size) / size)


def pilot_of(dataset: Dataset, hypothesis: Hypothesis, compared: Compared) -> Pilot:
    """The data may be of an earlier design. A cell that it lacks then has no values."""
    columns = [each.name for each in dataset.factors]
    cells = [
        {next(iter(names_like(name, columns)), name): level for name, level in each.items()}
        for each in compared.cells
    ]
    names = names_like(hypothesis.outcome, [each.name for each in dataset.outcomes])
    for outcome in dataset.outcomes:
        if outcome.name in names and all(cells[0].get(k, v) == v for k, v in outcome.only.items()):
            layout = arrange(dataset, outcome)
            if layout.subjects:
                return Pilot(
                    dataset, outcome, layout, compared, _in(dataset, outcome, layout, cells)
                )
    raise UnplannableError(f"There is no value of {hypothesis.outcome} yet.")


def _in(dataset: Dataset, outcome: Outcome, layout: Layout, cells: list[Condition]) -> Floats:
    """A layout lacks each factor of which only one level has values, so those are put back."""
    places = np.unique(outcome.rows.condition[~np.isnan(outcome.values)])
    met = (dataset.conditions[each] for each in places)
    one = next(each for each in met if each.items() >= outcome.at.items())
    varied = {each.name for each in layout.originals}
    fixed = {k: v for k, v in one.items() if k in outcome.over and k not in varied}
    had = [{VISIT: 1} | fixed | each for each in layout.conditions]
    wide, values = (
        layout.in_all_cells(layout.means),
        np.full((len(layout.subjects), len(cells)), np.nan),
    )
    for place, cell in enumerate({VISIT: 1} | each for each in cells):
        if cell in had:
            values[:, place] = wide[:, had.index(cell)]
    return values
