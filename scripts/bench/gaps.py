"""Plays a study of many short games, and prints the gaps between them by condition."""

import argparse
import shutil
import statistics
import time
from collections import Counter, defaultdict
from itertools import pairwise

import sqlalchemy as sa
from playwright.sync_api import Page, sync_playwright

from scripts.served import command, serving
from study_app.storage.database import Database
from study_app.storage.models import Attempt

_STUDY = """
[design]
order = "shuffle"
rate = "never"
repetitions = {repetitions}
[design.factors]
latency_ms = {latencies}
[game]
practice_seconds = 0
session_seconds = {seconds}
"""
# Notes when the page draws each tick, by listening to the reports that it sends to the servers.
_STOPWATCH = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) {
  const tick = /"shown","tick":(-?\\d+)/.exec(new TextDecoder().decode(data));
  if (tick) (this.drawn ??= []).push([Number(tick[1]), performance.now()]);
  if (tick && this.drawn.length === 1) {
    this.addEventListener("close", () => noteGame(this.url.split("/").pop(), this.drawn));
  }
  send.call(this, data);
};
"""
Drawn = dict[str, list[tuple[int, float]]]  # each tick and its time in ms, by the game's ticket


def walk_study(page: Page, url: str) -> None:
    page.goto(url)
    while (step := page.get_attribute("body", "data-step")) != "done":
        with page.expect_navigation(timeout=0):
            if step == "play":
                page.keyboard.press("Enter")
                continue
            for question in page.locator("fieldset").all():
                question.locator("input").first.check()
            page.locator("[type=submit]").first.click()


def play_in_chromium(url: str) -> Drawn:
    drawn: Drawn = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.expose_function("noteGame", lambda ticket, ticks: drawn.update({ticket: ticks}))
        page.add_init_script(_STOPWATCH)
        walk_study(page, url)
    return drawn


def gaps_on_screen(played: list[Attempt], drawn: Drawn) -> dict[int, float]:
    def first_drawn(attempt: Attempt, tick: int) -> float:
        return next(at for each, at in drawn[attempt.ticket] if each >= tick)

    return {
        this.match_id: first_drawn(this, 0) - first_drawn(last, last.ticks or 0)
        for last, this in pairwise(played)
        if this.match.follows == last.match_id and {last.ticket, this.ticket} <= drawn.keys()
    }


def show(title: str, gaps_ms: dict[int, float], played: list[Attempt]) -> None:
    by_id, groups = {each.match_id: each for each in played}, defaultdict(list)
    for key, gap_ms in gaps_ms.items():
        this = by_id[key]
        for side, attempt in (("before", this), ("after", by_id[this.match.follows or 0])):
            groups[side, attempt.treatment.network.latency_ms].append(gap_ms)
    print(title)
    for (side, latency_ms), gaps in sorted(groups.items()):
        print(
            f"  {side:>6} a game at {latency_ms:>4} ms: mean {statistics.mean(gaps):.0f} ms, "
            f"worst {max(gaps):.0f} ms, of {len(gaps)}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latencies", type=int, nargs="+", default=[0, 200, 400])
    parser.add_argument("--repetitions", type=int, default=55)
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--bots", type=int, help="so many at once, in place of Chromium")
    options = parser.parse_args()
    with serving(_STUDY.format(**vars(options))) as served:
        began, drawn = time.monotonic(), {}
        if options.bots:
            bots = "--participants", options.bots, "--url", served.url
            print(command(served.folder, "rehearse", *bots))
        else:
            drawn = play_in_chromium(served.url)
        minutes = (time.monotonic() - began) / 60
        with Database(served.folder) as database, database.read() as tx:
            attempts = tx.scalars(sa.select(Attempt).order_by(Attempt.id)).all()
    played = [each for each in attempts if each.status == "completed"]
    recorded = {each.match_id: gap for each in played if (gap := each.measurements.get("gap_ms"))}
    print(f"{len(played)} games in {minutes:.1f} minutes, of which {len(recorded)} were chained.")
    print("Other attempts:", dict(Counter(a.end_reason for a in attempts if a not in played)))
    print("Flags:", dict(Counter(flag for each in played for flag in each.flags)))
    print(f"The limit is {1000 + max(options.latencies)} ms.")
    show("Gaps as exported:", recorded, played)
    if drawn:
        show("Gaps by the page's own clock:", gaps_on_screen(played, drawn), played)


if __name__ == "__main__":
    main()
