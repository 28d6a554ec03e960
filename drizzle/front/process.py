"""Starts the gateway's process with the front in it."""

from collections.abc import Callable

from drizzle.front.messages import OpenFront
from drizzle.front.tickets import Tickets
from drizzle.network.gateway.process import GatewayProcess
from drizzle.network.transport.sockets import LOOPBACK
from drizzle.processes import Child


class FrontProcess(GatewayProcess):
    def __init__(
        self,
        tickets: Tickets,
        host: str = LOOPBACK,
        port: int = 0,
        on_news: Callable[[], None] = lambda: None,
    ) -> None:
        """`on_news` is called on another thread, when the process has news or has stopped."""
        self.tickets = tickets
        super().__init__(host, port, on_news)

    def _start_child(self) -> Child:
        child = Child("drizzle.front")
        child.send(OpenFront(str(self.tickets.folder)))
        return child
