"""Which addresses stand for a copy in the game's folder, or for the game's server.

web/shim/addresses.js has the same rules, for the addresses that a game puts together as it runs.
"""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit

_USUAL_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443}
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
_UNFIT = re.compile(r"[^A-Za-z0-9@+._-]|^\.|\.$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", re.I)


class Place(NamedTuple):
    """An address on some host, without what makes no difference: its scheme, and its spelling."""

    host: str
    port: int | None  # None for the scheme's usual one
    path: str
    query: str


def place_of(address: str) -> Place | None:
    """None for an address that is relative, malformed, or not of the web."""
    try:
        parts = urlsplit(address.strip(), "https")
        port = None if parts.port == _USUAL_PORTS[parts.scheme] else parts.port
    except (ValueError, KeyError):
        return None
    if not parts.hostname:
        return None
    return Place(parts.hostname, port, unquote(parts.path) or "/", unquote(parts.query))


def server_place(name: str) -> Place | None:
    return place_of(name if "//" in name else f"//{name.strip()}")


def joined(base: str, typed: str) -> str:
    try:
        return urljoin(base, typed.strip().replace("\\", "/"))
    except ValueError:
        return typed


def file_name(typed: str) -> str:
    """A copy's name among the game's files, however its path was typed."""
    return unicodedata.normalize("NFC", posixpath.normpath(typed.strip().replace("\\", "/")))


def mirrored(place: Place) -> str:
    """Where `check --fetch` puts a copy. The name is safe on any system, and is not hidden."""
    parts = place.host, *place.path.split("/")[1:]
    return "/".join(["copies", *(_UNFIT.sub("_", part[-60:]) or "index" for part in parts)])


def _machine(place: Place) -> tuple[str, int | None]:
    return "localhost" if place.host in _THIS_MACHINE else place.host, place.port


@dataclass(frozen=True)
class Addresses:
    copies: tuple[tuple[str, str], ...] = ()  # an address, and the name of its copy
    server_names: tuple[str, ...] = ()
    root: str = "/"  # the path at which the game's folder is served

    @classmethod
    def of(
        cls, copies: Mapping[str, str], server_names: Iterable[str] = (), root: str = "/"
    ) -> "Addresses":
        named = ((address.strip(), file_name(name)) for address, name in copies.items())
        return cls(tuple(named), tuple(server_names), root)

    @cached_property
    def _names(self) -> dict[Place | None, str]:
        return {place_of(address): name for address, name in self.copies}

    def copy_of(self, address: str) -> str | None:
        """A copy that is listed with no query stands for any, such as `?v=2`."""
        place = place_of(address)
        return place and (self._names.get(place) or self._names.get(place._replace(query="")))

    def original_of(self, name: str) -> str | None:
        """The address from which a copy's relative ones start. After a redirect it has two."""
        listed = [address for address, each in self.copies if each == name]
        for address in listed:
            place = place_of(address)
            if place and posixpath.dirname(mirrored(place)) == posixpath.dirname(name):
                return address
        return next(iter(listed), None)

    def is_server(self, address: str) -> bool:
        place = place_of(address)
        servers = filter(None, map(server_place, self.server_names))
        return place is not None and _machine(place) in map(_machine, servers)

    def served_at(self, name: str) -> str:
        return self.root + quote(name, safe="/@+")

    def stand_in(self, address: str) -> str | None:
        """The path on the game's own origin that takes this address's place, if one does."""
        name = self.copy_of(address)
        if name is not None:
            _, mark, fragment = address.partition("#")
            return self.served_at(name) + mark + fragment
        if self.is_server(address):
            parts = urlsplit(address.strip())
            return parts._replace(scheme="", netloc="", path=f"/{parts.path.lstrip('/')}").geturl()
        return None
