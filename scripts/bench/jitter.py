"""Does jitter keep the mean? `jitter.py [BACKEND [SECONDS]]`

A probe that shares no code with Drizzle sends echoes through `drizzle delay --rtt 200 --jitter 100`,
from 1 and 10 clients, at 10 to 300 messages a second each. It fails if a mean is over 3% off.
"""

import asyncio
import contextlib
import itertools
import re
import socket
import statistics
import struct
import subprocess
import sys
import time
from collections.abc import Iterator

RTT_MS, JITTER_MS, TARGET_PERCENT = 200, 100, 3
HOST, STAMP = "127.0.0.1", struct.Struct("d")


@contextlib.contextmanager
def delayed(port: int, backend: str, udp: bool) -> Iterator[int]:
    options = f"--listen 0 --to {port} --rtt {RTT_MS} --jitter {JITTER_MS} --backend {backend}"
    command = [sys.executable, "-m", "drizzle", "delay", *options.split(), *["--udp"] * udp]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            yield int(re.findall(r":(\d+)", process.stdout.readline())[0])
        finally:
            process.terminate()


def prompt(sock: socket.socket) -> socket.socket:
    sock.setblocking(False)
    if sock.type == socket.SOCK_STREAM:
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return sock


async def serve(door: socket.socket) -> None:
    loop, echoing = asyncio.get_running_loop(), []

    async def echo(sock: socket.socket) -> None:
        with sock, contextlib.suppress(OSError):
            while data := await loop.sock_recv(sock, 4096):
                await loop.sock_sendall(sock, data)

    while door.type == socket.SOCK_DGRAM:
        await loop.sock_sendto(door, *await loop.sock_recvfrom(door, 64))
    while True:
        echoing.append(loop.create_task(echo(prompt((await loop.sock_accept(door))[0]))))


async def client(port: int, kind: int, rate: int, seconds: int, phase: float) -> list[float]:
    """Round trips in ms. The messages go out on a clock, without waiting for their echoes."""
    loop, data = asyncio.get_running_loop(), b""
    round_trips: list[float] = []

    async def send() -> None:
        start = time.perf_counter()
        for number in range(rate * seconds):
            await asyncio.sleep(start + (number + phase) / rate - time.perf_counter())
            await loop.sock_sendall(sock, STAMP.pack(time.perf_counter()))

    with prompt(socket.socket(type=kind)) as sock, contextlib.suppress(TimeoutError):
        await loop.sock_connect(sock, (HOST, port))
        async with asyncio.timeout(seconds + 3), asyncio.TaskGroup() as group:
            group.create_task(send())
            while len(round_trips) < rate * seconds:
                data += await loop.sock_recv(sock, 4096)
                while len(data) >= STAMP.size:
                    round_trips.append(1000 * (time.perf_counter() - STAMP.unpack_from(data)[0]))
                    data = data[STAMP.size :]
    return round_trips


async def measure(backend: str, udp: bool, seconds: int) -> list[bool]:
    kind, met = socket.SOCK_DGRAM if udp else socket.SOCK_STREAM, []
    with prompt(socket.socket(type=kind)) as door:
        door.bind((HOST, 0))
        if not udp:
            door.listen()
        serving = asyncio.create_task(serve(door))
        with delayed(door.getsockname()[1], backend, udp) as port:
            for count, rate in itertools.product((1, 10), (10, 30, 100, 300)):
                clients = (client(port, kind, rate, seconds, n / count) for n in range(count))
                got = list(itertools.chain(*await asyncio.gather(*clients)))
                mean, sent = statistics.fmean(got), count * rate * seconds
                off_percent = 100 * (mean / RTT_MS - 1)
                met.append(abs(off_percent) <= TARGET_PERCENT and len(got) == sent)
                print(
                    f"{'UDP' if udp else 'TCP'}, {count:2} x {rate:3} a second: mean {mean:.1f} ms "
                    f"({off_percent:+.1f}%), sd {statistics.stdev(got):.1f} ms, "
                    f"{len(got)} of {sent} echoes, {'met' if met[-1] else 'MISSED'}"
                )
        serving.cancel()
        await asyncio.wait([serving])
    return met


def main(backend: str = "relay", seconds: str = "8") -> None:
    met = [all(asyncio.run(measure(backend, udp, int(seconds)))) for udp in (True, False)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main(*sys.argv[1:])
