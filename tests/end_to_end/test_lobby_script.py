"""The lobby's script, in a tab whose own timers never fire, as is nearly so of a hidden one."""

import pytest

from study_app.storage.models import Participant, Presence
from tests.support.browsing import goes_on, reaches, violations
from tests.support.parties import write_party_study
from tests.support.studies import stored
from tests.support.waiting import eventually

pytestmark = pytest.mark.system

# Playwright keeps every page in view, so this stands in for a tab that is behind another.
BEHIND_ANOTHER = """
if (location.host && sessionStorage.behind) {
  window.setTimeout = () => 0;
  Document.prototype.hasFocus = () => false;
} else {
  // An ask that is under way as the page closes may be taken after its word that it has gone.
  const ask = fetch;
  window.fetch = (url, ...rest) =>
    String(url).includes("lobby/state") ? new Promise(() => {}) : ask(url, ...rest);
}
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (at) {
  sessionStorage.sound = this.context.state;
  start.call(this, at);
};
"""


def test_a_pilot_waits_behind_another_tab_and_is_called_back(folder, serve, page):
    write_party_study(folder)
    served = serve()
    page.goto(f"{served.url}dashboard")
    page.fill("[name=password]", served.password)
    page.keyboard.press("Enter")
    links = [page.get_attribute(f"text=seat {seat}", "href") for seat in (1, 2)]
    first, second = page, page.context.new_page()
    first.add_init_script(BEHIND_ANOTHER)
    for tab, link in zip((first, second), links, strict=True):
        tab.goto(link)
        goes_on(tab, "consent")
        goes_on(tab, "instructions")
    goes_on(first, "lobby")
    assert not violations(first)

    first.evaluate("sessionStorage.behind = true")
    address = first.url
    first.goto("about:blank")
    eventually(lambda: stored(folder, Presence)[0].seen_at is None)
    first.goto(address)
    first.click("h1")
    seen_at = stored(folder, Presence)[0].seen_at
    eventually(lambda: first.title() and stored(folder, Presence)[0].seen_at > seen_at)

    goes_on(second, "play")
    reaches(first, "play")
    for blink in "○●":  # The game's page is isolated, and its timer has to work there too.
        eventually(lambda blink=blink: first.title() == f"{blink} The players are here")
    assert first.evaluate("sessionStorage.sound") == "running"
    first.evaluate("dispatchEvent(new Event('focus'))")
    assert first.title().startswith("Session 1")
    assert [(each.kind, each.party_id) for each in stored(folder, Participant)] == [
        ("pilot", 1)
    ] * 2
