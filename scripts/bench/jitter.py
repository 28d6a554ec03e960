"""Does jitter keep the mean? `jitter.py [BACKEND [SECONDS]]`

A probe that shares no code with Drizzle sends echoes through `drizzle delay --rtt 200 --jitter 100`,
from 1 and 10 clients, at 10 to 300 messages a second each. It fails if a mean is over 3% off.
"""

import asyncio
import contextlib
import itertools
import socket
import statistics
import struct
import sys
import time

from scripts.bench.relay import HOST, drizzle_delay, prompt

RTT_MS, JITTER_MS, TARGET_PERCENT = 200, 100, 3
STAMP = struct.Struct("d")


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
        sock.setblocking(False)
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
    options = f"--rtt {RTT_MS} --jitter {JITTER_MS} --backend {backend}" + " --udp" * udp
    with prompt(socket.socket(type=kind)) as door:
        door.setblocking(False)
        door.bind((HOST, 0))
        if not udp:
            door.listen()
        serving = asyncio.create_task(serve(door))
        with drizzle_delay(door, options) as (port, _):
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
