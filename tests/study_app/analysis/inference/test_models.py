"""The test for each design, the curves, and what is read from them."""

import json
import re

import numpy as np
import pytest

from tests.support.reports import (
    FIXTURES,
    MIXED,
    analysed,
    report_text,
    report_texts,
    staircase_table,
    write_table,
)
from tests.support.studies import run

R = json.loads((FIXTURES / "synthetic_mixed.json").read_text("utf-8"))
WITHIN = ["--subject", "participant", "--within", "latency_ms", "--within", "time_warp"]
LAGS = (0, 100, 200, 300, 400)


def agree(ours, theirs, rel):
    assert [each["effect"] for each in ours] == [each["effect"] for each in theirs]
    for found, expected in zip(ours, theirs, strict=True):
        for name in expected.keys() - {"effect"}:
            assert found[name] == pytest.approx(expected[name], rel=rel, abs=0), name


def curve(outcome, model, **at):
    return next(each for each in outcome["curves"] if (each["model"], each["at"]) == (model, at))


def test_the_mixed_anova_and_the_curves_agree_with_r():
    score = analysed(FIXTURES / "synthetic_mixed.csv", *MIXED, "--outcome", "score")["outcomes"][
        "score"
    ]
    agree(score["anova"], R["mixed_anova"]["effects"], 1e-6)
    assert "mixed_model" not in score
    for model in ("linear", "exponential"):
        found, expected = curve(score, model, time_warp=False), R["curves"][model]
        assert [found["a"], found["b"]] == pytest.approx([expected["a"], expected["b"]], rel=1e-6)
        assert found["ci95"]["b"][0] < found["b"] < found["ci95"]["b"][1] < 0


def test_the_mixed_model_keeps_those_who_lack_a_condition_and_agrees_with_r():
    arguments = FIXTURES / "synthetic_gaps.csv", *MIXED, "--outcome", "score"
    score = analysed(*arguments)["outcomes"]["score"]
    assert (score["n"], len(score["dropped"]), score["mixed_model"]["n"]) == (17, 10, 27)
    agree(score["mixed_model"]["effects"], R["mixed_model"]["effects"], 1e-3)
    text = report_text(*arguments)
    for said in (
        "For 27 participants, we analysed the score by an ANOVA-type test",
        "As a check, a linear mixed model agrees on every test",
        "Latency | 85.03 | 3.00 | 67.24 | < .001 | .79 |",
        "a mixed ANOVA of the 17 who had every condition",
        "Latency (ms)",
    ):
        assert said in text
    assert "latency_ms" not in text and "time_warp" not in text


def test_yes_or_no_gets_a_gee_that_agrees_with_r():
    arguments = FIXTURES / "synthetic_mixed.csv", *WITHIN, "--outcome", "hit"
    hit = analysed(*arguments)["outcomes"]["hit"]
    agree(hit["binary"]["effects"], R["binary"]["effects"], 1e-6)
    found, half_way = curve(hit, "logistic", time_warp=False), hit["midpoints"][0]["level"]
    expected = [R["logistic"][name] for name in ("intercept", "slope", "half_way_ms")]
    assert (hit["anova"], [found["a"], found["b"], half_way]) == (
        [],
        pytest.approx(expected, rel=1e-5),
    )
    text = report_text(*arguments)
    assert "Latency × Time warp | 7.94 | 3 | .047 | .097 |" in text
    assert "open whether the effect of latency depends on time warp, F(2.88, 74.98)" in text
    assert "depended on time warp" not in text


def test_a_model_that_does_not_converge_says_so(tmp_path):
    rows = [
        (who, ms, "yes" if ms == 0 or (who + ms) % 3 else "no", who + ms)
        for who in range(9)
        for ms in LAGS[:3]
    ]
    arguments = [write_table(tmp_path / "a.csv", "id,lag,ok,y", rows[1:]), "--subject", "id"]
    arguments += ["--within", "lag", "--outcome", "ok", "--outcome", "y"]
    ok, y = analysed(*arguments)["outcomes"].values()
    for model in (ok["binary"], y["mixed_model"]):
        assert (model["converged"], model["effects"]) == (False, [])
    assert ok["binary"]["anova_of_shares"][0]["p"] is not None
    text = report_text(*arguments)
    assert "did not converge, because the outcome was always the same in one condition" in text
    assert "did not converge, because the outcome has no random variation" in text


def test_a_finding_of_only_an_interaction_names_its_outcome(tmp_path):
    rows = [
        (who, ms, hand, (1 if (ms > 0) == (hand == "left") else -1) * (5 + who % 3) + who)
        for who in range(6)
        for ms in (0, 100)
        for hand in ("left", "right")
    ]
    table = write_table(tmp_path / "a.csv", "id,lag,hand,score", rows)
    arguments = "--subject", "id", "--within", "lag", "--within", "hand", "--outcome", "score"
    text = report_texts(table, *arguments).report
    assert (
        text.count("depended on") == text.count("The effect of lag on the score depended on") == 1
    )


def rated(tmp_path, mean, *options, noise=0.0):
    """Ten people at five latencies, with warp off and on. Their differences cancel in every mean."""
    random = np.random.default_rng(2)
    errors = noise * random.normal(size=(10, 5, 2))
    errors -= errors.mean(axis=0)
    rows = [
        (who, ms, warp, mean(ms, warp) + (who - 4.5) / 50 + errors[who, ms // 100, int(warp)])
        for who in range(10)
        for ms in LAGS
        for warp in (False, True)
    ]
    path = write_table(tmp_path / "a.csv", "participant,latency_ms,time_warp,y", rows)
    return path, *WITHIN, "--outcome", "y", *options


@pytest.mark.parametrize(
    ("best", "mean"),
    [
        ("linear", lambda ms, _: 5 - ms / 100),
        ("exponential", lambda ms, _: 5 * np.exp(-ms / 150)),
        ("quadratic", lambda ms, _: 5 - (ms / 200) ** 2),
    ],
)
@pytest.mark.parametrize("noise", [0, 0.2])
def test_the_best_curve_is_the_one_that_made_the_data(tmp_path, best, mean, noise):
    curves = analysed(*rated(tmp_path, mean, noise=noise))["outcomes"]["y"]["curves"]
    assert [(e["model"], e["r2"]) for e in curves if e["best"]] == [(best, pytest.approx(1))] * 2


def test_a_midpoint_and_a_worth_are_read_only_within_the_levels_tested(tmp_path):
    """Without warp it crosses 5 at 300 ms. Warp is worth 150 ms, so with it that would be 450."""
    arguments = rated(
        tmp_path, lambda ms, warp: 8 - (ms - 150 * warp) / 100, "--scale", "y=0:10", noise=0.1
    )
    first, again = (analysed(*arguments)["outcomes"]["y"] for _ in range(2))
    assert first == again
    off, on = first["midpoints"]
    assert (off["level"], on["level"], on["ci95"]) == (pytest.approx(300), None, [None, None])
    assert 280 < off["ci95"][0] < 300 < off["ci95"][1] < 320
    assert [each["worth"] for each in first["worth"]] == [None, *[pytest.approx(150)] * 3]
    text = report_text(*arguments)
    assert "crossed the scale's midpoint of 5 at 300 ms with time warp off, 95% CI [" in text
    assert "With time warp on, the Y did not cross the scale's midpoint" in text
    assert "At 400 ms, time warp was worth 150 ms of latency" in text


def test_the_findings_say_where_a_technique_helps_and_where_it_harms(tmp_path):
    arguments = rated(tmp_path, lambda ms, warp: 7 if warp else 9 - ms / 100, noise=0.1)
    text = report_texts(*arguments).report
    assert "came out higher at 300 and 400 ms, and lower at 0 and 100 ms." in text
    assert "Pooled over time warp, the Y fell as latency increased" in text
    means = re.findall(r"(\d+) \| (off|on) \| ([\d.]+) \| 0\.[01]\d* \|", text)
    assert len(means) == 10 and "Observed means in each condition (10 participants each)" in text
    for ms, warp, mean in means:
        assert float(mean) == pytest.approx(7 if warp == "on" else 9 - int(ms) / 100, abs=0.15)


def test_a_flat_row_of_means_keeps_its_line_and_only_latency_gives_a_worth(tmp_path):
    path, *options = rated(tmp_path, lambda ms, warp: 7 if warp else 9 - ms / 100, noise=0.1)
    flat = curve(analysed(path, *options)["outcomes"]["y"], "linear", time_warp=True)
    assert (flat["a"], flat["b"], flat["r2"], flat["best"]) == (pytest.approx(7), 0, None, True)
    path.write_text(path.read_text("utf-8").replace("latency_ms", "fps"), "utf-8")
    options[options.index("latency_ms")] = "fps"
    assert analysed(path, *options)["outcomes"]["y"]["worth"] == []


@pytest.mark.parametrize(
    ("values", "options", "middle"),
    [
        (range(1, 8), [], [4]),
        (range(2, 9), [], []),
        (range(1, 8), ["--scale", "y=none"], []),
        (range(2, 9), ["--scale", "y=0:10"], [5]),
    ],
)
def test_a_midpoint_needs_the_ends_of_the_scale(tmp_path, values, options, middle):
    path = write_table(
        tmp_path / "a.csv", "id,lag,y", [(who, y * 10, y) for who in "ab" for y in values]
    )
    found = analysed(path, "--subject", "id", "--within", "lag", "--outcome", "y", *options)
    assert [each["midpoint"] for each in found["outcomes"]["y"]["midpoints"]] == middle


def test_a_technique_has_no_worth_where_latency_does_nothing(tmp_path):
    arguments = rated(tmp_path, lambda ms, warp: 5 - ms / 10_000 - warp / 100, noise=0.3)
    assert analysed(*arguments)["outcomes"]["y"]["worth"] == []
    text = report_text(*arguments)
    assert "The data leave open whether latency or time warp changes" in text
    assert "The data leave open whether latency changes the Y, F(" in text


def test_a_list_that_is_not_crossed_is_one_factor_with_curves_along_its_rows(tmp_path):
    pairs = [*((ms, 0) for ms in (0, 50, 100, 150, 200, 300)), (0, 1), (0, 2)]
    random = np.random.default_rng(1)
    rows = [
        (who, ms, loss, 90 - ms / 10 - 9 * loss + random.normal())
        for who in range(6)
        for ms, loss in pairs
    ]
    arguments = [
        write_table(tmp_path / "a.csv", "id,delay_ms,loss_percent,y", rows),
        "--subject",
        "id",
    ]
    arguments += ["--within", "delay_ms", "--within", "loss_percent", "--outcome", "y"]
    y = analysed(*arguments)["outcomes"]["y"]
    assert [(each["effect"], each["df1"], each["df2"]) for each in y["anova"]] == [
        ("condition", 7, 35)
    ]
    assert curve(y, "linear", loss_percent=0)["b"] == pytest.approx(-0.1, rel=0.1)
    assert curve(y, "linear", delay_ms=0)["b"] == pytest.approx(-9, rel=0.1)
    text = report_texts(*arguments).report
    assert "were not fully crossed, so their combinations form one factor" in text
    assert (
        "With packet loss at 0%, a change in delay from 0 ms to 300 ms made a difference of −"
        in text
    )


def test_staircases_in_a_file_give_back_the_curve_that_made_them(tmp_path):
    arguments = [staircase_table(tmp_path / "a.csv"), "--subject", "id", "--within", "lag_ms"]
    arguments += ["--outcome", "right", "--staircase"]
    printed = analysed(*arguments)
    [fit] = printed["staircase"]["psychometric"]
    assert fit["ci95"]["scale"][0] < 60 < fit["ci95"]["scale"][1] < 80
    assert fit["threshold"] == pytest.approx(fit["scale"] * np.log(2) ** (1 / fit["shape"]))
    thresholds = list(printed["staircase"]["thresholds"].values())
    assert printed["outcomes"]["threshold"]["cells"][0]["mean"] == pytest.approx(
        np.mean(thresholds)
    )
    assert np.mean(thresholds) == pytest.approx(44, abs=12)
    text = report_text(*arguments, "--between", "group")
    assert "Each participant's track" in text and "between-subject ANOVA" in text


def test_always_right_gives_a_bound_and_no_curve(tmp_path):
    rows = [(who, level, 1) for who in range(5) for level in (80, 80, 60, 60, 40)]
    arguments = [
        write_table(tmp_path / "a.csv", "id,lag,ok", rows),
        "--subject",
        "id",
        "--within",
        "lag",
    ]
    text = report_text(*arguments, "--outcome", "ok", "--staircase")
    assert "did not converge" in text and "The median threshold was below 40" in text


def test_alpha_of_a_score_with_a_reversed_item(tmp_path):
    items = np.random.default_rng(1).integers(1, 4, (20, 3)) + np.arange(20)[:, None] % 3
    rows = [(who, a, b, 6 - c) for who, (a, b, c) in enumerate(items)]
    arguments = (
        write_table(tmp_path / "a.csv", "id,a,b,c", rows),
        "--subject",
        "id",
        "--score",
        "flow=a,b,-c",
    )
    assert "--scale flow=LOW:HIGH" in run("analyze", *arguments).stderr
    arguments += "--scale", "flow=1:5"
    printed = analysed(*arguments)
    alpha = 1.5 * (1 - items.var(axis=0).sum() / items.sum(axis=1).var())
    assert printed["reliability"]["flow"]["alpha"] == pytest.approx(alpha)
    assert printed["outcomes"]["flow"]["cells"][0]["mean"] == pytest.approx(items.mean())
    assert f"Cronbach's α = {alpha:.2f}".replace("0.", ".") in report_text(*arguments)


def test_a_sum_of_squares_that_is_only_rounding_is_shown_as_zero(tmp_path):
    rows = [
        (who, ms, y)
        for who, pair in enumerate([(0.1, 0.3), (0.3, 0.1), (0.7, 0.7)])
        for ms, y in zip((0, 9), pair, strict=True)
    ]
    arguments = (
        write_table(tmp_path / "a.csv", "id,lag,y", rows),
        "--subject",
        "id",
        "--within",
        "lag",
    )
    assert "F(1, 2) = 0.00, p > .999, ηp² = .00" in report_text(*arguments, "--outcome", "y")
