"""`relay`: our own process holds the bytes as it carries them. This needs no privileges."""

import time

from drizzle.network.backends.backend import Backend
from drizzle.network.impairments.delay import Delay
from drizzle.network.impairments.path import Counts, ImpairedPath


class Relay(Backend):
    """It does nothing to the port, and leaves the whole delay to `drizzle.network.transport`."""

    delays_packets = False

    def __init__(self) -> None:
        self._paths: dict[int, ImpairedPath] = {}

    def apply(self, port: int, delay: Delay, *, udp: bool = False) -> ImpairedPath:
        path = self._paths[port] = ImpairedPath(delay)
        return path

    def start(self, port: int, at: float) -> None:
        self._paths[port].start(at)

    def counts(self, port: int) -> Counts:
        return self._paths[port].counts(time.perf_counter())

    def remove(self, port: int) -> None:
        self._paths.pop(port, None)

    def fault(self, port: int) -> str | None:
        return None

    def close(self) -> None:
        self._paths.clear()
