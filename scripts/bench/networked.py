"""Measures web games that have a server.

`play` serves a study to a real Chromium. It prints the round trip as the game itself times it, less
the condition's, and the time from one match's end to the next. `flood` times one seat's round trip
while another seat's server floods it, or never reads.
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
from drizzle.front import Admission, FrontProcess, OpenSeat, Tickets
from drizzle.match import percentile
from drizzle.network.impairments.delay import Delay
from drizzle.network.transport.sockets import LOOPBACK, for_games
from scripts.bench.gaps import walk_study
from scripts.served import PARTS, free_port, serving, wait_for_port
from study_app.storage.database import Database
from study_app.storage.models import Attempt

_GAME = Path(__file__).with_name("stopwatch_game")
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["play", "flood"])
    parser.add_argument("--latencies", type=int, nargs="+", default=[0, 50, 200])
    parser.add_argument("--repetitions", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    {"play": play, "flood": flood}[options.what](options)


if __name__ == "__main__":
    main()
