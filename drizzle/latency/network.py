"""Starts the gateway's process, and opens a delayed path through it for each game."""

from drizzle.errors import DrizzleError
from drizzle.latency.delay import Delay
from drizzle.latency.sockets import LOOPBACK, address
from drizzle.processes import Child

BACKENDS = ("relay",)


class Network:
    def __init__(self, host: str = LOOPBACK, port: int = 0) -> None:
        self.host = host
        self._process = Child("drizzle.latency", {"host": host, "port": port})
        try:
            self.port: int = self._process.answer()["port"]
        except DrizzleError:
            self._process.stop()
            raise

    @property
    def alive(self) -> bool:
        return self._process.alive

    def local_url(self, ticket: str) -> str:
        """Where a client on this machine presents the ticket."""
        host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(self.host, self.host)
        return f"ws://{address(host, self.port)}/play/{ticket}"

    def open(self, ticket: str, server_port: int, delay: Delay) -> None:
        """When this returns the delay is in place, so it holds from the first byte."""
        self._process.send({"open": ticket, "port": server_port, "delay": delay})
        self._process.answer()

    def close(self, ticket: str) -> None:
        self._process.send({"close": ticket})

    def stop(self) -> None:
        self._process.stop()
