"""`power` from the plan."""

import json
import math

import numpy as np
import pytest
from scipy import stats

from scripts import true_power
from study_app.analysis.inference.everything import analyse_everything
from study_app.analysis.inference.hypotheses import run_plan
from study_app.analysis.inference.outcomes import main_test
from study_app.analysis.planning.needs import needs_of
from tests.support.reports import analysed
from tests.support.studies import run, write_study

LAG = 'outcome = "score", factor = "latency_ms", compare = [0, 100], '
WHOLE = 'outcome = "score", factor = "latency_ms", '
BETWEEN = "[design]\nbetween = ['latency_ms']\n"
YES_OR_NO = "[questions]\nstandard = ['acceptable']\n"


def write_plan(folder, *hypotheses, more="", factors="latency_ms = [0, 100, 200]", **game):
    tables = ", ".join(f"{{{each}}}" for each in hypotheses)
    write_study(folder, factors, f"{more}[analysis]\nhypotheses = [{tables}]", **game)


def planned(*options):
    return json.loads(run("power", "--json", *options).stdout)


# tost <- function(se, df, d) integrate(function(v) { s <- qt(.95, df) * sqrt(v / df)
#   pmax(0, pnorm((5 - d) / se - s) - pnorm((-5 - d) / se + s)) * dchisq(v, df) }, 0, 300)
@pytest.mark.parametrize(
    ("more", "hypothesis", "needed", "power"),
    [
        # power.t.test(n = 34, delta = 5, sd = 10, type = "paired", strict = TRUE)
        ("", LAG + "effect = 5", 34, 0.8078),
        # The same with n = 27 and alternative = "one.sided"
        ("", LAG + "expect = 'lower', effect = 5", 27, 0.8118),
        ("", LAG + "expect = 'higher', effect = -5", 27, 0.8118),
        ("", LAG + "expect = 'not lower', margin = 7, effect = -2", 27, 0.8118),
        ("", LAG + "expect = 'not higher', margin = 5", 27, 0.8118),
        # power.t.test(n = 64, delta = 5, sd = 10, strict = TRUE), and a third group
        (BETWEEN, LAG + "effect = 5", 192, 0.8015),
        # power.anova.test(3, n = 21, between.var = var(c(-5, 0, 5)), within.var = 100)
        (BETWEEN, WHOLE + "effect = 10", 63, 0.8148),
        ("", LAG + "expect = 'same', margin = 5", 36, 0.8051),  # tost(10 / 6, 35, 0)
        ("", LAG + "expect = 'same', margin = 5, effect = 2", 71, 0.8047),  # 10 / sqrt(71), 70, 2
        (BETWEEN, LAG + "expect = 'same', margin = 5", 210, 0.8059),  # 10 * sqrt(2 / 70), 138, 0
    ],
)
def test_it_agrees_with_r(folder, more, hypothesis, needed, power):
    slack = 5e-3 if more else 6e-4  # R's tests pool the groups, and ours has Welch's fewer df.
    more = f"{more or '[design]'}\nparticipants = {needed}\n"
    write_plan(folder, f"{hypothesis}, sd = 10", more=more)
    [found] = planned()["hypotheses"]
    assert (found["needed"], found["power_at_planned"]) == (needed, pytest.approx(power, abs=slack))


def test_very_small_groups_have_the_power_of_welchs_test(folder):
    # mean(replicate(3e4, t.test(rnorm(4, 2.5), rnorm(4))$p.value < .05)) is 0.79, and Student's 0.84.
    write_plan(folder, LAG + "effect = 2.5, sd = 1", more=f"{BETWEEN}participants = 12\n")
    assert planned()["hypotheses"][0]["power_at_planned"] == pytest.approx(0.79, abs=0.02)


def test_hypotheses_share_alpha_and_parties_fill_whole_squares(folder):
    both = LAG + "effect = 5, sd = 10", WHOLE + "effect = 10, sd = 10"
    write_plan(folder, *both, more="[design]\nparticipants = 24\n", name="duel")
    before, found = sorted(folder.path.rglob("*")), planned("--alpha", 0.1)
    assert [found[key] for key in ("needed", "parties", "participants")] == [68, 36, 72]
    said = run("power", "--alpha", 0.1).stdout
    assert "The study needs 72 participants in 36 parties of 2." in said
    assert "design.participants is 24, which gives H1 a power of 0.35" in said
    assert "one party's difference" in said and "the two levels that differ most" in said
    assert sorted(folder.path.rglob("*")) == before


@pytest.mark.parametrize(
    ("hypothesis", "options", "said"),
    [
        ("", "", "[[analysis.hypotheses]]"),
        ("", "--df 3", "--df goes with --effect-size"),
        ("", "--effect-size 1 --kind pilot", "does not go with --kind"),
        ("", "--alpha nan", "must be numbers"),
        (LAG + "effect = 1", "", "sd = NUMBER to it. That is the SD of one participant's diff"),
        (LAG + "effect = 0, sd = 1", "", "no sample can find that"),
        (LAG + "effect = 1e-9, sd = 1", "", "over 100,000 participants"),
        (LAG + "expect = 'same', margin = 2, effect = -2", "", "above -2 and below 2"),
        (LAG.replace("score", "acceptable") + "effect = 10", "", "effect is a share"),
    ],
)
def test_what_cannot_be_planned_is_refused(folder, hypothesis, options, said):
    write_plan(folder, *filter(None, [hypothesis]), more=YES_OR_NO)
    result = run("power", *options.split())
    assert result.exit_code and said in result.stderr and not result.stdout
    assert not folder.has_data


def test_whole_numbers_have_the_least_error_that_the_test_gives_them(folder):
    hypothesis = (
        LAG.replace("score", "acceptable") + "expect = 'not lower', margin = 0.1, sd = 0.01"
    )
    write_plan(folder, hypothesis, more=YES_OR_NO)
    # power.t.test(delta = 0.1, sd = sqrt(0.1 * 0.9), power = 0.8, "paired", "one.sided")
    assert planned()["needed"] == 58
    # With 95% of yes in each group, the likeliest shares at the margin are p = c(0.9703, 0.8703).
    # power.t.test(delta = 0.1, sd = sqrt(mean(p * (1 - p))), power = 0.8, alternative = "one.sided")
    write_plan(folder, hypothesis.replace("0.01", "0.2179"), more=BETWEEN + YES_OR_NO)
    assert planned()["needed"] == 3 * 89


def test_a_pilot_gives_the_spread_and_never_the_effect(folder):
    rating = LAG.replace("score", "responsiveness")
    hypotheses = rating + "effect = 0.5", rating + "expect = 'lower'"
    write_plan(folder, *hypotheses, factors="latency_ms = [0, 100]", session_seconds=0.1)
    run("simulate", "--participants", 6)
    said = run("power").stdout
    assert "none can be taken from the pilot runs" in said and "Add the line effect =" in said
    tested, found = analysed("--kind", "simulated")["hypotheses"][0], planned("--kind", "simulated")
    first, second = found["hypotheses"]
    assert first["sd"] == pytest.approx(tested["se"] * math.sqrt(6))
    assert first["sd_high"] == pytest.approx(first["sd"] * math.sqrt(5 / stats.chi2.ppf(0.1, 5)))
    assert first["participants_at_sd_high"] > first["participants"]
    assert second["pilot_difference"] == pytest.approx(tested["estimate"])
    # power.t.test(delta = 0.5, sig.level = 0.025, power = 0.8, "paired", "one.sided"): 33.4
    assert second["participants_by_size"] == {"0.2": 200, "0.5": 34, "0.8": 16}
    assert second["participants"] is None and found["participants"] is None
    said = run("power", "--kind", "simulated").stdout
    assert "does not yet allow for H2" in said and "those of bots" in said


def piloted(name, n, change=lambda dataset: dataset):
    plan = true_power.plan_of(case := true_power.CASES[name])
    dataset = change(true_power.study(np.random.default_rng(1), case, plan, n))
    return dataset, needs_of(plan, lambda: dataset, 0.05, 0.8)[0]


def with_values(change):
    def changed(dataset):
        [outcome] = dataset.outcomes
        met = [dataset.conditions[each] for each in outcome.rows.condition]
        dataset.outcomes = [
            outcome._replace(values=np.array(list(map(change, met, outcome.values))))
        ]
        return dataset

    return changed


@pytest.mark.parametrize(
    "name",
    [
        "conditions not crossed",
        "visits, averaged",
        "groups, within all",
        "groups, within one",
        "groups, two of three",
        "six groups, averaged",
        "parties, sides",
        "parties, a lead",
    ],
)
def test_the_pilots_spread_gives_the_error_of_the_real_test(name):
    dataset, need = piloted(name, 24)
    [tested], shape = (
        run_plan(dataset, [main_test(dataset, *dataset.outcomes)]),
        need.compared.shape,
    )
    assert need.sd * math.sqrt(shape.weight * shape.groups / 24) == pytest.approx(tested.result.se)


def test_a_covariate_takes_its_part_out_of_the_spread():
    dataset, need = piloted("groups, a covariate", 12)
    means = dataset.outcomes[0].values.reshape(12, -1).mean(axis=1)
    model = np.column_stack([np.eye(2)[np.arange(12) % 2], dataset.covariates[0].values])
    assert need.sd == pytest.approx(math.sqrt(np.linalg.lstsq(model, means)[1][0] / 9))


def test_a_pilot_that_is_too_small_or_steady_or_lacks_a_cell_gives_no_spread():
    for n, change, said in (
        (3, lambda at, value: value, "Only 3 participants have"),
        (8, lambda at, value: at["latency_ms"] / 3, "does not vary"),
        (8, lambda at, value: value if at["time_warp"] else np.nan, "No participant has"),
    ):
        _, need = piloted("within, lower", n, with_values(change))
        assert need.least is None and said in need.no_spread


def test_a_pilot_of_one_visit_serves_only_where_visits_are_averaged():
    first = with_values(lambda at, value: value if at["visit"] == 1 else np.nan)
    assert piloted("visits, averaged", 8, first)[1].visits == 1
    assert piloted("visits, compared", 8, first)[1].spread is None


def test_sides_that_are_both_within_and_between_parties_are_refused():
    case = true_power.CASES["parties, sides in groups"]
    plan = true_power.plan_of(case._replace(hypotheses=[f"{true_power.LAG}, effect = 1, sd = 1"]))
    [need] = needs_of(plan, None, 0.05, 0.8)
    assert need.least is None and "hold the other side" in need.problem


def test_the_stated_share_of_simulated_studies_support_a_hypothesis():
    [rate] = true_power.rates("within, few people", 80, pilot=600)
    assert rate.found == pytest.approx(rate.stated, abs=0.1)


@pytest.mark.system
@pytest.mark.parametrize(
    "name",
    [
        "within, same",
        "within, not lower",
        "within, whole effect",
        "groups, whole effect of few people",
        "parties, a win",
        "three hypotheses, one true",
    ],
)
def test_so_it_is_with_every_kind_of_hypothesis(name):
    [rate] = true_power.rates(name, 200)
    assert rate.found == pytest.approx(rate.stated, abs=0.07)


@pytest.mark.system
def test_the_simulation_tests_as_analyze_does():
    dataset, _ = piloted("three hypotheses, all true", 12)
    quick = run_plan(dataset, [main_test(dataset, *dataset.outcomes)])
    assert [e.result for e in analyse_everything(dataset).hypotheses] == [e.result for e in quick]
