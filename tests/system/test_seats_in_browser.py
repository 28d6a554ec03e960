"""Games for two, side by side on the page of `drizzle play`, and under `check --play`."""

import contextlib
import shutil
from pathlib import Path

import pytest

from drizzle.commands.play_in_browser import WebOptions, web_game
from drizzle.local import LocalImpairments
from drizzle.network import Delay
from drizzle.tryout.site import PlaySite
from drizzle.tryout.stage import open_stage
from tests.support import studies
from tests.support.waiting import eventually

pytestmark = pytest.mark.system

GAME = Path(studies.__file__).with_name("two_players")
SERVER = "python server.py {players} {results}"
# Seat 2 has to get through a menu, which leads to another page.
MENU = """<p>Press a key<script>
if (drizzle.seat === 1) location.replace("play.html");
onkeydown = () => location.replace("play.html");
</script>"""
CALLS_READY = """<script>socket.addEventListener("open", () => drizzle.ready())</script>"""


@contextlib.contextmanager
def side_by_side(page, game, **web):
    """Gives the seats' results, which are there once the match has ended."""
    options = WebOptions(server=SERVER, players=2, other_latency=120, **web)
    played, results = web_game(str(game), options, LocalImpairments(), Delay(0)), {}
    with open_stage() as stage:
        site = PlaySite(stage, lambda: played, lambda seat, _, end: results.update({seat: end}), 2)
        with site.serving() as url:
            page.goto(url)
            page.press("button", "Enter")
            yield results


def frame_of(page, seat):
    return page.wait_for_selector(f"iframe[title='Seat {seat}']").content_frame()


def presses(page, seat):
    frame_of(page, seat).evaluate("focus()")
    page.keyboard.press("a")


def test_a_seat_waits_for_the_others_menu_and_each_gets_its_result(page, tmp_path):
    game = shutil.copytree(GAME, tmp_path / "game")
    (game / "play.html").write_text((GAME / "index.html").read_text("utf-8") + CALLS_READY, "utf-8")
    (game / "index.html").write_text(MENU, "utf-8")
    with side_by_side(page, game / "index.html", start="ready", seconds=600) as results:
        page.wait_for_selector("iframe[title='Seat 2']:last-child")  # Its cover has gone.
        presses(page, 1)  # too soon to count
        assert (
            page.locator("iframe[aria-busy=false], iframe[title='Seat 1']:last-child").count() == 0
        )
        presses(page, 2)
        eventually(lambda: page.locator("iframe[aria-busy=false]:last-child").count() == 2)
        presses(page, 2)
        frame_of(page, 1).wait_for_function("window.scores?.[1]")
        frame_of(page, 1).evaluate("drizzle.end()")
        eventually(lambda: len(results) == 2)
    found = [
        (end.reason, end.score, end.metrics["told_seat"]) for _, end in sorted(results.items())
    ]
    assert found == [("ended", 0, 1), ("server_exit", 1, 2)]
    assert all(end.metrics["started_at"] and not end.detail for end in results.values())
    assert results[2].measurements.rtt_p50_ms >= 120


def test_a_game_that_fails_in_one_seat_stops_the_other(page):
    with side_by_side(page, GAME / "index.html", seconds=600) as results:
        eventually(lambda: page.locator("iframe[aria-busy=false]").count() == 2)
        frame_of(page, 2).evaluate("try { drizzle.score('many') } catch {}")
        eventually(lambda: len(results) == 2)
    assert (results[1].reason, results[2].reason) == ("other_seat", "bad_results")


def test_check_plays_every_seat(folder):
    shutil.copytree(GAME, folder.path / "game")
    game = f'name = "game/index.html"\nplayers = 2\nserver = {SERVER.split()}'
    (folder.path / "study.toml").write_text(
        f"[design.factors]\nlatency_ms = [0, 100]\n[game]\n{game}", "utf-8"
    )
    result = studies.run("check", "--play")
    assert result.exit_code == 0, result.output
    for said in ("It drew.", "It took input.", "It reached its server."):
        assert f"Seat 1: {said}" in result.stdout and f"Seat 2: {said}" in result.stdout
