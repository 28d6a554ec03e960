"""The gateway's process, with the front on its port. Its parent controls it through a `FrontProcess`."""

import contextlib
from pathlib import Path

from drizzle.front.front import Front
from drizzle.front.messages import OpenFront
from drizzle.front.tickets import Tickets
from drizzle.network.gateway.messages import GatewayRequest
from drizzle.network.gateway.serving import open_gateway, serve
from drizzle.processes import Parent


def main() -> None:
    parent = Parent(grace_s=3)
    with contextlib.ExitStack() as stack:
        opening = parent.receive(OpenFront)
        opened = opening and open_gateway(parent, stack)
        if opening and opened:
            gateway, paths = opened
            stack.callback(Front(gateway, Tickets(Path(opening.tickets))).stop)
            serve(parent, gateway, paths, GatewayRequest, paths.handle)


if __name__ == "__main__":
    main()
