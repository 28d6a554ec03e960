"""A browser game whose loading an outage breaks, in a served study and a real Chromium."""

import pytest

from tests.support.browser_games import write_game, write_game_study
from tests.support.browsing import gets_ready, reaches, statuses
from tests.support.framed import InChromium
from tests.support.studies import exported, stored
from tests.support.waiting import eventually

pytestmark = pytest.mark.system

PAGE = "<p>Press a key</p><img src=tile.svg><script src=game.js></script>"
SCRIPT = "onkeydown = () => (drizzle.score(document.images[0].naturalWidth), drizzle.end())"
TILE = "<svg xmlns='http://www.w3.org/2000/svg' width='7' height='7'/>"


class Network:
    """Once, it fails a request, and with it all that follow until the page has noticed."""

    def __init__(self):
        self.fails_at, self.is_lasting, self.is_down = None, False, False

    def carry(self, route):
        url = route.request.url
        if self.fails_at and self.fails_at in url:
            self.fails_at, self.is_down = None, self.is_lasting
            route.abort()
        elif self.is_down:
            self.is_down = not url.endswith("/.ready")
            route.abort()
        else:
            route.continue_()


def test_a_game_is_loaded_again_and_not_blamed(folder, serve, page):
    # The shim comes first, because the browser then keeps it and may never ask again.
    outages = [("shim", True), ("/.enter/", True), ("game.js", True), ("game.js", False)]
    write_game(folder, PAGE, game_js=SCRIPT, tile_svg=TILE)
    write_game_study(folder, "input_lag_ms = [0]", f"[design]\ntrials = {len(outages)}")
    gets_ready(page, serve().url)
    network = Network()
    page.route("**/*", network.carry)
    for done, outage in enumerate(outages):
        network.fails_at, network.is_lasting = outage
        page.keyboard.press("a" if done else "Enter")
        eventually(lambda done=done: statuses(page, folder)[done:] == ["playing"])
        assert network.fails_at is None
    InChromium(page).presses("a")
    reaches(page, "rate")
    assert [row["score"] for row in exported("--table", "trials")] == ["7"] * len(outages)
    assert {each.status for each in stored(folder)} == {"completed"}
