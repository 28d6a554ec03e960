"""Chooses a server's port, and sees where it listens. Nothing connects: that might count as a player."""

import contextlib
import ipaddress
import random
import socket
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import psutil

from drizzle.warden.messages import FaultError

LOOPBACK = "127.0.0.1"
# No system gives these to outgoing connections, so none is taken while its server starts.
_PORTS = range(20_000, 26_000)


class OpenPort(NamedTuple):
    host: ipaddress.IPv4Address | ipaddress.IPv6Address
    port: int
    process: psutil.Process

    @property
    def reached_at(self) -> str:
        if not self.host.is_unspecified:
            return str(self.host)
        return "::1" if self.host.version == 6 and _can_bind("::1", 0) else LOOPBACK

    def __str__(self) -> str:
        return (
            f"[{self.host}]:{self.port}" if self.host.version == 6 else f"{self.host}:{self.port}"
        )


@contextlib.contextmanager
def reserved_port() -> Iterator[int]:
    """A free port that no other warden on this machine will choose, even one of another study.

    The port itself must stay free for the server, so we hold its twin in the next range as a lock.
    """
    hosts = [host for host in (LOOPBACK, "0.0.0.0", "::1", "::") if _can_bind(host, 0)]
    for port in random.sample(_PORTS, min(len(_PORTS), 500)):
        with socket.socket() as lock:
            try:
                lock.bind((LOOPBACK, port + len(_PORTS)))
            except OSError:
                continue
            if all(_can_bind(host, port) for host in hosts):
                yield port
                return
    raise FaultError("port_in_use", f"No port from {_PORTS[0]} to {_PORTS[-1]} is free.")


def listeners(processes: list[psutil.Process], given: int) -> list[OpenPort]:
    found = []
    for process, each in _sockets(processes, given):
        if each.status == psutil.CONN_LISTEN and each.laddr:
            host = ipaddress.ip_address(each.laddr.ip)
            plain = getattr(host, "ipv4_mapped", None) or host
            found.append(OpenPort(plain, each.laddr.port, process))
    return found


def _sockets(processes: list[psutil.Process], given: int) -> Iterator[tuple[psutil.Process, Any]]:
    """Windows has one table of all sockets. Under Wine it names no owners, so the port must do."""
    table = psutil.net_connections("tcp") if sys.platform == "win32" else None
    for process in processes:
        if table is None:
            with contextlib.suppress(psutil.Error):
                yield from ((process, each) for each in process.net_connections("tcp"))
        for each in table or ():
            if each.pid == process.pid or (not each.pid and given in each.laddr):
                yield process, each


def _can_bind(host: str, port: int) -> bool:
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as sock:
            sock.bind((host, port))
    except OSError:
        return False
    return True
