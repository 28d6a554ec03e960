"""Each client really draws the ping of its game, and says so."""

import sys

import pytest

from study_app.workflow.playing.shown_ping import readings
from tests.study_app.orchestrator.test_external import external
from tests.support.browser_games import write_game_study
from tests.support.browsing import gets_ready, reaches, starts_game, statuses
from tests.support.studies import stored, write_study, write_waiting_study
from tests.support.waiting import eventually

pytestmark = pytest.mark.system
CHAINED = '[design]\nrate = "never"\norder = "listed"'


def shows(page, folder, number):
    """Waits until the line holds one of that game's own readings."""
    eventually(lambda: page.wait_for_timeout(1) or len(stored(folder)) >= number)
    attempt = stored(folder)[number - 1]
    texts = [f"Ping: {each} ms" for each in readings(attempt.treatment, attempt.own_seed)]
    page.wait_for_function(
        "(all) => all.includes(document.getElementById('ping')?.textContent)", arg=texts
    )


def was_shown(page, folder, expected):
    reaches(page, "done")
    assert "was not real" in page.inner_text("#deception")
    eventually(lambda: [bool(each.pings_shown) for each in stored(folder)] == expected)


@pytest.mark.parametrize("write", [write_waiting_study, write_game_study])
def test_chained_games_each_show_their_own_beside_the_picture(folder, serve, page, write):
    write(folder, "shown_ping_ms = [40, 900, 0]", CHAINED)
    gets_ready(page, serve().url)
    starts_game(page)
    shows(page, folder, 1)
    line, picture = (page.locator(each).bounding_box() for each in ("#ping", ".picture"))
    assert 0 <= line["y"] <= picture["y"] - line["height"]
    for number in (1, 2):
        shows(page, folder, number)
        eventually(lambda n=number: page.wait_for_timeout(1) or has_begun(folder, n))
        page.keyboard.press("q")
    page.wait_for_function("() => !document.getElementById('ping').textContent")
    # Nothing shows when the page has the third game, and a press before then is lost.
    eventually(lambda: page.keyboard.press("q") or statuses(page, folder) == ["completed"] * 3)
    was_shown(page, folder, [True, True, False])


def has_begun(folder, number):
    marks = list(folder.attempts.glob(f"*/{number:02}-*/started"))
    return marks or any(each.started for each in stored(folder)[number - 1 :])


def test_the_window_draws_its_own(folder, serve, page, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    write_study(folder, "shown_ping_ms = [40]", CHAINED, client="pygame")
    gets_ready(page, serve().url)
    assert not page.locator("#ping").count()
    page.keyboard.press("Enter")
    was_shown(page, folder, [True])


@pytest.mark.parametrize("game", [{"name": "manual", "before": [sys.executable, "-V"]}, {}])
def test_the_page_shows_that_of_a_game_which_is_played_elsewhere(folder, serve, page, game):
    factors, more = ("", "") if game else ('mode = ["stays"]', external("udp"))
    write_study(folder, f"shown_ping_ms = [40]\n{factors}", more, session_seconds=600, **game)
    gets_ready(page, serve().url)
    page.keyboard.press("Enter")
    shows(page, folder, 1)
    page.reload()  # The game goes on, and so does its ping.
    shows(page, folder, 1)
    eventually(lambda: stored(folder)[0].pings_shown)
