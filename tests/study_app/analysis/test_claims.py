"""The report's sentences and captions claim only what its data and its figures show."""

import re

import numpy as np
import pytest

from tests.support.designs import begins, walks, write_design
from tests.support.reports import analysed, report_text, report_texts, write_table

Y = ["--subject", "id", "--within", "lag_ms", "--outcome", "y"]


def with_means(tmp_path, means, noise=0.05):
    """Eight people, at every 100 ms. Their differences cancel in every mean."""
    errors = noise * np.random.default_rng(2).normal(size=(8, len(means)))
    values = means + errors - errors.mean(axis=0)
    rows = [(who, 100 * place, y) for (who, place), y in np.ndenumerate(values)]
    return write_table(tmp_path / "a.csv", "id,lag_ms,y", rows), *Y


def test_three_means_are_joined_and_no_curve_is_called_best(tmp_path):
    arguments = *with_means(tmp_path, [9, 6, 1]), "--scale", "y=0:10"
    y = analysed(*arguments)["outcomes"]["y"]
    assert [each["best"] for each in y["curves"]] == [False, False]
    assert y["midpoints"][0]["level"] == pytest.approx(120, abs=0.5)
    text = report_text(*arguments)
    assert "best" not in text and "Lines join the means." in text


def test_means_that_pass_the_midpoint_are_never_said_not_to(tmp_path):
    text = report_text(*with_means(tmp_path, [9, 8, 4.5, 8, 7, 6.5]), "--scale", "y=0:10")
    assert "did not cross" not in text
    assert (
        "The means of the Y reached the scale's midpoint of 5, but its curve does not say where"
        in text
    )


def test_an_interval_that_leaves_the_levels_is_written_with_its_bound(tmp_path):
    text = report_text(*with_means(tmp_path, [7.8, 6.8, 5.8, 4.8], 0.8), "--scale", "y=0:10")
    assert re.search(
        r"crossed the scale's midpoint of 5 at 280 ms, 95% CI \[2\d\d, > 300\]\.", text
    )


@pytest.mark.parametrize(("other", "named"), [("hold_ms", "with lag at"), ("hold_px", "at")])
def test_a_level_names_its_factor_where_another_has_the_same_unit(tmp_path, other, named):
    cells = [(who, lag, hold) for who in range(4) for lag in (0, 100) for hold in (20, 100)]
    rows = [(*each, 90 - each[1] / 2 + place * place % 5) for place, each in enumerate(cells)]
    path = write_table(tmp_path / "a.csv", f"id,lag_ms,{other},y", rows)
    for text in report_texts(path, *Y, "--within", other):
        assert re.search(rf"The Y averaged \S+ {named} 100 ms, against \S+ at 0 ms", text)


def test_a_factor_that_is_named_by_a_participle_is_not_made_a_noun(tmp_path):
    rows = [
        (n, told, n * len(told) % 3 + 9 * len(told)) for n in range(6) for told in ("slow", "quick")
    ]
    path = write_table(tmp_path / "a.csv", "id,told,y", rows)
    text = report_text(path, "--subject", "id", "--within", "told", "--outcome", "y")
    assert "in the told condition “slow”" in text and "the told “" not in text


def test_a_caption_names_only_what_its_figure_has(tmp_path):
    rows = [(who, kind, (who * 7 + len(kind)) % 5) for who in range(6) for kind in ("a", "bb")]
    path = write_table(tmp_path / "a.csv", "id,kind,y", rows)
    text = report_text(path, "--subject", "id", "--within", "kind", "--outcome", "y")
    assert "Figure 1. The Y by kind (6 participants). Bars are" in text and "Lines" not in text

    pairs = [(0, 0), (100, 0), (200, 0), (300, 0), (0, 1)]
    rows = [(n, ms, loss, 9 - ms / 99 - loss + n * ms % 7) for n in range(6) for ms, loss in pairs]
    path = write_table(tmp_path / "a.csv", "id,lag_ms,loss,y", rows)
    short, full = report_texts(path, *Y, "--within", "loss")
    assert short.endswith(
        "The Y by condition (6 participants). Bars are 95% Cousineau–Morey intervals."
    )
    assert re.search(r"The Y by lag, in some of the conditions[^|]+?Lines are the fitted", full)


def test_the_items_of_a_score_are_described_and_not_tested_again(folder, visit):
    more = "".join(
        f"[[questions.session]]\nname = '{name}'\ntext = 'So?'\ntype = 'scale'\n"
        for name in ("alpha", "beta")
    )
    write_design(
        folder, more=more + "[[questions.scores]]\nname = 'flow'\nitems = ['alpha', 'beta']"
    )
    for number in range(3):
        walks(begins(visit()), q_alpha=number, q_beta=3)
    tested = re.findall(r"(?:ANOVA|test) of the (\w+)", report_text())
    assert "flow" in tested and not {"alpha", "beta"} & set(tested)


def test_eight_raters_can_show_an_effect_and_the_rank_test_says_that_it_cannot(tmp_path):
    rows = [
        (who, 100 * place, warp, 5 - place + (who + place) % 2 * (place > 0))
        for who in range(8)
        for place in range(5)
        for warp in ("off", "on")
    ]
    path = write_table(tmp_path / "a.csv", "id,lag_ms,warp,y", rows)
    text = report_text(path, *Y, "--within", "warp", "--scale", "y=0:5")
    assert "the difference from 0 ms was significant at 200 to 400 ms" in text
    assert "With 8 participants and 8 comparisons, these tests cannot give a corrected p" in text


@pytest.mark.parametrize(
    ("factors", "said"),
    [
        ("", "They were blind to the conditions."),
        (
            "game = ['saucer-shoot', 'target-selection']",
            "They were blind to the added latency, but not to the game.",
        ),
    ],
)
def test_blinding_is_claimed_only_for_what_cannot_be_seen(folder, visit, factors, said):
    write_design(folder, "", f"latency_ms = [0, 100]\n{factors}")
    walks(begins(visit()))
    assert said in report_text()


def test_a_difference_without_exceptions_is_a_finding_and_sameness_has_no_checks(tmp_path):
    options = "--subject", "id", "--between", "dev", "--outcome", "ok"
    rows = [(who, "ab"[who % 2], ("no", "yes")[who % 2]) for who in range(12)]
    text = report_texts(write_table(tmp_path / "a.csv", "id,dev,ok", rows), *options).report
    assert "against 0.0% with the dev “a”. No participant departed from that" in text

    rows = [(who, "ab"[who % 2], 12.5) for who in range(12)]
    text = report_text(write_table(tmp_path / "a.csv", "id,dev,ok", rows), *options)
    assert "vary too little" in text and "agrees" not in text and "Holm's p" not in text
