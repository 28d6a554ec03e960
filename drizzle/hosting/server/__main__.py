"""A host's process. Its parent controls it through `Hosts`.

Each server says `Listening`, then `Connected` and `Starting`, `Decided` if its game is completed,
then `Ended`, and last of all `Exited`.
"""

import gc
import logging
import os
import sys
from pathlib import Path

from drizzle.hosting.server.host import MatchHost
from drizzle.hosting.server.messages import HostCommand, StartServer
from drizzle.network.transport.sockets import allow_many_sockets
from drizzle.processes import Parent

_WATCH_S = 0.2


def _print_to(path: Path) -> None:
    with path.open("ab") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    logging.basicConfig(level=logging.INFO, format="%(message)s")


def main() -> None:
    parent = Parent()
    host = MatchHost(parent.send)
    allow_many_sockets()
    sys.setswitchinterval(0.0005)  # By default a busy tick could keep an echo waiting for 5 ms.
    gc.freeze()
    while not parent.gone.is_set():
        if command := parent.receive(HostCommand, None if host.is_idle else _WATCH_S):
            if isinstance(command, StartServer):
                if command.log:
                    _print_to(Path(command.log))
                gc.collect()  # Python does not see how much the buffers of ended games hold.
            host.carry_out(command)
        host.end_a_hang()
    host.close()  # `Parent` ends the process if this takes too long.
    # Everything is stored. An orderly exit would only take the processor from other games.
    os._exit(0)


if __name__ == "__main__":
    main()
