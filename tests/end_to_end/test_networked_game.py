"""A study of a web game with a server, taken in a real Chromium."""

import psutil
import pytest

from tests.support.actors import DEMOGRAPHICS
from tests.support.browser_games import write_game, write_game_study
from tests.support.browsing import gets_ready, goes_on, reaches, statuses
from tests.support.framed import InChromium
from tests.support.pinging import write_pinging_study
from tests.support.studies import exported, stored
from tests.support.waiting import eventually

pytestmark = pytest.mark.system
POLLS = """<p>It asks by HTTP, and its server speaks no WebSocket.</p><script>
  let refused = false;
  new WebSocket(`ws://${location.host}/play`).onerror = () => setTimeout(() => (refused = true), 2100);
  fetch("/state/");
  addEventListener("keydown", async () => {
    await fetch("/state/");
    if (refused) drizzle.end("quit");
  });
</script>"""


def is_playing(page, folder, number):
    """Waits until the attempt of this number has begun, and its game has heard from its server."""
    eventually(lambda: statuses(page, folder)[number - 1 : number] == ["playing"])
    game = InChromium(page)
    game.waits_for("trips.length > 5")
    return game


def test_matches_follow_each_other_with_both_kinds_of_lag_and_a_server_each(folder, serve, page):
    factors = "latency_ms = [120]\ninput_lag_ms = [40]\nspeed = [4]"
    write_pinging_study(folder, factors, "[design]\ntrials = 3", told=["{speed}", "{players}"])
    gets_ready(page, serve().url)
    page.keyboard.press("Enter")
    game = is_playing(page, folder, 1)
    assert "120" not in page.inner_text("body") + game.value(
        "window.name.replace(/[\\d.]{4,}/g, '')"
    )
    eventually(lambda: statuses(page, folder) == ["playing", "ready"])
    game.presses("q")
    game = is_playing(page, folder, 2)
    eventually(lambda: statuses(page, folder)[2:] == ["ready"])
    game.presses("Escape")
    game.presses("q")
    page.get_by_text("The study is paused").wait_for()
    assert stored(folder)[2].end_reason == "called_off"
    page.keyboard.press("Enter")
    is_playing(page, folder, 4).presses("q")
    reaches(page, "rate")
    goes_on(page, "done", responsiveness=3, consistency=3)

    trials = exported("--table", "trials")
    assert [(row["score"], row["told"], bool(row["gap_ms"])) for row in trials] == [
        ("7", "4 1", False),
        ("7", "4 1", True),
        ("7", "4 1", False),
    ]
    for row in trials:
        assert min(float(row[name]) for name in ("rtt_p50_ms", "least_trip_ms")) >= 119.5
        assert float(row["input_lag_p50_ms"]) >= 39.9 and int(row["delayed_bytes_down"]) > 0
    servers = {int(row["pid"]) for row in trials}
    assert len(servers) == 3 and not any(map(psutil.pid_exists, servers))


def test_a_crash_and_an_outage_cost_no_retry_and_a_server_may_end_its_match(folder, serve, page):
    write_pinging_study(folder, "latency_ms = [30]")
    served = serve()
    gets_ready(page, served.url)
    page.keyboard.press("Enter")
    is_playing(page, folder, 1).presses("c")
    page.locator("#start .notice").first.wait_for()
    page.keyboard.press("Enter")
    is_playing(page, folder, 2)
    served.processes("drizzle.front")[0].kill()
    eventually(lambda: statuses(page, folder)[1] == "interrupted")
    page.locator("#start button").wait_for()
    page.keyboard.press("Enter")
    is_playing(page, folder, 3).presses("x")
    reaches(page, "rate")

    crashed, lost, ended = stored(folder)
    assert (crashed.status, crashed.end_reason) == ("failed", "command_crashed")
    assert "The server says goodbye." in crashed.detail
    assert lost.end_reason == "gateway_stopped"
    assert (ended.status, ended.end_reason) == ("completed", "server_exit")


def test_a_match_takes_a_place_and_a_total_counts_the_own_round_trip(folder, serve, page):
    check = "[check]\nmax_rtt_ms = 500\nmin_frame_rate_fps = 0\nmouse = false"
    write_pinging_study(
        folder, "latency_ms = [500]", check, network='capacity = 1\nlatency = "total"'
    )
    url, other = serve().url, page.context.browser.new_context().new_page()
    for each in (page, other):
        each.goto(url)
        goes_on(each, "consent")
        goes_on(each, "check")
        goes_on(each, "demographics")
        goes_on(each, "instructions", **DEMOGRAPHICS)
        goes_on(each, "play")
    page.keyboard.press("Enter")
    first = is_playing(page, folder, 1)
    other.keyboard.press("Enter")
    other.get_by_text("You are number 1 in the queue").wait_for()
    first.presses("q")
    is_playing(other, folder, 2).presses("q")
    reaches(other, "rate")
    other.context.close()
    for attempt in stored(folder):
        assert attempt.status == "completed" and attempt.own_rtt_ms > 0
        assert attempt.metrics["least_trip_ms"] >= 499 - attempt.own_rtt_ms


def test_a_game_whose_sockets_are_all_refused_is_flagged(folder, serve, page):
    write_pinging_study(
        folder, "latency_ms = [0]", server=["python", "-m", "http.server", "{port}"]
    )
    write_game(folder, POLLS, state__txt="ok")
    gets_ready(page, serve().url)
    page.keyboard.press("Enter")
    eventually(lambda: statuses(page, folder) == ["playing"])
    InChromium(page).waits_for("refused")
    page.keyboard.press("q")
    reaches(page, "rate")
    [attempt] = stored(folder)
    assert "game_error" in attempt.flags and "WebSocket was refused" in attempt.detail


def test_a_firewall_before_the_games_port_is_named_and_leaves_a_way_on(folder, serve, page):
    write_game_study(folder, "input_lag_ms = [0]")
    gets_ready(page, serve().url)
    page.route("**/.ready", lambda route: route.abort())
    page.keyboard.press("Enter")
    page.locator("#start .notice").first.wait_for()
    [attempt] = stored(folder)
    assert not attempt.started and "firewall" in attempt.detail
