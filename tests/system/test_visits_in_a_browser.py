"""A served study of several visits."""

import pytest

from study_app.storage.models import Participant
from tests.support.browsing import goes_on, reaches, starts_game, violations
from tests.support.designs import write_design
from tests.support.studies import exported, run, stored

pytestmark = pytest.mark.system


def test_a_person_is_told_when_to_return_and_a_bot_does_not_wait(folder, serve, page):
    write_design(folder, 'visits = 2\nvisit_gap_hours = 20\nrate = "never"', "latency_ms = [0]")
    url = serve().url
    zone = {"timezoneId": "Asia/Kolkata"}
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", zone)
    page.goto(url)
    assert "at least 20 hours" in page.inner_text("main")
    for step in ("consent", "instructions", "play"):
        goes_on(page, step)
    starts_game(page)
    reaches(page, "done")
    assert "GMT+5:30" in page.inner_text("#due")
    page.get_by_role("button", name="Begin visit 2").click()
    page.wait_for_selector("#early")
    assert not violations(page)

    assert run("rehearse", "--participants", 1, "--url", url).exit_code == 0
    assert [row["visit"] for row in exported("--kind", "simulated")] == ["1", "2"]
    assert [each.status for each in stored(folder, Participant)] == ["between_visits", "finished"]
