import html

import pytest

from tests.support.studies import QUESTIONS, run, write_study

RESTARTS, GOES_ON = "The balance restarts", "The balance goes on"
POOLS, TOGETHER = "different pools", "before and after the edit together"


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ({"factors": "latency_ms = [0, 150]"}, ["was [0, 100], and is now [0, 150]", POOLS]),
        ({"session_seconds": 2}, ["session_seconds was 0.5, and is now 2.", RESTARTS, POOLS]),
        ({"more": "[design]\nrepetitions = 2"}, ["keep what they had", RESTARTS, TOGETHER]),
        ({"more": "[design]\ntrials = 2"}, [RESTARTS, POOLS]),
        ({"more": "[design]\nbetween = ['latency_ms']"}, [RESTARTS, POOLS]),
        ({"network": "capacity = 3"}, ["get the new network.capacity at once", GOES_ON]),
        ({"more": "title = '<b>'"}, ['is now "<b>"', "keep what they had", GOES_ON, TOGETHER]),
        ({"more": QUESTIONS}, ["q_fun was added", GOES_ON, "commonest wording"]),
    ],
)
def test_an_edit_is_told_with_what_follows(folder, experimenter, visit, edit, said):
    write_study(folder)
    visit().consents()
    assert "has changed" not in experimenter.reloads().html + run("check").output
    write_study(folder, **edit)
    for text in (html.unescape(experimenter.reloads().html), run("check").output):
        assert [each for each in ["since P001 enrolled", *said] if each not in text] == []


def test_an_edit_outlasts_a_pilot_and_stays_in_the_log(folder, experimenter, visit, password):
    write_study(folder, "latency_ms = [1234, 4321]")
    visit().consents()
    write_study(folder, "latency_ms = [1234]")
    (folder.path / "consent.md").write_text("New words.", "utf-8")
    experimenter.submits("/next", pilot="yes").consents().logs_in(password)
    assert "The consent text changed" in experimenter.html
    visit().consents()
    assert "has changed" not in experimenter.reloads().html
    assert "under 2 designs" in experimenter.html
    assert "and is now [1234]" in experimenter.opens("/dashboard/log").html

    write_study(folder, "latency_ms = [1234, 4321]")
    assert "goes back to" in experimenter.opens("/dashboard").submits("/switch/blind").html
    for path in ("/dashboard", "/dashboard/log"):
        assert "The levels of latency_ms changed" in experimenter.opens(path).html
        assert "[1234" not in experimenter.html
