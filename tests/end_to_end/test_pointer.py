import pytest

from drizzle.match.output import RECORDING_FILE
from drizzle.match.recording import Recording
from tests.support.browsing import gets_ready, reaches, starts_game
from tests.support.studies import exported, write_waiting_study


@pytest.mark.system
def test_a_click_in_chromium_reaches_the_game_where_it_was_made(folder, serve, page):
    write_waiting_study(folder, "latency_ms = [50]", pointer=True)
    gets_ready(page, serve().url)
    starts_game(page)
    box = page.locator("canvas").bounding_box()
    page.mouse.click(box["x"] + 0.25 * box["width"], box["y"] + 0.75 * box["height"])
    reaches(page, "rate")
    assert exported()[0]["end_reason"] == "clicked"
    data = (folder.attempt("P001", 1, 1) / RECORDING_FILE).read_bytes()
    [click] = [each.event for each in Recording.from_bytes(data).inputs if each.event.pressed]
    assert (click.x, click.y) == pytest.approx((20, 18), abs=0.2)
    assert (click.pointer_type, exported()[0]["pointer_type"]) == ("mouse", "mouse")
