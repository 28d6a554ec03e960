"""The life of the gateway's process.

The latency back ends run in this process too. So if it dies, the connections of its games die with
it, and no game goes on without its delay.
"""

import contextlib
import gc
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from drizzle.errors import DrizzleError
from drizzle.network.gateway.gateway import Gateway
from drizzle.network.gateway.messages import GatewayStarted, StartGateway
from drizzle.network.gateway.paths import Paths
from drizzle.network.transport.sockets import allow_many_sockets, listen
from drizzle.processes import Failure, Message, Parent, Request

if TYPE_CHECKING:
    from typing_extensions import TypeForm

R = TypeVar("R", bound=Request)


def open_gateway(parent: Parent, stack: contextlib.ExitStack) -> tuple[Gateway, Paths] | None:
    """Listen where the parent says, until `stack` closes. None if it has been told why we cannot.

    Clients wait in the listener's queue until `serve`.
    """
    if (start := parent.receive(StartGateway)) is None:
        return None
    try:
        listener = listen(start.host, start.port, "choose another with --game-port")
    except DrizzleError as error:
        parent.reply(start, Failure(str(error)))
        return None
    allow_many_sockets()
    gateway = Gateway(listener, accepts=False)
    stack.callback(gateway.stop)
    sys.setswitchinterval(0.0005)  # By default, a busy thread could hold up the rest for 5 ms.
    gc.freeze()
    parent.reply(start, GatewayStarted(listener.getsockname()[1]))
    return gateway, Paths(gateway, stack)


def serve(
    parent: Parent,
    gateway: Gateway,
    paths: Paths,
    kind: "TypeForm[R]",
    handle: Callable[[R], Message],
) -> None:
    """Answer the parent's requests, until it or the gateway stops."""
    gateway.accept()
    while gateway.alive and not parent.gone.is_set():
        if request := parent.receive(kind, timeout_s=0.2 if paths.any_open else 2):
            try:
                parent.reply(request, handle(request))
            except DrizzleError as error:
                parent.reply(request, Failure(str(error)))
        paths.read_meters()
        paths.cut_faulty()
