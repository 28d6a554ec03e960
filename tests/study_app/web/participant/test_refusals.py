"""Answers that are refused, and forms that come too late."""

import pytest

from study_app.design.compiling.studyfile import load_plan
from study_app.results.columns.answer_columns import question_columns
from study_app.storage.models import Participant
from tests.support.actors import COMPLETED, DEMOGRAPHICS
from tests.support.studies import QUESTIONS, exported, stored, write_study

pytestmark = pytest.mark.both_databases

OWN = {"q_devices": ["PC"], "q_hours": "1"}
NOT_STORED = "those answers were not stored"


def at_the_last_questions(folder, visit, more=""):
    write_study(folder, "latency_ms = [0]", more + QUESTIONS)
    return visit().gets_ready(**OWN).plays(COMPLETED).rates(1, 1, q_fun=0)


def test_a_refused_page_is_redirected_and_keeps_all_that_was_typed(folder, visit):
    person, long = at_the_last_questions(folder, visit), "😀" * 60_000
    path, fields = person.form(q_hand="left", q_comment=long)
    assert person.transport.client.post(path, data=fields).status_code == 303
    assert long in person.reloads().html
    assert "This has 60,000 characters" in person.html
    assert (person.html.count("checked"), "maxlength" in person.html) == (1, False)
    assert "No answer" in person.html
    assert person.submits(q_hand="", q_comment="😀\r\n" * 5000).step == "done"
    [row] = exported()
    assert (row["q_hand"], row["q_comment"].count("😀")) == ("", 5000)
    assert stored(folder, Participant)[0].refused is None


@pytest.mark.parametrize("policy", ["keep", "erase"])
def test_a_withdrawal_deletes_a_refused_page(folder, visit, policy):
    person = at_the_last_questions(folder, visit, f"on_withdrawal = '{policy}'")
    assert person.submits(q_hand="left").step == "questionnaire"
    assert stored(folder, Participant)[0].refused
    person.follows("Withdraw").submits()
    assert stored(folder, Participant)[0].refused is None


def test_a_refused_rating_is_gone_once_the_rating_is_sent(folder, visit):
    write_study(folder)
    person = visit().gets_ready().plays(COMPLETED).submits(responsiveness=4).rates(1, 1)
    assert stored(folder, Participant)[0].refused is None
    assert "checked" not in person.plays(COMPLETED).html


def test_a_range_shows_before_it_is_broken_and_an_error_is_tied_to_its_field(folder, visit):
    write_study(folder, more=QUESTIONS.replace("168", "1e6"))
    person, limits = visit().consents(), "a number from -1 to 1000000"
    assert f"Give {limits}." in person.html
    html = person.submits(**DEMOGRAPHICS, q_hours="1000001").html
    assert f'id="q_hours-error">Please give {limits}.' in html
    assert 'aria-describedby="q_hours-hint q_hours-error" aria-invalid="true"' in html
    for target in ("q_hours", "q_devices-0"):
        assert f'href="#{target}"' in html
        assert f'id="{target}"' in html
    assert limits in question_columns([load_plan(folder).study], "before")[-1].description


def test_a_late_form_is_reported_unless_it_is_a_double_click(folder, visit):
    write_study(folder)
    person = visit().consents()
    same, other = person.form(**DEMOGRAPHICS), person.form(**DEMOGRAPHICS | {"age": ">30"})
    assert NOT_STORED not in person.opens(*same).opens(*same).html
    assert NOT_STORED in person.opens(*other).html
    instructions = person.form()
    assert NOT_STORED not in person.opens(*instructions).opens(*instructions).html
    same = person.plays(COMPLETED).form(responsiveness=1, consistency=1)
    other, half = person.form(responsiveness=1, consistency=2), person.form(responsiveness=1)
    assert NOT_STORED not in person.opens(*same).opens(*same).html
    assert NOT_STORED in person.opens(*half).html
    assert NOT_STORED in person.plays(COMPLETED).opens(*other).html
    assert (person.step, "checked" in person.html) == ("rate", False)
    assert NOT_STORED not in person.rates(3, 3).html
