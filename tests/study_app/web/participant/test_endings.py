"""Nobody gets stuck, and every ending says what to do."""

import pytest

from drizzle.match import Reason
from study_app.workflow.experimenter import changes
from tests.support.actors import COMPLETED, DEMOGRAPHICS, prolific_link
from tests.support.studies import exported, write_study

CONTACT = "contact = 'Lab <lab@example.org>'"
GOOD = {"keyboard": "true", "frame_rate_fps": 60, "rtt_ms": 1}


def fails(person, times):
    for _ in range(times):
        person.loses_the_game(Reason.SERVER_ERROR)
    return person


@pytest.mark.parametrize(
    ("platform", "link", "advice"),
    [
        ("prolific", "/?PROLIFIC_PID=" + "a" * 23, "return the study on Prolific"),
        ("sona", "/?id=", "cancel your sign-up"),
    ],
)
def test_every_ending_says_what_to_do_and_whom_to_ask(
    folder, visit, database, platform, link, advice
):
    recruitment = f"[check]\n[recruitment]\nplatform = '{platform}'"
    write_study(folder, more=recruitment)
    abandoned, withdrawn, screened, stopped = (
        visit().opens(f"{link}{n}").consents() for n in range(4)
    )
    write_study(folder, more=f"{CONTACT}\n{recruitment}")
    changes.abandon(database, 1)
    endings = [
        abandoned.reloads(),
        withdrawn.follows("Withdraw").submits(),
        screened.submits(leave="yes"),
        fails(stopped.submits(**GOOD).submits(**DEMOGRAPHICS).submits(), 6),
        visit().opens(f"{link}4").submits().submits(decline="yes"),
    ]
    changes.switch(database, "closed", True)
    endings.append(visit().opens(f"{link}5"))
    assert [each.step for each in endings] == ["done"] * 4 + ["declined", "closed"]
    for ending in endings:
        assert [advice in ending.html, "Lab &lt;lab@example.org&gt;" in ending.html] == [True, True]


@pytest.mark.parametrize(
    ("key", "told"), [("", "about payment"), ("stopped_code = 'HALF'", "HALF")]
)
def test_someone_whose_games_fail_is_not_screened_out(folder, visit, key, told):
    codes = f"screened_out_code = 'UNFIT'\nscreened_out_url = 'https://x.test/UNFIT'\n{key}"
    write_study(folder, more=f"[recruitment]\nplatform = 'prolific'\n{codes}")
    html = fails(visit().opens(prolific_link(1)).gets_ready(), 6).html
    assert [told in html, "UNFIT" in html] == [True, False]


def test_games_that_keep_failing_offer_a_way_out_and_then_take_it(folder, person):
    write_study(folder)
    assert "Stop here" not in fails(person.gets_ready(), 2).submits(stop="yes").html
    assert "Stop here" in fails(person, 1).html
    assert "kept failing" in person.submits(stop="yes").html
    assert fails(person.submits(again="yes"), 2).step == "play"
    assert fails(person, 1).step == "done"
    assert {(row["participant_status"], row["session_status"]) for row in exported()} == {
        ("stopped", "pending")
    }
    assert "You have finished" in person.submits(again="yes").finishes().html


@pytest.mark.parametrize(
    "reason",
    [Reason.SERVER_STOPPED, Reason.SERVER_STALLED, Reason.GATEWAY_STOPPED, Reason.NODE_LOST],
)
def test_an_outage_of_ours_is_owned_and_spends_no_retry(folder, person, reason):
    write_study(folder, "latency_ms = [0]")
    person.gets_ready().is_interrupted().is_interrupted()
    for _ in range(3):
        assert "not your doing" in person.loses_the_game(reason).html
    person.plays(COMPLETED)
    assert [(row["score"], row["flags"]) for row in exported()] == [("70", "retried")]


def test_a_session_is_never_dropped_without_a_warning_and_a_word(folder, person):
    write_study(folder)
    person.gets_ready()
    for following in ("play", "done"):
        assert "once more" not in person.is_interrupted().html
        assert "once more" in person.is_interrupted().html
        assert ("have skipped it" in person.is_interrupted().html, person.step) == (True, following)


@pytest.mark.parametrize(
    ("game", "needs"), [("saucer-shoot", "a keyboard"), ("target-selection", "a mouse")]
)
def test_the_time_and_the_devices_are_named_before_consent(folder, visit, game, needs):
    write_study(folder, name=game, session_seconds=300)
    html = visit().html
    assert ["up to 13 minutes" in html, f"<strong>{needs}</strong>" in html] == [True, True]


@pytest.mark.parametrize("streaming", ["video", "image"])
def test_a_need_for_a_recent_browser_is_named_before_consent(folder, visit, streaming):
    write_study(folder, streaming=streaming)
    assert ("recent version of your browser" in visit().html) == (streaming == "video")
