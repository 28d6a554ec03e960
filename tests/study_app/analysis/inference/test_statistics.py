import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from study_app.analysis.statistics import paired as paired_module
from study_app.analysis.statistics.anova import anova
from study_app.analysis.statistics.effect_size import partial_eta_squared
from study_app.analysis.statistics.friedman import friedman
from study_app.analysis.statistics.paired import holm, paired
from tests.support.studies import run

HERE = Path(__file__).parents[1]
R = json.loads((HERE / "synthetic_5x2.json").read_text("utf-8"))["outcomes"]


def agree(ours, theirs, names):
    for name in names:
        assert ours[name] == pytest.approx(theirs[name], rel=1e-6, abs=0), name


@pytest.mark.parametrize("outcome", R)
def test_every_statistic_agrees_with_r(outcome):
    options = [
        "--subject",
        "participant",
        "--within",
        "latency_ms",
        "--within",
        "time_warp",
        "--json",
        "--outcome",
    ]
    ours = json.loads(run("analyze", HERE / "synthetic_5x2.csv", *options, outcome).stdout)
    ours, theirs = ours["outcomes"][outcome], R[outcome]
    assert (ours["n"], ours["dropped"]) == (30, [])
    assert [e["effect"] for e in ours["anova"]] == [
        "latency_ms",
        "time_warp",
        "latency_ms:time_warp",
    ]
    for effect, expected in zip(ours["anova"], theirs["anova"], strict=True):
        known = [k for k, value in expected.items() if k != "effect" and value is not None]
        agree(effect, expected, [k for k in known if effect["df1"] > 1 or "hf" not in k])
    for test, expected in zip(ours["friedman"], theirs["friedman"], strict=True):
        agree(test, expected, ["chisq", "df", "p", "kendall_w"])
    cells = {(int(each["A"]), each["B"] == "on"): each for each in theirs["cells"]}
    for cell in ours["cells"]:
        agree(
            cell,
            cells.pop(tuple(cell["levels"].values())),
            ["mean", "sd", "ci95_half", "cm95_half"],
        )
    assert not cells

    names = ["n", "p_exact", "p_exact_holm", "p_paired_t", "p_paired_t_holm"]
    for each, expected in zip(
        ours["comparisons"]["latency_ms"], theirs["wilcoxon"]["A_vs_first"], strict=True
    ):
        agree(each["test"], expected, [*names, "V", "rank_biserial"])
    for each, expected in zip(
        ours["comparisons"]["time_warp"], theirs["wilcoxon"]["B_within_A"], strict=True
    ):
        agree(each["test"], expected, names)
        # R was given off minus on.
        assert each["test"]["rank_biserial"] == pytest.approx(-expected["rank_biserial"], rel=1e-6)


def test_with_three_factors_each_effect_is_that_of_its_own_contrast():
    data = np.random.default_rng(1).normal(size=(9, 2, 3, 2))
    effects = {each.effect: each for each in anova(data, "abc")}
    assert list(effects) == ["a", "b", "c", "a:b", "a:c", "b:c", "a:b:c"]
    contrast = np.diff(np.diff(data.mean(axis=2), axis=1), axis=2).ravel()
    assert effects["a:c"].p_gg == pytest.approx(stats.ttest_1samp(contrast, 0).pvalue)
    within = np.square(data - data.mean(axis=(1, 2, 3), keepdims=True)).sum()
    assert sum(each.ss + each.ss_error for each in effects.values()) == pytest.approx(within)


def test_the_exact_test_counts_every_sign_flip_of_tied_ranks(monkeypatch):
    differences = np.array([1, 1, -1, 2, 0, 2, 3, 0.1 + 0.2, -0.3, 1])
    ranks = stats.rankdata([1, 1, 1, 2, 2, 3, 0.3, 0.3, 1])
    sums = [np.dot(signs, ranks) for signs in itertools.product((0, 1), repeat=9)]
    assert paired(differences).p_exact == 2 * np.mean(np.array(sums) <= ranks[2] + ranks[7])
    many = np.random.default_rng(1).integers(-2, 4, 200) * np.resize([1.0, 1, -1], 200)
    exact = paired(many).p_exact
    monkeypatch.setattr(paired_module, "EXACT_UP_TO", 0)
    assert paired(many).p_exact == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize(("n", "k"), [(5, 3), (3, 4), (2, 5)])
def test_the_exact_friedman_test_counts_every_order_of_tied_ratings(n, k):
    data = np.random.default_rng(n).integers(0, 3, (n, k)) + np.arange(k) // 2
    every = np.array(list(itertools.product(*map(itertools.permutations, data))))
    spreads = np.square(stats.rankdata(every, axis=2).sum(axis=1)).sum(axis=1)
    expected = np.mean(spreads >= spreads[0])
    assert 0 < expected < 1
    assert friedman(data.astype(float), exact=True)["p_exact"] == pytest.approx(expected)


@pytest.mark.parametrize("shape", [(30, 5), (2, 12), (3000, 3)])
def test_friedman_has_only_its_chi_squared_p_where_counting_would_take_too_long(shape):
    data = np.random.default_rng(1).integers(0, 6, shape).astype(float)
    test = friedman(data, exact=True)
    assert test["p"] == pytest.approx(stats.friedmanchisquare(*data.T).pvalue)
    assert test["p_exact"] is None


def test_an_effect_sizes_interval_has_its_tails_and_holds_it_however_large_it_is():
    _, low, high = partial_eta_squared(6, 3, 40)
    tails = stats.ncf.cdf(6, 3, 40, [40 * each / (1 - each) for each in (low, high)])
    assert tails == pytest.approx([0.975, 0.025])
    for f, df1, df2 in itertools.product(np.geomspace(2, 1e9, 40), (1, 2.6), (2, 13, 900)):
        size, low, high = partial_eta_squared(f, df1, df2)
        assert 0 <= low <= size <= high <= 1


def test_what_cannot_be_tested_is_none():
    assert [effect.F for effect in anova(np.full((5, 3), 0.1), "a")] == [None]
    assert [effect.F for effect in anova(np.arange(15).reshape(5, 3) / 10, "a")] == [None]
    assert (paired(np.zeros(5)).p_exact, paired(np.ones(5)).p_paired_t) == (1, None)
    assert holm([0.01, None, 0.04]) == [0.03, None, 0.08]
