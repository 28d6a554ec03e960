"""Listening sockets and addresses."""

import errno
import socket

from drizzle.errors import DrizzleError

LOOPBACK = "127.0.0.1"

_WSAEADDRINUSE = 10048


def listen(host: str, port: int, advice: str = "choose another port") -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=256)
    except OSError as error:
        raise cannot_listen(host, port, error, advice) from None


def cannot_listen(host: str, port: int, error: OSError, advice: str) -> DrizzleError:
    if error.errno in (errno.EADDRINUSE, _WSAEADDRINUSE):
        return DrizzleError(
            f"Port {port} is already in use on {host}. Stop the program that has it, or {advice}."
        )
    return DrizzleError(f"Cannot listen on {address(host, port)}: {error.strerror}.")


def address(host: str, port: int) -> str:
    """Host and port as a URL has them."""
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
