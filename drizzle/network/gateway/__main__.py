"""The gateway's process. Its parent controls it through a `GatewayProcess`.

The latency back ends run in this process too. So if it dies, the connections of its games die with
it, and no game goes on without its delay.
"""

import contextlib
import gc
import sys

from drizzle.errors import DrizzleError
from drizzle.network.gateway.gateway import Gateway
from drizzle.network.gateway.messages import GatewayRequest, GatewayStarted, StartGateway
from drizzle.network.gateway.paths import Paths
from drizzle.network.transport.sockets import allow_many_sockets, listen
from drizzle.processes import Failure, Parent


def main() -> None:
    parent = Parent(grace_s=3)
    if (start := parent.receive(StartGateway)) is None:
        return
    try:
        listener = listen(start.host, start.port, "choose another with --game-port")
    except DrizzleError as error:
        parent.reply(start, Failure(str(error)))
        return
    with contextlib.ExitStack() as stack:
        allow_many_sockets()
        gateway = Gateway(listener)
        stack.callback(gateway.stop)
        paths = Paths(gateway, stack)
        sys.setswitchinterval(0.0005)  # By default, a busy thread could hold up the rest for 5 ms.
        gc.freeze()
        parent.reply(start, GatewayStarted(listener.getsockname()[1]))
        while gateway.alive and not parent.gone.is_set():
            if request := parent.receive(GatewayRequest, timeout_s=0.2 if paths.any_open else 2):
                try:
                    parent.reply(request, paths.handle(request))
                except DrizzleError as error:
                    parent.reply(request, Failure(str(error)))
            paths.read_meters()
            paths.cut_faulty()


if __name__ == "__main__":
    main()
