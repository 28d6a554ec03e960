"""Tests the plan's hypotheses, by the model of the main test."""

from typing import NamedTuple

import msgspec

from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.statistics.bootstrap import Interval
from study_app.design.analysis_plan import Hypothesis


class HypothesisResult(msgspec.Struct):
    """A whole effect of more than one degree of freedom has `F`, and any other has `t`."""

    name: str
    estimate: float | None = None  # the second level minus the first
    ci95: Interval = (None, None)
    p: float | None = None
    p_holm: float | None = None
    supported: bool = False
    bf10: float | None = None
    n: int = 0  # the participants or parties that it rests on
    se: float | None = None
    t: float | None = None  # of the test that gave `p`, and so against a margin if there is one
    df: float | None = None
    ci90: Interval = (None, None)  # Its ends are the bounds of the one-sided tests.
    size: float | None = None  # Cohen's dz within participants, or d between
    F: float | None = None
    df1: float | None = None
    df2: float | None = None
    adjusted_for: list[str] = []
    untested: str | None = None  # a sentence, if the data cannot test it


class TestedHypothesis(NamedTuple):
    hypothesis: Hypothesis  # with the dataset's own names and levels
    result: HypothesisResult
    found: Analysed | None  # the analysis of its outcome, if that has any values
