"""The back ends, by name."""

import sys

from drizzle.errors import LatencyError
from drizzle.network.backends.backend import Backend, unusable
from drizzle.network.backends.divert import Divert
from drizzle.network.backends.netem import Netem
from drizzle.network.backends.relay import Relay
from drizzle.network.impairments.delay import Delay
from drizzle.network.settings import NETWORK_IMPAIRMENTS

_CLASSES: dict[str, type[Backend]] = {"relay": Relay, "netem": Netem, "divert": Divert}
BACKENDS = (*_CLASSES, "system")


def resolve_backend(name: str) -> str:
    """The same name, except that `system` becomes this platform's packet back end."""
    if name != "system":
        return name
    chosen = {"win32": "divert", "linux": "netem"}.get(sys.platform)
    if chosen is None:
        raise unusable(name, "it delays packets on Windows and Linux only.")
    return chosen


def delays_packets(name: str) -> bool:
    """Whether the back end delays packets.

    If it does, TCP feels the delay too: its handshake takes a round trip, and it starts slowly.
    """
    return name == "system" or _CLASSES[name].delays_packets


def open_backend(name: str) -> Backend:
    return _CLASSES[resolve_backend(name)]()


def lacks(name: str, delay: Delay, *, udp: bool = False) -> str | None:
    """The first impairment of this delay that the back end is not declared to do, in words."""
    used = (each for each in NETWORK_IMPAIRMENTS if each.is_on(delay))
    lacked = (each.lacked_by(resolve_backend(name), delay, udp) for each in used)
    return next(filter(None, lacked), None)


def require_able(name: str, delay: Delay, *, udp: bool = False) -> None:
    """No back end does a part of what is asked, or stands in for another."""
    name = resolve_backend(name)
    if lacking := lacks(name, delay, udp=udp):
        able = [other for other in _CLASSES if not lacks(other, delay, udp=udp)]
        raise LatencyError(
            f"The {name} back end cannot do {lacking}. Choose {' or '.join(able)}, as "
            "network.backend in study.toml or with --backend."
        )
