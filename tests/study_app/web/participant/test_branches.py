"""Screening by an answer, and questions that only some are asked."""

import re

import pytest

from study_app.storage.models import Answer, Participant
from study_app.workflow.experimenter import changes
from tests.support.actors import COMPLETED, GOOD_COMPUTER, prolific_link
from tests.support.branches import BRANCHING, ELIGIBLE, LEVELS, SCALE, SCREENING, question
from tests.support.reports import analysed, report_text
from tests.support.studies import exported, run, stored, write_study

MINOR = ELIGIBLE | {"age_years": "16"}
PROLIFIC = '[recruitment]\nplatform = "prolific"\nscreened_out_code = "OUT123"\n'


def answers_in(folder):
    return {each.question: each.value for each in stored(folder, Answer)}


@pytest.mark.both_databases
def test_someone_who_is_not_eligible_has_no_second_try(folder, database, visit):
    write_study(folder, more=f"{SCREENING}{PROLIFIC}[design]\nparticipants = 1")
    person = visit().opens(prolific_link(1)).consents().submits(**GOOD_COMPUTER)
    assert "18" not in re.search("(?s)<fieldset.*</form>", person.html)[0]
    refused = [person.submits(age_years=age).html.replace(f'"{age}"', "") for age in (16, 61)]
    assert len({re.sub('name="csrf_token"[^>]*', "", each) for each in refused}) == 1
    assert stored(folder, Participant)[0].refused is None
    form = person.form()
    person.submits(**MINOR)
    assert person.step == "done"
    assert "OUT123" in person.html
    assert not re.search("Try again|your device|old are|Seizures", person.html)
    code = re.search(r"browser, is <strong>(.+?)<", person.html)[1]
    assert person.opens(form[0], form[1] | ELIGIBLE).step == "done"
    assert person.opens(person.url, form[1] | {"again": "yes"}).step == "done"
    assert person.opens(prolific_link(1)).step == "done"
    for each in (code, changes.resume_code(database, 1)):
        assert visit().opens("/resume").submits(code=each).step == "done"
    assert answers_in(folder) == {"age_years": 16}
    assert visit().opens(prolific_link(2)).step == "welcome"  # The one place is still free.


def test_at_a_shared_computer_only_the_button_starts_the_next_person(folder, visit, password):
    write_study(folder, more=SCREENING)
    person = visit()
    begin = person.form()
    agree = person.submits().form()
    person.submits().submits(**MINOR | {"q_seizures": "Yes"})
    assert person.opens("/consent").step == person.opens(*agree).step == "done"
    assert person.opens("/").step == person.opens(*begin).step == "done"  # as Back would
    assert person.submits().consents().submits(**ELIGIBLE).submits().finishes().step == "done"
    out, adult = exported("--table", "participants")
    assert (out["screened_out_by"], out["q_devices"]) == ("age_years;q_seizures", "")
    assert (out["q_hours_asked"], adult["q_hours_asked"]) == ("", "0")
    assert [each["age_years"] for each in exported("--wide", "--anonymous")] == ["25 to 34"]
    experimenter = visit().logs_in(password)
    assert "Screened out by age_years: 1; q_seizures: 1." in experimenter.html
    assert "Not eligible" in experimenter.opens("/dashboard/participants/1").html


def test_each_is_asked_what_their_answers_and_conditions_call_for(folder, visit):
    write_study(folder, LEVELS, f'{BRANCHING}[design]\norder = "listed"')
    person = visit().consents()
    assert "Answer this only if your answer to “Hours?” is: ≥ 10" in person.html
    person.submits(**ELIGIBLE | {"q_devices": ["PC", "Phone"], "q_breaks": 1})
    assert re.findall(r'id="(\w+)-error"', person.html) == ["q_hours"]
    person.submits(**ELIGIBLE | {"q_devices": ["PC", "Phone"], "q_hours": 9, "q_breaks": 1})
    assert person.submits().plays(COMPLETED).step == "play"  # At 0 ms, no question is left.
    fields = re.search("(?s)<fieldset.*</form>", person.plays(COMPLETED).html)[0]
    assert not re.search("latency|100|200", fields)
    again = person.form(q_noticed="No", q_annoyed=5, q_awake=0)
    assert "not stored" not in person.opens(*again).opens(*again).html  # a double click
    person.plays(COMPLETED).submits(q_noticed="Yes", q_awake=2)
    assert person.submits(q_why="Lag").step == "done"
    rows = exported()
    cells = [(each["q_annoyed"], each["q_annoyed_asked"], each["q_noticed_asked"]) for each in rows]
    assert cells == [("", "0", "0"), ("", "0", "1"), ("", "1", "1")]
    assert (rows[0]["q_breaks"], rows[0]["q_why"], rows[0]["attention_failures"]) == (
        "",
        "Lag",
        "0",
    )
    assert exported("--wide")[0]["q_annoyed_asked_latency_ms_200"] == "1"


def test_a_block_and_the_end_go_by_their_own_factors(folder, visit):
    asked = question("block", "b", show_if="{time_warp = true}")
    asked += question("end", "e", show_if="{latency_ms = 100}")
    design = '[design]\norder = "listed"\nblock_by = "time_warp"\nbetween = "latency_ms"'
    factors = "latency_ms = [0, 100]\ntime_warp = [false, true]"
    write_study(folder, factors, f"[questions]\nstandard = []\n{asked}{design}")
    for person in (visit().consents().submits() for _ in range(2)):
        assert person.plays(COMPLETED).step == "rest"
        assert "q_b" in person.submits().plays(COMPLETED).html
        if person.submits(q_b="No").step != "done":
            person.submits(q_e="Yes")
    found = {(r["latency_ms"], r["position"], r["q_b_asked"], r["q_e_asked"]) for r in exported()}
    assert found == {
        (ms, at, b, e) for ms, e in (("0", "0"), ("100", "1")) for at, b in ("10", "21")
    }


@pytest.mark.system
def test_the_preview_and_the_report_tell_of_every_branch(folder, visit):
    fun = question("session", "fun", SCALE, show_if="{latency_ms = {min = 100}}")
    write_study(folder, LEVELS, BRANCHING + fun)
    assert run("preview").exit_code == 0
    preview = (folder.path / "preview.html").read_text("utf-8")
    assert "Asked only if q_noticed is “Yes” and q_devices is “PC”." in preview
    assert "not among the people" in preview
    visit().consents().submits(**MINOR)
    for age in (20, 30, 40):
        person = visit().consents().submits(**ELIGIBLE | {"age_years": age}).submits()
        while person.step != "done":
            if person.plays(COMPLETED).step == "rate":
                person.submits(q_noticed="Yes", q_annoyed=2, q_awake=2, q_fun=len(person.seen) % 6)
    text = report_text()
    assert "Screened out | | 1 | | Did not meet the criteria | 1 |" in text
    assert "the answer to “How old are you, in years?” had to be at least 18" in text
    assert "screened out 1 person (1 by age)" in text
    assert "They were 20 to 40 years old (M = 30.0, SD = 10.0)" in text
    assert "“Fun rating” was asked only if added latency was 100 ms or 200 ms." in text
    assert "so it is described and not tested" in text
    assert "Nobody has a value" not in text
    found = analysed()["outcomes"]
    assert (found["q_annoyed"]["main"]["effects"], found["q_annoyed"]["anova"]) == ([], [])
    assert found["q_fun"]["main"]["effects"]
    assert run("simulate", "--participants", 4).exit_code == 0
    bots = exported("--kind", "simulated", "--table", "participants")
    assert [each["participant_status"] for each in bots] == ["finished"] * 4
