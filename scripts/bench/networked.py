"""Measures web games that have a server.

`play` serves a study to a real Chromium. It prints the round trip as the game itself times it, less
the condition's, and the time from one match's end to the next. `flood` times one seat's round trip
while another seat's server floods it, or never reads. `seats` has two browsers play one match after
another, at the first and the last of the latencies, and prints how far apart their clocks started.
"""

import argparse
import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import psutil
import sqlalchemy as sa
from playwright.sync_api import sync_playwright
from websockets.frames import Frame, Opcode

from drizzle.browser_games.log import PLAY_LOG_FILE, LoggedEvent, PlayLog
from drizzle.browser_games.spec import Served
from drizzle.commands.play_in_browser import WebOptions, web_game
from drizzle.front import Admission, FrontProcess, OpenSeat, Tickets
from drizzle.local import LocalImpairments
from drizzle.match import Result, percentile
from drizzle.network.impairments.delay import Delay
from drizzle.network.transport.sockets import LOOPBACK, for_games
from drizzle.tryout.headless import Key, find_browser, headless
from drizzle.tryout.site import PlaySite
from drizzle.tryout.stage import open_stage
from scripts.bench.gaps import walk_study
from scripts.served import PARTS, free_port, serving, wait_for_port
from study_app.storage.database import Database
from study_app.storage.models import Attempt

_GAME = Path(__file__).with_name("stopwatch_game")
_GAME_FOR_TWO = Path(__file__).parents[2] / "tests/support/two_players/index.html"
_ENTER = Key("Enter", "Enter", 13, "\ue006")
_STUDY = """
[design]
order = "shuffle"
rate = "never"
repetitions = {repetitions}
[design.factors]
latency_ms = {latencies}
[game]
name = "stopwatch_game/index.html"
server = ["python", "server.py"]
practice_seconds = 0
session_seconds = {seconds}
"""
_NEIGHBOUR_MS = 20


def _spread(values: Sequence[float]) -> str:
    return "".join(f"{percentile(values, rank) or 0:9.1f}" for rank in (50, 95, 100))


def _time_of(event: LoggedEvent) -> float:
    return float(event.fields["now"] or 0)


def _moments(log: PlayLog) -> dict[str, float]:
    """By the time of day, in milliseconds."""
    last = log.events[-1]
    moments = {each.name: _time_of(each) for each in log.events}
    return moments | {"start of the clock": _time_of(last) - last.at_ms}


def play(options: argparse.Namespace) -> None:
    with serving(_STUDY.format(**vars(options)), files=[_GAME]) as served:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            walk_study(browser.new_page(), served.url)
        with Database(served.folder) as database, database.read() as tx:
            attempts = tx.scalars(sa.select(Attempt).order_by(Attempt.id)).all()
        played = [each for each in attempts if each.status == "completed"]
        files = sorted(served.folder.attempts.rglob(PLAY_LOG_FILE), key=os.path.getmtime)
        logs = [PlayLog.from_bytes(each.read_bytes()) for each in files]
    print(f"{len(played)} games.", dict(Counter(each.end_reason for each in attempts)))
    if len(played) < len(attempts):
        sys.exit("Some did not count, so there are no figures.")
    errors_ms = defaultdict(list)
    for attempt, log in zip(played, logs, strict=True):
        latency_ms = attempt.treatment.network.latency_ms
        errors_ms["its row", latency_ms].append(attempt.measurements["rtt_p50_ms"] - latency_ms)
        for event in log.events:
            took_ms = float(event.fields.get("ms") or 0)
            if took_ms and event.at_ms > took_ms:  # It set out in play.
                errors_ms[event.name, latency_ms].append(took_ms - latency_ms)
    print("Over the condition's round trip, in ms:      p50      p95      max")
    for (name, latency_ms), errors in sorted(errors_ms.items()):
        print(f"{name:>12} at {latency_ms:4g} ms, of {len(errors):<12}{_spread(errors)}")
    print("From a match's end to the next one's")
    for name in ("first frame", "start of the clock"):
        gaps_ms = [this[name] - last["end"] for last, this in pairwise(map(_moments, logs))]
        print(f"{name:>20}, of {len(gaps_ms):<15}{_spread(gaps_ms)}")


@contextlib.contextmanager
def _socket_to(front: FrontProcess, path: str, datagrams: bool) -> Iterator[socket.socket]:
    """A WebSocket to a new server. Its clock never starts, so a flood is slowed but not ended."""
    port, ticket = free_port(), path.strip("/")
    environment = {**os.environ, "PORT": str(port)}
    command = [sys.executable, str(_GAME / "server.py")]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for_port(port, server)
            served = Served(
                store=str(front.tickets.folder), version="0", page=None, has_server=True
            )
            front.tickets.admit(ticket, Admission(served=served, parent="", origin=""))
            seat = OpenSeat(
                ticket=ticket,
                host=LOOPBACK,
                port=port,
                delay=Delay(_NEIGHBOUR_MS),
                datagrams=datagrams,
                tolerance_ms=0,
                longest_ms=0,
                checking_s=0,
                patience_s=3600,
            )
            front.open_seat(seat)
            with for_games(socket.create_connection((LOOPBACK, front.port))) as sock:
                sock.sendall(
                    f"GET {path} HTTP/1.1\r\nHost: game\r\nConnection: Upgrade\r\n"
                    f"Upgrade: websocket\r\nCookie: {front.tickets.cookie_name}={ticket}\r\n"
                    f"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
                )
                assert sock.recv(2**16).startswith(b"HTTP/1.1 101")
                yield sock
        finally:
            front.close(ticket)
            server.kill()


def _strain(sock: socket.socket, sends: bool) -> None:
    message = Frame(Opcode.BINARY, bytes(2**16)).serialize(mask=True)
    with contextlib.suppress(OSError):
        while sends:
            sock.sendall(message)
        while sock.recv(2**20):
            pass


def _time_echoes(sock: socket.socket, seconds: float) -> list[float]:
    message = Frame(Opcode.BINARY, b"!").serialize(mask=True)
    errors_ms, until = [], time.perf_counter() + seconds
    while time.perf_counter() < until:
        sent = time.perf_counter()
        sock.sendall(message)
        sock.recv(64)
        errors_ms.append((time.perf_counter() - sent) * 1000 - _NEIGHBOUR_MS)
    return errors_ms


def flood(options: argparse.Namespace) -> None:
    print(
        f"Over a round trip of {_NEIGHBOUR_MS} ms, beside:      p50      p95      max  cpu_%  memory_mb"
    )
    cases = [(None, False), ("tiny", False), ("tiny", True), ("large", False), ("deaf", False)]
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        front = FrontProcess(Tickets(Path(folder)))
        stack.callback(front.stop)
        [process] = [
            each for each in psutil.Process().children() if PARTS["gateway"] in each.cmdline()
        ]
        neighbour = stack.enter_context(_socket_to(front, "/echo", False))
        for name, datagrams in cases:
            with contextlib.ExitStack() as case:
                if name:
                    sock = case.enter_context(_socket_to(front, f"/{name}", datagrams))
                    threading.Thread(
                        target=_strain, args=[sock, name == "deaf"], daemon=True
                    ).start()
                process.cpu_percent()
                errors_ms = _time_echoes(neighbour, options.seconds)
                label = f"{name or 'nothing'}{', as datagrams' * datagrams}"
                used = f"{process.cpu_percent():7.0f}{process.memory_info().rss / 2**20:11.0f}"
                print(f"{label:>35}{_spread(errors_ms)}{used}", flush=True)


def seats(options: argparse.Namespace) -> None:
    first_ms, last_ms = options.latencies[0], options.latencies[-1]
    command = "python server.py {players} {results}"
    web = WebOptions(seconds=options.seconds, server=command, players=2, other_latency=last_ms)
    game = web_game(str(_GAME_FOR_TWO), web, LocalImpairments(), Delay(first_ms))
    results: dict[int, list[Result]] = {1: [], 2: []}
    with contextlib.ExitStack() as stack:
        stage = stack.enter_context(open_stage())
        site = PlaySite(stage, lambda: game, lambda seat, _, end: results[seat].append(end), 2)
        url = stack.enter_context(site.serving())
        browsers = [stack.enter_context(headless(find_browser(each))) for each in options.browsers]
        for seat, browser in enumerate(browsers, 1):
            browser.open(f"{url}?seat={seat}")
        while min(map(len, results.values())) < options.repetitions:
            for browser in browsers:  # Between two matches, this starts the next.
                browser.key(_ENTER, is_down=True)
                browser.key(_ENTER, is_down=False)
            time.sleep(0.5)
    pairs = list(zip(results[1], results[2], strict=False))
    print(f"{len(pairs)} matches.", dict(Counter(each.reason for pair in pairs for each in pair)))
    if any(each.status != "completed" for pair in pairs for each in pair):
        sys.exit("Some did not count, so there are no figures.")
    starts = [[float(each.metrics["started_at"] or 0) for each in pair] for pair in pairs]
    print(f"At {first_ms} and {last_ms} ms, in ms:".ljust(35) + "      p50      p95      max")
    print(f"{'the clocks started apart by':>35}{_spread([abs(b - a) for a, b in starts])}")
    early = sum(bool(one.metrics["playing_at_first_exit"]) for one, _ in pairs)
    print(f"In {early}, the server saw a seat leave while the other still played.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["play", "flood", "seats"])
    parser.add_argument("--latencies", type=int, nargs="+", default=[0, 50, 200])
    parser.add_argument("--repetitions", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--browsers", nargs=2, default=["chromium", "chromium"], help="of seats")
    options = parser.parse_args()
    {"play": play, "flood": flood, "seats": seats}[options.what](options)


if __name__ == "__main__":
    main()
