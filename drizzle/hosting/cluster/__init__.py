"""Games on a Ray cluster. Ray is imported only if one is asked for."""

import socket
from collections.abc import Callable
from importlib.util import find_spec

from drizzle.errors import DrizzleError, how_to_install
from drizzle.hosting.launcher import Launcher, LocalLauncher
from drizzle.network.transport.sockets import address, parse_address

_RAY_PORT = 6379


def open_launcher(cluster: str | None, wake: Callable[[], None] = lambda: None) -> Launcher:
    """On the cluster whose head has this address, or else on this machine."""
    if cluster is None:
        return LocalLauncher(wake)
    if not find_spec("ray"):
        raise DrizzleError(f"A cluster needs Ray. {how_to_install('cluster')}")
    head = parse_address(cluster, _RAY_PORT)
    try:
        socket.create_connection(head, 5).close()  # Ray would keep trying for minutes.
    except OSError as error:
        raise DrizzleError(
            f"No Ray cluster answers at {address(*head)}: {error.strerror or error}. "
            "docs/guides/deployment.md says how to start one."
        ) from None
    from drizzle.hosting.cluster.launcher import ClusterLauncher

    return ClusterLauncher(address(*head), wake)
