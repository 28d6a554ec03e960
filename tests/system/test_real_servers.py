"""Games on the real socket.io and colyseus, in a served study and in Chromium. Each pings by itself."""

import shutil
from pathlib import Path

import pytest

from study_app.storage.models import Session
from tests.support.browsing import gets_ready, goes_on, reaches
from tests.support.framed import InChromium
from tests.support.studies import exported, stored, write_study
from tests.support.waiting import eventually

pytestmark = pytest.mark.system

SERVERS = Path(__file__).parents[1] / "js" / "servers"
LATENCY_MS = 150


def install(folder, name):
    if not (SERVERS / "node_modules").exists():
        pytest.skip("Run `npm install` in tests/js/servers")
    game = shutil.copytree(SERVERS / name, folder.path / name)
    (game / "node_modules").symlink_to(SERVERS / "node_modules")


def plays(page, folder, transport):
    """Plays the next game, and rates it."""

    def begun():
        page.wait_for_timeout(1)  # The page's events are handled only while we talk to it.
        return [each for each in stored(folder)[before:] if each.started or each.end_reason]

    before = sum(each.status == "completed" for each in stored(folder))
    page.keyboard.press("Enter")
    [attempt] = eventually(begun)
    assert attempt.status == "playing", attempt.detail
    game = InChromium(page)
    game.waits_for(f"window.transport?.() === {transport!r}")
    game.presses("a")
    reaches(page, "rate")


def has_the_latency(row):
    """The least of its trips is late once, and not twice."""
    return LATENCY_MS - 0.5 <= float(row["least_trip_ms"]) < 2 * LATENCY_MS


def test_socket_io_with_an_upgrade_and_by_polling_alone(folder, serve, page):
    install(folder, "socket-io")
    factors = f"latency_ms = [{LATENCY_MS}]\ntransport = ['websocket', 'polling']"
    server = ["npm", "start", "--", "{results}", "{transport}"]
    write_study(folder, factors, name="socket-io", server=server, session_seconds=600)
    gets_ready(page, serve().url)
    sessions = sorted(stored(folder, Session), key=lambda each: each.position)
    for session, step in zip(sessions, ("play", "done"), strict=True):
        plays(page, folder, session.condition["transport"])
        goes_on(page, step, responsiveness=3, consistency=3)

    rows = {row["transport"]: row for row in exported()}
    assert rows["websocket"]["transports"] == "polling websocket"
    assert rows["polling"]["transports"] == "polling polling"
    assert all(map(has_the_latency, rows.values())), rows
    assert [each.end_reason for each in stored(folder)] == ["server_exit"] * 2
    logs = [path.read_text("utf-8") for path in folder.attempts.rglob("log.txt")]
    assert ["Ready for a player." in each for each in logs] == [True] * 2


def test_colyseus_at_the_address_that_its_client_was_built_with(folder, serve, page):
    install(folder, "colyseus")
    write_study(
        folder,
        f"latency_ms = [{LATENCY_MS}]",
        name="colyseus/index.html",
        server=["node", "server.mjs", "{results}"],
        server_names=["localhost:2567"],
        session_seconds=600,
    )
    gets_ready(page, serve().url)
    plays(page, folder, "websocket")
    goes_on(page, "done", responsiveness=3, consistency=3)

    [row] = exported()
    assert has_the_latency(row), row
    assert (row["score"], row["end_reason"]) == ("1", "scored")
