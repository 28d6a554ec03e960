"""analysis.R must find what the report says of the plan, and so must R's own familiar calls."""

import itertools
import shutil
from unittest import mock

import numpy as np
import pytest

from study_app.analysis.report import document
from study_app.storage.models import Attempt
from tests.support.parties import write_party_study
from tests.support.party_tables import FIVE_CELLS, party_rows, party_table
from tests.support.plans import hypothesis, question
from tests.support.r import in_r
from tests.support.reports import _blank, analysed, write_table
from tests.support.studies import run

pytestmark = [
    pytest.mark.system,
    pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed"),
]
LAGS, ARMS = {"factor": "lag", "compare": [0, 50]}, {"factor": "arm", "compare": ["a", "b"]}
OF_LAG = [
    LAGS,
    LAGS | {"expect": "lower"},
    LAGS | {"expect": "same", "margin": 1.5},
    LAGS | {"expect": "not lower", "margin": 1.5},
    {"factor": "lag"},
]
OF_ARM = [ARMS, ARMS | {"at": {"lag": 50}, "expect": "higher"}, {"factor": "arm:lag"}]
COVARIATES = "analysis.covariates = ['age', 'device']\n"


def rows_of(arms="ab", people=20, visits=1):
    random = np.random.default_rng(1)
    ages = random.integers(18, 50, people).tolist()
    return [
        [
            who,
            arms[who % len(arms)],
            ages[who],
            ["pad", "mouse", "keys"][who // 3 % 3],
            visit,
            lag,
            y,
            int(y > 3),
        ]
        for who, visit, lag in itertools.product(range(people), range(1, visits + 1), (0, 50, 100))
        for y in [round(ages[who] / 10 + who % len(arms) / 2 - lag / 120 + random.normal(), 3)]
    ]


def cases(root):
    """Each has the arguments of `analyze`, and its plan."""

    def table(name, rows, *factors, outcome="y"):
        path = write_table(root / f"{name}.csv", "id,arm,age,device,day,lag,y,hit", rows)
        return [path, "--subject", "id", "--within", "lag", "--outcome", outcome, *factors]

    def plan(planned, outcome="y"):
        return "".join(hypothesis(outcome, **each) for each in planned)

    arms = "--between", "arm"
    yield "within", table("within", rows_of("a")), plan(OF_LAG)
    rows = [[*row[:6], round(np.exp(row[6]), 3), row[7]] for row in rows_of("aab", 21)]
    margins = [each | {"expect": "same", "margin": 60} for each in (LAGS, ARMS)]
    yield "skewed", table("skewed", rows, *arms), plan(margins)
    yield "groups", table("groups", rows_of(), *arms), plan(OF_ARM)
    yield "adjusted", table("adjusted", rows_of(), *arms), COVARIATES + plan(OF_ARM)

    rows = [row for place, row in enumerate(rows_of("abc", 31)) if place % 11]
    for row in rows:
        row[2] = row[2] if row[0] % 7 else ""
    every = [*OF_LAG, *OF_ARM, {"factor": "arm"}]
    yield "gaps", table("gaps", rows, *arms), COVARIATES + plan(every)
    shares = [ARMS, LAGS | {"expect": "same", "margin": 0.3, "at": {"arm": "a"}}]
    yield "yes", table("yes", rows, *arms, outcome="hit"), COVARIATES + plan(shares, "hit")

    rows = [[*row, 3 - (row[0] < 5)] for row in rows_of(visits=3) if row[0] > 4 or row[4] < 3]
    write_table(path := root / "visits.csv", "id,arm,age,device,visit,lag,y,hit,visits_done", rows)
    later = [
        {"factor": "visit", "compare": [1, 3]},
        ARMS | {"at": {"visit": 3}},
        {"factor": "visit"},
    ]
    yield "visits", [path, *table("unused", [], *arms)[1:]], COVARIATES + plan(later)

    rows = [row for row in rows_of("a", visits=2) if row[4] == 1 or row[5] == 0]
    apart = [LAGS, {"factor": "lag"}, {"factor": "day", "compare": [1, 2]}]
    yield "uncrossed", table("uncrossed", rows, "--within", "day"), plan(apart)

    own = [
        {"compare": [0, 200], "expect": "lower"},
        {},
        {"compare": [0, 100], "expect": "same", "margin": 0.9},
    ]
    parties = [*party_table(root, party_rows(FIVE_CELLS)[3:], "fun", "won"), "--party", "team"]
    yield "parties", parties, plan(own, "fun") + plan(own, "won")


def tables_in(printed):
    """By heading, the rows below the header, each split into its cells."""
    parts = (each.strip().splitlines() for each in printed.split("== ")[1:])
    return {title: [row.split() for row in rows[1:]] for title, *rows in parts}


def numbers(cells):
    return [float(each.replace("NA", "nan")) for each in cells]


def assert_agrees(printed, tables):
    assert {each["untested"] for each in printed["hypotheses"]} == {None}
    for ours, (name, *cells, supported) in zip(
        printed["hypotheses"], tables["hypotheses"], strict=True
    ):
        figures = np.array([ours["estimate"], *ours["ci95"], ours["p"], ours["p_holm"]], float)
        bf10 = np.array([ours["bf10"]], float)
        assert (name, supported) == (ours["name"], str(ours["supported"]).upper())
        assert figures == pytest.approx(numbers(cells[:5]), rel=1e-5, abs=1e-9, nan_ok=True), name
        assert bf10 == pytest.approx(numbers(cells[5:]), rel=2e-3, nan_ok=True), name
    skewed = {name: float(p) for name, p in tables.get("margins, allowing for skew", [])}
    ours = {each["name"]: each["p_skewed"] for each in printed["hypotheses"] if each["p_skewed"]}
    assert ours == pytest.approx(skewed, rel=1e-5)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Our JSON and R's tables for each case. One R runs them all, since its packages load slowly."""
    root, printed = tmp_path_factory.mktemp("plans"), {}
    for name, arguments, plan in cases(root):
        (path := root / f"{name}.toml").write_text(plan, "utf-8")
        printed[name] = analysed_for_r(root / "r" / name, *arguments, "--plan", path)
    each = "source(file.path(name, 'analysis.R'), local = new.env(), chdir = TRUE)"
    shown = in_r("-e", f"for (name in dir()) {{ cat('@@', name, '\\n'); {each} }}", cwd=root / "r")
    parts = {part.split()[0]: tables_in(part) for part in shown.split("@@")[1:]}
    return {name: (printed[name], parts[name]) for name in printed}


def analysed_for_r(output, *arguments):
    with mock.patch.object(document, "draw", _blank):
        return analysed(*arguments, "--output", output)


@pytest.mark.parametrize(
    "case",
    ["within", "skewed", "groups", "adjusted", "gaps", "yes", "visits", "uncrossed", "parties"],
)
def test_the_script_gives_the_same_hypotheses(results, case):
    assert_agrees(*results[case])


@pytest.mark.parametrize("case", ["adjusted", "gaps", "visits"])
def test_the_script_adjusts_the_main_test(results, case):
    printed, tables = results[case]
    main, (*rows, said) = printed["outcomes"]["y"]["main"], tables["y: main"]
    assert " ".join(said) == "Effects of groups are adjusted for age, device."
    theirs = {name: numbers(cells) for name, *cells in rows}
    for each in main["effects"]:
        ours = [each[name] for name in ("F", "df1", "df2", "p")]
        assert ours == pytest.approx(theirs[each["effect"]], rel=1e-6)


@pytest.mark.parametrize(
    ("case", "calls"),
    [
        ("within", {"t.test", "ttestBF", "anovaBF"}),
        ("groups", {"t.test", "ttestBF"}),
        ("adjusted", {"emmeans"}),
    ],
)
def test_plain_designs_agree_with_the_familiar_calls(results, case, calls):
    printed, tables = results[case]
    by_name = {each["name"]: each for each in printed["hypotheses"]}
    rows = [row for row in tables["the familiar calls"] if row[0] in by_name]
    assert {row[1] for row in rows} == calls
    for name, call, *cells in rows:
        ours, (estimate, se, df, p, bf10) = by_name[name], numbers(cells)
        if call == "t.test":
            assert [ours[k] for k in ("estimate", "se", "df", "p")] == pytest.approx(
                [estimate, se, df, p], rel=1e-6
            )
        elif call == "emmeans":  # Its df are pooled, and ours are Welch's.
            assert [ours["estimate"], ours["se"]] == pytest.approx([estimate, se], rel=1e-6)
            assert ours["p"] == pytest.approx(p, abs=0.005)
        else:
            assert ours["bf10"] == pytest.approx(bf10, rel=0.05 if call == "anovaBF" else 2e-3)


def test_the_rules_hold_in_an_export_and_a_missing_package_costs_only_its_part(
    folder, database, tmp_path
):
    more = "analysis.exclude.flags = 'stalled'\nanalysis.covariates = 'years'\n"
    more += "[design]\nbetween = ['input_lag_ms']\n[questions]\nstandard = ['responsiveness']\n"
    more += question("before", "years") + hypothesis("responsiveness", compare=[0, 100])
    more += hypothesis("responsiveness", "input_lag_ms", compare=[0, 50])
    write_party_study(folder, "latency_ms = [0, 100]\ninput_lag_ms = [0, 50]", more)
    simulated = run("simulate", "--participants", 20)
    assert simulated.exit_code == 0, simulated.output
    with database.write() as tx:
        tx.get_one(Attempt, 3).flags = ["stalled"]
    printed = analysed_for_r(tmp_path / "r", "--kind", "simulated")
    assert "sessions flagged “stalled” were left out" in " ".join(printed["notes"])
    assert printed["hypotheses"][1]["adjusted_for"] == ["q_years"]
    for each in printed["hypotheses"]:
        each["bf10"] = None
    bare = "requireNamespace <- function(...) FALSE; message <- cat; source('analysis.R')"
    for name, form in (("results.csv", "csv"), ("package", "package")):
        run("export-results", "--kind", "simulated", "--format", form, "--output", tmp_path / name)
        shown = in_r("-e", bare, tmp_path / name, cwd=tmp_path / "r")
        assert 'Run install.packages(" BayesFactor ")' in shown
        assert_agrees(printed, tables_in(shown))
