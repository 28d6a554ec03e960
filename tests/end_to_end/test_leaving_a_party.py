"""Two real browsers in one party, of which one looks away, pauses, reloads and then leaves."""

import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from study_app.storage.database import Database
from study_app.storage.models import Participant, Presence, now
from tests.support.browsing import reaches, statuses
from tests.support.framed import InChromium
from tests.support.parties import NO_QUESTIONS, write_party_study
from tests.support.studies import stored
from tests.support.waiting import eventually

pytestmark = pytest.mark.system
GAME = Path(__file__).parents[1] / "support" / "two_players"
SERVER = ["python", "server.py", "{players}", "{results}"]
HIDE = """hidden => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def both_play(folder, pages, match):
    eventually(lambda: statuses(pages[0], folder)[2 * match - 2 :][:2] == ["playing"] * 2)
    for each in pages:
        InChromium(each).is_playing()


def both_finish(pages):
    """The server exits when the first has left, which ends the other's game."""
    InChromium(pages[0]).value("void setTimeout(drizzle.end)")


def press_enter(*pages):
    for each in pages:
        each.locator("#start button").press("Enter")


def has_been_silent(folder, seconds):
    """Moves the second member's last word, and the start of the first one's wait, into the past."""
    with Database(folder) as database, database.write() as tx:
        waiter, gone = (tx.get_one(Presence, each) for each in (1, 2))
        waiter.since = gone.seen_at = now() - timedelta(seconds=seconds)
    return True


def test_a_hidden_tab_a_pause_a_reload_and_a_closed_tab(folder, serve, chromium, page):
    shutil.copytree(GAME, folder.path / "game")
    more = f"{NO_QUESTIONS}\n[lobby]\nrejoin_seconds = 3000"
    write_party_study(folder, "latency_ms = [0, 40, 80]", more, server=SERVER, session_seconds=600)
    shutil.copy(GAME / "index.html", folder.path / "game")
    url = serve().url
    with chromium.new_context() as context:
        context.set_default_timeout(60_000)
        pages = _, other = page, context.new_page()
        for each, step in zip(pages, ("lobby", "play"), strict=True):
            each.goto(url)
            for following in ("consent", "instructions", step):
                each.locator("[type=submit]").first.click()
                reaches(each, following)
        reaches(page, "play")

        press_enter(other)
        other.get_by_text("Players who are not ready yet: 1").wait_for()
        page.get_by_text("The other players are waiting for you").wait_for()
        other.evaluate(HIDE, True)
        eventually(lambda: not stored(folder, Presence)[1].ready_since)
        press_enter(page)
        other.get_by_text("The other players are waiting for you").wait_for()
        assert not stored(folder)
        other.evaluate(HIDE, False)
        press_enter(other)

        both_play(folder, pages, 1)
        eventually(lambda: statuses(page, folder)[2:] == ["ready"] * 2)
        both_finish(pages)
        both_play(folder, pages, 2)  # It followed by itself.
        eventually(lambda: statuses(page, folder)[4:] == ["ready"] * 2)
        other.keyboard.press("Escape")
        other.get_by_text("The study will pause").wait_for()
        both_finish(pages)
        for each in pages:
            each.get_by_text("The study is paused for all players").wait_for()

        press_enter(*pages)
        both_play(folder, pages, 4)
        other.reload()
        page.get_by_text("interrupted on another player's side").wait_for()
        other.get_by_text("stay in its window").wait_for()

    counting = page.get_by_text("We are waiting for another player")
    eventually(lambda: has_been_silent(folder, 20) and counting.is_visible())
    eventually(lambda: has_been_silent(folder, 4000) and stored(folder, Participant)[0].ended_at)
    page.get_by_text("another player could not go on").wait_for()
    assert [each.status for each in stored(folder, Participant)] == ["unmatched"] * 2
    assert statuses(page, folder) == ["completed"] * 4 + ["interrupted"] * 4
