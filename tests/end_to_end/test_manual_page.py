"""A tablet beside a console, and the experimenter at the dashboard."""

import pytest

from tests.support.actors import DEMOGRAPHICS
from tests.support.browsing import reaches
from tests.support.studies import exported, write_study

pytestmark = pytest.mark.system


def test_a_tablet_waits_for_the_word_keeps_its_time_over_a_reload_and_goes_on_by_itself(
    folder, serve, chromium, page
):
    write_study(folder, "box_ms = [731]", "[check]", name="manual", session_seconds=3)
    served = serve()
    page.goto(f"{served.url}dashboard")
    page.get_by_label("Password").fill(served.password)
    page.keyboard.press("Enter")
    with chromium.new_context(has_touch=True, is_mobile=True) as context:
        context.set_default_timeout(60_000)
        tablet = context.new_page()
        tablet.goto(served.url)
        for step in ("welcome", "consent", "check", "demographics", "instructions", "play"):
            reaches(tablet, step)
            for name, answer in DEMOGRAPHICS.items() if step == "demographics" else ():
                tablet.locator(f"[name={name}][value='{answer}']").check()
            tablet.wait_for_timeout(600)  # A second tap straight after a page's first is ignored.
            tablet.locator("main button[type=submit]").first.tap()
        page.get_by_text("box_ms = 731").wait_for()
        tablet.reload()
        tablet.get_by_text("The game is being set up.").wait_for()
        page.get_by_role("button", name="It is set.").click()
        page.get_by_label("Score of P001, session 1").fill("40")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Correct").wait_for()
        tablet.wait_for_selector("body[data-step=rate]")
    [row] = exported()
    assert (row["score"], row["attempts"], row["flags"], row["duration_s"]) == (
        "40",
        "1",
        "",
        "3.0",
    )
