import pytest

from drizzle.match.output import RECORDING_FILE, STARTED_FILE
from drizzle.match.recording import Recording
from tests.support.browsing import gets_ready, goes_on, reaches, starts_game
from tests.support.studies import exported, stored, write_waiting_study
from tests.support.waiting import eventually

HIDE = """() => {
  Object.defineProperty(document, "hidden", { value: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
SOME_FRAMES = (
    "async () => { for (let n = 0; n < 6; n++) await new Promise(requestAnimationFrame); }"
)
CYAN_PIXELS = """() => {
  const canvas = document.querySelector("canvas");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((red, i) => i % 4 == 0 && red == 0x55 && data[i + 1] == 0xe6).length;
}"""


def is_under_way(folder, position, number):
    eventually((folder.attempt("P001", position, number) / STARTED_FILE).exists)


@pytest.mark.system
def test_the_keyboard_belongs_to_the_game_and_lost_focus_is_recorded(folder, serve, page):
    write_waiting_study(folder, "latency_ms = [0]")
    page.set_viewport_size({"width": 700, "height": 300})
    gets_ready(page, serve().url)
    page.evaluate("document.activeElement.blur(); scrollTo(0, 0)")
    starts_game(page)
    assert page.evaluate(CYAN_PIXELS) > 1000
    scrolled = page.evaluate("scrollY")
    page.keyboard.press("Space")
    page.keyboard.down("ArrowDown")
    hint = page.get_by_text("lost the keyboard")
    assert hint.is_hidden()
    page.evaluate("dispatchEvent(new Event('blur'))")
    assert hint.is_visible()
    page.evaluate("dispatchEvent(new Event('focus'))")
    assert hint.is_hidden()
    page.evaluate(SOME_FRAMES)  # A scroll would have begun by now.
    assert page.evaluate("[scrollY, document.documentElement.scrollHeight > innerHeight]") == [
        scrolled,
        True,
    ]
    page.keyboard.down("q")
    reaches(page, "rate")
    page.keyboard.up("ArrowDown")
    for key in ("Tab", "Space", "Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    reaches(page, "done")

    [row] = exported()
    assert (row["responsiveness"], row["consistency"]) == ("0", "1")
    assert "focus_lost" in row["flags"]
    recording = Recording.from_bytes((folder.attempt("P001", 1, 1) / RECORDING_FILE).read_bytes())
    assert [(each.event.key, each.event.pressed) for each in recording.inputs] == [
        ("space", True),
        ("space", False),
        ("down", True),
        ("down", False),
        ("q", True),
    ]


@pytest.mark.system
def test_a_reload_a_hidden_tab_and_a_restart_each_let_the_browser_go_on(folder, serve, page):
    write_waiting_study(folder)
    served = serve()
    gets_ready(page, served.url)
    order = [row["latency_ms"] for row in exported()]

    starts_game(page)
    is_under_way(folder, 1, 1)
    page.reload()
    page.wait_for_selector("form:not([hidden]) .notice")
    page.wait_for_load_state()
    starts_game(page)
    is_under_way(folder, 1, 2)
    page.evaluate(HIDE)
    page.wait_for_selector("form:not([hidden]) .notice")
    page.wait_for_load_state()
    starts_game(page)
    page.keyboard.press("q")
    reaches(page, "rate")
    goes_on(page, "play", responsiveness=2, consistency=3)

    starts_game(page)
    served.kill_everything()
    page.get_by_text("cannot be reached").wait_for()
    serve("--port", served.port)
    page.wait_for_selector("form:not([hidden]) .notice")
    assert page.inner_text("h1") == "Session 2/2"

    rows = exported()
    assert [row["latency_ms"] for row in rows] == order
    assert (rows[0]["attempts"], rows[0]["consistency"]) == ("3", "3")
    assert [attempt.end_reason for attempt in stored(folder)][1:3] == ["hidden", "quit"]
