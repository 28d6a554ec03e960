"""Times the input lag of both clients in real games, and fails if it misses its target.

Each press is timed from outside the client's code: from the event to the sending of its message.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from unittest.mock import patch

import numpy as np
from playwright.sync_api import sync_playwright

from drizzle import FRAME_RATE
from drizzle.clients.remote import Remote
from drizzle.engine.inputs import KeyEvent
from drizzle.hosting.launcher import one_server
from drizzle.hosting.server.messages import Listening
from drizzle.hosting.server.spec import ServerSpec
from drizzle.local import LocalImpairments
from drizzle.match import MatchSpec, protocol
from scripts.served import serving

MEDIAN_MS, P95_MS = 2, 5
_GAME, _TARGETS = "target-selection", 100  # It lasts until its time limit if nobody clicks.
_STUDY = """
[design]
order = "listed"
[design.factors]
input_lag_ms = {lags}
[game]
name = "{game}"
targets = {targets}
practice_seconds = 0
session_seconds = {seconds}
countdown_seconds = 0
"""
_STOPWATCH = """
const pressed = [];
for (const type of ["keydown", "keyup"]) {
  addEventListener(type, (event) => event.code === "KeyA" && pressed.push(event.timeStamp), true);
}
window.lags = [];
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) {
  send.call(this, data);
  const now = performance.now();
  if (new TextDecoder().decode(data).includes('"key":"a"')) lags.push(now - pressed.shift());
};
"""


def presses(seconds: float) -> Iterator[bool]:
    """Down and up by turns, at moments that fall anywhere between two frames."""
    until, is_down = time.monotonic() + seconds, False
    while time.monotonic() < until or is_down:
        time.sleep(random.uniform(0.03, 0.1))
        yield (is_down := not is_down)


def game_seconds(lags_ms: list[int], seconds: float) -> float:
    return seconds + max(lags_ms) / 1000 + 1


def in_chromium(lags_ms: list[int], seconds: float) -> Iterator[list[float]]:
    limit = game_seconds(lags_ms, seconds)
    study = _STUDY.format(lags=lags_ms, game=_GAME, targets=_TARGETS, seconds=limit)
    with serving(study) as served, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script(_STOPWATCH)
        page.goto(served.url)
        for lag_ms in lags_ms:
            while page.get_attribute("body", "data-step") != "play":
                with page.expect_navigation():
                    for question in page.locator("fieldset").all():
                        question.locator("input").first.check()
                    page.locator("[type=submit]").first.click()
            with page.expect_navigation(timeout=0):
                page.keyboard.press("Enter")
                page.wait_for_selector(".cover", state="hidden")
                for is_down in presses(seconds):
                    (page.keyboard.down if is_down else page.keyboard.up)("a")
                time.sleep(lag_ms / 1000 + 0.1)
                lags = page.evaluate("lags")
            yield lags


def in_window(lag_ms: int, seconds: float) -> list[float]:
    import pygame

    from drizzle.clients.window import Window

    pressed, sent, send, begun = [], [], Remote.send, threading.Event()

    def timed(remote: Remote, message: protocol.FromClient) -> None:
        send(remote, message)
        if isinstance(message, protocol.Input) and isinstance(message.event, KeyEvent):
            sent.append(time.perf_counter())
        elif isinstance(message, protocol.Shown):
            begun.set()

    def press() -> None:
        begun.wait()
        for is_down in presses(seconds):
            pressed.append(time.perf_counter())
            kind = pygame.KEYDOWN if is_down else pygame.KEYUP
            pygame.event.post(pygame.Event(kind, key=pygame.K_a, scancode=pygame.KSCAN_A))

    match = MatchSpec(
        game=_GAME,
        options={"targets": _TARGETS},
        local=LocalImpairments(input_lag_ms=lag_ms),
        countdown_ticks=1,
        limit_ticks=round(game_seconds([lag_ms], seconds) * FRAME_RATE),
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(Remote, "send", timed),
        one_server(ServerSpec(match=match, folder=folder)) as server,
    ):
        threading.Thread(target=press, daemon=True).start()
        listening = server.expect(Listening)
        Window().play(f"ws://{listening.host}:{listening.port}/")
    return [(then - first) * 1000 for first, then in zip(pressed, sent, strict=True)]


def show(client: str, lag_ms: int, lags_ms: list[float]) -> bool:
    median, p95, worst = np.percentile(np.abs(np.subtract(lags_ms, lag_ms)), (50, 95, 100))
    is_met = bool(median <= MEDIAN_MS and p95 <= P95_MS)
    print(
        f"{client:<9}{lag_ms:>6}{len(lags_ms):>8}{median:>8.2f}{p95:>8.2f}{worst:>8.2f}  "
        f"{'met' if is_met else 'missed'}"
    )
    return is_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lags", type=int, nargs="+", default=[0, 25, 100], metavar="MS")
    parser.add_argument("--seconds", type=float, default=12, help="of presses, for each lag")
    options = parser.parse_args()
    for name in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):
        os.environ.setdefault(name, "dummy")
    sys.setswitchinterval(0.0005)  # as in a study's window
    print(f"The error in ms. The target is {MEDIAN_MS} at the median, and {P95_MS} at p95.")
    print("client    asked  events  median     p95   worst")
    timed = zip(options.lags, in_chromium(options.lags, options.seconds), strict=True)
    met = [show("Chromium", lag_ms, lags_ms) for lag_ms, lags_ms in timed]
    met += [show("pygame", each, in_window(each, options.seconds)) for each in options.lags]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
