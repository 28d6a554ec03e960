"""The flow of participants adds up, whatever happened to them."""

import random
import re

import pytest

from study_app.analysis.flow import Cause, Exit, ParticipantFlow
from study_app.analysis.report.methods.flow import steps
from study_app.workflow.experimenter import changes
from study_app.workflow.people.enrolment import decline
from study_app.workflow.people.withdrawal import withdraw
from tests.support.designs import walks, write_design
from tests.support.plans import hypothesis
from tests.support.reports import analysed, report_texts
from tests.support.studies import run

PLAN = '[analysis.exclude]\nflags = ["redone"]'
NAMED = ["Came", "Screened out", "Withdrew", "Finished", "Analysed"]
ADULT = """
[[questions.before]]
name = "years"
text = "How old are you?"
type = "number"
eligible = { min = 18 }
"""


def test_every_person_is_in_exactly_one_place():
    chance = random.Random(1)
    for _ in range(300):
        possible = chance.sample([None, *Cause], chance.randint(1, len(Cause) + 1))
        fates = chance.choices(possible, k=chance.randint(0, 60))
        boxes, left = list(steps(ParticipantFlow.of(fates), has_visits=False)), len(fates)
        for box in boxes:
            left -= box.n * box.is_exit
            assert box.is_exit or box.n == left
            assert not box.parts or sum(n for _, n in box.parts) == box.n
            assert box.title in NAMED or box.n
        assert left == fates.count(None)
        assert [each.title for each in boxes if each.title in NAMED] == NAMED
        printed = ParticipantFlow.of(fates).as_json()
        lost = sum(printed[each.name.lower()] for each in Exit)
        assert lost == sum(printed["causes"].values()) == printed["came"] - printed["analysed"]


def test_each_is_counted_where_they_left(folder, database, visit):
    write_design(folder, "between = ['latency_ms']", "latency_ms = [0, 100]", ADULT)
    folder.study_file.write_text(f"on_withdrawal = 'erase'\n{folder.study_file.read_text()}")
    people = [visit().consents().submits(q_years=years) for years in (12, *[30] * 8)]
    for person in people[1:6]:
        walks(person.submits())
    decline(database, "someone")
    for excluded in (1, 2, 7):  # one who was screened out, one who finished, one under way
        changes.exclude(database, excluded, "asleep")
    withdraw(database, 3)  # after finishing
    changes.abandon(database, 8)

    causes = "declined ineligible erased abandoned excluded_under_way under_way excluded"
    assert analysed()["flow"] == {
        **{"came": 10, "declined": 1, "screened_out": 1, "withdrew": 1, "unfinished": 3},
        **{"finished": 4, "left_out": 1, "analysed": 3},
        "causes": dict.fromkeys(causes.split(), 1),
    }
    report, supplement = report_texts()
    assert "We analysed 3 of the 9 participants who enrolled (Figure 1)." in report
    assert (
        "10 came, 1 declined to consent, 1 was screened out, 1 withdrew, 3 did not finish, "
        "4 finished, 1 was left out and 3 were analysed." in report
    )
    assert "The factor was added latency (0 and 100 ms)." in report
    assert "Those analysed reported their years (M = 30.0, SD = 0.0)." in report
    assert "Analysed | | 3 | | By group | – | | Added latency 0 ms | 2 |" in supplement
    assert "P002 | excluded by the experimenter" in supplement and "P002" not in report


@pytest.mark.system  # for its time alone
def test_the_methods_tell_of_the_plan_and_of_its_first_and_last_lock(folder, visit):
    write_design(folder, more=PLAN)
    assert run("lock").exit_code == 0
    walks(visit().consents().submits())
    assert run("unlock").exit_code == 0
    assert "(hash" in (said := report_texts().report) and "That lock no longer held" in said
    lower = hypothesis("responsiveness", compare=[0, 100], expect="lower")
    same = hypothesis("consistency", compare=[0, 100], expect="same", margin=1)
    write_design(folder, more=f"{PLAN}\n{lower}{same}")
    assert run("lock").exit_code == 0
    walks(visit().consents().submits())
    report, supplement = report_texts()
    assert (
        "Each hypothesis was tested in the model of its outcome's main test, with α = .05 and "
        "Holm's correction over both. We used a one-sided test for a predicted direction and two "
        "one-sided tests for equivalence. The analysis plan excluded any session flagged “redone”."
    ) in report
    assert re.search(r"were first locked on \d+ \w+ \d+, before anyone had enrolled", report)
    assert re.search(r"were last locked on \d+ \w+ \d+, after 1 participant had enrolled", report)
    hashes = re.findall(r"\(hash (\w{12})\)", report)
    assert len(set(hashes)) == 2 and all(f"is {each}" in supplement for each in hashes)
