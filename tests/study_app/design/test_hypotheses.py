"""Reading an analysis plan, checking it against a design, and saying it."""

import itertools
from datetime import UTC, datetime

import pytest

from study_app.analysis.dataset import VariedFactor
from study_app.analysis.inference.hypotheses.weights import weights_of
from study_app.design.analysis_plan import Hypothesis
from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.analysis import analysis_lines
from study_app.design.describing.edits import compare
from study_app.design.describing.frozen import frozen_text
from study_app.design.describing.hypotheses import sentence
from study_app.design.describing.registration import registration
from study_app.design.hypotheses.cells import cells_of
from study_app.design.hypotheses.reading import read_plan_file
from study_app.design.labels import Label, Labels
from study_app.design.reading.problems import Problem, ProblemsError
from tests.support.designs import listed, staircase
from tests.support.parties import write_party_study
from tests.support.plans import LOWER, hypothesis, question
from tests.support.studies import write_study

BOTH = "latency_ms = [0, 100]\ntime_warp = [false, true]"
GROUPS = "[design]\nbetween = 'time_warp'\n"
GAMES = "latency_ms = [0, 100]\ngame = ['saucer-shoot', 'target-selection']"
LOSS = listed(*(f"latency_ms = {a}\nloss_percent = {b}" for a, b in ((0, 0), (100, 0), (0, 2))))


def planned(folder, more, factors=BOTH, **game):
    write_study(folder, factors, more, **game)
    return load_plan(folder)


def refuses(folder, cases, more="", factors=BOTH, **game):
    """Each case is a hypothesis, its faulty key and part of the message. All are told at once."""
    with pytest.raises(ProblemsError) as raised:
        planned(folder, more + "".join(each for each, *_ in cases), factors, **game)
    found = {each.key: str(each) for each in raised.value.problems}
    assert len(found) == len(cases), found
    for number, (_, key, said) in enumerate(cases, 1):
        assert said in found[f"analysis.hypotheses[{number}].{key}"]


def problems(folder, *arguments, **game):
    with pytest.raises(ProblemsError) as raised:
        planned(folder, *arguments, **game)
    return [str(each) for each in raised.value.problems]


def test_every_way_to_type_a_plan_gives_one_version(folder):
    fun = question("session", "fun")
    plain = hypothesis("q_fun", name="H1", compare=[0, 100], at={"time_warp": False})
    typed = hypothesis("Fun", " Latency_MS", compare=["0", 100.0], at={"Time_Warp": "OFF"})
    assert planned(folder, fun + typed).study.version == planned(folder, fun + plain).study.version
    assert planned(folder, "[analysis]").study.version == planned(folder, "").study.version


def test_a_hypothesis_that_makes_no_sense_is_refused(folder):
    two = {"compare": [0, 100]}
    cases = [
        (hypothesis(expect="lower"), "compare", "Add compare = [0, 100], which is 100 minus 0"),
        (hypothesis(name="h1"), "name", "[1] is called h1 too"),
        (hypothesis(compare=[100, "100.0"]), "compare", "two different levels"),
        (hypothesis(compare=[0]), "compare", "two different levels"),
        (hypothesis(**two, expect="same"), "margin", "needs a margin"),
        (hypothesis(**two, expect="not lower", margin=0), "margin", "a number above 0"),
        (hypothesis(**two, expect="same") + "margin = inf\n", "margin", "a number above 0"),
        (hypothesis(**two) + "effect = nan\n", "effect", "must be a number"),
        (hypothesis(**two, expect="lower", margin=1), "margin", "takes no margin"),
        (hypothesis(factor="latency_ms:time_warp", **two), "factor", "as a whole effect"),
        (hypothesis(at={"time_warp": [True]}), "at.time_warp", "one level"),
        (hypothesis(expect="worse"), "expect", '"not lower"'),
    ]
    refuses(folder, cases)


def test_what_the_study_lacks_or_cannot_vary_is_refused(folder):
    asked = (
        question("end", "overall")
        + question("block", "tired")
        + question("session", "why", "text")
        + question("session", "awake", more="expect = 2")
        + question("session", "warped", more="show_if = { time_warp = true }")
        + question("session", "more", more="show_if = { responsiveness = 0 }")
        + question("session", "fine", more="max = 1")
    )
    same = {"compare": [0, 100], "expect": "same"}
    cases = [
        (hypothesis("scor"), "outcome", "Did you mean score?"),
        (hypothesis(factor="latency"), "factor", "Did you mean latency_ms?"),
        (hypothesis(compare=[0, 50]), "compare", "It must be one of 0, 100"),
        (hypothesis(factor="aim_assist"), "factor", "only one level"),
        (hypothesis(at={"latency_ms": 0}), "at", "is what this hypothesis tests"),
        (hypothesis("overall"), "factor", "asked only once, at the end"),
        (hypothesis("tired", "time_warp", {"latency_ms": 0}), "at", "only after each block"),
        (hypothesis("age"), "outcome", "asked before the games"),
        (hypothesis("why"), "outcome", "is a text question"),
        (hypothesis("awake"), "outcome", "is an attention check"),
        (hypothesis("warped"), "outcome", "not where latency_ms = 0, time_warp = false"),
        (hypothesis("more"), "outcome", "only after some answers to responsiveness"),
        (hypothesis("fine", **same, margin=10), "margin", "0.1 for 10 percentage points"),
        (hypothesis("consistency", **same, margin=5), "margin", "runs from 0 to 5"),
    ]
    more, factors = f"[design]\nblock_by = 'time_warp'\n{asked}", f"{BOTH}\naim_assist = [0]"
    refuses(folder, cases, more, factors)
    sound = hypothesis("warped", at={"time_warp": True, "aim_assist": 0})
    plan = planned(folder, more + sound + hypothesis("tired", "time_warp"), factors)
    assert [each.at for each in plan.study.settings.analysis.hypotheses] == [
        {"time_warp": True},
        {},
    ]


def test_the_same_claim_the_other_way_round_is_a_repeat(folder):
    [said] = problems(folder, LOWER + hypothesis(compare=[100, 0], expect="higher"))
    assert said == "analysis.hypotheses[2]: H2 says the same as H1. Remove one."


def test_listed_conditions_are_compared_where_all_else_is_equal(folder):
    cases = [
        (
            hypothesis(compare=[0, 100], at={"loss_percent": 2}),
            "compare",
            "Nobody meets latency_ms",
        ),
        (hypothesis(factor="latency_ms:loss_percent"), "factor", "needs every combination"),
        (hypothesis(at={"loss_percent": 2}), "factor", "does not vary where loss_percent = 2"),
    ]
    refuses(folder, cases, LOSS, "")
    said = list(analysis_lines(planned(folder, LOSS + LOWER, "")))
    assert said[1].endswith("than at 0 ms, at a packet loss of 0%.")


def test_check_accepts_just_what_the_analysis_can_test():
    factors = [VariedFactor(k, Label(k), v) for k, v in {"a": [0, 1, 2], "b": [0, 1, 2]}.items()]
    cells = [{"a": a, "b": b} for a, b in ((0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 2))]
    keys = [{}, {"compare": [0, 2]}, {"at": {"b": 1}}, {"factor": "a:b"}]
    for size, more in itertools.product(range(2, 7), keys):
        claim = Hypothesis(outcome="y", **{"factor": "a"} | more)
        for conditions in itertools.combinations(cells, size):
            weights = weights_of(claim, factors, conditions)
            if weights is None:
                with pytest.raises(Problem):
                    cells_of(claim, conditions)
            else:
                used = itertools.compress(conditions, weights.any(axis=0))
                assert sorted(map(str, cells_of(claim, conditions))) == sorted(map(str, used))


def test_each_game_has_a_score_of_its_own(folder):
    cases = [
        (hypothesis(), "at", 'as in at = { game = "saucer-shoot" }'),
        (hypothesis(factor="game"), "factor", "they cannot be compared"),
    ]
    refuses(folder, cases, factors=GAMES)
    sound = hypothesis(at={"game": "Target-Selection"}) + hypothesis("consistency", "game")
    assert len(planned(folder, sound, GAMES).study.settings.analysis.hypotheses) == 2


def test_a_staircase_has_only_a_threshold_by_groups(folder):
    more, factors = GROUPS + staircase(), "time_warp = [false, true]"
    cases = [
        (hypothesis(factor="time_warp"), "outcome", "whose outcome is the threshold"),
        (hypothesis("threshold"), "factor", "latency_ms"),
    ]
    refuses(folder, cases, more, factors)
    said = list(
        analysis_lines(planned(folder, more + hypothesis("threshold", "time_warp"), factors))
    )
    assert said[1] == "  H1: The threshold depends on time warp."


def test_a_web_games_metric_is_taken_on_trust(folder):
    write_party_study(folder, more=hypothesis("responsivness", "other_latency_ms"))
    said = list(analysis_lines(load_plan(folder)))
    assert "is not known yet" in said[3]
    assert said[3].endswith("Did you mean responsiveness?")


def test_a_covariate_is_something_that_everyone_has_beforehand(folder):
    asked = question("before", "job", "text") + question(
        "before", "own", "number", "show_if.age = '<20'"
    )
    names = ["ages", "consistency", "job", "own", "practice_score", "gender", "Gender"]
    found = problems(folder, f"[analysis]\ncovariates = {names}\n{asked}")
    wanted = [
        "Did you mean age?",
        "after games",
        "text question",
        "only if",
        "no practice",
        "twice",
    ]
    assert [part in said for part, said in zip(wanted, found, strict=True)] == [True] * 6
    practice = "[analysis]\ncovariates = 'practice_score'\n"
    [said] = problems(folder, practice + "[design]\nbetween = 'game'", GAMES, practice_seconds=5)
    assert "each group practises another game" in said
    assert list(analysis_lines(planned(folder, practice, practice_seconds=5))) == [
        "Covariates: practice_score. They adjust nothing here, because the design has no groups."
    ]


def test_a_rule_that_could_never_apply_is_pointed_out(folder):
    rules = "[analysis.exclude]\nflags = 'stall'\nattention_failures = 2\n"
    assert "Did you mean stalled?" in problems(folder, rules)[0]
    check = question("end", "awake", more="expect = 2")
    for asked, said in (("", "has no attention check"), (check, "a person meets at most 1")):
        plan = planned(folder, rules.replace("stall", "stalled") + asked)
        assert said in " ".join(analysis_lines(plan))


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"expect": "lower"}, "The score is lower at an input lag of 50 ms than at 0 ms."),
        ({"outcome": "hits"}, "The hits at an input lag of 50 ms differ from those at 0 ms."),
        (
            {"expect": "not higher", "margin": 0.2, "outcome": "time_s", "at": {"visit": 2}},
            "The time is no higher at an input lag of 50 ms than at 0 ms, in visit 2, within a "
            "margin of 0.2 s.",
        ),
        (
            {"expect": "same", "margin": 0.07, "outcome": "acceptable", "factor": "speed"},
            "The acceptance rate is the same with speed at 50 as at 0, within a margin of 7 "
            "percentage points.",
        ),
        (
            {"expect": "higher", "factor": "group", "compare": ["novice", "expert"]},
            "The score is higher in the group “expert” than in the group “novice”.",
        ),
        (
            {"expect": "lower", "factor": "shown_ping_ms"},
            "The score is lower at a shown ping of 50 ms than with no shown ping.",
        ),
        (
            {"factor": "other_latency_ms:time_warp", "compare": []},
            "The effect of the other's latency on the score depends on time warp.",
        ),
    ],
)
def test_a_hypothesis_is_said_as_a_sentence(keys, said):
    claim = Hypothesis(**{"outcome": "score", "factor": "input_lag_ms", "compare": [0, 50]} | keys)
    assert sentence(claim, Labels(), is_yes_or_no=claim.outcome == "acceptable") == said


def test_an_edit_of_the_plan_changes_nothing_that_participants_meet(folder):
    old = planned(folder, LOWER)
    new = planned(folder, "analysis.exclude.flags = 'stalled'\n" + hypothesis(compare=[0, 100]))
    assert (old.pool, old.party_identity) == (new.pool, new.party_identity)
    assert old.study.consent_version == new.study.consent_version
    assert "H1 was changed from “The score is lower at" in compare(old, new).changes[0]
    assert compare(old, new, hide_levels=True).changes == [
        "In the analysis plan, H1 was changed.",
        "In the analysis plan, the rule to leave out sessions flagged “stalled” was added.",
    ]
    hashed = frozen_text(new.study)
    assert hashed != frozen_text(old.study)
    document = registration(new.study, hashed, datetime(2027, 5, 3, tzinfo=UTC))
    assert "  H1: The score at an added latency of 100 ms differs from that at 0 ms." in document
    assert 'compare = [0,100]\nexpect = "different"' in document
    assert 'exclude.flags = ["stalled"]' in document


def test_a_file_of_its_own_must_hold_a_plan(tmp_path):
    path = tmp_path / "plan.toml"
    path.write_text(LOWER, "utf-8")
    assert read_plan_file(path).hypotheses[0].name == "H1"
    for text, said in (
        ("", "has no plan"),
        (LOWER.replace("analysis.", ""), "belongs in the table"),
    ):
        path.write_text(text, "utf-8")
        with pytest.raises(ProblemsError, match=said):
            read_plan_file(path)
