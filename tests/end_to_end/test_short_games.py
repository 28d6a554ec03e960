"""Games that follow one another, with real servers."""

import pytest

from tests.support.browsing import gets_ready, reaches, starts_game, violations
from tests.support.studies import exported, run, stored, write_study, write_waiting_study
from tests.support.waiting import eventually

pytestmark = pytest.mark.system
UNRATED = '[design]\nrate = "never"\nrepetitions = {}'


def has_begun(folder, position):
    return eventually(lambda: list(folder.attempts.glob(f"*/{position:02}-*/started")))


def ends_game(page, folder, position):
    has_begun(folder, position)
    page.keyboard.press("q")


def holds_the_next(folder):
    eventually(lambda: [each.status for each in stored(folder)][-2:] == ["playing"] * 2)


def test_games_follow_with_no_key_and_go_on_after_a_pause_or_a_reload(folder, serve, page):
    write_waiting_study(folder, more=UNRATED.format(2), network="capacity = 1")
    gets_ready(page, serve().url)
    starts_game(page)
    page.evaluate("window.samePage = true")
    ends_game(page, folder, 1)
    page.get_by_role("heading", name="Session 2/4").wait_for()
    assert page.evaluate("window.samePage")
    assert page.title().startswith("Session 2/4 · ")

    holds_the_next(folder)
    page.keyboard.press("Escape")
    page.get_by_text("will pause after this game").wait_for()
    ends_game(page, folder, 2)
    page.get_by_text("The study is paused").wait_for()
    assert not violations(page)

    starts_game(page)
    has_begun(folder, 3)
    holds_the_next(folder)
    page.reload()
    page.get_by_text("That game was interrupted.").wait_for()
    page.wait_for_load_state()
    starts_game(page)
    eventually(lambda: len(has_begun(folder, 3)) == 2)
    ends_game(page, folder, 3)
    ends_game(page, folder, 4)
    reaches(page, "done")

    rows = exported()
    assert [row["attempts"] for row in rows] == ["1", "1", "2", "1"]
    assert [float(row["gap_ms"] or 0) > 900 for row in rows] == [False, True, False, True]
    assert [each.end_reason for each in stored(folder)].count("called_off") == 2


def test_bots_rehearse_chained_games(folder, serve):
    write_study(folder, "latency_ms = [100]", "[design]\ntrials = 3")
    result = run("rehearse", "--participants", 1, "--url", serve().url)
    assert result.exit_code == 0, result.output
    games = [(each.status, each.match.follows) for each in stored(folder)]
    first, second, _ = (each.match_id for each in stored(folder))
    assert games == [("completed", None), ("completed", first), ("completed", second)]


def test_a_game_in_its_own_window_follows_with_no_key(folder, serve, page, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    write_study(folder, more=UNRATED.format(1), client="pygame")
    gets_ready(page, serve().url)
    page.keyboard.press("Enter")
    reaches(page, "done")
    assert [each.status for each in stored(folder)] == ["completed"] * 2
