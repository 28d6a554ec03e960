"""What the gateway's process is asked, and what it replies. `GatewayProcess` explains each."""

from drizzle.network.impairments.delay import Delay
from drizzle.network.impairments.path import Counts
from drizzle.network.measuring.carried import Carried
from drizzle.processes import Message, Request


class StartGateway(Request, frozen=True):
    """The first request. The reply is a `GatewayStarted`."""

    host: str
    port: int


class GatewayStarted(Message, frozen=True):
    port: int


class OpenRoute(Request, frozen=True):
    ticket: str
    host: str  # of the game's server
    port: int
    delay: Delay
    backend: str


class OpenProxies(Request, frozen=True):
    """The reply is a `ProxiesOpened`."""

    ticket: str
    ports: list[int]
    udp: bool
    delay: Delay
    backend: str


class ProxiesOpened(Message, frozen=True):
    doors: list[int]  # for each port of the request, the port that leads to it through the delay


class StartPath(Request, frozen=True):
    ticket: str
    at: float  # as `time.time` gives it


class GetCounts(Request, frozen=True):
    """The reply is a `PathCounts`."""

    ticket: str


class PathCounts(Message, frozen=True):
    counts: Counts


class GetPathState(Request, frozen=True):
    """The reply is a `PathState`."""

    ticket: str


class PathState(Message, frozen=True):
    had_traffic: bool = False  # whether the server behind the first proxy has answered a client
    fault: str | None = None  # why the path has lost its delay, if it has
    carried: Carried = Carried()  # through the first proxy


class ClosePath(Request, frozen=True):
    ticket: str


class ClearRules(Request, frozen=True):
    backend: str


GatewayRequest = (
    OpenRoute | OpenProxies | StartPath | GetCounts | GetPathState | ClosePath | ClearRules
)
