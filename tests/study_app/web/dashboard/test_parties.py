"""What the dashboard says of people who play together."""

import re

from study_app.storage.models import Participant
from study_app.workflow.experimenter import changes
from study_app.workflow.procedure import parting
from tests.support.parties import NO_QUESTIONS, seated, write_party_study
from tests.support.party_games import play_together


def words(page):
    return " ".join(re.sub("<[^>]+>", " ", page.html).split())


def test_people_and_parties_are_counted_apart_and_each_person_has_their_party(
    folder, database, experimenter
):
    write_party_study(folder, "latency_ms = [0, 70]\nother_latency_ms = [237]", NO_QUESTIONS)
    whole, broken = seated(database, "ab"), seated(database, "cd")
    for people in (whole, whole, broken):
        play_together(database, people)
    with database.write() as tx:
        gone = tx.get_one(Participant, broken[1])
        parting.break_up(database, tx, gone.party, [gone])

    overview = words(experimenter.opens("/dashboard"))
    assert (
        "2 of 4 people complete Parties of 2: 1 of 2 complete, 0 under way, 1 broke up" in overview
    )
    assert "1 more party (2 people) must finish" in overview and "2 unmatched" in overview
    assert "goes for the whole party" in words(experimenter.opens("/dashboard/participants/1"))
    page = experimenter.opens("/dashboard/participants/3")
    assert '/participants/4">P004</a>' in page.html and "Yes, redo" not in page.html
    for said in ("PARTY002, seat 1 of 2", "when P004 had gone", "never played", " 237 "):
        assert said in words(page)
    # The dashboard shares its stylesheet with the participants' pages, which pin a notice by its id.
    ids = set(re.findall(r' id="(.+?)"', page.html))
    styles = experimenter.opens("/static/study.css").html
    pinned = set(re.findall(r"#([\w-]+) \{[^}]*position: fixed", styles))
    assert pinned and ids and not pinned & ids

    changes.switch(database, "blind", True)
    for address in ("", "/participants/3", "/participants/4", "/log"):
        assert " 237" not in words(experimenter.opens(f"/dashboard{address}"))
