import msgspec
import pytest

from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.edits import compare
from study_app.design.describing.outline import outline
from study_app.design.questions.eligibility import admits
from study_app.design.study import Study
from study_app.errors import StudyError
from study_app.simulation.raters import Rater
from tests.support.branches import ADULTS, BRANCHING, LEVELS, SCALE, question

NUMBER, SLIDER, TEXT = 'type = "number"', 'type = "slider"\nstep = 10', 'type = "text"'
MULTIPLE = 'type = "multiple"\nchoices = ["a", "b", "c"]'
FIRST = question("before", "a")
LISTED = "[design]\nconditions = [{latency_ms = 0}, {latency_ms = 100, time_warp = true}]\n"


def plan_of(folder, text):
    folder.study_file.write_text(text, "utf-8")
    return load_plan(folder)


def asked_if(rule, stage="session"):
    return question(stage, "z", show_if=rule)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (question("end", "a", eligible="'No'"), r"Move the question to \[\[questions.before"),
        (question("before", "a", eligible="'No'", required="false"), "needs an answer"),
        (question("before", "a", eligible="['Yes', 'no']"), "lets everybody"),
        (question("before", "a", eligible="[]"), "a list of one value or more"),
        (question("before", "a", eligible="{min = 1}"), "has no range"),
        (question("before", "a", eligible="'No'", expect="'Yes'"), "expect asks for"),
        (question("before", "a", NUMBER, min=18, eligible="{min = 18}"), "everybody.*Widen"),
        (question("before", "a", NUMBER, eligible=18), "cannot be 18. It must be a range"),
        (question("before", "a", NUMBER, max=9, eligible="{min = 18}"), "lets nobody"),
        (question("before", "a", SLIDER, eligible="{min = 11, max = 19}"), "lets nobody"),
        ("questions.eligible.age_years.min = 18", "that questions.standard names"),
        (FIRST + asked_if("{b = 'Yes'}"), "no question and no factor"),
        (FIRST + asked_if("{a = 'Maybe'}"), 'one of "Yes", "No"'),
        (asked_if("{a = 'No'}", "before") + FIRST, "not answered by then"),
        (asked_if("{latency_ms = 50}"), "one of 0, 100"),
        (asked_if("{latency_ms = 0}", "end"), "only a factor of design.between"),
        ("design.between = 'time_warp'\n" + asked_if("{time_warp = true}", "before"), "not yet"),
        (LISTED + asked_if("{latency_ms = 0, time_warp = 'on'}"), "need a condition in which"),
        (ADULTS + asked_if("{age_years = {max = 17}}"), "to be eligible it must be at least 18"),
        (
            FIRST
            + question("session", "b", show_if="{a = 'Yes'}")
            + asked_if("{b = 'No', a = 'No'}"),
            "is “Yes” and also “No”, and there is none",
        ),
        (FIRST + asked_if("{a = 'No'}") + question("end", "z_asked"), "Rename one"),
        (
            question("session", "a", SCALE, show_if="{time_warp = true}")
            + question("session", "b", SCALE, show_if="{time_warp = false}")
            + "[[questions.scores]]\nname = 's'\nitems = ['a', 'b']",
            "q_s would always be empty",
        ),
    ],
)
def test_what_could_never_work_is_refused(folder, text, message):
    with pytest.raises(StudyError, match=message):
        plan_of(folder, text)


def test_rules_that_only_seem_to_clash_are_accepted(folder):
    """One person can tick both boxes, and can give both answers in different sessions."""
    text = question("before", "m", MULTIPLE) + question("session", "s", show_if="{m = 'a'}")
    text += question("end", "e", show_if="{s = 'Yes', m = 'b'}")
    last = plan_of(folder, text + asked_if("{e = 'No', S = 'no'}", "end")).study.questions["end"][1]
    assert last.show_if == {"q_e": ["No"], "q_s": ["No"]}


def test_check_sums_the_rules_up_and_a_pinned_study_keeps_them(folder):
    plan = plan_of(folder, f"{BRANCHING}[design.factors]\n{LEVELS}")
    lines = list(outline(plan))
    assert "Eligible: age_years is at least 18; q_seizures is “No”" in lines
    assert "Branch: q_noticed is asked only if latency_ms is 100 or 200" in lines
    assert any(
        each.startswith("Blinding: whether they are asked q_noticed, q_annoyed") for each in lines
    )
    assert msgspec.json.decode(msgspec.json.encode(plan.study), type=Study) == plan.study
    edited = BRANCHING.replace('eligible = ["no"]', "")
    assert compare(plan, plan_of(folder, f"{edited}[design.factors]\n{LEVELS}")).changes == [
        'In the question q_seizures, eligible was ["No"], and is now not set.'
    ]


def test_a_bot_meets_even_narrow_criteria(folder):
    text = ADULTS.replace("18", "90") + question("before", "t", TEXT, eligible="'Open Sesame'")
    text += question("before", "n", NUMBER, eligible="{min = 1000.1, max = 1000.2}")
    text += question("before", "m", MULTIPLE, eligible="['a', 'b']")
    _, words, _, boxes = asked = plan_of(folder, text).study.questions["before"]
    answers = Rater("bot").answers(asked, {}, 0)
    assert all(admits(each, answers[each.name]) for each in asked)
    assert admits(words, "open  sesame")
    assert admits(boxes, ["a", "b"])
    assert not admits(boxes, ["a", "c"])
