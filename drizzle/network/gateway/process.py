"""Starts the gateway's process, and opens a delayed path through it for each game."""

import contextlib
from collections.abc import Callable

from drizzle.errors import DrizzleError
from drizzle.network.gateway.messages import (
    ClearRules,
    ClosePath,
    GatewayStarted,
    GetCounts,
    GetPathState,
    OpenProxies,
    OpenRoute,
    PathCounts,
    PathState,
    ProxiesOpened,
    StartGateway,
    StartPath,
)
from drizzle.network.impairments.delay import Delay
from drizzle.network.impairments.path import Counts
from drizzle.network.transport.sockets import LOOPBACK, address
from drizzle.processes import Child, Done


class GatewayProcess:
    def __init__(
        self, host: str = LOOPBACK, port: int = 0, on_stop: Callable[[], None] = lambda: None
    ) -> None:
        self.host = host
        self._process = self._start_child()
        self._process.on_news = on_stop
        try:
            self.port = self._process.ask(StartGateway(host, port), GatewayStarted).port
        except DrizzleError:
            self._process.stop()
            raise

    def _start_child(self) -> Child:
        return Child("drizzle.network.gateway")

    @property
    def alive(self) -> bool:
        return self._process.alive

    def local_url(self, ticket: str) -> str:
        """Where a client on this machine presents the ticket."""
        host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(self.host, self.host)
        return f"ws://{address(host, self.port)}/play/{ticket}"

    def open(
        self,
        ticket: str,
        server_port: int,
        delay: Delay,
        backend: str = "relay",
        host: str = LOOPBACK,
    ) -> None:
        """Let one client with this ticket reach the server.

        The delay is in place when this returns, so it applies from the first byte.
        """
        self._process.ask(OpenRoute(ticket, host, server_port, delay, backend), Done)

    def proxy(
        self, ticket: str, ports: list[int], udp: bool, delay: Delay, backend: str
    ) -> list[int]:
        """Open a delayed loopback port that leads to each of `ports`, and return the new ports.

        This is for external programs, which cannot present a ticket.
        """
        request = OpenProxies(ticket, ports, udp, delay, backend)
        return self._process.ask(request, ProxiesOpened).doors

    def start(self, ticket: str, at: float) -> None:
        """Say when, by `time.time`, the ticket's path begins, if its delay waits for that."""
        self._process.ask(StartPath(ticket, at), Done)

    def counts(self, ticket: str) -> Counts:
        """What has become of the game's traffic since then. A dead gateway has counted nothing."""
        try:
            return self._process.ask(GetCounts(ticket), PathCounts).counts
        except DrizzleError:
            return Counts()

    def state(self, ticket: str) -> PathState:
        """A dead gateway knows of no traffic and no fault."""
        try:
            return self._process.ask(GetPathState(ticket), PathState)
        except DrizzleError:
            return PathState()

    def close(self, ticket: str) -> None:
        """Cut the ticket's connections and remove its delay. A dead gateway is no error."""
        with contextlib.suppress(DrizzleError):
            self._process.ask(ClosePath(ticket), Done)

    def clear(self, backend: str) -> None:
        """Remove the rules that a crashed process left. Without the privileges, do nothing."""
        with contextlib.suppress(DrizzleError):
            self._process.ask(ClearRules(backend), Done)

    def stop(self) -> None:
        self._process.stop(grace_s=4)
