"""Starts the gateway's process with the front in it."""

import contextlib
from collections.abc import Callable

from drizzle.errors import DrizzleError
from drizzle.front.messages import EndSeat, OpenFront, OpenSeat, SeatEnded
from drizzle.front.tickets import Tickets
from drizzle.network.gateway.process import GatewayProcess
from drizzle.network.transport.sockets import LOOPBACK
from drizzle.processes import Child, Done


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

    def open_seat(self, request: OpenSeat) -> None:
        """`close` drops the seat, with no news of it."""
        self._process.ask(request, Done)

    def end_seat(self, request: EndSeat) -> None:
        """A dead front is no error."""
        with contextlib.suppress(DrizzleError):
            self._process.ask(request, Done)

    def news(self) -> SeatEnded | None:
        """The next that has come, of any seat. This does not wait."""
        return self._process.receive(SeatEnded, timeout_s=0)

    def _start_child(self) -> Child:
        child = Child("drizzle.front")
        child.send(OpenFront(str(self.tickets.folder)))
        return child
