"""What the report claims of hypotheses, and of tests with a p above .05."""

import csv
import html
import json
import re
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
from msgspec import structs
from scipy import stats

from study_app.analysis.dataset import PlanChange
from study_app.analysis.files import FileOptions, read_file
from study_app.analysis.inference.everything import analyse_everything
from study_app.analysis.report import unclear
from study_app.analysis.report.document import Paragraph, Report
from study_app.analysis.report.hypotheses.section import add_hypotheses, bayes_factor
from study_app.analysis.report.hypotheses.verdicts import Conclusion, WeighedHypothesis
from study_app.analysis.report.text import plain
from study_app.design.analysis_plan import AnalysisTable, Hypothesis
from study_app.design.statuses import Kind
from tests.support.actors import COMPLETED
from tests.support.party_tables import FIVE_CELLS, party_rows, party_table
from tests.support.plans import LOWER, hypothesis
from tests.support.reports import report_texts, texts_in, write_table
from tests.support.studies import run, write_study

FORBIDDEN = re.compile(
    r"no (significant |clear )?(effect|difference|sign\b)|(was|were) not significant|unaffected"
    r"|non-?significant|did not (differ|depend|change|affect|matter)|(none|no \w+) (was|changed) significant"
    r"|only at \d|w(as|ere) the same (at|with|in) ",
    re.IGNORECASE,
)
NOISE = np.array([-3, 1, 2, 0, -1, 4, -2, -1, 3, -3])  # a mean of 0, with the error 0.77


def dataset_with(tmp_path, differences, *hypotheses, **options):
    """Each person's y at 100 ms is theirs at 0 ms, plus their difference."""
    rows = [(n, ms, 5 + (ms > 0) * x) for n, x in enumerate(differences) for ms in (0, 100)]
    path = write_table(tmp_path / "a.csv", "id,lag_ms,y", rows)
    dataset = read_file(path, FileOptions("id", within=("lag_ms",), outcomes=("y",), **options))
    usual = {"outcome": "y", "factor": "lag_ms", "compare": [0, 100]}
    plan = [Hypothesis(**usual | {"name": f"H{n}"} | each) for n, each in enumerate(hypotheses, 1)]
    dataset.plan = AnalysisTable(hypotheses=plan)
    return dataset


def opening(dataset, kind=None):
    add_hypotheses(report := Report("", False), analyse_everything(dataset), kind)
    return [plain(each.text) for each in report.parts if isinstance(each, Paragraph)]


def test_support_that_may_be_owed_to_skew_is_said_to_be_unconfirmed(tmp_path):
    # x <- -c(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.1, 1.9, 4.1); t <- t.test(x, mu = -1.8)$statistic
    # g <- sum(scale(x)^3) * 10 / 72 / sqrt(10); pt(-(t + g * t^2 / 3 + g^2 * t^3 / 27 + g / 6), 9)
    losses = np.array([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.1, 1.9, 4.1])
    said, _ = opening(dataset_with(tmp_path, -losses, {"expect": "not lower", "margin": 1.8}))
    assert said.startswith("H1 was supported") and "does not confirm it (p = .147)" in said
    said, _ = opening(dataset_with(tmp_path, NOISE, {"expect": "not lower", "margin": 1.5}))
    assert said.startswith("H1 was supported") and "skew" not in said


def test_a_hypothesis_has_its_verdict_and_then_its_figures(tmp_path):
    # t.test(c(-3, 1, 2, 0, -1, 4, -2, -1, 3, -3) - 2.5, alternative = "less")
    said, how = opening(dataset_with(tmp_path, NOISE - 2.5, {"expect": "lower"}))
    assert said.startswith(
        "H1 was supported. It states that the Y is lower at a lag of 100 ms than at 0 ms. The means "
        "were 2.50 at 100 ms and 5.00 at 0 ms, a difference of −2.50, 90% CI [−3.92, −1.08]; "
        "t(9) = −3.23, one-sided p = .005, BF10 = "
    )
    assert "JZS prior (Cauchy, scale 0.707" in how and "Holm" not in said + how


@pytest.mark.parametrize(
    ("shift", "expect", "margin", "verdict", "meaning"),
    [
        (2.5, "lower", None, "not supported: the data contradict it", "in the opposite direction"),
        (0.5, "lower", None, "not supported, and remains open", "out a fall of more than 0.92."),
        (0.5, "different", None, "not supported, and", "a rise of more than 2.25 or a fall of"),
        (2.5, "same", 5, "supported", "The interval excludes 0, but lies within the margin."),
        (2.5, "same", 3, "not supported, and", "more than 3.92, but crosses the margin."),
        (2.5, "same", 1, "not supported: the data contradict it", "lies beyond the margin."),
        (0, "same", 2, "supported", "evidence for a difference of 0"),
        (2.5, "not lower", 1, "supported", "against the margin, t(9) = 4.52"),
        (0.5, "not higher", 1, "not supported, and", "a rise of more than 1.92, but crosses"),
        (0, "same", 1.422, "supported", "90% CI [−1.420, 1.420]"),
    ],
)
def test_each_verdict_has_true_words(tmp_path, shift, expect, margin, verdict, meaning):
    said, _ = opening(dataset_with(tmp_path, NOISE + shift, {"expect": expect, "margin": margin}))
    assert said.startswith(f"H1 was {verdict}") and meaning in said


def test_a_verdict_never_conflicts_with_its_interval(tmp_path):
    seen = set()
    for shift in (-4, -1.6, 0, 1.9):
        plan = [{"expect": each} for each in ("lower", "higher", "different")]
        plan += ({"expect": each, "margin": 2} for each in ("same", "not lower", "not higher"))
        dataset = dataset_with(tmp_path, NOISE + shift, *plan)
        for each in (WeighedHypothesis(e, dataset) for e in analyse_everything(dataset).hypotheses):
            (low, high), (above, below) = each.ends, each.hypothesis.limits
            above, below = -np.inf if above is None else above, np.inf if below is None else below
            holds = low * high > 0 if each.percent == 95 else above < low and high < below
            is_withheld = "Holm's correction alone withholds" in " ".join(each.meaning())
            assert holds == (each.conclusion is Conclusion.SUPPORTED or is_withheld)
            assert (high < above or low > below) == (each.conclusion is Conclusion.CONTRADICTED)
            seen.add((each.conclusion, is_withheld))
    assert len(seen) == 4


def test_data_without_variance_get_no_claim_that_they_cannot_bear(tmp_path):
    plan = {"expect": "higher"}, {"expect": "lower"}, {"expect": "same", "margin": 2}
    few, opposed, same, _ = opening(dataset_with(tmp_path, [1] * 3, *plan))
    assert "remains open" in few and "without exception; exact one-sided p = .125" in few
    assert opposed.startswith("H2 was not supported. ") and "the opposite direction" in opposed
    assert same.startswith("H3 could not be tested. ") and "its error is unknown" in same


def test_a_few_wins_neither_support_nor_contradict(tmp_path):
    rows = [
        (f"P{n}{seat}", n, own, 100 - own, int((n > 0) == (own == 0)))
        for n in range(7)
        for seat, own in enumerate((0, 100))
    ]
    path = write_table(tmp_path / "a.csv", "id,team,lag_ms,other_lag_ms,won", rows)
    dataset = read_file(
        path, FileOptions("id", party="team", within=("lag_ms",), outcomes=("won",))
    )
    both = ({"name": each, "expect": each} for each in ("lower", "higher"))
    plan = [Hypothesis(outcome="won", factor="lag_ms", compare=[0, 100], **each) for each in both]
    dataset.plan = AnalysisTable(hypotheses=plan)
    for said in opening(dataset)[:2]:
        assert "remains open" in said and "So few matches cannot settle it" in said


def test_bayes_factors_are_readable():
    shown = [plain(bayes_factor(each)) for each in (5000, np.log10(412.3), -np.log10(6.2), -5000)]
    assert shown == ["BF10 > 1000", "BF10 = 412", "BF01 = 6.2", "BF01 > 1000"]


def test_only_a_plan_that_real_participants_met_unchanged_is_called_fixed(tmp_path):
    dataset, fixed = (
        dataset_with(tmp_path, NOISE, {}, {"expect": "lower"}),
        "plan was fixed before the first",
    )
    assert [
        fixed in opening(dataset, kind)[-1]
        for kind in (Kind.REAL, Kind.PILOT, Kind.SIMULATED, None)
    ] == [True, False, False, False]
    dataset.plan_changes = [
        PlanChange("H2 was added", "on 3 May", "H2"),
        PlanChange("H3 was removed", "on 3 May"),
    ]
    first, second, standing = opening(dataset, Kind.REAL)
    assert first.startswith("H1 was ") and second.startswith("H2, which dates from after the first")
    assert "On 3 May, H2 was added and H3 was removed." in standing and fixed not in standing
    dataset.plan = AnalysisTable()
    assert "H3 was removed" in opening(dataset, Kind.REAL)[0]


def test_many_hypotheses_have_their_figures_in_a_table(tmp_path):
    dataset = dataset_with(tmp_path, NOISE, *({"expect": "same", "margin": n} for n in range(1, 8)))
    add_hypotheses(report := Report("", False), analyse_everything(dataset), None)
    [table] = report.exhibits
    assert [row[1] for row in table.rows] == ["Open", *["Supported"] * 6]
    assert "90% CI" not in " ".join(opening(dataset))


def test_conditions_that_differ_in_more_than_the_factor_are_told(tmp_path):
    cells = (0, 0), (100, 0), (50, 1), (150, 2)
    rows = [(n, ms, loss, ms * n % 7) for n in range(4) for ms, loss in cells]
    path = write_table(tmp_path / "a.csv", "id,lag_ms,loss,y", rows)
    dataset = read_file(path, FileOptions("id", within=("lag_ms", "loss"), outcomes=("y",)))
    plan = [Hypothesis(name="H1", outcome="y", factor="lag_ms", compare=e) for e in ([0, 100], [])]
    dataset.plan = AnalysisTable(hypotheses=plan)
    pair, whole, _ = opening(dataset)
    assert "It was tested with loss at 0." in pair and "also differ" not in pair
    assert "Its conditions also differ in the loss." in whole


def null_rows(people=9):
    random = np.random.default_rng(4)
    return [
        (who, "abc"[who % 3], lag, warp, round(random.normal(50, 9), 1), random.integers(2))
        for who in range(people)
        for lag in (0, 100, 200)
        for warp in ("off", "on")
    ]


def test_the_bound_of_a_whole_effect_is_the_furthest_end_of_its_paired_t_intervals(tmp_path):
    path = write_table(tmp_path / "a.csv", "id,group,lag_ms,warp,y,won", rows := null_rows())
    options = FileOptions("id", within=("lag_ms", "warp"), outcomes=("y",))
    [found] = analyse_everything(read_file(path, options)).outcomes
    y = np.reshape([each[4] for each in rows], (-1, 3, 2))
    for term, by_lag in (
        (found.layout.factors[:1], y.mean(2)),
        (found.layout.factors, np.diff(y)[..., 0]),
    ):
        tests = (stats.ttest_rel(by_lag[:, a], by_lag[:, b]) for a, b in ((0, 1), (0, 2), (1, 2)))
        most = max(abs(end) for each in tests for end in each.confidence_interval())
        assert f"of more than {most:.2f} " in unclear.rules_out(found, term)


@pytest.mark.parametrize(
    "design",
    [
        "sides",
        *(pytest.param(e, marks=pytest.mark.system) for e in ("groups and gaps", "yes or no")),
    ],
)
def test_data_with_no_effect_are_never_said_to_show_none(tmp_path, design):
    path, rows = tmp_path / "a.csv", null_rows()
    arguments = [path, "--subject", "id", "--within", "lag_ms"]
    if design == "sides":
        random = np.random.default_rng(1)
        rows = [[*each[:4], random.normal(), *each[5:]] for each in party_rows(FIVE_CELLS, 5)]
        arguments = [*party_table(tmp_path, rows, "fun"), "--party", "team"]
    elif design == "yes or no":
        write_table(path, "id,group,lag_ms,warp,y,won", rows)
        arguments += "--within", "warp", "--outcome", "won"
    else:
        write_table(path, "id,group,lag_ms,warp,y,won", rows[2:])
        arguments += "--between", "group", "--outcome", "y"
    for text in report_texts(*arguments):
        assert not FORBIDDEN.search(text), FORBIDDEN.search(text)
        assert "leave open" in text
        for sentence in re.findall(r"leave open .*?\. (?=[A-Z])", text):
            assert re.search(r"rules? out", sentence), sentence


@pytest.mark.system
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_a_name_stays_text_in_every_format_and_the_verdict_is_printed(tmp_path):
    name, out = r"=1+1 <b>&\input{x}%_#$", tmp_path / "out"
    dataset_with(tmp_path, NOISE - 2.5)
    plan = hypothesis("y", "lag_ms", name=name, compare=[0, 100], expect="lower")
    (tmp_path / "plan.toml").write_text(plan, "utf-8")
    arguments = "analyze", tmp_path / "a.csv", "--plan", tmp_path / "plan.toml", "--subject", "id"
    arguments += "--within", "lag_ms", "--outcome", "y"
    said = f"Hypothesis “{name}” was supported."
    assert run(*arguments, "--output", out).stdout.startswith(f"{said} It states that the Y is")
    assert json.loads(run(*arguments, "--json").stdout)["hypotheses"][0]["name"] == name

    assert said in texts_in(out).report
    assert "BF<sub>10</sub>" in (out / "report.html").read_text("utf-8")
    with zipfile.ZipFile(out / "report.docx") as word:
        body = word.read("word/document.xml").decode()
    assert said in html.unescape(re.sub("<[^>]+>", "", body)) and '"subscript"' in body
    with (out / "tables" / "hypotheses.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [each["Hypothesis"] for each in csv.DictReader(file)] == [f"'{name}"]
    for each in ("report", "supplement"):
        command = "pdflatex", "-halt-on-error", f"{each}.tex"
        subprocess.run(command, cwd=out, check=True, capture_output=True)
    assert r"BF\textsubscript{10}" in (out / "report.tex").read_text("utf-8")


@pytest.mark.system  # for its time alone
def test_a_study_tells_of_a_late_hypothesis_and_hides_it_from_the_blind(
    folder, visit, experimenter
):
    write_study(folder, more=LOWER)
    for first, second in ((5, 9), (8, 7), (6, 4)):
        person = visit().gets_ready()
        for score in (first, second):
            person.plays(structs.replace(COMPLETED, score=score)).rates(score % 5, score % 3)
        person.finishes()
    texts = report_texts()
    assert "The analysis plan was fixed before the first participant enrolled." in texts.report
    assert "the 95% intervals rule out a change per session of more than" in texts.supplement
    assert not FORBIDDEN.search(texts.both)

    write_study(folder, more=LOWER + hypothesis("consistency"))
    assert "H2, which dates from after the first participant, was" in run("analyze").stdout
    report = experimenter.opens("/dashboard/report").html
    assert "after 3 participants had enrolled, H2 (" in report and "was fixed before" not in report
    experimenter.opens("/dashboard").submits("/switch/blind")
    for page in ("results", "report", "report.zip"):
        assert "supported" not in experimenter.opens(f"/dashboard/{page}").html
