"""Measures `drizzle delay` with a probe that shares no code with it: `relay.py [BACKEND]`.

First 30 small messages a second at three delays, then 8 Mb/s each way for 60 s, then Ctrl+C.
"""

import contextlib
import re
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Iterator

import numpy as np
import psutil

HOST = "127.0.0.1"


def prompt(sock: socket.socket) -> socket.socket:
    if sock.type == socket.SOCK_STREAM:
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return sock


def echo(door: socket.socket) -> None:
    with contextlib.suppress(OSError), prompt(door.accept()[0]) as sock:
        while data := sock.recv(65536):
            sock.sendall(data)


@contextlib.contextmanager
def drizzle_delay(door: socket.socket, options: str) -> Iterator[tuple[int, psutil.Process]]:
    """Runs the command in front of `door`. Gives the port that it listens on, and its process."""
    ends = f"--listen 0 --to {door.getsockname()[1]}"
    command = [sys.executable, "-m", "drizzle", "delay", *ends.split(), *options.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            port = int(re.findall(r":(\d+)", process.stdout.readline())[0])
            yield port, psutil.Process(process.pid)
        finally:
            began = time.perf_counter()
            process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
            process.wait()
            print(f"  stopped in {time.perf_counter() - began:.2f} s")


@contextlib.contextmanager
def delayed(rtt_ms: int, backend: str) -> Iterator[tuple[socket.socket, psutil.Process]]:
    with socket.create_server((HOST, 0)) as door, socket.socket() as sock:
        threading.Thread(target=echo, args=[door], daemon=True).start()
        with drizzle_delay(door, f"--rtt {rtt_ms} --backend {backend}") as (port, process):
            prompt(sock).settimeout(30)
            sock.connect((HOST, port))
            yield sock, process


def errors_ms(sock: socket.socket, rtt_ms: int, size: int, seconds: int) -> Iterator[float]:
    def send() -> None:
        start = time.perf_counter()
        for number in range(30 * seconds):
            time.sleep(max(start + number / 30 - time.perf_counter(), 0))
            sock.sendall(struct.pack("d", time.perf_counter()).ljust(size))

    threading.Thread(target=send, daemon=True).start()
    with sock.makefile("rb") as echoes:
        for _ in range(30 * seconds):
            [sent] = struct.unpack_from("d", echoes.read(size))
            yield (time.perf_counter() - sent) * 1000 - rtt_ms


def main(backend: str = "relay") -> None:
    for rtt_ms in (0, 100, 800):
        with delayed(rtt_ms, backend) as (sock, _):
            median, p99 = np.percentile(list(errors_ms(sock, rtt_ms, 64, 15)), [50, 99])
            print(f"{rtt_ms} ms: error {median:.2f} ms at the median, {p99:.2f} ms at p99")
    with delayed(100, backend) as (sock, process):
        errors = errors_ms(sock, 100, 8_000_000 // 8 // 30, 60)
        for part in range(1, 7):
            median = np.median([next(errors) for _ in range(300)])
            memory_mb = process.memory_info().rss / 1e6
            print(f"8 Mb/s, to {10 * part} s: error {median:.2f} ms, memory {memory_mb:.1f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
