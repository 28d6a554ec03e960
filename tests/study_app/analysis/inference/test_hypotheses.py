"""A plan's hypotheses are tested by the main test's model, and agree with R."""

import dataclasses
import math
from unittest import mock

import msgspec
import numpy as np
import pytest

from scripts import false_support
from scripts.simulated import studies
from study_app.analysis.dataset import (
    Covariate,
    Dataset,
    Outcome,
    Rows,
    Staircases,
    StaircaseTrack,
    VariedFactor,
)
from study_app.analysis.inference.hypotheses import run_plan
from study_app.analysis.inference.layout import crossed
from study_app.analysis.inference.outcomes import main_test, with_sides
from study_app.analysis.inference.parties import by_party
from study_app.analysis.statistics.bayes import log_bf_of_t
from study_app.design.analysis_plan import AnalysisTable, Hypothesis
from study_app.design.labels import Label

# In R, y is this matrix, x is y[, 2] - y[, 1], and d is y in long form with id, lag and g.
Y = np.array(
    [
        [12, 15, 11, 14, 18, 10, 13, 16, 9, 17, 14, 12],
        [11, 13, 12, 11, 17, 7, 13, 12, 9, 13, 12, 12],
        [9, 14, 8, 12, 13, 8, 9, 13, 10, 12, 13, 7],
    ],
    float,
).T
LAG = VariedFactor("lag", Label("Lag"), [0, 100, 200])
WARP = VariedFactor("warp", Label("Warp"), [False, True])
GROUP = VariedFactor("g", Label("Group"), ["a", "b"], between=True)
HALVES = np.repeat([0, 1], 6)


def table(data, factors=(LAG,), groups=0, conditions=None, **outcome):
    """`data` has a row for each person and a column for each condition of their group."""
    data = np.array(data, float)
    subject, cell = np.indices(data.shape).reshape(2, -1)
    rows = Rows("", subject, np.broadcast_to(groups, len(data))[subject] * data.shape[1] + cell)
    y = Outcome("y", Label("Y"), rows, data.ravel(), [each.name for each in factors], **outcome)
    people = list(map(str, range(len(data))))
    return Dataset("", list(factors), conditions or crossed(factors), people, rows, [y])


def in_groups(*groups, **outcome):
    factor = GROUP._replace(levels=list("abc"[: len(groups)]))
    members = np.repeat(range(len(groups)), list(map(len, groups)))
    return table(np.concatenate(groups)[:, None], [factor], members, **outcome)


def plan_of(dataset, *hypotheses):
    plan = [Hypothesis(**{"outcome": "y", "factor": "lag"} | each) for each in hypotheses]
    dataset = dataclasses.replace(dataset, plan=AnalysisTable(hypotheses=plan))
    names = {each.outcome for each in plan}
    outcomes = [each for each in dataset.outcomes if each.name in names]
    found = run_plan(dataset, [with_sides(dataset, main_test(dataset, x)) for x in outcomes])
    for each in found:  # JSON would have null for a figure that is not finite.
        assert not {"nan", "inf"} & {*repr(each.result).replace("=", " ").strip("-,()").split()}
        assert msgspec.json.encode(each.result)
        assert (each.result.p is None) == bool(each.result.untested)
    return found


def result(dataset, **hypothesis):
    return plan_of(dataset, hypothesis)[0].result


def near(expected, rel=1e-6):
    return pytest.approx(expected, rel=rel)


@pytest.mark.parametrize(
    ("expect", "p", "bf10"),
    [  # t.test(x, alternative = ...) and ttestBF(x, nullInterval = ...)
        ("different", 0.007443717316, 7.526064808),
        ("lower", 0.003721858658, 14.95719221),
        ("higher", 0.9962781413, 0.09493740886),
    ],
)
def test_a_contrast_within_is_the_paired_t_test(expect, p, bf10):
    found = result(table(Y), compare=[0, 100], expect=expect)
    assert (found.estimate, *found.ci95) == near((-19 / 12, -2.648521861545, -0.518144805122))
    assert found.ci90 == near((-2.4524695463, -0.714197120351))
    assert (found.p, found.bf10, found.supported) == (near(p), near(bf10, 1e-4), p < 0.05)


def test_a_margin_is_tested_from_each_side_that_it_has():
    same, not_lower, not_higher = (
        result(table(Y), compare=[0, 100], expect=each, margin=2.5)
        for each in ("same", "not lower", "not higher")
    )
    assert same.p == not_lower.p == near(0.04239655383)  # t.test(x, mu = -2.5, alternative = "g")
    assert not_higher.p < 1e-5
    assert same.bf10 == near(7.526064808)
    assert not_lower.bf10 == near(2.109621203)  # ttestBF(x + 2.5, nullInterval = c(0, Inf))
    assert (not_lower.prior.side, not_lower.prior.null) == (1, -2.5)


def test_two_groups_get_welchs_test():
    groups, pair = in_groups(Y[:, 0], Y[:, 2]), {"factor": "g", "compare": ["a", "b"]}
    found = result(groups, **pair)  # t.test(y[, 3], y[, 1]) and ttestBF(y[, 3], y[, 1])
    assert (found.p, *found.ci95) == near((0.01710490439, -4.96003166114, -0.53996833886))
    assert found.bf10 == near(3.506905951)
    assert result(groups, **pair, expect="lower").bf10 == near(6.880674914)


def test_the_bayes_factor_of_unequal_groups_claims_no_more_than_the_main_test():
    steady = result(in_groups(Y[:, 0], Y[:3, 1]), factor="g")
    assert steady.bf10 == near(0.6153530974, 1e-4)  # ttestBF(y[1:3, 2], y[, 1])
    erratic = result(in_groups(Y[:, 0], Y[4:6, 1] - 6), factor="g")
    assert erratic.p > 0.3 and erratic.bf10 < 1  # ttestBF(y[5:6, 2] - 6, y[, 1]) is 3.76.


def test_a_whole_effect_is_the_main_tests_and_its_bayes_factor_is_anovabfs():
    found = result(table(Y))  # aov_ez("id", "y", d, within = "lag")
    assert (found.F, found.df1, found.df2, found.p) == near(
        (11.0268, 1.60973088, 17.7070396, 0.0013437), 1e-4
    )
    assert found.estimate is None
    # anovaBF(y ~ lag + id, d, whichRandom = "id", iterations = 4e5), whose own error is 0.2%
    assert found.bf10 == near(58.42, 0.007)
    assert result(in_groups(*Y.T), factor="g").bf10 == near(1.857118, 3e-4)  # anovaBF(y ~ lag, d)
    # anovaBF(y ~ lag, transform(d, y = y - 2 * (lag == 200))[-(16:24), ])
    unequal = in_groups(Y[:, 0], Y[:3, 1], Y[:, 2] - 2)
    assert result(unequal, factor="g").bf10 == near(111.7809, 3e-4)


def test_groups_and_conditions_together_agree_with_emmeans():
    """m is aov_ez("id", "y", d, within = "lag", between = "g"). Its df are pooled, and ours Welch's."""
    lag, group, at_0, both = (
        each.result
        for each in plan_of(
            table(Y, [GROUP, LAG], HALVES),
            {"compare": [0, 200]},
            {"factor": "g"},
            {"factor": "g", "at": {"lag": 0}},
            {"factor": "lag:g"},
        )
    )
    assert (lag.estimate, lag.se) == near((-2.75, 0.563964144))  # pairs(emmeans(m, ~ lag))
    assert (group.estimate, group.se) == near((1 / 18, 1.36467787))  # pairs(emmeans(m, ~ g))
    assert (at_0.estimate, at_0.se) == near((1 / 6, 1.68159977))  # pairs(emmeans(m, ~ g | lag))
    assert both.bf10 == near(0.2815, 0.1)  # anovaBF(y ~ g * lag + id, ...), with and without g:lag


def test_holms_correction_counts_a_hypothesis_that_could_not_be_tested():
    found = plan_of(
        table(Y), {"compare": [0, 100]}, {}, {"compare": [100, 200]}, {"outcome": "other"}
    )
    p = [each.result.p for each in found]  # p.adjust(p, "holm", n = 4)
    assert [each.result.p_holm for each in found] == [3 * p[0], 4 * p[1], 2 * p[2], None]
    assert [each.result.supported for each in found] == [True, True, False, False]
    assert found[3].result.untested == "Its outcome has no values."


def test_with_gaps_and_covariates_every_whole_effect_is_the_main_tests():
    random = np.random.default_rng(0)
    data = np.where(random.random((21, 6)) < 0.1, np.nan, random.normal(size=(21, 6)))
    dataset = table(data, [GROUP._replace(levels=list("abc")), LAG, WARP], np.arange(21) % 3)
    dataset.covariates = [Covariate("age", Label("Age"), random.normal(size=(21, 1)))]
    effects = main_test(dataset, dataset.outcomes[0]).effects
    found = [each.result for each in plan_of(dataset, *({"factor": x.effect} for x in effects))]
    assert [each.p for each in found] == near([each.p for each in effects])
    assert [each.adjusted_for for each in found] == [
        ["age"] * ("g" in x.effect[0]) for x in effects
    ]


def test_an_effect_at_a_level_is_the_test_of_that_slice():
    dataset = table(np.vstack([Y, Y[::-1] ** 2]), [GROUP, LAG], np.repeat([0, 1], 12))
    there, alone = result(dataset, at={"g": "a"}), result(table(Y))
    assert (there.n, there.F, there.df2, there.bf10) == near((12, alone.F, alone.df2, alone.bf10))


def test_a_two_by_two_interaction_is_a_difference_of_differences():
    pair = LAG._replace(levels=[0, 100])
    between = result(table(Y[:, :2], [GROUP, pair], HALVES), factor="g:lag")
    change = Y[:, 1] - Y[:, 0]
    plain = result(in_groups(change[:6], change[6:]), factor="g")
    assert (between.estimate, between.p, between.bf10) == near(
        (plain.estimate, plain.p, plain.bf10)
    )


def test_conditions_that_are_not_crossed_are_compared_where_only_the_factor_differs():
    conditions = [
        {"lag": 0, "warp": False},
        {"lag": 100, "warp": False},
        {"lag": 100, "warp": True},
    ]
    dataset = table(Y, [LAG, WARP], conditions=conditions)
    lag, warp, both = plan_of(dataset, {}, {"factor": "warp"}, {"factor": "lag:warp"})
    assert (lag.result.p, lag.at) == (near(0.007443717316), {"warp": False})
    assert (warp.means, warp.at) == (near(tuple(Y.mean(axis=0)[1:])), {"lag": 100})
    assert both.result.untested


def test_a_cell_that_one_person_has_blocks_only_the_hypotheses_that_use_it():
    data = Y.copy()
    data[1:, 2] = np.nan
    usable, whole = plan_of(table(data), {"compare": [0, 100]}, {})
    assert (usable.result.p, usable.result.bf10) == near((0.007443717316, 7.526064808))
    assert "has a value in one of its conditions (lag 200)" in whole.result.untested


def test_a_level_without_values_is_not_replaced_by_the_one_that_has_them():
    data = np.stack([Y, Y * np.nan], axis=2).reshape(12, 6)
    assert "have no values" in result(table(data, [LAG, WARP]), at={"warp": True}).untested


def test_a_later_visit_is_compared_by_the_change_in_those_who_came_back():
    data = Y.copy()
    data[8:, 1] = data[1:, 2] = np.nan
    visits = table(data, [VariedFactor("visit", Label("Visit"), [1, 2, 3], is_visit=True)])
    second, third = plan_of(visits, *({"factor": "visit", "compare": [1, x]} for x in (2, 3)))
    assert second.result.estimate == near((Y[:8, 1] - Y[:8, 0]).mean())
    assert "has a value in one of its conditions (visit 3)" in third.result.untested


def test_each_game_is_tested_on_its_own_scale():
    game = VariedFactor("game", Label("Game"), ["pong", "golf"])
    dataset = table(np.hstack([Y * 100, Y]), [game, LAG])
    dataset.outcomes = [dataset.outcomes[0]._replace(only={"game": x}) for x in game.levels]
    assert result(dataset, compare=[0, 100], at={"game": "golf"}).estimate == near(-19 / 12)
    assert "does not say which" in result(dataset, compare=[0, 100]).untested


def test_in_a_contest_a_tie_is_named_and_wins_get_the_binomial_test():
    design = studies.Parties((16,), own=(0, 200), other=(0, 200))
    duels = by_party(*studies.party_study(np.random.default_rng(0), design, -0.5))
    fixed, side, wins = (
        each.result
        for each in plan_of(
            duels,
            {"outcome": "lead", "factor": "latency_ms:other_latency_ms"},
            {"outcome": "lead", "factor": "other_latency_ms"},
            {"outcome": "win, yes or no", "factor": "latency_ms", "expect": "lower"},
        )
    )
    assert "add up to the same total" in fixed.untested
    assert side.n == 16 and side.estimate > 0
    assert wins.estimate < 0


def test_a_rating_that_never_varies_gives_no_false_certainty():
    def same(people, **outcome):
        return result(
            table(np.full((people, 3), 5), **outcome), compare=[0, 100], expect="same", margin=0.5
        )

    # An eighth of all people could fall by 4 points, and none of them be in the sample.
    few, many = same(12, limits=(1, 5)), same(30, limits=(1, 5))
    assert (few.p, many.p) == near((0.875**12, 0.875**30))
    assert few.ci90[1] > 0.5 > many.ci90[1]
    assert "error is unknown" in same(30).untested


def test_one_changed_answer_does_not_show_that_under_a_tenth_change():
    """It would by the t test. If a tenth do, at most 1 of 30 does in 18% of studies."""
    data = np.ones((30, 3))
    data[0, 1] = 0
    found = result(
        table(data, answers=("no", "yes")), compare=[0, 100], expect="not lower", margin=0.1
    )
    assert found.estimate == near(-1 / 30) and found.p > 0.1


@pytest.mark.parametrize("people", [0, 1, 2, 3, 4])
def test_very_few_people_give_a_result_or_a_reason(people):
    asked = [{}, {"factor": "g"}, {"factor": "g:lag"}, {"compare": [0, 100], "expect": "lower"}]
    asked.append({"compare": [0, 100], "at": {"g": "a"}, "expect": "same", "margin": 1})
    for data in (Y[:people], np.ones((people, 3))):
        found = plan_of(table(data, [GROUP, LAG], np.arange(people) % 2), *asked)
        assert not any(each.result.supported for each in found)
        assert people > 1 or all(each.result.untested for each in found)


def test_overwhelming_evidence_stays_finite():
    assert log_bf_of_t(200, 5000, 4999) == near(5486.535141, 1e-4)  # ttest.tstat(200, 5000)
    assert -15 < log_bf_of_t(200, 5000, 4999, side=-1) < -5
    data = np.random.default_rng(0).normal([0, 4, 8], size=(1000, 3))
    for each in plan_of(table(data), {}, {"compare": [0, 200]}):
        assert each.result.bf10 == 1e300 and 300 < each.result.log10_bf10 < math.inf


def test_single_answers_have_the_error_of_the_likeliest_shares_at_the_margin():
    asked, yes_or_no = {"expect": "not lower", "margin": 0.1}, {"answers": ("no", "yes")}
    pairs = np.repeat([[0, 1, 1], [1, 0, 1], [1, 1, 1]], [2, 1, 27], axis=0)
    falls = np.linspace(0.1, 0.55, 100_000)[1:-1]
    fall = falls[np.argmax((falls - 0.1) ** 2 * falls * (1.1 - 2 * falls) ** 27)]
    found = result(table(pairs, **yes_or_no), compare=[0, 100], **asked)
    assert found.se == near(math.sqrt((2 * fall - 0.1 - 0.01) / 30), 1e-4)
    # The likeliest shares are 100% and 90%, and only the second has an error.
    found = result(in_groups(np.ones(30), np.arange(30) > 0, **yes_or_no), factor="g", **asked)
    assert found.se == near(math.sqrt(0.09 / 30), 1e-4) and not found.supported


def test_only_a_small_group_among_several_hypotheses_has_its_df_capped():
    def df(people, hypotheses):
        pair = {"factor": "g", "compare": ["a", "b"]}
        return plan_of(in_groups(Y[:people, 0], Y[:, 2]), *[pair] * hypotheses)[0].result.df

    assert df(5, 3) == 4 < df(5, 2) == df(5, 1)
    assert df(6, 3) == df(6, 1) > 5


def test_thresholds_that_are_only_bounds_cannot_show_that_groups_are_the_same():
    dataset = in_groups(*Y.T, has_bounds=True)
    beyond = StaircaseTrack("35", {"g": "c"}, mock.Mock(bound="above"))
    dataset.staircases = Staircases(Label("Lag"), 0, 0.75, [beyond])
    same = {"factor": "g", "expect": "same", "margin": 9}
    assert "only as bounds" in result(dataset, compare=["a", "c"], **same).untested
    assert result(dataset, compare=["a", "b"], **same).supported
    assert result(dataset, factor="g", compare=["a", "c"]).supported


def test_the_script_counts_hypotheses_that_are_supported_at_their_margin(monkeypatch):
    monkeypatch.setattr(false_support, "TO_FIND_THE_TRUTH", 2000)
    design, random = studies.Design((200,), answers=1), np.random.default_rng(0)
    truths = false_support.true_differences(design)

    def supported(times):
        margins = {kind: [times * each for each in own] for kind, own in truths.items()}
        made = false_support.study(random, design, margins)
        return np.mean([is_made for error, _, is_made in made if error == false_support.MARGIN])

    assert supported(1) <= 0.25 and supported(3) == 1


def test_one_erratic_condition_gives_no_evidence_that_the_main_test_lacks():
    data = np.column_stack([Y[:, 0]] * 5 + [Y[:, 0] + np.tile([-5, 3, 15], 4)])
    found = result(table(data, [LAG._replace(levels=list(range(6)))]))
    assert found.p > 0.05 and found.bf10 == near(-1 / (math.e * found.p * math.log(found.p)))
