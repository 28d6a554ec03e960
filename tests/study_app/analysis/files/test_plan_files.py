import pytest

from tests.support.reports import analysed
from tests.support.studies import run
from tests.support.tables import command_in, levels, means, read, refusal, save

H1 = "[[analysis.hypotheses]] / outcome = 'time' / factor = 'lag' / compare = [0, 100]"
LONG = (
    "id,arm,lag,time,age,hand,flags,attention_failures / "
    "1,a,0,410,20,left,,0 / 1,a,100,470,,left,,0 / 2,a,0,380,30,Right,,0 / 2,a,100,455,30,right,,0 / "
    "3,b,0,450,,,,2 / 3,b,100,490,,,,2 / 4,b,0,400,25,left,redone,1 / 4,b,100,480,25,left,,1"
)
PLANNED = "a.csv --subject id --plan plan.toml"


def test_a_plan_names_the_columns_of_a_long_or_a_wide_table():
    save("a.csv", LONG)
    save("plan.toml", H1)
    [found] = analysed(*PLANNED.split())["hypotheses"]
    # t.test(c(470, 455, 490, 480), c(410, 380, 450, 400), paired = TRUE)
    assert (found["estimate"], found["t"]) == pytest.approx((63.75, 7.0952), abs=1e-4)
    save("a.csv", "id,time_0,time_100 / 1,410,470 / 2,380,455 / 3,450,490 / 4,400,480")
    assert analysed(*command_in(refusal(PLANNED)).replace('"', "").split())["hypotheses"] == [found]


def test_groups_covariates_and_labels():
    save("a.csv", LONG)
    save(
        "plan.toml",
        "title = 'Ignored' / labels.time = 'Lap (s)' / design.factors.arm = ['b', 'a'] / "
        f"analysis.covariates = ['age', 'hand'] / {H1} / at = {{ arm = 'A' }}",
    )
    found = read(PLANNED)
    assert (levels(found), found.between) == ({"arm": ["b", "a"], "lag": [0, 100]}, ["arm"])
    assert (found.plan.hypotheses[0].at, found.outcomes[0].label.title) == ({"arm": "a"}, "Lap (s)")
    age, hand = (str(each.values.ravel().tolist()) for each in found.covariates)
    assert (age, hand) == ("[20.0, 30.0, nan, 25.0]", "[0.0, 1.0, nan, 0.0]")
    save("a.csv", LONG.replace("455,30", "455,31"))
    assert "Row 5, column age: '31' differs" in refusal(PLANNED)


def test_the_rules_for_exclusion_need_their_columns():
    save("a.csv", LONG)
    save("plan.toml", f"analysis.exclude = {{ flags = ['redone'], attention_failures = 2 }} / {H1}")
    found = read(PLANNED)
    assert (list(found.left_out), means(found)) == (["3"], {"time": (3, [395, 468.3333])})
    for column in ("flags", "attention_failures"):
        save("a.csv", LONG.replace(column, "other"))
        assert f"no column {column}" in refusal(PLANNED)
    save("plan.toml", f"analysis.covariates = ['practice_score'] / {H1}")
    assert "once the study file names it as a covariate" in refusal(PLANNED)


def test_a_plan_for_staircases_is_about_their_thresholds():
    walks = (
        f"{who},{'ab'[who % 2]},{lag},{int(lag == 40)}"
        for who in range(4)
        for lag in (40, 20 + who, 40, 20 + who, 40)
    )
    save("a.csv", " / ".join(["id,arm,lag,right", *walks]))
    plan, stairs = (
        "[[analysis.hypotheses]] / factor = 'arm' / outcome = ",
        "--within lag --outcome right",
    )
    save("plan.toml", f"{plan}'threshold'")
    found = read(command := f"{PLANNED} {stairs} --staircase")
    assert (found.between, means(found)) == (["arm"], {"threshold": (4, [30.5, 31])})
    assert found.plan.hypotheses[0].outcome == "threshold"
    save("plan.toml", f"{plan}'right'")
    assert "threshold" in refusal(command)


def test_what_the_table_cannot_test_is_an_error():
    save("a.csv", LONG)
    for plan, cause in {
        H1.replace("100", "200"): "lag has no level 200",
        H1.replace("'time'", "'tim'"): "Did you mean time?",
        f"analysis.covariates = ['lag'] / {H1}": "cannot be a covariate",
        "title = 'x'": "has no plan",
    }.items():
        save("plan.toml", plan)
        assert cause in refusal(PLANNED)
    save("a.csv", "id,lag,loss,time / 1,0,0,4.5 / 1,100,0,5 / 1,0,2,6")
    save("plan.toml", f"{H1} / at = {{ loss = 2 }}")
    assert "Nobody meets lag = 100, loss = 2" in refusal(PLANNED)
    assert "own study.toml" in run("analyze", "--plan", "plan.toml").stderr


def test_a_factor_that_the_plan_leaves_out_is_not_pooled_silently():
    rows = (f"1,{lag},{warp},{400 + lag}" for lag in (0, 100) for warp in ("on", "off"))
    save("a.csv", " / ".join(["id,lag,warp,time", *rows]))
    save("plan.toml", H1)
    assert "If it is a factor, add --within warp" in read(PLANNED).notes[-1]
