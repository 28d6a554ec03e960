"""What the test of a hypothesis gives. `analyze --json` prints a `HypothesisResult`."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.statistics import ALPHA, Floats
from study_app.analysis.statistics.bootstrap import Interval
from study_app.design.analysis_plan import Hypothesis
from study_app.design.treatment import Level

_MOST_POWERS_OF_TEN = 300  # that a float holds


class UntestableError(Exception):
    """The data cannot test a hypothesis. The message is a sentence with the cause."""


class Prior(msgspec.Struct):
    """Of a Bayes factor: a Cauchy distribution of the effect, in standard deviations."""

    scale: float
    side: int = 0  # 1 if only its half above `null` counts, and -1 if only that below
    null: float = 0  # the difference that it is weighed against


class HypothesisResult(msgspec.Struct):
    """A whole effect of more than one degree of freedom has `F`, and any other has `t`."""

    name: str
    estimate: float | None = None  # the second level minus the first
    ci95: Interval = (None, None)
    p: float | None = None
    p_holm: float | None = None
    supported: bool = False
    bf10: float | None = None
    log10_bf10: float | None = None  # Unlike `bf10`, it does not stop at 300.
    prior: Prior | None = None
    n: int = 0  # the participants or parties that it rests on
    se: float | None = None
    t: float | None = None  # of the test that gave `p`, and so against a margin if there is one
    df: float | None = None
    ci90: Interval = (None, None)  # Its ends are the bounds of the one-sided tests.
    size: float | None = None  # Cohen's dz within participants, or d between
    F: float | None = None
    df1: float | None = None
    df2: float | None = None
    is_exact: bool = False  # whether `p` is from an exact test or a guard, and not from `t` or `F`
    p_skewed: float | None = (
        None  # against a margin, if the values are skewed and that is allowed for
    )
    adjusted_for: list[str] = []
    untested: str | None = None  # a sentence, if the data cannot test it

    @property
    def is_doubtful(self) -> bool:
        """Whether its support may be owed to skew."""
        return self.supported and (self.p_skewed or 0) >= ALPHA

    def set_bayes_factor(self, log: float, prior: Prior) -> None:
        self.log10_bf10, self.prior = log / math.log(10), prior
        self.bf10 = 10.0 ** max(min(self.log10_bf10, _MOST_POWERS_OF_TEN), -_MOST_POWERS_OF_TEN)


class TestedHypothesis(NamedTuple):
    hypothesis: Hypothesis  # with the dataset's own names and levels
    result: HypothesisResult
    found: Analysed | None  # the analysis that it was tested in, if its outcome has any values
    weights: Floats | None = None  # by contrast, and cell of that analysis
    at: Mapping[str, Level] = {}  # its own `at`, and whatever else all of its cells have in common
    means: tuple[float, float] | None = None  # at the first level and the second, if it has two
    most_df: float | None = None  # if a small group caps its degrees of freedom
