"""The chance that a hypothesis is supported, by the number of participants or parties.

Every hypothesis comes down to one number for each person, such as their difference between two
levels, and to a weighted sum of the groups' means of it. A whole effect is taken to consist of one
such difference, with all other levels midway. No other pattern with that difference is harder to find.
Its test is then the same difference's, spread over more degrees of freedom.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import integrate, special, stats

from study_app.analysis.inference.hypotheses.guards import most_df
from study_app.analysis.planning.power import fewest
from study_app.analysis.statistics import Floats

_CERTAIN = 1e4  # standard errors. SciPy gives no answer for far more.


class Shape(NamedTuple):
    """What the design makes of a hypothesis. The groups are of one size."""

    groups: int = 1  # of the study
    used: int = 1  # those that the test rests on
    weight: float = 1  # the sum of the squares of their weights in the difference
    among: int = 1  # the degrees of freedom of its part between groups, if it has one
    within: int = 1  # and of its part within participants


class Prospect(NamedTuple):
    shape: Shape
    limits: tuple[float | None, float | None]  # as `Hypothesis.limits`
    effect: float
    sd: float
    covariates: int = 0  # each costs a degree of freedom
    epsilon: float = 1  # of sphericity
    jump: float = 0  # between the only two results that a party can have, if an exact test is used
    family: int = (
        0  # the plan's hypotheses, if it is a contrast between groups, whose df they may cap
    )

    def needed(self, alpha: float, power: float) -> int | None:
        return fewest(lambda n: self.power(n, alpha), power, self.shape.groups)

    def power(self, n: int, alpha: float) -> float:
        """`n` is of all groups together."""
        each = n / self.shape.groups
        df = self.shape.used * (each - 1) - self.covariates
        if each < 2 or df < 1 + bool(self.covariates):
            return 0
        # Groups differ in their covariates by chance, and to adjust for that adds to the error.
        inflation = 1 + self.covariates / (df - 1) if self.covariates else 1
        se = max(self.sd * math.sqrt(self.shape.weight / each * inflation), math.ulp(0))
        lost = self.jump / n / 2  # the correction for continuity
        df1, df2 = self._estimated(df)
        df2 = min(df2, most_df(np.full(self.shape.used, int(each)), self.family) or df2)
        if self.limits == (None, None):
            distance = min(max(abs(self.effect) - lost, 0) / se, _CERTAIN)
            return self._of_f_test(distance**2, df, stats.f.isf(alpha, df1, df2))
        low, high = self.limits
        above = math.inf if low is None else (self.effect - low - lost) / se
        below = math.inf if high is None else (high - self.effect - lost) / se
        return _of_one_sided_tests(above, below, df, stats.t.isf(alpha, df2))

    def _of_f_test(self, noncentrality: float, df: float, critical: float) -> float:
        true, scaled = self.shape.within * self.epsilon, noncentrality * self.epsilon
        return float(stats.ncf.sf(critical, self.shape.among * true, df * true, scaled))

    def _estimated(self, df: float) -> tuple[float, float]:
        """The degrees of freedom that the main test can be expected to give, if the true ones are `df`.

        It estimates sphericity and each group's spread. From few people these look uneven by chance,
        which costs degrees of freedom. Each estimate is a ratio of traces of Wishart matrices, and
        here it is the ratio of their expectations.
        """
        among, groups, true = self.shape.among, self.shape.used, self.shape.within * self.epsilon
        within = (df * true + 2) / (df + true + 1)
        uneven = 2 / (df * true)  # the squared relative error of the pooled variance
        kept = [(1 + uneven) / (1 + uneven * count) for count in (among, groups)]
        return among * within * kept[0], df * within * kept[1]


def _of_one_sided_tests(above: float, below: float, df: float, critical: float) -> float:
    """The exact chance that both t tests pass, if the true difference is so many standard errors
    `above` the lower limit and `below` the upper one. The two share an estimate of the error, which is
    `ratio` times the true one, and so it is an integral over that."""
    ratios = stats.chi(df, scale=df**-0.5)
    least, most = ratios.ppf([1e-10, 1 - 1e-10])
    if critical > 0:  # With any more, both cannot pass, or one has no chance to speak of.
        most = min(most, min((above + below) / 2, above + 7, below + 7) / critical)

    def passing(ratio: Floats) -> Floats:
        chance = special.ndtr(above - critical * ratio) - special.ndtr(critical * ratio - below)
        return np.asarray(chance * ratios.pdf(ratio))

    return float(integrate.fixed_quad(passing, least, most, n=64)[0]) if most > least else 0
