"""What the runner of an external game is told, and what it says to its parent.

The runner has two requests of its own, because only its parent can reach the gateway.
"""

from drizzle.hosting.external.spec import ExternalSpec
from drizzle.hosting.server.messages import Connected, Ended, Starting
from drizzle.processes import Message, Request


class RunExternalGame(Message, frozen=True):
    """The first message to a runner."""

    spec: ExternalSpec


class DelayPorts(Request, frozen=True):
    """Asks for a delayed way to each of these ports. The reply is a `DelayedPorts`."""

    ports: list[int]  # of the game's server, and then of the probe


class DelayedPorts(Message, frozen=True):
    doors: list[int]  # for each port of the request, the port that leads to it through the delay


class GetTraffic(Request, frozen=True):
    """Asks whether the game has used its delayed port. The reply is a `PathState`."""


RunnerNews = DelayPorts | GetTraffic | Starting | Connected | Ended
