"""Runs the main test of one outcome, and its checks. `analyze --json` prints an `OutcomeAnalysis`.

Every design has the same main test, and all that the report claims comes from it. The ANOVA, the rank
tests, the mixed model and the GEE are checks: each assumes more, and can find what is not there.
"""

from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType

from study_app.analysis.dataset import Dataset, Outcome
from study_app.analysis.inference.adjustment import Adjustment, choose_covariates
from study_app.analysis.inference.cells import (
    CellSummary,
    modelled_cells,
    observed_cells,
    share_cells,
)
from study_app.analysis.inference.comparisons import (
    Comparison,
    Contrast,
    Main,
    Modelled,
    Observed,
    Tester,
    TestT,
    family,
)
from study_app.analysis.inference.layout import Layout, crossed
from study_app.analysis.inference.sides import says_it_all, sides_of
from study_app.analysis.inference.ties import Said
from study_app.analysis.inference.trends import (
    Curve,
    Midpoint,
    Trend,
    Worth,
    fit_trends,
    midpoint_of,
    worths,
)
from study_app.analysis.inference.visits import with_enough_people
from study_app.analysis.statistics import ALPHA, NoFitError
from study_app.analysis.statistics.anova import Effect, anova
from study_app.analysis.statistics.friedman import friedman
from study_app.analysis.statistics.gee import WaldEffect, fit_gee
from study_app.analysis.statistics.independent import Independent
from study_app.analysis.statistics.main_test import MainEffect, fit_main
from study_app.analysis.statistics.mixed import fit_mixed
from study_app.analysis.statistics.paired import Paired, two_way_p
from study_app.analysis.statistics.terms import orthonormal, terms
from study_app.design.factors import Condition
from study_app.design.treatment import Level

Families = dict[str, list[Comparison[TestT]]]  # Each factor's are one family for Holm's correction.


class MainTest(msgspec.Struct):
    n: int = 0
    effects: list[MainEffect] = []
    cells: list[CellSummary] = []
    comparisons: Families[Contrast] = {}
    adjustment: Adjustment | UnsetType = UNSET  # if the plan has covariates


class MixedModel(msgspec.Struct):
    n: int
    converged: bool = False
    problem: str | None = None
    effects: list[MainEffect] = []
    cells: list[CellSummary] = []
    comparisons: Families[Contrast] = {}


class Binary(msgspec.Struct):
    n: int
    converged: bool = False
    problem: str | None = None
    effects: list[WaldEffect] = []
    comparisons: Families[Any] = {}
    anova_of_shares: list[Effect] = []  # in place of the model, if that did not converge


class Tied(msgspec.Struct):
    kind: str
    total: float | None
    repeated: list[str] = []  # the effects that are another over again, and so have no test
    fixed: list[str] = []  # those that can only be 0


class OutcomeAnalysis(msgspec.Struct):
    """`anova`, `cells`, `comparisons` and `friedman` are about the `n` who are not `dropped`."""

    n: int
    dropped: list[str]
    left_out: dict[str, str]  # why each of those was dropped
    factors: dict[str, list[Level]] = {}  # as they were tested
    main: MainTest = msgspec.field(default_factory=MainTest)
    anova: list[Effect] = []
    cells: list[CellSummary] = []
    comparisons: Families[Paired | Independent] = {}
    friedman: list[dict[str, Any]] = []
    switch_raises_at: list[Level] = []
    switch_lowers_at: list[Level] = []
    curves: list[Curve] = []
    midpoints: list[Midpoint] = []
    worth: list[Worth] = []
    mixed_model: MixedModel | UnsetType = UNSET
    binary: Binary | UnsetType = UNSET
    tie: Tied | UnsetType = UNSET
    at: Condition | UnsetType = UNSET  # if it is of only the conditions with these levels
    untested: str | UnsetType = UNSET  # why it has only its means
    visits_left_out: list[Level] | UnsetType = UNSET
    sides: dict[str, "OutcomeAnalysis"] | UnsetType = UNSET
    by_game: dict[str, "OutcomeAnalysis"] | UnsetType = UNSET


@dataclass
class Analysed:
    """All the results. Its properties are the ones that the report goes by."""

    outcome: Outcome
    layout: Layout
    results: OutcomeAnalysis
    source: Main | None = None  # None if there is too little data for a test
    along_switch: list[Comparison[Contrast]] = field(default_factory=list)  # along `across`
    trends: list[Trend] = field(default_factory=list)
    sides: dict[str, "Analysed"] = field(default_factory=dict)  # by factor
    whole: "Analysed | None" = None  # if this is one side of it, from which the rest follows
    is_modelled: bool = False  # whether its means allow for who came back for later visits

    @property
    def n(self) -> int:
        return self.results.main.n

    @property
    def effects(self) -> list[MainEffect]:
        return self.results.main.effects

    @property
    def cells(self) -> list[CellSummary]:
        return self.results.main.cells

    @property
    def comparisons(self) -> Families[Contrast]:
        return self.results.main.comparisons

    @property
    def adjustment(self) -> Adjustment:
        return self.results.main.adjustment or Adjustment()

    @property
    def switch_sides(self) -> dict[str, list[Level]]:
        return {"higher": self.results.switch_raises_at, "lower": self.results.switch_lowers_at}


def fit_outcome(dataset: Dataset, outcome: Outcome) -> Analysed:
    """Only the main test's model, which is all that a hypothesis needs."""
    outcome, layout = with_enough_people(dataset, outcome)
    kept = layout.complete | bool(outcome.answers)  # GEE needs nobody to have every condition.
    lacking = {*layout.absent, *np.array(layout.subjects)[~kept].tolist()}
    dropped = [each for each in dataset.subjects if each in lacking]
    reasons = {who: outcome.left_out.get(who, "lacks it in some condition") for who in dropped}
    results = OutcomeAnalysis(int(kept.sum()), dropped, reasons)
    found, main = Analysed(outcome, layout, results), results.main
    if not layout.subjects:
        return found
    results.at = dict(outcome.held) or UNSET
    results.tie = Tied(outcome.tie.kind, outcome.tie.total) if outcome.tie else UNSET
    results.factors = {each.name: each.levels for each in layout.factors}
    main.n = len(layout.subjects)
    results.visits_left_out = list(outcome.too_few_in) or UNSET
    if outcome.is_only_described:
        results.untested = outcome.untested
        return found
    fit = fit_main(layout.means, layout.groups, layout.earlier)
    if fit and layout.factors:
        if dataset.covariates:
            main.adjustment, columns = choose_covariates(dataset, layout)
            fit = fit_main(layout.means, layout.groups, layout.earlier, columns) or fit
        found.source = Main(fit, layout)
    return found


def main_test(dataset: Dataset, outcome: Outcome) -> Analysed:
    """Without the checks and the curves."""
    found = fit_outcome(dataset, outcome)
    if not found.layout.subjects:
        return found
    _add_cells(found)
    if found.source:
        layout, main = found.layout, found.results.main
        main.effects = found.source.fit.effects(layout.names, layout.shape, len(layout.between))
        main.comparisons = _families(layout, found.source.for_follow_ups)
        _compare_along_switch(found, found.source.for_follow_ups)
    if found.results.tie and found.layout.free is not None and not found.outcome.is_only_described:
        _count_once(found, found.results.tie)
    return found


def _add_cells(found: Analysed) -> None:
    layout, main, fit = found.layout, found.results.main, found.source and found.source.fit
    if found.outcome.answers:
        main.cells = share_cells(layout)
    elif fit and layout.earlier is not None:
        main.cells, found.is_modelled = modelled_cells(layout, fit), True
    else:
        main.cells = observed_cells(layout, np.ones(main.n, bool))
    if fit and fit.adjusted:
        found.adjustment.cells = modelled_cells(layout, fit.adjusted)
        for cell in found.adjustment.cells:
            cell.cm95_half = None


def _count_once(found: Analysed, tie: Tied) -> None:
    """What a tie fixes has no error, and what it repeats has no second test."""
    layout, effects, said = found.layout, found.effects, Said(found.layout.free)
    for cell, weights in zip(found.cells, np.eye(len(found.cells)), strict=True):
        if said.is_empty(weights) and cell.n > 1:
            cell.set_interval(0, 0)
            cell.cm95_half = cell.cm95_half and 0
    numbered = enumerate(terms(len(layout.factors)) if effects else ())
    for index, term in sorted(
        numbered, key=lambda e: sum(bool(layout.factors[p].mirrors) for p in e[1])
    ):
        if not said.is_new(contrasts := orthonormal(layout.shape, term)):
            (tie.fixed if said.is_empty(contrasts) else tie.repeated).append(effects[index].effect)
            effects[index] = MainEffect(effects[index].effect)
        elif layout.is_contest and (p := effects[index].p) is not None:
            effects[index].p = max(p, two_way_p(layout.means, contrasts))


def with_checks(found: Analysed) -> Analysed:
    if found.layout.free is not None:
        _check_tied(found)
    else:
        (_check_yes_or_no if found.outcome.answers else _check_numbers)(found)
    return found


def with_sides(dataset: Dataset, found: Analysed) -> Analysed:
    """If a tie makes one side say all that there is to say, that side is the analysis."""
    for name, outcome in sides_of(dataset, found.outcome, found.layout):
        side = main_test(dataset, outcome)
        if says_it_all(found.layout, outcome):
            side.whole = found
            return side
        found.sides[name] = side
    found.results.sides = {name: each.results for name, each in found.sides.items()} or UNSET
    return found


def analyse(dataset: Dataset, outcome: Outcome) -> Analysed:
    if outcome.is_only_described:
        return main_test(dataset, outcome)
    found = with_sides(dataset, main_test(dataset, outcome))
    if found.layout.subjects:
        _add_curves(with_checks(found))
    return found


def _families(layout: Layout, source: Tester[TestT]) -> Families[TestT]:
    said, own_first = Said(layout.free), sorted(layout.factors, key=lambda f: bool(f.mirrors))
    return {each.name: family(layout, source, each, said) for each in own_first}


def _compare_along_switch(found: Analysed, source: Main) -> None:
    across, switch, results = found.layout.across, found.layout.switch, found.results
    if not (across and switch and found.comparisons[switch.name]):
        return
    found.along_switch = family(found.layout, source, switch, Said(found.layout.free), [across])
    for each in found.along_switch:
        if each.test.p_holm is not None and each.test.p_holm < ALPHA:
            rises = each.test.difference > 0
            side = results.switch_raises_at if rises else results.switch_lowers_at
            side.append(each.at[across.name])


def _complete_cases(layout: Layout) -> Observed | None:
    """Those who have every condition, if each group has one."""
    data, groups = layout.means[layout.complete], layout.groups[layout.complete]
    return Observed(data, groups) if len(np.unique(groups)) == layout.group_count else None


def _anova(layout: Layout, source: Observed) -> list[Effect]:
    within = layout.names[len(layout.between) :]
    return anova(layout.by_factor(source.data), within, layout.between, source.groups)


def _check_numbers(found: Analysed) -> None:
    layout, results = found.layout, found.results
    is_whole = layout.complete.all()
    results.cells = found.cells if is_whole else observed_cells(layout, layout.complete)
    if source := _complete_cases(layout):
        results.anova, results.comparisons = _anova(layout, source), _families(layout, source)
        results.friedman = _friedman(layout, source, exact=bool(found.outcome.points))
    if is_whole:
        return
    results.mixed_model = model = MixedModel(len(layout.subjects))
    try:
        fit = fit_mixed(layout.by_factor(layout.means), layout.groups)
    except NoFitError as error:
        model.problem = str(error)
    else:
        model.converged, model.effects = True, fit.effects(layout.names, layout.shape)
        model.cells = modelled_cells(layout, fit)
        model.comparisons = _families(layout, Modelled(fit, len(layout.conditions)))


def _check_tied(found: Analysed) -> None:
    """The models and Friedman's test take every cell to vary by itself, so only pairs are checked."""
    found.results.cells = found.cells
    if source := _complete_cases(found.layout):
        found.results.comparisons = _families(found.layout, source)


def _check_yes_or_no(found: Analysed) -> None:
    layout = found.layout
    found.results.binary = model = Binary(len(layout.subjects))
    found.results.cells = found.cells
    yes, asked = (layout.in_all_cells(each, 0) for each in (layout.sums, layout.counts))
    try:
        fit = fit_gee(yes, asked, layout.group_count)
    except NoFitError as error:
        model.problem = str(error)
        if source := _complete_cases(layout):
            model.anova_of_shares = _anova(layout, source)
            model.comparisons = _families(layout, source)
    else:
        model.converged = True
        if layout.factors and fit.df > 0:
            model.effects = fit.effects(layout.names, layout.shape)
            model.comparisons = _families(layout, Modelled(fit, len(layout.conditions)))


def _friedman(layout: Layout, source: Observed, *, exact: bool) -> list[dict[str, Any]]:
    tests = []
    for factor in layout.factors:
        if len(factor.levels) > 2 and not factor.between:
            for at in crossed([each for each in layout.factors if each is not factor]):
                cells = (layout.cells_at(at | {factor.name: level}) for level in factor.levels)
                part = np.column_stack([source.values(each) for each in cells])
                tests.append({"factor": factor.name, "at": at} | friedman(part, exact=exact))
    return tests


def _add_curves(found: Analysed) -> None:
    layout, results, outcome = found.layout, found.results, found.outcome
    binary = bool(outcome.answers)
    means = layout.means
    if found.is_modelled:  # The curves go through the means that are shown.
        shown = np.reshape([each.mean for each in found.cells], (layout.group_count, -1))
        seen = np.nanmean(layout.in_all_cells(means), axis=0).reshape(shown.shape)
        means = means + (shown - seen)[layout.groups]
    own = np.nan_to_num(means), 1.0 - np.isnan(layout.means)
    sums, sizes = layout.evened_answers() if binary else (layout.in_all_cells(x, 0) for x in own)
    results.curves, found.trends = fit_trends(layout, sums, sizes, binary=binary)
    if outcome.tie and outcome.tie.total is not None:
        return  # Its midpoint is just an even match, and a technique that all have gains nobody any.
    if limits := (0, 1) if binary else outcome.limits:
        results.midpoints = [midpoint_of(each, sum(limits) / 2) for each in found.trends]
    results.worth = list(worths(layout, found.trends))
