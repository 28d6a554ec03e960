"""The interface of a back end: something that delays the traffic of a loopback port."""

import socket
import sys
from abc import ABC, abstractmethod
from typing import ClassVar

from drizzle.errors import LatencyError
from drizzle.network.impairments.delay import Delay
from drizzle.network.impairments.path import Counts, ImpairedPath


class Backend(ABC):
    """A back end's constructor checks that it can run, and clears what a crashed one left behind.

    Whatever goes wrong is raised as a `LatencyError` that says how to mend it.
    """

    delays_packets: ClassVar[bool]
    """Whether the delay acts on packets, below TCP, and not on the bytes that we carry."""

    @abstractmethod
    def apply(self, port: int, delay: Delay, *, udp: bool = False) -> ImpairedPath:
        """Impair this port in both directions.

        Returns the part that the caller must add itself, by holding the bytes.
        """

    @abstractmethod
    def start(self, port: int, at: float) -> None:
        """Say when, by `perf_counter`, the path of a delay that waits for its start begins."""

    @abstractmethod
    def counts(self, port: int) -> Counts:
        """What has become of the port's traffic since its start."""

    @abstractmethod
    def remove(self, port: int) -> None:
        """Stop delaying the port. It is no error if the port is not delayed."""

    @abstractmethod
    def fault(self, port: int) -> str | None:
        """Why the port is no longer delayed, or None. This is called often, and must be quick."""

    @abstractmethod
    def close(self) -> None:
        """Stop delaying every port, and undo every change to the system."""


def unusable(name: str, cause: str) -> LatencyError:
    return LatencyError(
        f"The {name} back end cannot run: {cause} Or use the relay, which needs no privileges: "
        'backend = "relay" in study.toml, or --backend relay.'
    )


def claim(name: str) -> socket.socket:
    """Take a lock that makes this process the back end's only user in its network namespace.

    The lock is a named socket, and lasts until that closes. The kernel frees the name when its
    holder dies. So any rules that a new holder finds belong to a dead process, and may be removed.
    """
    if not sys.platform.lower().startswith("linux"):
        raise unusable(name, "it exists on Linux only. On Windows, choose divert.")
    holder = socket.socket(socket.AddressFamily["AF_UNIX"])
    try:
        holder.bind(f"\0drizzle-{name}")
    except OSError:
        holder.close()
        raise unusable(name, "another Drizzle process is using it. Stop that first.") from None
    return holder
