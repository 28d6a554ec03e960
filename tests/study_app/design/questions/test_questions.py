import msgspec
import pytest

from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.edits import compare
from study_app.design.study import Study
from study_app.design.treatment import fingerprint
from study_app.errors import StudyError
from study_app.simulation.raters import Rater
from tests.support.questionnaires import CONSENT, READY, SLIDERS, items

ASK = "[[questions.end]]\nname = 'a'\ntext = 'b'\n"
SCORE = "[[questions.scores]]\nname = 's'\n"
BOX = "[[consent.items]]\ntext = 'b'\n"


def plan_of(folder, text):
    folder.study_file.write_text(text, "utf-8")
    return load_plan(folder)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{ASK}type = 'scale'\nmax = 21", "2 to 21 points"),
        (f"{ASK}type = 'scale'\nmax = 2\nlabels = ['x', 'y']", "2 labels for the 3 points"),
        (f"{ASK}type = 'scale'\nstep = 2", "takes no step"),
        (f"{ASK}type = 'slider'\nmin = 100", "min must be below"),
        (f"{ASK}type = 'slider'\nstep = 0", "step cannot be 0"),
        (f"{ASK}type = 'slider'\nstep = 7", "step cannot be 7"),
        (f"{ASK}type = 'slider'\nstep = nan", "step cannot be NaN"),
        (f"{ASK}type = 'slider'\nmax = 1e300", "1 to 100000 steps"),
        (f"{ASK}type = 'slider'\nlabels = ['x']", "2 to 7 words"),
        (f"{ASK}type = 'slider'\nlabels = ['x', 'y']\nlow = 'x'", "either labels"),
        (f"{ASK}type = 'slider'\nexpect = 0.5", "possible answer"),
        (f"{ASK}type = 'scale'\nexpect = 6", "possible answer"),
        (f"{ASK}type = 'scale'\nexpect = true", "possible answer"),
        (f"{ASK}type = 'choice'\nchoices = ['x', 'y']\nexpect = 'z'", 'one of "x", "y"'),
        (f"{SCORE}items = []", "a list of questions' names"),
        (f"{SCORE}items = ['fun']", '"fun". It must be one of'),
        (f"{SCORE}items = ['age']", "age is a choice question"),
        (f"{SCORE}items = ['consistency', 'Consistency']", "twice"),
        (f"{SCORE}items = ['consistency']\nreverse = ['responsiveness']", 'be "consistency"'),
        (f"{SCORE}items = ['consistency']\n" * 2, "another score is named s"),
        (f"{ASK}type = 'scale'\n{SCORE}items = ['a', 'consistency']", "on one page"),
        (f"{ASK}type = 'scale'\nexpect = 0\n{SCORE}items = ['a']", "attention check"),
        (f"{ASK}type = 'number'\n{SCORE}items = ['a']\nreverse = ['a']", "a min and a max"),
        (f"[design]\nrate = 'never'\n{SCORE}items = ['consistency']", '"consistency". It must be'),
        (f"{BOX}name = 'version'", "needs another name"),
        (f"{BOX}name = 'a'\n{BOX}name = 'A'", "the column of consent.items[1]"),
        (f"{BOX}name = 'a b'", "letters, digits and _"),
        (
            f"{READY}[design.factors]\nacr = [1, 2]\n"
            "[external]\nserver = ['s', '{port}', '{acr}']\nclient = ['c', '{port}']",
            "share the column acr",
        ),
    ],
)
def test_what_makes_no_sense_is_refused_with_the_reason(folder, text, message):
    with pytest.raises(StudyError) as refusal:
        plan_of(folder, text)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("keys", "right", "wrong"),
    [
        ("type = 'scale'\nexpect = 0", 0, None),
        ("type = 'scale'\nexpect = '3'", 3, 2),
        ("type = 'slider'\nmax = 1\nstep = 0.1\nexpect = 0.3", 0.3, 0.4),
        ("type = 'number'\nexpect = 7.0", 7, 8),
        ("type = 'choice'\nchoices = ['Red', 'Blue']\nexpect = 'blue'", "Blue", "Red"),
        ("type = 'choice'\nchoices = [1, 2]\nexpect = 2", "2", "1"),
        ("type = 'multiple'\nchoices = ['x', 'y', 'z']\nexpect = ['z', 'x']", ["x", "z"], ["x"]),
        ("type = 'multiple'\nchoices = [1, 2, 3]\nexpect = [1, 3]", ["1", "3"], ["1"]),
        ("type = 'text'\nexpect = 'Blue sky'", " blue  SKY\n", "blue"),
    ],
)
def test_any_type_can_be_an_attention_check_which_bots_pass(folder, keys, right, wrong):
    [check] = plan_of(folder, ASK + keys).study.attention_checks.values()
    bots = Rater("a").answers([check], {}, 0)["q_a"]
    assert [check.is_failed_by(each) for each in (right, bots, wrong)] == [False, False, True]


def test_bots_find_latency_worse_on_every_ready_set(folder):
    asked = plan_of(folder, READY).study.questions["session"]

    def total(name, rtt_ms):
        raters = (Rater(str(number)) for number in range(30))
        return sum(each.answers(asked, {"rtt_p50_ms": rtt_ms}, 10)[name] for each in raters)

    assert total("acr", 0) > total("acr", 800)
    assert total("acceptable", 0) > total("acceptable", 800)
    assert total("tlx_effort", 0) < total("tlx_effort", 800)


def test_only_items_change_the_version_of_a_consent(folder):
    plain = plan_of(folder, "").study
    assert plain.consent_version == fingerprint(plain.texts["consent"])
    edits = ("", CONSENT, CONSENT.replace("18", "21"), CONSENT.replace("false", "true"))
    assert len({plan_of(folder, each).study.consent_version for each in edits}) == 4


def test_a_score_has_another_wording_once_an_item_has(folder):
    def wording(text):
        return plan_of(folder, text).study.scored_scales[0].wording

    text = items("session")
    assert wording(text) == wording(text.replace('"fun", "q_dull"', '"dull", "fun"'))
    assert wording(text) != wording(text.replace("are dull", "are boring"))
    edit = compare(plan_of(folder, text), plan_of(folder, text.replace('["Dull"]', "[]")))
    assert "q_joy" in edit.changes[0]


def test_items_of_different_ranges_make_a_score_only_in_a_study_that_runs_with_it(folder):
    text = f"{ASK.replace('end', 'session')}type = 'scale'\n{SCORE}items = ['a', 'consistency']"
    running = plan_of(folder, text).study
    with pytest.raises(StudyError, match="consistency runs from 0 to 5, and a runs from 0 to 9"):
        plan_of(folder, text.replace("'scale'", "'scale'\nmax = 9"))
    running.questions["session"][-1].max = 9
    assert load_plan(folder, running).study.scores == running.scores


def test_a_study_is_the_same_version_once_it_has_been_stored(folder):
    study = plan_of(folder, READY + SLIDERS + items("end") + CONSENT).study
    assert msgspec.json.decode(msgspec.json.encode(study), type=Study).version == study.version
