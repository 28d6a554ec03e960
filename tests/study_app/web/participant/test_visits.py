"""A study that people come to on several days."""

import re
from datetime import timedelta

import pytest
import sqlalchemy as sa
from msgspec import structs

from study_app.errors import StudyError
from study_app.storage.models import Attempt, Participant
from study_app.workflow.experimenter import changes, redo
from tests.support.actors import prolific_link
from tests.support.designs import begins, walks, write_design
from tests.support.studies import exported, run, stored

PROLIFIC = """[recruitment]
platform = "prolific"
completion_code = "FIRST111"
completion_url = "https://app.prolific.com/submissions/complete?cc=FIRST111"
redirect = true
"""
SECOND_LINK = f"/?PROLIFIC_PID={1:a>24}&STUDY_ID={'6' * 24}&SESSION_ID={'d' * 24}"


def time_passes(database, hours):
    earlier = timedelta(hours=hours)
    with database.write() as tx:
        for attempt in tx.scalars(sa.select(Attempt)):
            attempt.requested_at -= earlier
        for person in tx.scalars(sa.select(Participant)):
            person.active_at -= earlier
            person.due_at -= earlier
            person.visits = [
                structs.replace(e, began_at=e.began_at - earlier, ended_at=e.ended_at - earlier)
                for e in person.visits
            ]


def return_code(person):
    return re.search(r"[A-Z2-9]{5}-[A-Z2-9]{5}(?=</strong>)", person.html)[0]


@pytest.mark.both_databases
def test_someone_comes_back_to_the_lab_by_their_code(folder, database, visit):
    write_design(folder, "visits = 2\nvisit_gap_hours = 20\nparticipants = 1", practice_seconds=1)
    (folder.path / "debrief.md").write_text("It was all about lag.")
    person = begins(visit())
    assert walks(person) == ["practice", "play", "rate", "play", "rate"]
    code = return_code(person)
    assert "all about lag" not in person.html
    (before,) = stored(folder, Participant)
    assert person.opens("/").step == "done"
    assert "too early" in person.submits().html
    (after,) = stored(folder, Participant)
    assert (after.status, after.visits) == ("between_visits", before.visits)
    person.opens(person.url, {k: v for k, v in person.form()[1].items() if k != "visit"})
    assert code not in person.html

    time_passes(database, 25)
    assert person.reloads().step == "closed"  # Their place is kept.
    person.opens("/resume").submits(code=code).opens("/")
    assert person.step == "welcome"  # No GET begins a visit.
    assert "Welcome back" in person.html
    begin = person.form()
    assert person.opens(*begin).opens(*begin).step == "instructions"
    with pytest.raises(StudyError, match="belongs to visit 1"):
        redo.redo(database, 1, 1)
    assert walks(person) == ["instructions", "practice", "play", "rate", "play", "rate"]
    assert ["Session 1/2" in html for path, html in person.seen if path == "/play"].count(True) >= 2
    assert "all about lag" in person.opens(*begin).html  # The old form hands no browser over.

    rows = exported()
    assert [(row["visit"], row["position_in_visit"], row["repetition"]) for row in rows] == [
        (visit, place, "1") for visit in "12" for place in "12"
    ]
    assert [row["latency_ms"] for row in rows] in (
        ["0", "100", "100", "0"],
        ["100", "0", "0", "100"],
    )
    assert len({row["seed"] for row in rows}) == 4
    assert rows[0]["hours_since_last_visit"] == ""
    assert float(rows[2]["hours_since_last_visit"]) >= 25
    assert exported("--table", "wide")[0]["score_visit_2_latency_ms_100"] == "70"


def test_a_redo_restarts_the_gap_and_a_week_of_lateness_frees_the_place(
    folder, database, visit, password
):
    write_design(folder, "visits = 2\nvisit_gap_hours = 0.5\nparticipants = 1", "latency_ms = [0]")
    walks(person := begins(visit()))
    time_passes(database, 1)
    redo.redo(database, 1, 1)
    redo.undo(database, 1, 1)
    assert "You can begin visit 2 now" in person.reloads().html
    redo.redo(database, 1, 1)
    assert walks(person.reloads()) == ["play", "rate"]
    assert "too early" in person.submits().html
    time_passes(database, 7 * 24)
    assert visit().step == "closed"
    time_passes(database, 1)
    assert visit().step == "welcome"
    changes.switch(database, "closed", True)
    code = return_code(person)
    person.logs_in(password).submits("/next")  # That button abandons only someone in mid-visit.
    assert person.opens("/resume").submits(code=code).submits().step == "instructions"


def test_a_recruit_gets_each_visits_code_only_after_that_visit(
    folder, database, visit, experimenter
):
    write_design(folder, "visits = 3", "latency_ms = [0]", PROLIFIC)
    folder.study_file.write_text(f'on_withdrawal = "erase"\n{folder.study_file.read_text()}')
    first, second, third = re.findall(r"visit \d get (\w+) and \S+cc=\1\n", run("check").output)
    person = visit().opens(prolific_link(1)).consents().passes_any_check()
    walks(person)
    assert f"cc={first}" in person.html
    assert f"cc={first}" in person.opens(prolific_link(1)).html  # They may have lost it.
    assert f"get {third}" in experimenter.opens("/dashboard/").html
    assert return_code(person) in experimenter.opens("/dashboard/participants/1").html

    elsewhere = visit().opens(SECOND_LINK)  # Anyone could make this link up from their id.
    assert elsewhere.submits(code="", move="yes").step == "resume"
    elsewhere.opens(SECOND_LINK).submits(code=return_code(person))
    assert first not in elsewhere.html
    assert elsewhere.submits().step == "check"
    walks(elsewhere.passes_any_check())
    assert not any(second in html for _, html in person.seen + elsewhere.seen[:-1])
    (row,) = exported("--table", "participants", "--with-ids")
    assert (row["prolific_study_id"], row["visit_2_prolific_study_id"]) == ("5" * 24, "6" * 24)

    again = visit().opens(SECOND_LINK).submits()  # That submission is now known to be theirs.
    again.follows("Withdraw").submits()
    assert "has been erased" in again.html
    assert second in again.html
    assert not any(third in html for _, html in elsewhere.seen + again.seen)
    (erased,) = stored(folder, Participant)
    assert (erased.visit_records, erased.due_at) == (None, None)


def test_whoever_ends_between_visits_is_debriefed_and_keeps_their_code(folder, visit):
    write_design(folder, "visits = 2", "latency_ms = [0]", PROLIFIC)
    (folder.path / "debrief.md").write_text("It was all about lag.")
    walks(person := visit().opens(prolific_link(1)).consents().passes_any_check())
    way_back, (address, begin) = re.search(r"cc=\w+", person.html)[0], person.form()
    person.opens(address, begin | {"end": "yes"})
    assert "all about lag" in person.html
    assert way_back in person.html
    assert person.opens(address, begin).step == "done"
    assert stored(folder, Participant)[0].status == "abandoned"
