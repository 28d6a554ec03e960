"""The gateway's process, with the front on its port. Its parent controls it through a `FrontProcess`."""

import contextlib
from functools import partial
from pathlib import Path

from drizzle.front.front import Front
from drizzle.front.messages import EndSeat, OpenFront, OpenSeat
from drizzle.front.seats import Seats
from drizzle.front.tickets import Tickets
from drizzle.network.gateway.messages import ClosePath, GatewayRequest
from drizzle.network.gateway.paths import Paths
from drizzle.network.gateway.serving import open_gateway, serve
from drizzle.processes import Done, Message, Parent

_Request = GatewayRequest | OpenSeat | EndSeat


def main() -> None:
    parent = Parent(grace_s=3)
    with contextlib.ExitStack() as stack:
        opening = parent.receive(OpenFront)
        opened = opening and open_gateway(parent, stack)
        if opening and opened:
            gateway, paths = opened
            seats = Seats(gateway.reactor, parent.send)
            stack.callback(seats.stop)
            stack.callback(Front(gateway, Tickets(Path(opening.tickets)), seats).stop)
            serve(parent, gateway, paths, _Request, partial(_handle, paths, seats))


def _handle(paths: Paths, seats: Seats, request: _Request) -> Message:
    match request:
        case OpenSeat():
            seats.open(request)
        case EndSeat():
            seats.end(request)
        case ClosePath(ticket):
            seats.close(ticket)
            return paths.handle(request)
        case _:
            return paths.handle(request)
    return Done()


if __name__ == "__main__":
    main()
