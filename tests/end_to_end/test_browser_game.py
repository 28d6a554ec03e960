"""A study of a browser game, taken in a real Chromium."""

import json

import pytest

from study_app.storage.models import Participant
from study_app.workflow.people.moving import return_code
from tests.support.browser_games import PROBE, write_game, write_game_study
from tests.support.browsing import gets_ready, goes_on, reaches, resizes, statuses, violations
from tests.support.framed import InChromium
from tests.support.studies import exported, run, stored
from tests.support.waiting import eventually

pytestmark = pytest.mark.system
BOTH_IN_VIEW = """() => {
  const box = (selector) => document.querySelector(selector).getBoundingClientRect();
  const [game, pause] = [box(".picture"), box("#pause button")];
  return game.top > -1 && pause.top >= game.bottom && pause.bottom <= innerHeight;
}"""


def is_playing(page, folder, number):
    """Waits until the study has heard that its attempt of this number has begun."""
    eventually(lambda: statuses(page, folder)[number - 1 :] == ["playing"])
    return InChromium(page)


def test_trials_follow_each_other_blind_and_each_starts_afresh(folder, serve, page):
    write_game_study(
        folder, "input_lag_ms = [137]\nspeed = [4]", "[design]\ntrials = 3", countdown_seconds=0.2
    )
    gets_ready(page, serve().url)
    assert not violations(page)
    page.keyboard.press("Enter")
    game = is_playing(page, folder, 1)
    assert "137" not in page.inner_text("body") + page.title() + game.frame.url.split("/")[-1]
    assert game.value("fetch('/dashboard').then((reply) => reply.status)") == 404
    game.presses("q")
    is_playing(page, folder, 2)
    assert page.inner_text("h1") == "Session 1/1 · Game 2 of 3"
    game.presses("Escape")
    game.presses("q")
    page.get_by_text("The study is paused").wait_for()
    page.keyboard.press("Enter")
    is_playing(page, folder, 3).presses("q")
    reaches(page, "rate")
    goes_on(page, "done", responsiveness=3, consistency=3)

    trials = exported("--table", "trials")
    assert [(row["score"], bool(row["gap_ms"])) for row in trials] == [
        ("1", False),
        ("2", True),
        ("1", False),
    ]
    assert all(
        float(row["input_lag_p50_ms"]) >= 136.9 and row["focus_losses"] == "0" for row in trials
    )
    events = [row for row in exported("--table", "events") if row["name"] == "q"]
    assert [row["stored"] for row in events] == ["0"] * 3 and len(
        {row["random"] for row in events}
    ) == 3


def test_an_unchanged_game_ends_at_the_limit_and_everyone_gets_their_own_numbers(
    folder, serve, page
):
    write_game(folder, "A game<script>console.log(Math.random())</script>")
    write_game_study(folder, "input_lag_ms = [0]", session_seconds=0.3)
    url, numbers = serve().url, []
    page.on("console", lambda message: message.type == "log" and numbers.append(message.text))
    for _ in range(2):
        page.context.clear_cookies()
        gets_ready(page, url)
        page.keyboard.press("Enter")
        reaches(page, "rate")
    first = "async (seed) => (await import('/client/local/chance.js')).chance(seed, 3, 0)"
    assert list(map(float, numbers)) == [
        page.evaluate(first, int(row["seed"])) for row in exported()
    ]
    assert len(set(numbers)) == 2
    assert {(row["end_reason"], row["score"]) for row in exported()} == {("time_limit", "")}
    assert (
        json.loads(run("rehearse", "--participants", 1, "--url", url, "--json").stdout)["sessions"]
        == 1
    )


def test_a_result_outlasts_a_dead_server_and_a_closed_tab_and_a_reload_spends_a_retry(
    folder, serve, page
):
    write_game(folder, PROBE)
    write_game_study(folder, "input_lag_ms = [0]")
    served = serve()
    gets_ready(page, served.url)
    page.keyboard.press("Enter")
    is_playing(page, folder, 1)
    page.reload()
    page.get_by_text("That game was interrupted. Please play it again").wait_for()
    page.keyboard.press("Enter")
    game = is_playing(page, folder, 2)
    served.kill_everything()
    game.presses("q")
    page.get_by_text("Your result is kept").wait_for()
    address, later = page.url, page.context.new_page()
    page.close()
    serve("--port", served.port)
    later.goto(address)
    reaches(later, "rate")
    ends = [(each.status, each.end_reason, each.started) for each in stored(folder)]
    assert ends == [("interrupted", "closed", True), ("completed", "quit", True)]
    assert later.evaluate("localStorage.length") == 0 and "retried" in exported()[0]["flags"]


def ends_a_game_offline(page, folder, url):
    """The tab is then closed. It gives another of the same browser, which can reach the study."""
    gets_ready(page, url)
    page.keyboard.press("Enter")
    game = is_playing(page, folder, 1)
    page.route("**/game/report*", lambda route: route.abort())
    game.presses("q")
    page.get_by_text("Your result is kept").wait_for()
    later = page.context.new_page()
    page.close()
    return later


@pytest.mark.parametrize("plays_again", [False, True])
def test_a_waiting_result_follows_a_move_unless_the_game_is_played_again(
    folder, serve, page, chromium, plays_again
):
    write_game_study(folder, "input_lag_ms = [0]")
    url = serve().url
    first = ends_a_game_offline(page, folder, url)
    [person] = stored(folder, Participant)
    with chromium.new_context() as browser:
        browser.set_default_timeout(60_000)
        second = browser.new_page()
        second.goto(url + "resume")
        second.fill("#code", return_code(folder.secret_key(), person.id, person.consented_at))
        goes_on(second, "play")
        second.get_by_text("This game was begun in another browser").wait_for()
        if plays_again:
            second.keyboard.press("Enter")
            is_playing(second, folder, 2).presses("q")
            reaches(second, "rate")
        first.goto(url)
        reaches(first, "moved")
        first.wait_for_function("() => localStorage.length === 0")
        reaches(second, "rate")
    assert first.get_by_text("that game does not count").is_visible() == plays_again
    assert [each.status for each in stored(folder)] == ["interrupted"] * plays_again + ["completed"]


def test_a_waiting_result_is_delivered_when_the_next_person_begins(folder, serve, page):
    write_game_study(folder, "input_lag_ms = [0]")
    url = serve().url
    later = ends_a_game_offline(page, folder, url)
    later.context.clear_cookies()
    gets_ready(later, url)
    later.wait_for_function("() => localStorage.length === 0")
    assert [(each.status, each.end_reason) for each in stored(folder)] == [("completed", "quit")]


def test_the_way_to_pause_is_in_view_with_the_game_at_any_zoom(folder, serve, page):
    write_game_study(folder, "input_lag_ms = [0]", "[design]\ntrials = 2")
    gets_ready(page, serve().url)
    page.keyboard.press("Enter")
    is_playing(page, folder, 1)
    for width, height in ((640, 330), (683, 430), (320, 170)):  # laptops at 200%, and one at 400%
        resizes(page, width, height)
        page.wait_for_function(BOTH_IN_VIEW)
