"""A bonus as a participant and a researcher meet it, with a game that forges its score."""

import pytest

from tests.support.browser_games import write_game
from tests.support.browsing import gets_ready, goes_on, reaches
from tests.support.reports import report_text
from tests.support.studies import run, write_study

pytestmark = pytest.mark.system

FORGER = """<!doctype html><canvas></canvas><script>
function draw() {
  document.querySelector("canvas").getContext("2d").fillRect(0, 0, 9, 9);
  drizzle.score(1e300);
  requestAnimationFrame(draw);
}
draw();
</script>"""
PAYMENT = "language = 'de'\n[payment]\nbonus_per_point = 0.005\nbonus_max = 2.5\ncurrency = 'EUR'"


def test_a_forged_score_earns_no_more_than_the_limit(folder, serve, page):
    write_game(folder, FORGER)
    write_study(folder, "input_lag_ms = [0]", PAYMENT, name="my game/index.html")
    assert "can be forged" in run("check").stdout
    served = serve()
    gets_ready(page, served.url)
    page.keyboard.press("Enter")
    reaches(page, "rate")
    goes_on(page, "done", responsiveness=3, consistency=3)
    assert "Ihr Bonus beträgt damit 2,50\xa0€." in page.text_content("#bonus")
    assert run("export-results", "--table", "bonuses").stdout == "P001,2.50\n"
    text = report_text()
    assert "a bonus of 0.005 EUR for each point" in text
    assert "1 reached the limit" in text
