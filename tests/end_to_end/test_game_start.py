"""A web game runs, or fails loudly. The time limits are tested without a browser, in tests/js."""

import gzip

import pytest

from tests.support.browser_games import write_game, write_game_study
from tests.support.browsing import gets_ready, reaches
from tests.support.studies import exported, stored

pytestmark = pytest.mark.system

CANVAS = """<!doctype html><body style="margin: 0"><canvas id=view width=400 height=200></canvas>
<script>
  const pen = () => view.getContext("2d");
  function draw() { pen().fillStyle = "lime"; pen().fillRect(20, 80, 40, 40); }
</script>"""
KEYS = """<script>
  let presses = 0;
  addEventListener("keydown", ({ key }) => { drizzle.score(++presses); if (key === "q") drizzle.end(); });
</script>"""
SOME_FRAMES = (
    "(async () => { for (let n = 0; n < 9; n++) await new Promise(requestAnimationFrame); })()"
)
ELSEWHERE = "127.0.0.1:9"  # No browser would call this port, even without our policy.

# Each waits for `go()`.
LOADING = {
    "black": f"{CANVAS}<script>pen().fillRect(0, 0, 400, 200); go = draw</script>",
    "words on a canvas": f"""{CANVAS}<script>pen().fillText("Loading 40%", 9, 9); go = draw</script>""",
    "elements": """<p id=say>Loading…</p><script>go = () => (say.textContent = "Press Q")</script>""",
    "WebGL, drawn once": f"""{CANVAS}<progress style="position: fixed; left: 99px; top: 99px"></progress>
    <p>My game<script>
      const gl = view.getContext("webgl");
      const paint = (green) => (gl.clearColor(0, green, 0, 1), gl.clear(gl.COLOR_BUFFER_BIT));
      paint(0);
      go = () => setTimeout(paint, 0, 1);
    </script>""",
    "drawn by a worker": f"""{CANVAS}<script>
      const code = `onmessage = ({{ data }}) =>
        data ? (pen = data.getContext("2d")) : pen.fillRect(9, 9, 9, 9)`;
      const address = URL.createObjectURL(new Blob([code]));
      const [worker, canvas] = [new Worker(address), view.transferControlToOffscreen()];
      URL.revokeObjectURL(address);
      worker.postMessage(canvas, [canvas]);
      go = () => worker.postMessage(null);
    </script>""",
    "compiling, and polling for ever": f"""{CANVAS}<script>
      draw();
      (async () => {{ for (let n = 0; ; n++) await fetch(`index.html?${{n}}`); }})();
      const empty = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]);
      const reply = new Response(empty, {{ headers: {{ "content-type": "application/wasm" }} }});
      WebAssembly.instantiateStreaming(new Promise((done) => (go = () => done(reply))));
    </script>""",
}


def is_waiting(game, ready="window.go"):
    game.waits_for(f"document.readyState === 'complete' && {ready}")
    game.value(SOME_FRAMES)
    return game.page.get_attribute("iframe", "aria-busy") == "true"


@pytest.mark.parametrize("kind", LOADING)
def test_the_clock_and_the_keys_wait_until_the_game_has_loaded_and_drawn(framed, opens, kind):
    game = opens(LOADING[kind] + KEYS, ready=None)
    assert is_waiting(game)
    game.presses("a")
    waited_ms = game.value("[performance.now(), go()][0]")
    game.is_playing()
    game.presses("q")
    log, result = framed.end()
    assert (result.status, result.score, log.drew) == ("completed", 1, True)
    assert result.measurements.load_s > waited_ms / 1000


def test_a_frame_cap_does_not_slow_a_game_that_loads_by_the_frame(opens):
    step = (
        "(function step(left) { left ? requestAnimationFrame(() => step(left - 1)) : draw() })(40)"
    )
    opens(f"{CANVAS}<script>{step}</script>", frame_cap_fps=1)  # That would be past the limit.


def test_a_button_beside_a_blank_canvas_can_be_used_and_ready_starts_the_clock(framed, opens):
    page = f"{CANVAS}<button onclick='draw(), (go = drizzle.ready)'>Play</button>{KEYS}"
    for start in ("auto", "ready"):
        game = opens(page, ready=None, web={"start": start})
        assert is_waiting(game, "true")
        game.frame.click("button")
        assert is_waiting(game) == (start == "ready")
        game.value("go()")
        game.is_playing()
        game.presses("q")
        assert framed.end()[1].status == "completed"


@pytest.mark.parametrize(("act", "status"), [("", "completed"), ("this.remove()", "failed")])
def test_a_menu_on_a_blank_canvas_starts_the_clock_but_must_lead_to_a_picture(
    framed, opens, act, status
):
    button = f"<button style='position: fixed; left: 99px; top: 99px' onclick='{act}'>Play</button>"
    game = opens(CANVAS + button + KEYS)
    game.frame.click("button")
    game.presses("q")
    assert framed.end()[1].status == status


@pytest.mark.parametrize(("paints", "status"), [("true", "completed"), ("false", "failed")])
def test_a_game_that_says_it_is_ready_may_be_black_but_must_paint(framed, opens, paints, status):
    page = f"""<canvas></canvas><script>
      if ({paints}) document.querySelector("canvas").getContext("2d").fillRect(0, 0, 300, 150);
      onkeydown = () => drizzle.end("quit");
      drizzle.ready();
    </script>"""
    opens(page, web={"start": "ready"}).presses("q")
    assert framed.end()[1].status == status


def test_tags_and_tests_for_webrtc_stop_nothing(framed, opens):
    page = f"""<script async src="http://{ELSEWHERE}/async.js"></script>{CANVAS}{KEYS}<script>
      const tag = (name) => `http://{ELSEWHERE}/${{name}}`;
      new Promise((_, fail) => document.head.append(Object.assign(document.createElement("script"),
        {{ src: tag("injected.js"), onerror: () => fail(new Error("No adverts")) }})));
      navigator.sendBeacon(tag("beacon"));
      new Image().src = tag("pixel.gif");
      for (let beat = 0; beat < 9; beat++) fetch(tag("collect"));
      import(tag("module.js"));
      fetch("none.png");
      new RTCPeerConnection({{ iceServers: [] }}).createDataChannel("test");
      draw();
    </script>"""
    game = opens(page)
    game.value(SOME_FRAMES)
    game.presses("q")
    log, result = framed.end()
    assert (result.status, result.detail, log.errors, log.missing) == (
        "completed",
        "",
        0,
        ["none.png"],
    )
    names = {"async.js", "injected.js", "beacon", "pixel.gif", "collect", "module.js"}
    assert {each.rpartition("/")[2] for each in log.blocked} == names


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("pen().fillRect(0, 0, 400, 200); drizzle.end()", ["never drew"]),
        ("draw(); new WebSocket(`ws://${location.host}/play`)", ["WebSocket to /play", "game.server."]),
        (f"draw(); setInterval(async () => await fetch('//{ELSEWHERE}/state'), 20)",
         [f'server_names = ["{ELSEWHERE}"]']),
        (f"document.write('<script src=//{ELSEWHERE}/lib.js><\\/script><script>Lib.run()<\\/script>')",
         ["Lib is not defined", f"{ELSEWHERE}/lib.js", "[game.copies]"]),
        ("draw(); new RTCPeerConnection().setLocalDescription()", ["uses WebRTC"]),
        ("new Worker('work.js', { type: 'module' })", ["nothing is not defined"]),
    ],
)  # fmt: skip
def test_a_game_that_does_not_run_fails_and_says_why(framed, opens, script, said):
    work = "(async () => nothing())()"
    opens(f"{CANVAS}<script>{script}</script>", {"work_js": work}, ready=None)
    _, result = framed.end()
    assert (result.status, result.reason) == ("failed", "game_error")
    assert [each for each in said if each not in result.detail] == []


SERVER = """
import os, threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

goes_on = threading.Event()

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        if "." in self.path:
            self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b":")
        if self.path == "/go":
            goes_on.set()
        (goes_on if "." in self.path else threading.Event()).wait()
        self.wfile.write(b":")

ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"""


def test_a_game_with_a_server_runs_under_a_cover_until_its_download_ends(framed, opens):
    page = f"""{CANVAS}{KEYS}<script>
      draw();
      Promise.all([fetch("/level.bin"), fetch("/stream")]).then(() => (go = () => void fetch("/go")));
    </script>"""
    game = opens(page, {"server_py": SERVER}, ready=None, web={"server": "python server.py"})
    on_top = "document.elementFromPoint(500, 400).localName"
    assert is_waiting(game) and game.page.evaluate(on_top) == "div"
    game.value("go()")
    game.is_playing()
    assert game.page.evaluate(on_top) == "iframe"
    game.presses("q")
    assert framed.end()[0].reached_server


def test_a_centred_canvas_is_brought_into_view_also_when_it_grows(opens):
    centred = "position: absolute; top: 50%; left: 50%; transform: translate(-50%, -50%)"
    page = f"""<style>body {{ overflow: hidden; height: 100vh }} canvas {{ {centred} }}</style>
    {CANVAS}<script>view.width = 1600; draw()</script>"""
    in_view = """(({ left, top, right, bottom }) => left > -1 && top > -1 && right < innerWidth + 1
      && bottom < innerHeight + 1)(view.getBoundingClientRect())"""
    game = opens(page, ready=f"{in_view} && innerWidth === 1600")
    game.value("view.height = 2000")
    game.waits_for(f"{in_view} && innerHeight === 2000")


def test_in_a_study_a_slow_game_is_timed_and_one_that_throws_is_not_rated(folder, serve, chromium):
    # The first time, it throws soon after loading. Then a worker unpacks its data, which takes a while.
    page = f"{CANVAS}<script type=module src=/assets/game.js></script>"
    game = """new Worker("/assets/work.js").onmessage = ({ data }) =>
      setTimeout(() => (window.isMended ? draw() : settings.size), data.wait_ms);"""
    work = """fetch("data.bin.gz").then(async ({ body }) =>
      postMessage(await new Response(body.pipeThrough(new DecompressionStream("gzip"))).json()));"""
    data = gzip.compress(b'{"wait_ms": 700}')
    write_game(folder, page, assets__game_js=game, assets__work_js=work, assets__data_bin_gz=data)
    write_game_study(folder, "input_lag_ms = [100]", session_seconds=0.3)
    with chromium.new_context() as browser:
        browser.set_default_timeout(60_000)
        tab = browser.new_page()
        gets_ready(tab, serve().url)
        tab.keyboard.press("Enter")
        tab.get_by_text("the game could not run properly").wait_for()
        tab.wait_for_load_state()
        tab.add_init_script("window.isMended = true")
        tab.keyboard.press("Enter")
        reaches(tab, "rate")
    failed, _ = stored(folder)
    assert (failed.status, failed.started) == ("failed", False)
    assert "settings is not defined (assets/game.js, line 2)" in failed.detail
    [row] = exported()
    assert (row["attempts"], row["game_errors"]) == ("2", "0") and float(row["load_s"]) > 0.7
