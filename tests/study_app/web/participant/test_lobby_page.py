"""The lobby's page, the last page of those who had nobody to play with, and the dashboard's part."""

import json
import re
from datetime import timedelta

import pytest
import sqlalchemy as sa

from study_app.design.statuses import Kind
from study_app.storage.models import Participant, Party, Presence
from study_app.workflow.procedure import parting
from study_app.workflow.together import lobby
from tests.support.actors import prolific_link
from tests.support.parties import NO_QUESTIONS, to_the_lobby, write_party_study
from tests.support.studies import stored

PROLIFIC = f"""{NO_QUESTIONS}
[recruitment]
platform = "prolific"
completion_code = "ALLDONE"
completion_url = "https://example.org/done"
redirect = true
"""


@pytest.fixture(autouse=True)
def patient_lobby(monkeypatch):
    """However slow the machine is, only a page that says so has gone."""
    for module in ("lobby", "matching"):
        monkeypatch.setattr(f"study_app.workflow.together.{module}.HERE_FOR", timedelta(hours=1))


def comes(person, link="/"):
    return person.opens(link).consents().passes_any_check().submits()


def state(person):
    return json.loads(person.new_tab().opens("/lobby/state").html)


def test_fault_someone_who_waited_in_vain_cannot_be_paid(folder, database, visit):
    way = 'unmatched_code = "NOBODY"\nunmatched_url = "https://example.org/alone?id={id}"'
    write_party_study(folder, more=PROLIFIC + way)
    ann = comes(visit(), prolific_link(1))
    assert ann.step == "lobby"
    assert "1 more player." in ann.html
    assert "at most 5 min 0 s more" in ann.html
    with database.write() as tx:
        tx.get_one(Presence, 1).since -= timedelta(minutes=6)
    assert state(ann) == {"call": "Your wait is over"}
    assert ann.opens(prolific_link(1)).step == "done"
    assert "about 5 minutes" in ann.html
    assert "Refresh" not in ann.transport.headers
    assert [(e.status, e.waited_s) for e in stored(folder, Participant)] == [("unmatched", 300)]
    pages = ann.html, ann.follows("Withdraw").html, ann.submits().html
    assert "You have withdrawn" in ann.html
    for page in pages:
        assert "NOBODY" in page
        assert f"alone?id={1:a>24}" in page
        assert "ALLDONE" not in page


def test_with_no_code_of_its_own_only_the_one_who_was_left_is_paid_in_full(folder, database, visit):
    write_party_study(folder, more=PROLIFIC)
    (folder.path / "debrief.md").write_text("It was about lag.", "utf-8")
    ann, ben = (comes(visit(), prolific_link(number)) for number in (1, 2))
    assert state(ann) == {"call": "The players are here"}
    with database.write() as tx:
        party = tx.scalars(sa.select(Party)).one()
        parting.break_up(database, tx, party, party.members[1:])
    assert "another player could not go on" in ann.reloads().html
    assert "You were away" in ben.reloads().html
    assert all("It was about lag." in each.html for each in (ann, ben))
    for _ in ("before withdrawing", "after it"):
        assert ("ALLDONE" in ann.html, "P00" in ann.html) == (True, False)
        assert ("ALLDONE" in ben.html, "<strong>P002" in ben.html) == (False, True)
        for each in (ann, ben):
            if "Withdraw from" in each.html:
                each.follows("Withdraw").submits()


def test_the_experimenter_seats_people_by_hand(folder, database, experimenter):
    write_party_study(folder)
    experimenter.opens("/dashboard").submits("hold?kind=real")
    ann, ben, cy, gone = (to_the_lobby(database, name) for name in "abcd")
    pilot = to_the_lobby(database, "pilot", Kind.PILOT)
    write_party_study(folder, "latency_ms = [0, 50]")
    later = to_the_lobby(database, "later")
    missing = [lobby.ask(database, key).missing for key in (ann, ben, cy, gone, pilot, later)]
    assert missing == [1, 0, 0, 0, 1, 1]
    lobby.leave(database, gone)
    assert experimenter.reloads().html.count('name="person"') == 5
    path, fields = experimenter.form("lobby?kind=real")

    def seats(*people):
        return experimenter.opens(path, fields | {"person": list(people)}).html

    assert "Tick the people" in seats()
    assert "has 2 players, but you chose 3" in seats(ann, ben, cy)
    assert "but you chose 1" in seats(ann, ann)
    assert "P004 has gone" in seats(ann, gone)
    assert "real and pilot participants are kept apart" in seats(ann, pilot)
    assert "different games or designs" in seats(ann, later)
    assert "no such participant" in seats(ann, 999)
    assert seats(cy, ann).count('name="person"') == 3
    assert "P003 has been seated already" in seats(ben, cy)
    assert [e.code for e in stored(folder, Participant) if e.party_id] == ["P001", "P003"]
    assert experimenter.opens("/dashboard/log").html.count("seated by hand") == 2


def test_each_seat_has_a_link_that_makes_a_pilot(folder, experimenter, visit):
    write_party_study(folder)
    links = re.findall(r'"http://seat-(\d).localhost(/pilot/.*?)"', experimenter.reloads().html)
    assert [seat for seat, _ in links] == ["1", "2"]
    assert visit().opens("/pilot/AAAAA-AAAAÄ").status == 403
    first = comes(visit(), links[0][1])
    assert first.opens(links[0][1]).step == "lobby"
    assert [each.kind for each in stored(folder, Participant)] == ["pilot"]
    preview = experimenter.opens("/dashboard/preview").html
    for words in ("1 more player.", "about 5 minutes", "another player could not go on"):
        assert words in preview
