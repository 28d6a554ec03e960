"""`netem`: Linux's own packet delay, set on `lo` with tc.

In tc's words, a qdisc is a queue of packets. A `prio` qdisc has numbered bands, each with a queue of
its own, and filters choose the band for each packet. A filter's `pref` is its priority number.

Invariants:
- The root is a `prio` qdisc with our handle. Its first band takes all other traffic, undelayed.
  Changing a root can drop anyone's packets, so it stays from construction to `close`.
- A steady delay's band is one netem queue, which all ports with that delay share. It is never
  changed while a port uses it.
- Any other delay has a band to itself, whose queues a `Steering` makes and changes.
- A port's filters have the port as their `pref`, so they are deleted without touching any other.
- A fault lasts until its port is removed: packets may have passed undelayed, whatever came after.
"""

import contextlib
import math
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

from drizzle.errors import LatencyError
from drizzle.network.backends.backend import Backend, claim, unusable
from drizzle.network.backends.steering import IN_ORDER, LIMIT, LOOK_EVERY_S, Steering
from drizzle.network.backends.tc import run_tc
from drizzle.network.impairments.delay import Delay
from drizzle.network.impairments.path import Counts, ImpairedPath
from drizzle.network.settings import beyond_latency

HANDLE = "d21e:"
_BANDS = 16  # the most that prio has
_NO_MODULE = re.compile("kind is unknown|classifier not found|answers: No such file")
# One pref serves one protocol, so the filters take every protocol and read the IP version. Without
# IPv6 in the kernel, its filters simply never match.
_VERSIONS = {"ip": "u8 0x45 0xff at 0", "ip6": "u8 0x60 0xf0 at 0"}
_ENDS = ("sport", "dport")


@dataclass
class _Rule:
    band: str
    steady_ms: float | None  # the round trip of a band that can be shared, and else None
    queue: str | None = None  # how tc described the band when it was made
    fault: str | None = None
    steering: Steering | None = None


class _Listing:
    """What tc shows on `lo`."""

    def __init__(self, text: str) -> None:
        roots = re.findall(r"^qdisc (\S+ (?!0:)\S+) root", text, re.M)  # 0: is the kernel's default
        self.root: str | None = roots[0] if roots else None
        self.ours = self.root == f"prio {HANDLE}"
        self.queues: dict[str, str] = dict(
            re.findall(r"^qdisc \S+ \S+ parent (\S+) (.*)", text, re.M)
        )
        self.filters: dict[int, list[str]] = {}
        for pref, band in re.findall(r"^filter .*pref (\d+) .*flowid (\S+)", text, re.M):
            self.filters.setdefault(int(pref), []).append(band)

    def holds(self, port: int, rule: _Rule) -> bool:
        return (
            self.ours
            and self.queues.get(rule.band) == rule.queue
            and self.filters.get(port) == [rule.band] * len(_VERSIONS) * len(_ENDS)
        )


class Netem(Backend):
    delays_packets = True

    def __init__(self) -> None:
        self._rules: dict[int, _Rule] = {}
        self._looked_at = -math.inf
        with contextlib.ExitStack() as stack:
            self._claim = stack.enter_context(claim("netem"))
            self._delete_root()
            stack.callback(self._delete_root)
            self._ensure_root(self._look())
            self._try_modules()
            # Seeds came with iproute2 6.6 and Linux 6.6. An older kernel ignores one.
            self._takes_seed = "seed" in run_tc("qdisc add netem help").stderr
            self._stack = stack.pop_all()

    def apply(self, port: int, delay: Delay, *, udp: bool = False) -> ImpairedPath:
        if self._claim.fileno() < 0:
            raise LatencyError("The netem back end has been closed.")
        if not 0 < port < 2**16:  # To tc, pref 0 means every filter.
            raise LatencyError(f"Cannot delay port {port}: ports run from 1 to 65535.")
        self.remove(port)
        self._ensure_root(self._look())
        rule = self._rules[port] = self._rule_for(delay)
        try:
            if rule.queue is None:
                self._tc(*self._build(rule, port, delay, udp))
                rule.queue = self._list().queues.get(rule.band)
            self._tc(*_filters(HANDLE, port, _ENDS, rule.band, udp))
            if rule.steering:
                rule.steering.run()
        except BaseException:
            with contextlib.suppress(LatencyError):
                self.remove(port)
            raise
        return ImpairedPath(Delay())

    def start(self, port: int, at: float) -> None:
        if steering := self._rules[port].steering:
            steering.start(at)

    def counts(self, port: int) -> Counts:
        """A shared band cannot tell one port's packets from another's, so it counts nothing."""
        steering = self._rules[port].steering
        return steering.counts() if steering else Counts()

    def remove(self, port: int) -> None:
        if (rule := self._rules.get(port)) is None:
            return
        if rule.steering:
            rule.steering.close()
        listing = self._list()
        if listing.ours and port in listing.filters:
            self._tc(f"filter del dev lo parent {HANDLE} pref {port}")
        del self._rules[port]
        shared = any(other.band == rule.band for other in self._rules.values())
        if listing.ours and rule.band in listing.queues and not shared:
            self._tc(f"qdisc del dev lo parent {rule.band}")

    def fault(self, port: int) -> str | None:
        if (rule := self._rules.get(port)) is None:
            return None
        if time.monotonic() - self._looked_at >= LOOK_EVERY_S:
            try:
                self._look()
            except LatencyError as error:
                return f"The netem rule for port {port} could not be checked. {error}"
        if not rule.fault and rule.steering and rule.steering.fault:
            return f"{_meddled(port)} {rule.steering.fault}"
        return rule.fault

    def close(self) -> None:
        for rule in self._rules.values():
            if rule.steering:
                rule.steering.close()
        self._rules.clear()
        self._stack.close()

    def _rule_for(self, delay: Delay) -> _Rule:
        steady_ms = None if beyond_latency(delay) else delay.rtt_ms
        for rule in self._rules.values():
            if steady_ms is not None and rule.steady_ms == steady_ms and not rule.fault:
                return _Rule(rule.band, steady_ms, rule.queue)
        taken = {rule.band for rule in self._rules.values()}
        for number in range(2, _BANDS + 1):
            if (band := f"{HANDLE}{number:x}") not in taken:
                return _Rule(band, steady_ms)
        raise unusable(
            "netem",
            f"it holds at most {_BANDS - 1} different delays at once, and all are in use. "
            "Run fewer conditions at a time.",
        )

    def _build(self, rule: _Rule, port: int, delay: Delay, udp: bool) -> list[str]:
        """The commands that fill a new band."""
        if rule.steady_ms is None:
            number = int(rule.band.removeprefix(HANDLE), 16)
            steering = rule.steering = Steering(delay, number, self._takes_seed)
            upwards = _filters(steering.fork, port, ["dport"], f"{steering.fork}1", udp)
            return [*steering.build(rule.band), *upwards]
        words = f"netem limit {LIMIT} delay {round(delay.rtt_ms * 500)}us {IN_ORDER}"
        return [f"qdisc replace dev lo parent {rule.band} {words}"]

    def _ensure_root(self, listing: _Listing) -> None:
        if listing.ours:
            return
        if listing.root:
            raise unusable(
                "netem",
                f"lo already has a root qdisc ({listing.root}) that is not Drizzle's. "
                "If nothing needs it, remove it: sudo tc qdisc del dev lo root.",
            )
        # The default priomap would send unrelated traffic to our bands, by its type of service.
        prio = f"prio bands {_BANDS} priomap{' 0' * 16}"
        self._tc(f"qdisc add dev lo root handle {HANDLE} {prio}", module="sch_prio")

    def _delete_root(self) -> None:
        if self._list().ours:
            self._tc(f"qdisc del dev lo root handle {HANDLE}")

    def _try_modules(self) -> None:
        """Use each kernel module once, so that a missing one shows before any participant waits."""
        queue, match = f"dev lo parent {HANDLE}2", f"dev lo parent {HANDLE} pref 1"
        self._tc(f"qdisc add {queue} netem", f"qdisc del {queue}", module="sch_netem")
        self._tc(
            f"filter add {match} protocol all u32 match u8 0 0 flowid {HANDLE}1",
            f"filter del {match}",
            module="cls_u32",
        )

    def _look(self) -> _Listing:
        listing = self._list()
        self._looked_at = time.monotonic()
        for port, rule in self._rules.items():
            if not listing.holds(port, rule):
                rule.fault = _meddled(port)
        return listing

    def _list(self) -> _Listing:
        return _Listing(self._tc("qdisc show dev lo", "filter show dev lo"))

    def _tc(self, *commands: str, module: str | None = None) -> str:
        done = run_tc(*commands)
        if done.returncode == 0:
            return done.stdout
        if "Operation not permitted" in done.stderr:
            cause = "it needs root (CAP_NET_ADMIN, in a container). Run the command with sudo."
        elif module and _NO_MODULE.search(done.stderr):
            cause = (
                f"the kernel module {module} is missing. Run sudo modprobe {module}; if that "
                "fails, install your kernel's extra modules (kernel-modules-extra on Fedora)."
            )
        else:
            cause = f"tc failed ({' '.join(done.stderr.split())})."
        raise unusable("netem", cause)


def _meddled(port: int) -> str:
    return f"Something else removed or changed the netem rule for port {port}."


def _filters(parent: str, port: int, ends: Sequence[str], band: str, udp: bool) -> list[str]:
    protocol = 17 if udp else 6
    return [
        f"filter add dev lo parent {parent} pref {port} protocol all u32 match {version} "
        f"match {ip} protocol {protocol} 0xff match {ip} {end} {port} 0xffff flowid {band}"
        for ip, version in _VERSIONS.items()
        for end in ends
    ]
