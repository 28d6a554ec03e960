"""The gateway's process. Its parent controls it through a `GatewayProcess`."""

import contextlib

from drizzle.network.gateway.messages import GatewayRequest
from drizzle.network.gateway.serving import open_gateway, serve
from drizzle.processes import Parent


def main() -> None:
    parent = Parent(grace_s=3)
    with contextlib.ExitStack() as stack:
        if opened := open_gateway(parent, stack):
            gateway, paths = opened
            serve(parent, gateway, paths, GatewayRequest, paths.handle)


if __name__ == "__main__":
    main()
