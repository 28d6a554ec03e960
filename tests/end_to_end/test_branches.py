"""Questions that show and hide on their page, in a real browser."""

import pytest
from playwright.sync_api import expect

from study_app.storage.models import Answer
from tests.support.branches import SCALE, SCREENING, question
from tests.support.browsing import goes_on, on_loopback, reaches, violations
from tests.support.studies import stored, write_study

pytestmark = pytest.mark.system

MORE = question("before", "naps", SCALE, show_if="{breaks = [0, 1]}") + question(
    "before", "tired", 'type = "slider"', show_if="{naps = 5}"
)


def about_you(page, url):
    page.goto(url)
    goes_on(page, "consent")
    goes_on(page, "demographics")
    page.fill("#age_years", "30")
    page.check("[name=q_seizures][value=No]")


def test_a_chain_follows_its_answers_and_back_gives_no_second_try(folder, app, page):
    write_study(folder, more=SCREENING + MORE)
    hours, table, slider = (page.locator(each) for each in ("#q_hours", "table", "[type=range]"))
    with on_loopback(app) as url:
        about_you(page, url)
        expect(hours).to_be_hidden()
        page.check("[value=Console]")
        expect(page.get_by_text("There is a further question below.")).to_be_attached()
        expect(table).to_be_hidden()
        hours.fill("10,5")
        page.check("[name=q_breaks][value='1']")
        page.check("[name=q_naps][value='5']")
        page.reload()  # The draft brings the whole chain back.
        expect(slider).to_be_visible()
        expect(page.locator(".only-if:visible")).to_have_count(0)
        assert not page.evaluate("document.forms.answers.checkValidity()")
        assert not violations(page)
        page.check("[value=Phone]")
        page.uncheck("[value=Console]")
        for each in (hours, table, slider):
            expect(each).to_be_hidden()
        page.fill("#age_years", "17")
        goes_on(page, "done")
        for _ in range(3):
            page.go_back()
            reaches(page, "done")
        assert page.evaluate("localStorage.length") == 0
        goes_on(page, "welcome")


def test_without_a_script_all_show_and_the_server_decides(folder, app, chromium):
    write_study(folder, more=SCREENING + MORE)
    with on_loopback(app) as url, chromium.new_context(java_script_enabled=False) as context:
        about_you(page := context.new_page(), url)
        expect(page.locator(".only-if:visible")).to_have_count(4)
        page.fill("#q_hours", "not a number")
        goes_on(page, "instructions", q_devices="Phone")
    assert {each.question for each in stored(folder, Answer)} == {
        *("age_years", "q_seizures", "q_devices")
    }
