"""The delayed path of each game, inside the gateway's process.

A path is known by its game's ticket. For a Drizzle game it is a route through the gateway's one
port. An external game cannot present a ticket, so its path is a set of proxies on their own ports.
"""

import contextlib
import time
from typing import assert_never

from drizzle.errors import DrizzleError
from drizzle.network.backends.backend import Backend
from drizzle.network.backends.registry import open_backend, require_able, resolve_backend
from drizzle.network.gateway.gateway import Gateway
from drizzle.network.gateway.messages import (
    ClearRules,
    ClosePath,
    GatewayRequest,
    GetCounts,
    GetPathState,
    OpenProxies,
    OpenRoute,
    PathCounts,
    PathState,
    ProxiesOpened,
    StartPath,
)
from drizzle.network.gateway.proxy import Proxy
from drizzle.network.impairments.delay import Delay
from drizzle.network.impairments.path import Counts, ImpairedPath
from drizzle.network.transport.sockets import LOOPBACK, Endpoint, listen
from drizzle.processes import Done, Message


class Paths:
    def __init__(self, gateway: Gateway, stack: contextlib.ExitStack) -> None:
        """Each back end is opened when it is first needed, and closes when `stack` does."""
        self._gateway, self._stack = gateway, stack
        self._backends: dict[str, Backend] = {}
        self._delayed_ports: dict[str, tuple[Backend, int]] = {}
        self._proxies: dict[str, list[Proxy]] = {}
        self._faults: dict[str, str] = {}

    @property
    def any_open(self) -> bool:
        return bool(self._delayed_ports or self._proxies)

    def handle(self, request: GatewayRequest) -> Message:
        """Carry out the request, and return its reply."""
        match request:
            case OpenRoute():
                require_able(request.backend, request.delay)
                self._route(request)
            case OpenProxies():
                require_able(request.backend, request.delay, udp=request.udp)
                servers = map(Endpoint.local, request.ports)
                return ProxiesOpened([self._proxy(request, each, request.udp) for each in servers])
            case StartPath(ticket, at):
                self._start(ticket, time.perf_counter() + at - time.time())
            case GetCounts(ticket):
                return PathCounts(self._counts(ticket))
            case GetPathState(ticket):
                proxies = self._proxies.get(ticket)
                fault = self._faults.get(ticket)
                if not proxies:
                    return PathState(fault=fault)
                return PathState(proxies[0].answered, fault, proxies[0].carried())
            case ClosePath(ticket):
                self._faults.pop(ticket, None)
                self._close(ticket)
            case ClearRules(backend):
                open_backend(backend).close()
            case _:
                assert_never(request)
        return Done()

    def read_meters(self) -> None:
        for proxies in self._proxies.values():
            proxies[0].carried()

    def cut_faulty(self) -> None:
        """Close each path that has lost its delay, and remember why."""
        faults = [
            (ticket, backend.fault(port)) for ticket, (backend, port) in self._delayed_ports.items()
        ]
        faults += [
            (ticket, each.fault()) for ticket, proxies in self._proxies.items() for each in proxies
        ]
        for ticket, fault in faults:
            if fault:
                self._faults[ticket] = fault
                with contextlib.suppress(DrizzleError):
                    self._close(ticket)

    def _start(self, ticket: str, at: float) -> None:
        for proxy in self._proxies.get(ticket, ()):
            proxy.start(at)
        if delayed := self._delayed_ports.get(ticket):
            delayed[0].start(delayed[1], at)

    def _counts(self, ticket: str) -> Counts:
        if proxies := self._proxies.get(ticket):
            return proxies[0].counts()
        delayed = self._delayed_ports.get(ticket)
        return delayed[0].counts(delayed[1]) if delayed else Counts()

    def _route(self, request: OpenRoute) -> None:
        server = Endpoint.resolve(request.host, request.port)
        backend = self._backend(request.backend)
        if request.host != LOOPBACK and backend.delays_packets:
            # Packets can be delayed on loopback only. So the route to a server on another machine
            # goes through a proxy on this one, and the proxy adds the delay.
            door = self._proxy(request, server, udp=False)
            self._gateway.open(request.ticket, Endpoint.local(door), ImpairedPath(Delay()))
            return
        hold = backend.apply(request.port, request.delay)
        self._delayed_ports[request.ticket] = backend, request.port
        self._gateway.open(request.ticket, server, hold)

    def _proxy(self, request: OpenRoute | OpenProxies, server: Endpoint, udp: bool) -> int:
        """Open a delayed proxy to the server, and return the port that it listens on."""
        backend = self._backend(request.backend)
        door = listen(LOOPBACK, 0, udp=udp)
        proxy = Proxy(self._gateway.reactor, backend, door, server, request.delay)
        self._proxies.setdefault(request.ticket, []).append(proxy)
        return int(door.getsockname()[1])

    def _backend(self, name: str) -> Backend:
        name = resolve_backend(name)
        if name not in self._backends:
            self._backends[name] = open_backend(name)
            self._stack.callback(self._backends[name].close)
        return self._backends[name]

    def _close(self, ticket: str) -> None:
        self._gateway.close(ticket)
        for proxy in self._proxies.pop(ticket, ()):
            proxy.close()
        if delayed := self._delayed_ports.pop(ticket, None):
            backend, port = delayed
            backend.remove(port)
