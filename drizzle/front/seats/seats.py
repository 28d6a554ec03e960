"""All the open seats of the front."""

import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import h11

from drizzle.front.messages import EndSeat, OpenSeat, SeatEnded
from drizzle.front.policy import Policy
from drizzle.front.seats.seat import Seat, refuse
from drizzle.front.seats.together import Together
from drizzle.front.seats.traffic import server_name
from drizzle.match.result import Reason
from drizzle.network.transport.relay import Reactor
from drizzle.network.transport.sockets import Endpoint

_GONE = "This game has no server now."


class Seats:
    """The two `take` methods run on the reactor's reading thread. Any thread may call the others."""

    def __init__(self, reactor: Reactor, tell: Callable[[SeatEnded], None]) -> None:
        self._reactor, self._tell = reactor, tell
        self._seats: dict[str, Seat] = {}
        self._gathering: dict[str, Together] = {}  # the matches that lack a seat, by their names
        self._dressers, self._reporter = ThreadPoolExecutor(2), ThreadPoolExecutor(1)

    def open(self, spec: OpenSeat) -> None:
        server = Endpoint.resolve(spec.host, spec.port)
        self.close(spec.ticket)
        report = partial(self._report, spec.ticket)
        name = spec.match or spec.ticket
        together = self._gathering.pop(name, None) or Together(spec.players, server_name(spec))
        together.opened += 1
        if together.opened < spec.players:
            self._gathering[name] = together
            self._reactor.call_later(spec.patience_s, partial(self._miss_seats, name, together))
        seat = Seat(self._reactor, spec, together, server, self._dressers, report)
        self._seats[spec.ticket] = seat
        self._reactor.call(partial(together.join, seat))

    def end(self, request: EndSeat) -> None:
        seat = self._seats.get(request.ticket)
        if seat and request.stopped:
            self._reactor.call(partial(seat.stop, request.stopped, request.detail))
        elif seat:
            self._reactor.call(seat.end_match)

    def close(self, ticket: str) -> None:
        """Drop a seat, and send no news of it."""
        seat = self._seats.pop(ticket, None)
        if seat:
            self._reactor.call(seat.drop)

    def stop(self) -> None:
        for ticket in list(self._seats):
            self.close(ticket)
        self._dressers.shutdown(wait=False)

    def take(
        self, ticket: str, client: socket.socket, request: h11.Request, rest: bytes, policy: Policy
    ) -> None:
        """Lead a request to the seat's server. `rest` is what has been read beyond its head."""
        seat = self._seats.get(ticket)
        if seat:
            seat.take(client, request, rest, policy)
        else:
            refuse(self._reactor, client, 410, _GONE)

    def take_line(self, ticket: str, client: socket.socket, request: h11.Request) -> None:
        seat = self._seats.get(ticket)
        if seat:
            seat.take_line(client, request)
        else:
            refuse(self._reactor, client, 410, _GONE)

    def _miss_seats(self, name: str, together: Together) -> None:
        if self._gathering.get(name) is together:
            self._gathering.pop(name, None)
            together.fail(Reason.NO_CLIENT)

    def _report(self, ticket: str, make_news: Callable[[], SeatEnded]) -> None:
        if self._seats.pop(ticket, None):
            self._reporter.submit(lambda: self._tell(make_news()))
