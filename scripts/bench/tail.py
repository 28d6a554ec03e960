"""Is the tail of the steady delay's error ours, or the machine's? `tail.py [BACKEND [ROUNDS]]`

The probe of `relay.py` takes turns of 5 s on three paths, so that all meet the same load:

- *no delay* goes straight to the echo, and shows what the probe itself adds;
- *control* is a process that only reads, sleeps and writes, and shows how late this machine wakes one;
- *drizzle* is `drizzle delay`.

It fails if Drizzle's error is over 1 ms at the median or 3 ms at p99.
"""

import contextlib
import multiprocessing
import queue
import socket
import sys
import threading
import time

import numpy as np

from scripts.bench.relay import HOST, delayed, echo, errors_ms, prompt

RTT_MS, TURN_S = 100, 5
MEDIAN_TARGET_MS, P99_TARGET_MS = 1, 3


def carry(source: socket.socket, sink: socket.socket) -> None:
    held: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

    def write() -> None:
        while True:
            due, data = held.get()
            time.sleep(max(due - time.perf_counter(), 0))
            sink.sendall(data)

    threading.Thread(target=write, daemon=True).start()
    while data := source.recv(65536):
        held.put((time.perf_counter() + RTT_MS / 2000, data))


def control(door: socket.socket, port: int) -> None:
    client, server = prompt(door.accept()[0]), prompt(socket.create_connection((HOST, port)))
    threading.Thread(target=carry, args=[server, client], daemon=True).start()
    carry(client, server)


def main(backend: str = "relay", rounds: str = "10") -> None:
    with contextlib.ExitStack() as stack:
        direct, behind, door = (
            stack.enter_context(socket.create_server((HOST, 0))) for _ in range(3)
        )
        for each in (direct, behind):
            threading.Thread(target=echo, args=[each], daemon=True).start()
        multiprocessing.get_context("spawn").Process(
            target=control, args=[door, behind.getsockname()[1]], daemon=True
        ).start()

        def dial(to: socket.socket) -> socket.socket:
            return prompt(stack.enter_context(socket.create_connection(to.getsockname(), 30)))

        paths = {
            "no delay": (dial(direct), 0),
            "control": (dial(door), RTT_MS),
            "drizzle": (stack.enter_context(delayed(RTT_MS, backend))[0], RTT_MS),
        }
        for sock, rtt_ms in paths.values():  # until each process has started
            list(errors_ms(sock, rtt_ms, 64, 1))
        errors: dict[str, list[float]] = {name: [] for name in paths}
        for _ in range(int(rounds)):
            for name, (sock, rtt_ms) in paths.items():
                errors[name] += errors_ms(sock, rtt_ms, 64, TURN_S)
    print(f"{'error, ms':10}  median     p95     p99     max  over {P99_TARGET_MS} ms")
    for name, found in errors.items():
        figures = "".join(f"{ms:8.2f}" for ms in np.percentile(found, [50, 95, 99, 100]))
        print(f"{name:10}{figures}  {sum(ms > P99_TARGET_MS for ms in found)} of {len(found)}")
    median, p99 = np.percentile(errors["drizzle"], [50, 99])
    sys.exit(bool(abs(median) > MEDIAN_TARGET_MS or p99 > P99_TARGET_MS))


if __name__ == "__main__":
    main(*sys.argv[1:])
