"""Chooses the tests for one outcome, and runs them. `analyze --json` prints an `OutcomeAnalysis`."""

import enum
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType

from study_app.analysis.cells import CellSummary, modelled_cells, observed_cells, share_cells
from study_app.analysis.comparisons import Comparison, Modelled, Observed, Source, family, reading
from study_app.analysis.dataset import Dataset, Outcome
from study_app.analysis.layout import Layout, arrange, crossed
from study_app.analysis.statistics import ALPHA, Floats, NoFitError
from study_app.analysis.statistics.anova import Effect, anova
from study_app.analysis.statistics.friedman import friedman
from study_app.analysis.statistics.gee import WaldEffect, fit_gee
from study_app.analysis.statistics.mixed import MixedEffect, fit_mixed
from study_app.analysis.trends import Curve, Midpoint, Trend, Worth, fit_trends, midpoint_of, worths
from study_app.design.treatment import Level

Families = dict[str, list[Comparison]]  # Each factor's are one family for Holm's correction.


class MixedModel(msgspec.Struct):
    n: int
    converged: bool = False
    problem: str | None = None
    effects: list[MixedEffect] = []
    cells: list[CellSummary] = []
    comparisons: Families = {}


class Binary(msgspec.Struct):
    n: int
    converged: bool = False
    problem: str | None = None
    effects: list[WaldEffect] = []
    comparisons: Families = {}
    anova_of_shares: list[Effect] = []  # in place of the model, if that did not converge


class OutcomeAnalysis(msgspec.Struct):
    """Outside `mixed_model` and the curves, all is about the `n` who are not `dropped`."""

    n: int
    dropped: list[str]
    left_out: dict[str, str]  # why each of those was dropped
    factors: dict[str, list[Level]] = {}  # as they were tested
    anova: list[Effect] = []
    cells: list[CellSummary] = []
    comparisons: Families = {}
    friedman: list[dict[str, Any]] = []
    switch_raises_at: list[Level] = []
    switch_lowers_at: list[Level] = []
    curves: list[Curve] = []
    midpoints: list[Midpoint] = []
    worth: list[Worth] = []
    mixed_model: MixedModel | UnsetType = UNSET
    binary: Binary | UnsetType = UNSET
    by_game: dict[str, "OutcomeAnalysis"] | UnsetType = UNSET


class Method(enum.Enum):
    NONE = enum.auto()
    ANOVA = enum.auto()
    MIXED_MODEL = enum.auto()
    GEE = enum.auto()


@dataclass
class Analysed:
    """All the results, and the ones among them that the report goes by."""

    outcome: Outcome
    layout: Layout
    results: OutcomeAnalysis
    method: Method = Method.NONE
    source: Source | None = None
    effects: list[Effect] | list[MixedEffect] | list[WaldEffect] = field(default_factory=list)
    cells: list[CellSummary] = field(default_factory=list)
    comparisons: Families = field(default_factory=dict)
    along_switch: list[Comparison] = field(default_factory=list)  # at each level of `across`
    trends: list[Trend] = field(default_factory=list)

    @property
    def n(self) -> int:
        layout = self.layout
        return int(layout.complete.sum()) if self.method is Method.ANOVA else len(layout.subjects)

    @property
    def switch_sides(self) -> dict[str, list[Level]]:
        return {"higher": self.results.switch_raises_at, "lower": self.results.switch_lowers_at}

    @property
    def by_rank(self) -> bool:
        return bool(self.outcome.points or self.outcome.answers)


def analyse(dataset: Dataset, outcome: Outcome, *, curves: bool = True) -> Analysed:
    layout = arrange(dataset, outcome)
    kept = layout.complete | bool(outcome.answers)  # GEE needs nobody to have every condition.
    lacking = {*layout.absent, *np.array(layout.subjects)[~kept].tolist()}
    dropped = [each for each in dataset.subjects if each in lacking]
    reasons = {who: outcome.left_out.get(who, "lacks it in some condition") for who in dropped}
    results = OutcomeAnalysis(int(kept.sum()), dropped, reasons)
    found = Analysed(outcome, layout, results)
    if not layout.subjects:
        return found
    results.factors = {each.name: each.levels for each in layout.factors}
    values = _yes_or_no(found) if outcome.answers else _numbers(found)
    if curves:
        _add_curves(found, values)
    if found.source and (across := layout.across) and (switch := layout.switch):
        found.along_switch = family(layout, found.source, switch, [across])
        for each in found.along_switch:
            test = reading(each.test, found.by_rank)
            if test.p_holm is not None and test.p_holm < ALPHA:
                rises = (test.size or 0) > 0
                side = results.switch_raises_at if rises else results.switch_lowers_at
                side.append(each.at[across.name])
    return found


def _families(layout: Layout, source: Source) -> Families:
    return {each.name: family(layout, source, each) for each in layout.factors}


def _by_anova(found: Analysed) -> Observed | None:
    """For those who have every condition, if each group has one."""
    layout = found.layout
    data, groups = layout.means[layout.complete], layout.groups[layout.complete]
    if len(np.unique(groups)) < layout.group_count:
        return None
    source, within = Observed(data, groups), layout.names[len(layout.between) :]
    found.comparisons = _families(layout, source)
    found.effects = anova(layout.by_factor(data), within, layout.between, groups)
    if found.effects:
        found.method, found.source = Method.ANOVA, source
    return source


def _numbers(found: Analysed) -> Floats:
    """It returns each participant's value in each cell, for the curves."""
    layout, results = found.layout, found.results
    results.cells = observed_cells(layout, layout.complete)
    if source := _by_anova(found):
        results.anova = [each for each in found.effects if isinstance(each, Effect)]
        results.comparisons = found.comparisons
        results.friedman = _friedman(layout, source, exact=found.by_rank)
    if not layout.complete.all():
        results.mixed_model = model = MixedModel(len(layout.subjects))
        try:
            fit = fit_mixed(layout.by_factor(layout.means), layout.groups)
        except NoFitError as error:
            model.problem = str(error)
        else:
            found.method, found.source = Method.MIXED_MODEL, Modelled(fit, fit.means)
            model.converged = True
            found.effects = model.effects = fit.effects(layout.names, layout.shape)
            found.cells = model.cells = modelled_cells(layout, fit)
            found.comparisons = model.comparisons = _families(layout, found.source)
            return fit.pseudo_values
    shown = layout.complete | (found.method is Method.NONE)
    is_same = (shown == layout.complete).all()
    found.cells = results.cells if is_same else observed_cells(layout, shown)
    return np.where(shown[:, None], layout.means, np.nan)


def _yes_or_no(found: Analysed) -> Floats:
    layout = found.layout
    found.results.binary = model = Binary(len(layout.subjects))
    found.cells = found.results.cells = share_cells(layout)
    yes, asked = (layout.in_all_cells(each, 0) for each in (layout.sums, layout.counts))
    try:
        fit = fit_gee(yes, asked, layout.group_count)
    except NoFitError as error:
        model.problem = str(error)
        _by_anova(found)
        model.anova_of_shares = [each for each in found.effects if isinstance(each, Effect)]
    else:
        model.converged = True
        if layout.factors and fit.df > 0:
            shares = np.array([each.mean for each in found.cells])
            found.method, found.source = Method.GEE, Modelled(fit, shares)
            found.effects = model.effects = fit.effects(layout.names, layout.shape)
            found.comparisons = _families(layout, found.source)
    model.comparisons = found.comparisons
    return layout.sums


def _friedman(layout: Layout, source: Observed, *, exact: bool) -> list[dict[str, Any]]:
    tests = []
    for factor in layout.factors:
        if len(factor.levels) > 2 and not factor.between:
            for at in crossed([each for each in layout.factors if each is not factor]):
                cells = (layout.cells_at(at | {factor.name: level}) for level in factor.levels)
                part = np.column_stack([source.values(each) for each in cells])
                tests.append({"factor": factor.name, "at": at} | friedman(part, exact=exact))
    return tests


def _add_curves(found: Analysed, values: Floats) -> None:
    layout, results, outcome = found.layout, found.results, found.outcome
    binary = bool(outcome.answers)
    counts = layout.counts if binary else 1.0 - np.isnan(values)
    sums, sizes = (layout.in_all_cells(each, 0) for each in (np.nan_to_num(values), counts))
    results.curves, found.trends = fit_trends(layout, sums, sizes, binary=binary)
    if limits := (0, 1) if binary else outcome.limits:
        results.midpoints = [midpoint_of(each, sum(limits) / 2) for each in found.trends]
    results.worth = list(worths(layout, found.trends))
