"""Notices, the record of a shown ping, and the debrief of a study that misleads."""

import json
import re

import pytest

from study_app.analysis.study.data import read_study
from study_app.design.statuses import Kind, ParticipantStatus
from study_app.storage.models import Participant
from study_app.workflow.experimenter import changes, redo
from study_app.workflow.playing import chaining
from study_app.workflow.procedure.progress import end
from tests.support.actors import COMPLETED
from tests.support.designs import begins, walks, write_design
from tests.support.parties import seated, write_party_study
from tests.support.studies import exported

TOLD = 'told = ["zippy", "mute", "tardy"]'
NOTICES = '[design.notices.told]\nzippy = "A **fast** line."\nmute = ""\ntardy = "A slow line."'
MISLED, MADE_UP = "We misled you", "ping that we showed you was not real"


def test_a_notice_is_the_last_page_before_its_game_and_the_last_page_owns_up(
    folder, database, person, experimenter
):
    write_design(folder, 'order = "listed"', TOLD, NOTICES, practice_seconds=5)
    assert begins(person).step == "practice"
    assert "<strong>fast</strong>" in person.plays(COMPLETED).html
    assert "Not debriefed yet" in experimenter.opens("/dashboard").html
    assert person.submits().submits(again="yes").step == "practice"
    assert walks(person) == ["practice", "notice", *["play", "rate"] * 2, "notice", "play", "rate"]
    assert MISLED in person.html
    assert MADE_UP not in person.html
    assert not any("zippy" in path + html or "tardy" in path + html for path, html in person.seen)
    assert "Not debriefed" not in experimenter.opens("/dashboard").html
    assert exported("--table", "participants")[0]["debriefed"] == "true"

    redo.redo(database, 1, 3)
    assert walks(person.reloads()) == ["notice", "play", "rate"]
    rows = [(row["told"], row["flags"]) for row in exported()]
    assert rows == [("zippy", ""), ("mute", ""), ("tardy", "redone;after_debrief")]
    data = read_study(database, Kind.REAL)
    assert [row["position"] for row in data.sessions] == [1, 2]
    assert "left out: session 3 of P001." in data.notes[0]


def test_nobody_is_debriefed_while_they_can_try_again(folder, database, person, visit):
    write_design(folder, "", 'told = ["zippy"]', '[design.notices.told]\nzippy = "Fast."')
    (folder.path / "debrief.md").write_text("Our reasons.")
    begins(person).submits()
    with database.write() as tx:
        end(tx.get_one(Participant, 1), ParticipantStatus.STOPPED)
    assert 'name="end"' in person.reloads().html
    assert not any(each in person.html for each in (MISLED, "Our reasons"))
    assert exported("--table", "participants")[0]["debriefed"] == "false"
    address, fields = person.form()
    fields.pop("again", None)
    person.opens(address, fields | {"end": "yes"})
    assert all(each in person.html for each in (MISLED, "Our reasons"))
    assert person.opens(address, fields | {"again": "yes"}).step == "done"

    resumed = visit().opens("/resume").submits(code=changes.resume_code(database, 1))
    assert resumed.finishes().step == "done"
    assert read_study(database, Kind.REAL).left_out == {"P001": "played after the debrief"}


@pytest.mark.parametrize("data", ["keep", "erase"])
def test_whoever_withdraws_is_told_only_of_what_they_met(folder, visit, data):
    write_design(folder, 'order = "listed"', f"{TOLD}\nshown_ping_ms = [40]", NOTICES)
    study = folder.study_file.read_text("utf-8")
    folder.study_file.write_text(f'on_withdrawal = "{data}"\n{study}', "utf-8")
    people = visit().consents(), begins(visit()), begins(visit()).submits().plays(COMPLETED)
    pages = [each.opens("/withdraw").submits().html for each in people]
    told = [(MISLED in each, MADE_UP in each) for each in pages]
    assert told == [(False, False), (True, False), (True, True)]


def test_a_game_is_flagged_until_its_own_page_says_that_the_ping_was_shown(folder, person, visit):
    write_design(folder, "", "shown_ping_ms = [40]")
    token = begins(person).form()[1]
    person.submits()
    ping = json.loads(person.transport.request("/game/ping")[2])
    address, stranger = f"/game/ping?attempt={ping['attempt']}", begins(visit())
    person.plays(COMPLETED)
    stranger.transport.request(address, stranger.form()[1] | {"shown": 6})
    assert exported()[0]["flags"] == "ping_not_shown"
    assert person.transport.request(address, token | {"shown": "many"})[0] == 400
    person.transport.request(address, token | {"shown": len(ping["readings"])})
    row = exported()[0]
    assert (row["flags"], float(row["shown_ping_mean_ms"])) == ("", 40)


def test_each_seat_reads_its_own_notice_and_that_stops_the_whole_chain(folder, database):
    more = '[questions]\nstandard = []\n[design]\norder = "listed"\n'
    more += '[design.notices.latency_ms]\n0 = ""\n200 = "You lag."'
    write_party_study(folder, "latency_ms = [0]\nother_latency_ms = [0, 200]", more)
    people = seated(database, ["a", "b"])
    with database.read() as tx:
        both = [tx.get_one(Participant, each) for each in people]
        texts = {each.slots[1].notices for each in both}
        chained = [chaining.turn_after(each, chaining.Turn(each.next_step, 1)) for each in both]
    assert texts == {(), ("You lag.",)}
    assert chained == [None, None]


def test_the_dashboard_does_not_tell_who_has_a_notice(folder, person, experimenter):
    write_design(folder, 'order = "listed"', TOLD, NOTICES)
    assert begins(person).step == "notice"
    for path, said in ("/dashboard", "play 1/3"), ("/dashboard/participants/1", "at play"):
        assert said in experimenter.opens(path).html
        assert not re.search("notice 1|at notice", experimenter.html)
