"""Measures browser games in a real Chromium: the lag that they get, and what it does to our tasks.

Usage: browser_games.py lag [PRESSES]
       browser_games.py moves [SECONDS]     (needs Xvfb and xdotool)
       browser_games.py tasks [GAMES]
       browser_games.py duel [SECONDS]
       browser_games.py sound [SOUNDS]
"""

import contextlib
import itertools
import math
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from drizzle import Sound
from drizzle.commands.play_in_browser import WebOptions, web_game, with_tasks_server
from drizzle.local import LocalImpairments
from drizzle.match import Result, percentile
from drizzle.network import Delay
from drizzle.tryout.site import PlaySite
from drizzle.tryout.stage import open_stage
from scripts.bench.desktop import Desktop, open_desktop
from scripts.bench.task_player import TaskPlayer
from tests.support.listening import TAP

# The game works for `busy_ms` in each frame. It times each press by itself, from the device's event,
# which a listener that comes even before the shim's has noted.
_GAME = """<!doctype html><canvas></canvas><script>
const pen = document.querySelector("canvas").getContext("2d");
(function frame() {
  pen.fillRect(0, 0, 9, 9);
  for (const until = performance.now() + drizzle.options.busy_ms; performance.now() < until; );
  requestAnimationFrame(frame);
})();
window.lags = [];
for (const type of ["keydown", "mousedown"]) {
  addEventListener(type, () => lags.push(performance.now() - given.shift()));
}
</script>"""
_NOTE_TIMES = """window.given = [];
for (const type of ["keydown", "mousedown"]) {
  addEventListener(type, (event) => event.isTrusted && given.push(event.timeStamp), true);
}"""
# The pointer only ever goes right, so its place says which of the device's moves the game has had.
# A move is timed until the game's listener gets it, and until the first frame that could show it.
_MOVES_GAME = """<!doctype html><canvas></canvas><script>
const [pen, got] = [document.querySelector("canvas").getContext("2d"), []];
Object.assign(window, { toListener: [], toFrame: [] });
addEventListener("mousemove", ({ clientX }) => {
  while (given[0]?.clientX <= clientX) {
    toListener.push(performance.now() - given[0].timeStamp);
    got.push(given.shift());
  }
});
(function frame() {
  pen.fillRect(0, 0, 9, 9);
  for (const each of got.splice(0)) toFrame.push(performance.now() - each.timeStamp);
  requestAnimationFrame(frame);
})();
</script>"""
_NOTE_MOVES = """window.given = [];
addEventListener("pointermove", (event) => {
  if (event.isTrusted) given.push(...event.getCoalescedEvents());
}, true);"""
# The page is kept busy as in `_GAME`, and makes a sound in one of two ways at each press.
_SOUND_GAME = (
    _GAME.replace("lags", "inputLags")  # The tap has `lags`.
    + """<script>
const [audio, element] = [new AudioContext(), new Audio("beep.wav")];
addEventListener("keydown", () => {
  if (drizzle.options.way === "element") return element.play();
  const tone = new OscillatorNode(audio);
  tone.connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.05);
});
</script>"""
)
_TASKS = {
    "pointing, still": ("pointing", [], "target_time_s"),
    "pointing, speed 15": ("pointing", ["speed=15", "turns=0.5"], "target_time_s"),
    "ring": ("pointing", ["layout=ring"], "throughput_bps"),
    "shooting": ("first-person-aim", [], "hit_time_s"),
    "tracking": (
        "first-person-aim",
        ["task=track", "targets=2", "track_seconds=8", "speed_deg_s=4"],
        "on_target_percent",
    ),
}
_COUNTS_A_PIXEL = math.degrees(math.atan(1 / 520)) / 0.08  # in the middle of the first-person view


@contextlib.contextmanager
def playing(
    page: Page, name: str, options: list[str], lag_ms: int, audio_ms: int | None = None
) -> Iterator[list[Result]]:
    """The list gets the result when the game has ended."""
    results: list[Result] = []
    local = LocalImpairments(
        input_lag_ms=lag_ms,
        cursor="delayed",
        audio_lag_ms=audio_ms or 0,
        routes_sound=audio_ms is not None,
    )
    game = web_game(
        name, with_tasks_server(name, WebOptions(options, seconds=3600)), local, Delay()
    )
    with open_stage() as stage:
        site = PlaySite(stage, lambda: game, lambda *end: results.append(end[-1]))
        with site.serving() as url:
            page.goto(url)
            page.click("button")
            yield results


def lag(page: Page, presses: int = 200) -> None:
    page.add_init_script(_NOTE_TIMES)
    chance = random.Random(1)
    print("busy_ms  lag_ms  error_p50  error_p95  its_row_p50  its_row_p95  fps")
    with tempfile.TemporaryDirectory() as folder:
        (game := Path(folder, "index.html")).write_text(_GAME, "utf-8")
        for busy_ms, lag_ms in [(0, 0), (0, 10), (0, 50), (0, 200), (8, 100), (16, 100), (33, 100)]:
            with playing(page, str(game), [f"busy_ms={busy_ms}"], lag_ms) as results:
                page.wait_for_timeout(1500)
                for number in range(presses):
                    page.keyboard.press("a") if number % 2 else page.mouse.click(500, 300)
                    page.wait_for_timeout(chance.uniform(30, 70))
                page.wait_for_timeout(500)
                errors = [each - lag_ms for each in page.frames[1].evaluate("lags")]
                page.frames[1].evaluate("setTimeout(drizzle.end, 50)")
                page.wait_for_selector("button")
            got = results[0].measurements
            figures = (
                percentile(errors, 50),
                percentile(errors, 95),
                got.input_lag_p50_ms,
                got.input_lag_p95_ms,
                got.frame_rate_fps,
            )
            print(f"{busy_ms:7} {lag_ms:7}", *(f"{each:11.1f}" for each in figures), flush=True)


def moves(desktop: Desktop, seconds: int = 6) -> None:
    page = desktop.page
    page.add_init_script(_NOTE_MOVES)
    print("mouse_hz  lag_ms  to_listener  to_frame  added_to_frame  its_row_p50")
    with tempfile.TemporaryDirectory() as folder:
        (game := Path(folder, "index.html")).write_text(_MOVES_GAME, "utf-8")
        for mouse_hz, lag_ms in itertools.product((125, 1000), (0, 5, 10, 15, 50)):
            with playing(page, str(game), [], lag_ms) as results:
                page.wait_for_timeout(1500)
                frame = page.frames[1]
                for _ in range(seconds):
                    desktop.moves(10, 300)
                    page.wait_for_timeout(200)
                    frame.evaluate("given.length = 0")
                    desktop.does(f"mousemove_relative 1 0 sleep {1 / mouse_hz} " * mouse_hz)
                    page.wait_for_timeout(200)
                heard, shown = map(statistics.fmean, frame.evaluate("[toListener, toFrame]"))
                frame.evaluate("setTimeout(drizzle.end, 50)")
                page.wait_for_selector("button")
            if not lag_ms:
                unlagged = shown
            figures = heard, shown, shown - unlagged, results[0].measurements.move_lag_p50_ms
            print(f"{mouse_hz:8} {lag_ms:7}", *(f"{each:12.1f}" for each in figures), flush=True)


def sound(page: Page, sounds: int = 30) -> None:
    """The real signal is tapped where the game makes it, and where it reaches the loudspeaker."""
    page.add_init_script(_NOTE_TIMES + TAP)
    print(
        "way        busy_ms  lag_ms  tapped_least  tapped_most  its_row_p50  made  its_row_sounds"
    )
    with tempfile.TemporaryDirectory() as folder:
        (game := Path(folder, "index.html")).write_text(_SOUND_GAME, "utf-8")
        Path(folder, "beep.wav").write_bytes(Sound.tones([(880, 0.05)]).wav)
        cases = (0, 0), (0, 10), (0, 50), (0, 200), (0, 1000), (33, 100)
        for way, (busy_ms, lag_ms) in itertools.product(("web_audio", "element"), cases):
            with playing(
                page, str(game), [f"way={way}", f"busy_ms={busy_ms}"], 0, lag_ms
            ) as results:
                page.wait_for_selector("iframe[aria-busy=false]")
                frame = page.frames[1]
                frame.evaluate("tapped()")
                for made in range(1, sounds + 1):
                    page.keyboard.press("a")
                    frame.wait_for_function(f"() => lags().length >= {made}")
                    page.wait_for_timeout(300)
                tapped = frame.evaluate("lags()")
                frame.evaluate("setTimeout(drizzle.end, 50)")
                page.wait_for_selector("button")
            got = results[0].measurements
            figures = (f"{each:12.2f}" for each in (min(tapped), max(tapped), got.audio_lag_p50_ms))
            print(
                f"{way:9} {busy_ms:8} {lag_ms:7}",
                *figures,
                f"{sounds:5} {got.delayed_sounds:15}",
                flush=True,
            )


def tasks(page: Page, games: int = 2) -> None:
    for label, (name, options, metric) in _TASKS.items():
        means = []
        for lag_ms in (0, 100, 200, 300, 400):
            values = []
            for seed in range(games * (3 if label == "tracking" else 1)):  # It varies the most.
                with playing(page, name, options, lag_ms) as results:
                    player = TaskPlayer(page, seed, 1 if name == "pointing" else _COUNTS_A_PIXEL)
                    player.play(results.__len__)
                values.append(float(results[0].metrics[metric] or 0))
            means.append(f"{lag_ms} ms: {statistics.fmean(values):.2f}")
        print(f"{label}, {metric}:", "  ".join(means), flush=True)


def duel(browser: Browser, seconds: int = 20) -> None:
    """The frames of a player who walks and shoots all the time, against the bot."""
    chance = random.Random(1)
    print("pixel_ratio  mode     fps  longest_gap_ms")
    for ratio, mode in itertools.product((1, 2), ("arena", "peek", "carry")):
        page = browser.new_page(viewport={"width": 1440, "height": 900}, device_scale_factor=ratio)
        with playing(page, "duel", [f"mode={mode}"], 0) as results:
            page.wait_for_selector("iframe[aria-busy=false]")
            until = time.monotonic() + seconds
            while time.monotonic() < until:
                key = chance.choice("wasd")
                page.keyboard.down(key)
                page.mouse.click(chance.uniform(400, 1000), chance.uniform(200, 600))
                page.wait_for_timeout(500)
                page.keyboard.up(key)
            page.frames[1].evaluate("setTimeout(drizzle.end, 50)")
            page.wait_for_selector("button")
        page.close()
        got = results[0].measurements
        print(f"{ratio:11}  {mode:6} {got.frame_rate_fps:5.1f} {got.frame_gap_max_ms:15.0f}")


if __name__ == "__main__":
    if sys.argv[1:2] not in (["lag"], ["moves"], ["tasks"], ["duel"], ["sound"]):
        sys.exit(__doc__)
    with sync_playwright() as playwright:
        if sys.argv[1] == "moves":
            with open_desktop(playwright) as opened:
                moves(opened, *map(int, sys.argv[2:]))
            sys.exit()
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        # Playwright waits for ever on input that it sent to a frame whose own process then ends.
        # Nor does its pixel ratio reach such a frame.
        flags = ["--disable-site-isolation-trials"] * (sys.argv[1] in ("tasks", "duel", "sound"))
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", *flags]
        )
        if sys.argv[1] == "duel":
            duel(browser, *map(int, sys.argv[2:]))
            sys.exit()
        tab = browser.new_page(viewport={"width": 1040, "height": 768})
        {"lag": lag, "tasks": tasks, "sound": sound}[sys.argv[1]](tab, *map(int, sys.argv[2:]))
