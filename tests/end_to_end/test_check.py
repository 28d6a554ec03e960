import pytest

from tests.support.actors import DEMOGRAPHICS
from tests.support.browsing import goes_on, reaches, violations
from tests.support.studies import exported, write_study


@pytest.mark.system
def test_someone_passes_the_check_waits_in_the_queue_and_plays(folder, serve, page):
    check = "[check]\nmin_frame_rate_fps = 1\nmax_rtt_ms = 300"
    write_study(folder, "latency_ms = [300]", check, "capacity = 1")
    served = serve()
    page.goto(served.url)
    goes_on(page, "consent")
    goes_on(page, "check")
    with page.expect_navigation():
        page.evaluate("document.getElementById('check').submit()")  # with nothing measured
    reaches(page, "check")
    page.get_by_role("button", name="Check again").click()
    page.wait_for_selector("#frame_rate_fps.done")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("ArrowDown")
    assert violations(page) == []
    assert page.get_by_role("button", name="Continue").is_disabled()
    page.keyboard.press("Space")
    page.keyboard.press("Enter")
    reaches(page, "demographics")
    goes_on(page, "instructions", **DEMOGRAPHICS)
    goes_on(page, "play")

    other = served.visit().consents().submits(keyboard="true", frame_rate_fps=60, rtt_ms=0)
    other.submits(**DEMOGRAPHICS).submits().gets_game_url()
    page.keyboard.press("Enter")
    page.get_by_text("number 1 in the queue").wait_for()
    other.opens("/withdraw").submits()
    reaches(page, "rate")
    row = exported()[0]
    assert 0 < float(row["own_rtt_ms"]) <= 300 <= float(row["rtt_p50_ms"])
