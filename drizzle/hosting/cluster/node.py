"""The study's end of one node.

Invariants:
- Each node has its own thread that talks to Ray, so a slow or lost node holds up nothing else.
- A node that is silent for `_SILENCE_S` is lost. That ends its own servers, and no others.
"""

import contextlib
import socket
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from drizzle.errors import DrizzleError
from drizzle.hosting.cluster.host import Agent, software
from drizzle.hosting.cluster.shipping import Shipper
from drizzle.hosting.programs.spec import ProgramSpec
from drizzle.hosting.server.handle import Server, Servers
from drizzle.hosting.server.messages import Exited, HostCommand, HostNews, NodeLost
from drizzle.hosting.server.spec import ServerSpec
from drizzle.warden.messages import Bridge

_JOIN_S, _SILENCE_S = 45, 5
_BUSY_S, _IDLE_S = 0.04, 1  # between exchanges
LEAVE_S = 5  # how long closing waits for a thread that is in a call to Ray


def require_same_software(found: str) -> None:
    if found != software():
        raise DrizzleError(f"A node has Drizzle Study {found}, and this machine has {software()}.")


def last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2] or type(error).__name__


def _bridge_to(node: str) -> Bridge:
    """Connecting a UDP socket sends nothing, but shows which of our addresses the node would see."""
    with socket.socket(
        socket.AF_INET6 if ":" in node else socket.AF_INET, socket.SOCK_DGRAM
    ) as sock:
        sock.connect((node, 1))
        return Bridge(node, peer=sock.getsockname()[0])


class Node:
    def __init__(self, node_id: str, address: str, cores: int, wake: Callable[[], None]) -> None:
        self.address, self._cores, self.places = address, cores, 0
        self.ready = False
        self.problem: str | None = None  # Once this is set, the launcher drops this object.
        self.servers = Servers(self._send, wake)
        self._commands: deque[HostCommand] = deque()
        self._shipper = Shipper()
        self._wake, self._lock = threading.Event(), threading.Lock()
        self._thread = threading.Thread(target=self._run, args=[node_id], daemon=True)
        self._thread.start()

    def start_server(self, spec: ServerSpec, log: Path) -> Server:
        with self._lock:
            if self.problem:
                raise DrizzleError(self.problem)
            return self.servers.start(spec, log, self.address)

    def start_program(self, spec: ProgramSpec, log: Path) -> Server:
        with self._lock:
            if self.problem:
                raise DrizzleError(self.problem)
            return self.servers.start_program(spec, log, _bridge_to(self.address))

    def _send(self, command: HostCommand) -> None:
        """Queue a command for the next exchange with the node's agent."""
        self._commands.append(command)
        self._wake.set()

    def close(self) -> None:
        self._lose("The study has stopped.")
        self._wake.set()
        self._thread.join(LEAVE_S)

    def _run(self, node_id: str) -> None:
        here = NodeAffinitySchedulingStrategy(node_id, soft=False)
        try:
            # Ray ends the actor when this, the only reference to it, goes out of scope.
            agent: Any = ray.remote(Agent).options(num_cpus=0, scheduling_strategy=here).remote()
            require_same_software(self._answer(agent.software.remote(), _JOIN_S))
            a_core = self._answer(agent.places_a_core.remote(), _JOIN_S)
            self.places = max(round(a_core * self._cores), 1)
            self.ready = True
            while not self.problem:
                self._exchange(agent)
        except Exception as error:  # Whatever it is, the node's games must not hang.
            verb = "was lost" if self.ready else "cannot run games"
            self._lose(f"The node {self.address} {verb}: {last_line(error)}")

    def _exchange(self, agent: Any) -> None:
        if not self._shipper.waiting:
            self._wake.wait(_BUSY_S if self.servers.by_key else _IDLE_S)
        self._wake.clear()
        queued = [self._commands.popleft() for _ in range(len(self._commands))]
        parcel, commands = self._shipper.pack(queued)
        asked = agent.exchange.remote(msgspec.json.encode(commands), msgspec.msgpack.encode(parcel))
        answer = self._answer(asked, _SILENCE_S)
        with self._lock:
            for each in msgspec.json.decode(answer, type=list[HostNews]):
                self.servers.receive(each)

    def _answer(self, reference: Any, timeout_s: float) -> Any:
        """The result of a call to Ray. We wait in short turns, so that `close` can cut in."""
        deadline = time.monotonic() + timeout_s
        while not self.problem and time.monotonic() < deadline:
            with contextlib.suppress(ray.exceptions.GetTimeoutError):
                return ray.get(reference, timeout=0.1)
        raise DrizzleError(f"it was silent for {timeout_s} s.")

    def _lose(self, problem: str) -> None:
        with self._lock:
            self.ready, self.problem = False, self.problem or problem
            for key in list(self.servers.by_key):
                for news in (NodeLost(problem), Exited(f"{problem}\n".encode())):
                    self.servers.receive(HostNews(key, news))
