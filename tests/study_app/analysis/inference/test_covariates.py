"""Covariates adjust whatever compares groups, and nothing else."""

import dataclasses

import numpy as np
import pytest

from scripts.simulated import studies
from study_app.analysis.dataset import Covariate
from study_app.analysis.inference.outcomes import main_test
from study_app.analysis.statistics.main_test import fit_main
from study_app.design.labels import Label
from tests.support.reports import analysed, report_texts, write_table

NAN = np.nan
GROUPS = np.repeat([0, 1], 6)
AGE = np.array([21, 25, 30, 22, 41, 35, 33, 45, 28, 52, 38, 47.0])
Y = np.array(
    [
        [12, 15, 17, 11, 24, 18, 20, 27, 19, 28, 21, 29],
        [10, 16, 13, 12, 17, 19, 21, 22, 20, 27, 19, 24],
    ]
).T.astype(float)


def test_two_equal_groups_have_the_estimate_and_the_error_of_emmeans():
    fit = fit_main(Y, GROUPS, covariates=AGE[:, None])
    # pairs(emmeans(lm((y1 + y2) / 2 ~ group + age), "group"), reverse = TRUE)
    assert fit.estimate(np.array([-1, -1, 1, 1]) / 2)[:2] == pytest.approx(
        (3.096751900, 0.898778266)
    )
    # anova(lm(y2 - y1 ~ age + group)), which is afex's interaction too
    f = fit.effects(["group", "lag"], [2, 2], 1)[2].F
    assert f == pytest.approx(1.680250187)


def test_each_of_unequal_groups_loses_the_df_that_the_slope_takes_from_it():
    fit = fit_main(Y[:, :1], np.repeat([0, 1], [8, 4]), covariates=AGE[:, None])
    # m <- lm(y1 ~ g + age); df <- tapply(1 - hatvalues(m), g, sum)
    # v <- tapply(resid(m)^2, g, sum) / df / table(g); sum(v)^2 / sum(v^2 / df)
    assert fit.estimate(np.array([-1.0, 1]))[2] == pytest.approx(3.53962006)


def adjusted(sizes=(6, 6), **covariates):
    random, design = np.random.default_rng(1), studies.Design(sizes)
    dataset = studies.dataset_of(random, design, random.normal(size=(sum(sizes), 5, 2)))
    made = [Covariate(k, Label(k), np.reshape(v, (sum(sizes), -1))) for k, v in covariates.items()]
    return main_test(dataclasses.replace(dataset, covariates=made), dataset.outcomes[0])


def test_only_what_compares_groups_changes():
    plain, found = adjusted((5, 7)), adjusted((5, 7), age=AGE)
    for before, after in zip(plain.effects, found.effects, strict=True):
        assert (before == after) is ("group" not in before.effect)
    for name, family in plain.comparisons.items():
        assert (family == found.comparisons[name]) is (name != "group")
    assert found.cells == plain.cells
    means = [each.mean for each in found.adjustment.cells]
    assert found.comparisons["group"][0].test.difference == pytest.approx(means[10] - means[0])


@pytest.mark.parametrize(
    ("values", "why"),
    [
        (np.full(12, 0.1), "it did not vary"),
        (np.empty((12, 0)), "it did not vary"),
        (np.arange(12) == 3, "it did not vary, but for categories of one"),
        (AGE * 12 + 1, "it only repeated the covariates before it"),
        (GROUPS, "could not be told apart from that of the groups"),
        (AGE + GROUPS, "could not be told apart from that of the groups"),
        (np.full(12, NAN), "too few of the participants in one group had it"),
        (np.where(np.arange(12) < 4, NAN, AGE**2), "too few of the participants in one group"),
        (np.eye(12)[:, 1:], "shared a category of it with anyone"),
        (np.tile(np.eye(6)[:, 1:], (2, 1)), "too few participants to fit it as well"),
    ],
)
def test_a_covariate_that_cannot_be_used_is_named_and_changes_nothing(values, why):
    found = adjusted(age=AGE, other=values)
    assert found.adjustment.covariates == ["age"]
    assert why in found.adjustment.unused["other"]
    assert found.effects == adjusted(age=AGE).effects


def test_whoever_lacks_it_or_is_alone_in_a_category_stays_and_is_named():
    kinds = np.eye(3)[[0, 1, 0, 1, 2, 0, 1, 0, 1, 0, 1, 0], 1:]
    found = adjusted(age=np.where(np.arange(12) == 7, NAN, AGE), device=kinds)
    assert (found.n, found.adjustment.imputed) == (12, {"age": ["7"], "device": ["4"]})


def test_skipping_a_covariate_leaves_none_of_the_groups_difference_in_it():
    """The outcome is the covariate. Those who skipped it are average in their own group."""
    x = np.array([1, 2, 3, 2, 11, 12, 13, 12.0])
    fit = fit_main(x[:, None], np.repeat([0, 1], 4), None, np.where(x % 10 == 2, NAN, x)[:, None])
    assert fit.estimate(np.array([-1.0, 1]))[0] == pytest.approx(0, abs=1e-9)


def test_the_report_says_what_is_adjusted_and_no_check_disputes_it(tmp_path):
    """Age explains all of the groups' difference, which an ANOVA without it finds."""
    random = np.random.default_rng(1)
    rows = [
        (f"P{who}", "ab"[who % 2], age if who else "", 1, lag, round(age + random.normal(), 2))
        for who in range(16)
        for age in [25 + 12 * (who % 2) + 7 * (who * 3 % 4 > 1) + who // 4]
        for lag in (0, 100)
    ]
    path = write_table(tmp_path / "a.csv", "id,arm,age,site,lag,y", rows)
    (plan := tmp_path / "plan.toml").write_text("analysis.covariates = ['age', 'site']", "utf-8")
    options = "--subject id --between arm --within lag --outcome y"
    report, supplement = report_texts(path, *options.split(), "--plan", plan)
    assert "Comparisons between groups were adjusted for age," in report
    assert "We did not adjust for site, because it did not vary." in report
    assert "run as a check" not in report
    notes = analysed(path, *options.replace("--between arm", "").split(), "--plan", plan)["notes"]
    assert sum("We did not adjust for age or site, because covariates" in x for x in notes) == 1
    assert "had no value for age were given their group's mean of it: P0." in supplement
    assert "a mixed ANOVA agrees on every test within participants" in supplement
    assert "Nothing here is adjusted for the covariates." in supplement
    assert "Adjusted mean |" in supplement
