"""The gateway's process. `drizzle.latency.network.Network` is its parent's side."""

import gc
import sys

import msgspec

from drizzle.errors import DrizzleError
from drizzle.latency.delay import Delay
from drizzle.latency.gateway import Gateway
from drizzle.latency.sockets import listen
from drizzle.processes import Parent


def main() -> None:
    parent = Parent()
    if (setup := parent.receive()) is None:
        return
    try:
        listener = listen(setup["host"], setup["port"], "choose another with --game-port")
    except DrizzleError as error:
        parent.send(error=str(error))
        return
    gateway = Gateway(listener)
    sys.setswitchinterval(0.0005)
    gc.freeze()
    parent.send(port=listener.getsockname()[1])
    while gateway.alive and not parent.gone.is_set():
        request = parent.receive(timeout_s=0.2) or {}
        if "open" in request:
            gateway.open(request["open"], request["port"], msgspec.convert(request["delay"], Delay))
            parent.send(opened=True)
        elif "close" in request:
            gateway.close(request["close"])


if __name__ == "__main__":
    main()
