"""Every design has one main test, which holds its level, and all that is claimed comes from it."""

import re

import numpy as np
import pytest
from scipy import stats

from scripts import false_positives
from study_app.analysis.statistics.main_test import fit_main
from tests.support.reports import FIXTURES, analysed, report_text, write_table

TIMES = ["--subject", "id", "--within", "lag", "--outcome", "time_ms"]


def figures(effects, *names):
    return [each[name] for each in effects for name in names]


def test_with_complete_data_in_one_group_it_is_the_corrected_anova_and_the_paired_t_test():
    options = "--subject participant --within latency_ms --within time_warp --outcome score"
    score = analysed(FIXTURES / "synthetic_5x2.csv", *options.split())["outcomes"]["score"]
    main = score["main"]
    assert main["n"] == 30
    assert figures(main["effects"], "F", "df1", "df2", "p") == pytest.approx(
        figures(score["anova"], "F", "df1_gg", "df2_gg", "p_gg"), rel=1e-9, abs=0
    )
    for factor, family in main["comparisons"].items():
        ours, paired = ([e["test"] for e in x] for x in (family, score["comparisons"][factor]))
        assert figures(ours, "t", "p_holm") == pytest.approx(
            figures(paired, "t", "p_paired_t_holm"), rel=1e-9, abs=0
        )


def test_a_small_group_that_varies_more_gets_welchs_test():
    small, large = [1.0, 9, 4, 16], [5.0, 6, 5, 7, 6, 4, 5, 6]
    fit = fit_main(np.array(small + large)[:, None], np.repeat([0, 1], [4, 8]))
    [effect], welch = fit.effects(["g"], [2], 1), stats.ttest_ind(small, large, equal_var=False)
    assert (effect.df2, effect.p) == pytest.approx((welch.df, welch.pvalue))


def test_five_who_all_say_yes_do_not_make_an_effect():
    """At a rate of 65%, that happens one time in eight."""
    data = np.column_stack([np.arange(20) < 13, np.where(np.arange(20) % 4, np.nan, 1)])
    [effect] = fit_main(data, np.zeros(20, int)).effects(["lag"], [2], 0)
    assert effect.p > 0.1


def test_one_missing_cell_does_not_make_an_effect():
    whole, gappy = (
        analysed(FIXTURES / "no_effect" / f"{name}-missing-cell.csv", *TIMES)["outcomes"]["time_ms"]
        for name in ("no", "one")
    )
    assert gappy["mixed_model"]["effects"][0]["p"] < 0.05
    assert (gappy["main"]["n"], gappy["main"]["effects"][0]["p"]) == (
        12,
        pytest.approx(whole["main"]["effects"][0]["p"], abs=0.01),
    )
    text = report_text(FIXTURES / "no_effect" / "one-missing-cell.csv", *TIMES)
    assert "The data leave open whether lag changes" in text
    assert "As a check, a linear mixed model differs in whether it finds the effect of lag" in text


def test_unequal_groups_do_not_make_an_effect():
    arguments = FIXTURES / "no_effect" / "unequal-groups.csv", *TIMES, "--between", "group"
    found = analysed(*arguments)["outcomes"]["time_ms"]
    assert min(figures(found["anova"], "p_gg")) < 0.05 < min(figures(found["main"]["effects"], "p"))
    assert "The data leave open whether" in (text := report_text(*arguments))
    assert {each["test"]["df"] for each in found["main"]["comparisons"]["group"]} == {4}
    assert "was significant" not in text


def test_the_interval_of_an_effect_within_allows_for_the_groups(tmp_path):
    """Lag does much more to one group. That is an interaction, and no part of the error."""
    random = np.random.default_rng(1)
    changes = {"a": random.normal(-40, 9, 6), "b": random.normal(5, 9, 7)}
    rows = [
        (f"{group}{who}", group, lag, 100 + who + change * bool(lag))
        for group, own in changes.items()
        for who, change in enumerate(own)
        for lag in (0, 200)
    ]
    path = write_table(tmp_path / "a.csv", "id,group,lag,time_ms", rows)
    text = report_text(path, *TIMES, "--between", "group").replace("−", "-")
    said = re.search(
        r"effect of lag was significant, F\(1, ([\d.]+)\) = ([\d.]+),"
        r".*? a difference of (\S+) ms, 95% CI \[(\S+), (\S+)\]",
        text,
    )
    df, f, difference, low, high = map(float, said.groups())
    assert difference == pytest.approx(np.mean([e.mean() for e in changes.values()]), abs=0.06)
    half = stats.t.ppf(0.975, df) * abs(difference) / np.sqrt(f)
    assert (low, high) == pytest.approx((difference - half, difference + half), abs=0.11)
    assert half < 6  # Without the groups it is 15.


@pytest.mark.parametrize(
    "design", ["6 people, yes or no", "groups of 5 and 20, the first with 3 times the SD"]
)
def test_the_script_counts_few_false_findings_where_a_check_has_many(design):
    """Its own limit needs thousands of studies. These few tell the main test from its checks."""
    rates = false_positives.rates(false_positives.DESIGNS[design], 30, checks=True)
    worst_check = max(np.mean(rates.get(name, [0])) for name in ("ANOVA", "GEE, Wald"))
    assert max(np.mean(rates["main test"]), np.mean(rates["follow-ups"])) < 9 < worst_check
