"""R must find what the report says."""

import itertools
import shutil
from importlib import resources

import numpy as np
import pytest

from study_app.workflow.experimenter import changes
from tests.support.designs import listed
from tests.support.parties import write_party_study
from tests.support.party_tables import CROSSED, FIVE_CELLS, party_rows, party_table
from tests.support.r import in_r
from tests.support.reports import FIXTURES, MIXED, analysed, staircase_table, write_table
from tests.support.studies import run, write_study

pytestmark = [
    pytest.mark.system,
    pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed"),
]
MAIN = "F", "df1", "df2", "p"


def expected_tests(printed):
    """By the script's headings: the figures of each effect."""
    for name, outcome in printed["outcomes"].items():
        for game, own in outcome.get("by_game", {"": outcome}).items():
            title, binary = f"{name} in {game}" if game else name, own.get("binary", {})
            for part in (own, *own.get("sides", {}).values()):
                if held := " ".join(f"{k} {v}" for k, v in part.get("at", {}).items()):
                    yield f"{title} at {held}: main", part["main"]["effects"], MAIN, 1e-6
            if "at" in own:
                continue
            yield f"{title}: main", own["main"]["effects"], MAIN, 1e-6
            if anova := own["anova"] or binary.get("anova_of_shares"):
                yield f"{title}: anova", anova, ("F", "df1_gg", "df2_gg", "p_gg", "pes"), 1e-6
            if mixed := own.get("mixed_model", {}).get("effects"):
                yield f"{title}: mixed", mixed, ("F", "df1", "df2", "p"), 1e-3
            if binary.get("effects"):
                yield f"{title}: gee", binary["effects"], ("chi2", "df", "p"), 1e-6


def script_agrees(printed, report, *export):
    """It returns the kinds of test that were compared."""
    parts = (
        each.strip().splitlines() for each in in_r(report / "analysis.R", *export).split("== ")[1:]
    )
    found = {title: {row.split()[0]: row.split()[1:] for row in rows[1:]} for title, *rows in parts}
    kinds = set()
    for title, effects, names, rel in expected_tests(printed):
        for effect in (each for each in effects if each[names[0]] is not None):
            theirs = list(map(float, found[title][effect["effect"]]))
            assert [effect[name] for name in names] == pytest.approx(theirs, rel=rel, abs=1e-12), (
                title
            )
            kinds.add(title.split()[-1])
    return kinds


def test_the_script_reproduces_a_file_with_groups_gaps_and_yes_or_no(tmp_path):
    arguments = *MIXED, "--outcome", "score", "--outcome", "hit", "--output", tmp_path / "my report"
    printed = analysed(FIXTURES / "synthetic_gaps.csv", *arguments)
    assert script_agrees(printed, tmp_path / "my report") == {"main", "anova", "mixed", "gee"}


def test_a_mode_of_one_of_several_games_has_only_its_own_rows(tmp_path):
    rows = [(1, "duel", "carry", 1), (1, "duel", "peek", 2), (1, "other", "peek", 3)]
    write_table(tmp_path / "analysis-a.csv", "id,game,mode,y", rows)
    (tmp_path / "a.R").write_bytes(
        resources.files("study_app.analysis.report").joinpath("r", "reading.R").read_bytes()
        + b"id_column <- 'id'; analysed <- units <- '1'\n"
        + b"cat(outcome_rows('a', 'y', only = c('game', 'duel', 'mode', 'peek'))$data$.y)"
    )
    assert in_r(tmp_path / "a.R") == "2"


def test_visits_that_some_stayed_away_from(tmp_path):
    random = np.random.default_rng(1)
    rows = [
        (who, "ab"[who % 2], done, visit + 1, lag, who + 3 * random.normal())
        for who, done in enumerate([1] * 4 + [2] * 5 + [3] * 6 + [4])
        for visit in range(done)
        for lag in (0, 50, 100)
    ]
    table = write_table(tmp_path / "visits.csv", "id,arm,visits_done,visit,lag,y", rows)
    named = ["--subject", "id", "--between", "arm", "--within", "lag", "--outcome", "y", "--output"]
    assert "main" in script_agrees(analysed(table, *named, tmp_path / "r"), tmp_path / "r")


@pytest.mark.parametrize("factors", ["a", "abc"])
def test_mixed_models_with_one_factor_or_three_and_a_variance_of_zero(tmp_path, factors):
    random = np.random.default_rng(3)
    own = random.normal(size=(14, 3))
    rows = [
        (
            f'"=é""{who}"',
            "xyz"[who % 3],
            a,
            b,
            c,
            own[who].sum() + own[who, a] + a / 2 + random.normal(),
        )
        for who, a, b, c in itertools.product(range(14), range(3), (-1, 1), range(2))
        if random.random() > 0.03 and (who, a) not in ((0, 1), (1, 2))
    ]
    within = [each for name in factors for each in ("--within", name)]
    path = write_table(tmp_path / "a.csv", "id,g,a,b,c,y", rows)
    printed = analysed(
        path, "--subject", "id", "--between", "g", *within, "--outcome", "y", "--output", tmp_path
    )
    assert "mixed" in script_agrees(printed, tmp_path)


def test_the_script_has_back_the_text_that_was_kept_from_being_a_formula(tmp_path):
    random = np.random.default_rng(1)
    rows = [(f"p;-{who}", level, random.normal()) for who in range(6) for level in "abc"]
    path = write_table(tmp_path / "a.csv", "id,a,y", rows)
    printed = analysed(
        path, "--subject", "id", "--within", "a", "--outcome", "y", "--output", tmp_path
    )
    assert "p;'-1" in (tmp_path / "analysis-table.csv").read_text("utf-8")
    assert "anova" in script_agrees(printed, tmp_path)


def test_the_script_reproduces_a_study_from_its_export(folder, database, tmp_path):
    games = [f"game = 'saucer-shoot'\nlatency_ms = {ms}" for ms in (0, 300)]
    games += [f"game = 'target-selection'\nlatency_ms = {ms}" for ms in (0, 100, 200)]
    more = "[design]\nblock_by = 'game'\n[questions]\nstandard = ['responsiveness', 'acceptable']\n"
    more += "[[questions.block]]\nname = 'tired'\ntext = 'Tired?'\ntype = 'slider'\n"
    write_study(folder, "", more + listed(*games), session_seconds=4)
    run("simulate", "--participants", 9)
    changes.exclude(database, 2, "slept")
    printed = analysed("--kind", "simulated", "--output", tmp_path / "report")
    assert printed["outcomes"]["responsiveness"]["anova"][0]["effect"] == "condition"
    for name, form in (("results.csv", "csv"), ("package", "package")):
        run("export-results", "--kind", "simulated", "--format", form, "--output", tmp_path / name)
        assert "anova" in script_agrees(printed, tmp_path / "report", tmp_path / name)


@pytest.mark.parametrize("conditions", [CROSSED, FIVE_CELLS])
def test_the_script_counts_parties_and_tests_a_tied_outcome_once(tmp_path, conditions):
    rows = party_rows(conditions)
    rows = [*rows[3:], [*rows[-1][:4], 70, "", "", ""]]  # a gap, half a match, and a further rating
    table = party_table(tmp_path, rows, "fun", "lead", "won", "total")
    printed = analysed(*table, "--party", "team", "--output", tmp_path)
    assert printed["outcomes"]["won"]["tie"]["kind"] == "zero-sum"
    assert script_agrees(printed, tmp_path) >= {"main", "anova"}


def test_the_script_reproduces_parties_of_three_from_their_export(folder, tmp_path):
    write_party_study(
        folder, more="[questions]\nstandard = ['acceptable', 'responsiveness']", players=3
    )
    run("simulate", "--participants", 19)
    printed = analysed("--kind", "simulated", "--output", tmp_path / "report")
    assert printed["outcomes"]["responsiveness"]["main"]["n"] == 6
    run("export-results", "--kind", "simulated", "--output", tmp_path / "results.csv")
    assert "main" in script_agrees(printed, tmp_path / "report", tmp_path / "results.csv")


def numbers(code, cwd):
    return [
        float(each) for each in in_r("-e", f"cat(format(c({code}), digits = 12))", cwd=cwd).split()
    ]


def test_follow_ups_curves_alpha_and_fitts_agree_with_r(tmp_path):
    random = np.random.default_rng(1)
    rows = [
        (
            who,
            "ab"[who % 3 == 0],
            d,
            4,
            d**0.3 + random.gamma(2),
            *random.integers(1, 4, 3) + who % 3,
        )
        for who in range(14)
        for d in (10, 20, 40, 80)
    ]
    path = write_table(tmp_path / "a.csv", "id,g,d,w,y,q1,q2,q3", rows[1:])
    columns = [
        "--subject",
        "id",
        "--within",
        "d",
        "--outcome",
        "y",
        "--score",
        "s=q1,q2,q3",
        "--fitts",
        "d",
        "w",
    ]
    printed = analysed(path, *columns)
    model, [fitts] = printed["outcomes"]["y"]["mixed_model"], printed["fitts"]
    curves = {each["model"]: each for each in printed["outcomes"]["y"]["curves"]}
    groups = analysed(path, "--subject", "id", "--between", "g", "--outcome", "q1")["outcomes"][
        "q1"
    ]
    [anova], [welch] = groups["anova"], [each["test"] for each in groups["comparisons"]["g"]]
    contrast = model["comparisons"]["d"][0]["test"]
    closed = [printed["reliability"]["s"]["alpha"], fitts["a"], fitts["b"], fitts["r2"], anova["F"]]
    closed += [welch[name] for name in ("t", "df", "p_welch", "U", "p_mann_whitney")]
    fitted = [contrast[name] for name in ("difference", "df", "p")] + [model["cells"][0]["se"]]
    fitted += [curves["quadratic"][name] for name in "abc"] + [
        curves["exponential"][name] for name in "ab"
    ]
    theirs = numbers(
        """{
        a <- read.csv("a.csv"); v <- cov(a[c("q1", "q2", "q3")])
        line <- lm(y ~ log2(d / 4 + 1), aggregate(y ~ d, a, mean))
        own <- aggregate(q1 ~ id + g, a, mean); b <- own$q1[own$g == "b"]; o <- own$q1[own$g == "a"]
        w <- t.test(b, o); u <- wilcox.test(round(b, 9), round(o, 9), exact = FALSE)
        m <- lmerTest::lmer(y ~ factor(d) + (1 | id), a); s <- coef(summary(m))
        x <- c(10, 20, 40, 80); y <- aggregate(y ~ d, a, mean)$y
        c(1.5 * (1 - sum(diag(v)) / sum(v)), coef(line), summary(line)$r.squared,
          anova(lm(q1 ~ g, own))$F[1], w$statistic, w$parameter, w$p.value, u$statistic, u$p.value,
          s[2, c(1, 3, 5)], s[1, 2], coef(lm(y ~ x + I(x^2))),
          coef(nls(y ~ a * exp(b * x), start = list(a = 4, b = 0.005))))
        }""".replace("\n", ";")
        .replace(",;", ",")
        .replace("{;", "{"),
        tmp_path,
    )
    assert closed == pytest.approx(theirs[: len(closed)], rel=1e-6)
    assert fitted == pytest.approx(theirs[len(closed) :], rel=1e-3)


def test_the_psychometric_curve_agrees_with_r(tmp_path):
    options = ["--subject", "id", "--within", "lag_ms", "--outcome", "right", "--staircase"]
    [fit] = analysed(staircase_table(tmp_path / "a.csv"), *options)["staircase"]["psychometric"]
    code = (
        "with(read.csv('a.csv'), optim(c(50, 1.5), control = list(reltol = 1e-14), function(p) "
        "-sum(dbinom(right, 1, 1 - exp(-(lag_ms / p[1])^p[2]) / 2, log = TRUE)))$par)"
    )
    assert [fit["scale"], fit["shape"]] == pytest.approx(numbers(code, tmp_path), rel=1e-3)
