"""What a game meets in its frame, in a real Chromium. A busy machine adds lag, so these check its floor."""

import pytest
from PIL import Image

from tests.support.browser_games import PROBE

pytestmark = pytest.mark.system

GAMEPAD = """window.pad = { id: "pad", index: 0, timestamp: 0, axes: [0], buttons: [{ pressed: false }] };
navigator.getGamepads = () => [pad];"""
DRAWN_CURSOR = "document.querySelector('drizzle-cursor')?.style.translate"


def test_every_device_is_late_and_its_events_are_whole(framed, opens):
    framed.browser.page.add_init_script(GAMEPAD)
    game = opens(input_lag_ms=150, cursor="delayed")
    game.presses("a")
    game.moves(30, 40)
    game.waits_for(f"{DRAWN_CURSOR} === '30px 40px'")
    game.clicks()
    game.page.mouse.wheel(0, 120)
    game.waits_for("seen.at(-1)?.type === 'wheel'")
    game.page.touchscreen.tap(50, 60)
    game.waits_for("seen.filter((each) => each.type === 'click').length === 2")
    assert game.value("getComputedStyle(document.querySelector('canvas')).cursor") == "none"
    pressed = "navigator.getGamepads()[0].buttons[0].pressed"
    assert not game.value(f"{pressed}, pad.buttons[0].pressed = true, {pressed}")
    game.waits_for(pressed)
    seen = {each["type"]: each for each in reversed(game.value("seen"))}
    assert (seen["keydown"]["keyCode"], seen["keypress"]["keyCode"]) == (65, 97)
    assert (
        seen["mousedown"]["offsetX"],
        seen["wheel"]["deltaY"],
        seen["touchstart"]["touches"],
    ) == (30, 120, 1)
    game.presses("q")
    log, result = framed.end()
    assert {each.kind for each in log.inputs} == {
        "key",
        "move",
        "button",
        "wheel",
        "gamepad_button",
    }
    assert min(each.lag_ms for each in log.inputs) >= 149.9
    assert (result.score, result.reason, result.metrics) == (2, "quit", {"last_key": "q"})
    assert (result.measurements.pointer_type, log.events[0].fields["speed"]) == ("mouse;touch", 2)


def test_a_late_click_meets_what_is_there_by_then_and_acts_once(framed, opens):
    page = """<body style="margin: 0"><input type=checkbox id=a><input type=checkbox id=b hidden>
    <script>addEventListener("keydown", () => ([a.hidden, b.hidden] = [true, false]))</script>"""
    game = opens(page, input_lag_ms=400)
    game.moves(10, 10)
    game.presses("x")
    game.clicks()
    game.waits_for("b.checked")
    assert not game.value("a.checked")


def test_controls_work_with_no_lag_and_what_is_typed_is_not_logged(framed, opens):
    page = """<input type=checkbox id=box><input id=field>
    <a href="javascript:drizzle.score(1), drizzle.score(0 / 0), drizzle.end(field.value)">End</a>"""
    game = opens(page)
    game.frame.click("#box")
    game.waits_for("box.checked")
    game.frame.type("#field", "Jo")
    game.frame.click("a")
    log, result = framed.end()
    assert (result.reason, result.score) == ("Jo", None)
    assert {each.name for each in log.inputs if each.kind == "key"} == {None}


def test_a_cap_holds_animation_frames_and_a_timer_that_escapes_it_is_counted(framed, opens):
    page = """<canvas></canvas><script>
    const [times, pen] = [[], document.querySelector("canvas").getContext("2d")];
    pen.fillRect(0, 0, 9, 9);
    onkeydown = () => (function frame(at) {
      if (at && times.push(at) === 4) setInterval(() => pen.fillRect(0, 0, 1, 1), 5);
      if (times.length < 9) return requestAnimationFrame(frame);
      drizzle.score(Math.min(...times.slice(1).map((each, n) => each - times[n])));
      drizzle.end();
    })()</script>"""
    opens(page, frame_cap_fps=5).presses("a")
    _, result = framed.end()
    assert result.score >= 198 and result.measurements.frames_over_cap > 0


def test_a_game_has_its_own_files_and_nothing_else(framed, opens, tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "red.png")
    files = {
        "red_png": (tmp_path / "red.png").read_bytes(),
        "a_txt": "text",
        "worker_js": "postMessage(7)",
    }
    game = opens("<img src=red.png><canvas hidden></canvas>", files, sandboxed=True)
    got = game.value("""async () => {
      const pen = document.querySelector("canvas").getContext("2d");
      const made = Object.assign(new Image(), { src: "red.png" });
      await made.decode();
      for (const each of [made, document.images[0]]) pen.drawImage(each, 0, 0);
      const tried = (act) => Promise.resolve().then(act).then(() => "reached", (error) => error.name);
      return [
        pen.getImageData(1, 1, 1, 1).data[0],
        await (await fetch("a.txt")).text(),
        await new Promise((done) => (new Worker("worker.js").onmessage = ({ data }) => done(data))),
        (await fetch("none.txt")).status,
        await tried(() => parent.document),
        await tried(() => fetch("/trial")),
      ];
    })(""")  # fmt: skip
    assert got == [255, "text", 7, 404, "SecurityError", "TypeError"]


def test_a_trial_goes_on_in_the_games_next_page(framed, opens):
    page = """Level 1<script>drizzle.score(5);
    addEventListener("beforeunload", () => void (localStorage.level = 2));
    addEventListener("keydown", () => (location = "next.html"))</script>"""
    following = "<script>drizzle.metric('level', localStorage.level); drizzle.end()</script>"
    opens(page, {"next_html": following}).presses("a")
    log, result = framed.end()
    assert (result.score, result.metrics, log.inputs[0].name) == (5, {"level": "2"}, "KeyA")


def test_a_game_that_is_larger_than_its_frame_is_scaled_into_view(framed, opens):
    game = opens(PROBE.replace('width="400"', 'width="2080"'), ready="innerWidth === 2080")
    assert game.page.locator("iframe").bounding_box()["width"] == pytest.approx(1040)
    game.moves(1000, 50)
    game.clicks()
    game.waits_for("seen.at(-1)?.offsetX === 2000")


@pytest.mark.parametrize(
    ("script", "reason", "said"),
    [
        ("\nmissing()", "game_error", "missing is not defined (game.js, line 2)"),
        ("import('./gone.js')", "game_error", "gone.js"),
        ("try { drizzle.score('12') } catch {}", "bad_results", "got the string 12"),
        ("for (;;) drizzle.record('tick')", "bad_results", "over 100,000 events"),
    ],
)
def test_a_game_that_cannot_start_or_be_stored_says_why(framed, opens, script, reason, said):
    opens("<script src=game.js></script>", {"game_js": script}, ready=None)
    _, result = framed.end()
    assert (result.status, result.reason, result.started) == ("failed", reason, False)
    assert said in result.detail
