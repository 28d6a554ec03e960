"""Leads the gateway's connections from a node's address to a server on that node's loopback."""

import contextlib
import socket
import threading

from drizzle.warden.messages import Bridge


def open_bridge(bridge: Bridge, server: tuple[str, int]) -> int:
    """Gives its port. It stays open until this process ends."""
    family = socket.AF_INET6 if ":" in bridge.host else socket.AF_INET
    listener = socket.create_server((bridge.host, 0), family=family, backlog=256)
    threading.Thread(target=_accept, args=[listener, bridge.peer, server], daemon=True).start()
    return int(listener.getsockname()[1])


def _accept(listener: socket.socket, peer: str, server: tuple[str, int]) -> None:
    while True:
        with contextlib.suppress(ConnectionError):
            gateway, address = listener.accept()
            if address[0] == peer:
                threading.Thread(target=_join, args=[gateway, server], daemon=True).start()
            else:
                gateway.close()


def _join(gateway: socket.socket, address: tuple[str, int]) -> None:
    with contextlib.suppress(OSError), gateway, socket.create_connection(address) as server:
        for each in (gateway, server):
            each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        up = threading.Thread(target=_pass_on, args=[gateway, server], daemon=True)
        up.start()
        _pass_on(server, gateway)
        up.join()


def _pass_on(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(2**16):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_WR)
