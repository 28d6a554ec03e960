"""What every reply to a game is given, whether it is a pinned file, our error or its server's.

A page of the front that lacked these headers would be a way out, because the game could script it.
"""

import hashlib
import re
from collections.abc import Iterable
from functools import cache

from drizzle.browser_games.links.addresses import Addresses
from drizzle.browser_games.links.rewriting import rewritten_page
from drizzle.browser_games.page import GamePage
from drizzle.browser_games.shim import shim_source
from drizzle.front.cookies import Jar
from drizzle.front.tickets import Admission

SHIM_PATH = "/.shim.js"
_SANDBOX = "allow-scripts allow-same-origin allow-pointer-lock allow-forms"
# A server's own would undo ours, act on the study's whole host, or have the browser call another.
_NOT_A_SERVERS = re.compile(
    rb"content-security-policy.*|cross-origin-.*|x-frame-options|origin-agent-cluster|referrer-policy"
    rb"|clear-site-data|strict-transport-security|alt-svc|nel|report-to|reporting-endpoints|link"
    rb"|cache-control|expires|last-modified|set-cookie2|x-accel-.*|x-dns-prefetch-control"
)

Headers = Iterable[tuple[bytes, bytes]]


@cache
def shim_address() -> str:
    """It changes with the shim, so a browser need not ask for that before each page."""
    return f"{SHIM_PATH}?{hashlib.sha256(shim_source().encode()).hexdigest()[:16]}"


def source(origin: str) -> str:
    """A policy cannot name an IPv6 address, so it then allows that port on any host."""
    return re.sub(r"\[.*\]", "*", origin)


class Policy:
    def __init__(self, admission: Admission) -> None:
        self.served, self.origin = admission.served, admission.origin
        self.jar = Jar(self.origin)
        # A game that was made on a laptop may say `ws://` and the page's host.
        upgrade = "upgrade-insecure-requests; " * self.origin.startswith("https:")
        self.addresses = Addresses.of(self.served.copies, self.served.server_names)
        self.headers = {
            "Content-Security-Policy": f"sandbox {_SANDBOX}; {upgrade}"
            "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-src 'none'; "
            f"object-src 'none'; form-action 'self'; frame-ancestors {source(admission.parent)}",
            "Cross-Origin-Embedder-Policy": "require-corp",  # for SharedArrayBuffer
            "Cross-Origin-Resource-Policy": "cross-origin",  # `same-site` fails on an IP address.
            "Origin-Agent-Cluster": "?1",  # A game that hangs does not take the page with it.
            "Referrer-Policy": "same-origin",
            "X-DNS-Prefetch-Control": "off",
            "Cache-Control": "private, no-cache",  # Every game has the same addresses.
        }

    def reply_headers(self, servers: Headers) -> list[tuple[bytes, bytes]]:
        """The headers that the browser gets in place of those that a game's server sent."""
        passed = [(name.encode(), value.encode()) for name, value in self.headers.items()]
        for name, value in servers:
            if name.lower() == b"set-cookie":
                kept = self.jar.for_browser(value.decode("latin-1"))
                passed.append((name, kept.encode("latin-1")))
            elif not _NOT_A_SERVERS.fullmatch(name.lower()):
                passed.append((name, value))
        return passed

    def with_shim(self, html: str) -> str:
        return rewritten_page(GamePage(html), self.addresses).with_shim(
            shim_address(), sandboxed=False
        )
