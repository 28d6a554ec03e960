"""The network's impairments, each declared once. `drizzle.impairment` says what follows from that."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar

from msgspec import Struct

from drizzle.impairment import Columns, Impairment, Measured, Setting, Venue, flag
from drizzle.network.impairments.delay import MAX_RTT_MS, Delay
from drizzle.network.impairments.trace import DeliveryTrace

DRIFT_P50_MS, DRIFT_P95_MS = 10, 25
_SPIKE_MS = 10
_LINK_PERCENT = 105
_SPLIT_MS = 5
_LOSS_Z = 3.9  # By chance, about one game in 10,000 is so far off.
_LEAST_SD = 0.15  # of the swing; the jitter's own is about 0.37
_EVERY_BACKEND = "relay", "netem", "divert"
_NO_LATENCY = "no condition that has it has a latency_ms"

_PLANNED: Columns = {
    "planned_rtt_p50_ms": (
        "number",
        "What rtt_p50_ms would be if each echo had taken the nearest time that the plan allowed.",
    ),
    "planned_rtt_p95_ms": ("number", "The same for rtt_p95_ms."),
}
_PACKETS: Columns = {
    **_PLANNED,
    "packets": ("integer", "Packets that came to the path, both ways."),
}
_SPIKES: Columns = {
    **_PLANNED,
    "spikes": ("integer", "Spikes that began during play."),
    "spike_times_s": ("string", "When each began, in game time, separated by semicolons."),
    "spike_measured_ms": (
        "number",
        "The median echo inside a spike minus the median outside. Empty if none fell inside.",
    ),
}
_LOSS: Columns = {
    **_PACKETS,
    "packet_loss_percent": ("number", "The share of those that were lost."),
}
_WAITS: Columns = {
    "upstream_wait_ms": ("number", "How long the path held a packet to the server, on average."),
    "downstream_wait_ms": ("number", "The same for one to the player."),
}
_LINK: Columns = {
    **_PACKETS,
    "delivered_kbps": ("number", "What got through to the player, on average."),
    "link_use_percent": ("number", "That as a share of what the link could carry."),
    "queue_drops": ("integer", "Packets that found the link's queue full."),
    **_WAITS,
}


class NetworkImpairment(Impairment[Delay]):
    backends: ClassVar[Sequence[str]]  # Any other refuses it.
    adds_latency: ClassVar[bool] = True  # by itself, as a report would put it

    def lacked_by(self, backend: str, asked: Delay, udp: bool) -> str | None:
        """What the back end cannot do of it, in words."""
        return None if backend in self.backends else self.factor


class Latency(NetworkImpairment):
    latency_ms = Setting("The condition's round-trip time. See latency_is.", (0, MAX_RTT_MS))
    backends = _EVERY_BACKEND

    def is_on(self, asked: Delay) -> bool:
        return bool(asked.rtt_ms)

    @flag(
        f"the round trip was off its plan by over {DRIFT_P50_MS} ms at the median, "
        f"or {DRIFT_P95_MS} ms at the 95th percentile"
    )
    def latency_drift(self, asked: Delay, got: Measured, venue: Venue) -> object:
        p50, p95 = got.rtt_p50_ms, got.rtt_p95_ms
        if p50 is None or p95 is None:
            return False
        if got.planned_rtt_p50_ms is not None and got.planned_rtt_p95_ms is not None:
            off_p50, off_p95 = p50 - got.planned_rtt_p50_ms, p95 - got.planned_rtt_p95_ms
            return abs(off_p50) > DRIFT_P50_MS or abs(off_p95) > DRIFT_P95_MS
        expected_ms = asked.rtt_ms + venue.own_rtt_ms
        return (
            abs(p50 - expected_ms) > DRIFT_P50_MS + asked.swing_ms
            or p95 - expected_ms > DRIFT_P95_MS + asked.swing_ms
        )


class AddedJitter(NetworkImpairment):
    jitter_ms = Setting(
        "The most by which the added round trip varies.",
        (0, MAX_RTT_MS),
        "--jitter",
        phrase="jitter of {0.swing_ms:g} ms",
    )
    adds_latency = False
    backends = _EVERY_BACKEND
    method = "Jitter was a random curve in time whose mean was 0, and never exceeded the latency."

    @flag("the round trip hardly varied, although it had jitter")
    def jitter_off(self, asked: Delay, got: Measured, venue: Venue) -> object:
        is_flat = got.rtt_sd_ms is not None and got.rtt_sd_ms < _LEAST_SD * asked.swing_ms
        # A short game may see little of the curve.
        return is_flat and venue.seconds > max(3, asked.swing_ms / 100)

    def idle(self, used: Sequence[tuple[Delay, Venue]]) -> str | None:
        return None if any(asked.swing_ms for asked, _ in used) else _NO_LATENCY

    def notes(self, asked: Delay, venue: Venue) -> Iterator[str]:
        if asked.swing_ms < asked.jitter_ms:
            yield (
                f"Jitter: at {asked.lowest_ms:g} ms the round trip varies by only "
                f"{asked.swing_ms:g} ms, because it cannot fall below 0 and must keep its mean."
            )


class LatencySpikes(NetworkImpairment):
    spike_ms = Setting(
        "How much more round trip a spike adds.",
        (0, MAX_RTT_MS),
        "--spike",
        phrase="spikes of {0.spike_ms:g} ms",
        label="Spike size",
    )
    spike_length_ms = Setting(
        "How long a spike lasts.", (1, 60_000), "--spike-length", needs="spike_ms"
    )
    spike_every_s = Setting(
        "The mean time from one spike's start to the next's.",
        (0.1, 3600),
        "--spike-every",
        label="Time between spikes",
        lower_is_worse=True,
        needs="spike_ms",
    )
    backends = _EVERY_BACKEND
    columns = _SPIKES
    method = (
        "A spike lasted {spike_length_ms} ms, delayed the way to the player, and fell at a random "
        "moment in every {spike_every_s} s of play."
    )

    @flag(f"the spikes were over {_SPIKE_MS} ms larger or smaller than asked")
    def spike_off(self, asked: Delay, got: Measured, venue: Venue) -> object:
        if got.spike_measured_ms is None or asked.queues or asked.round_trips:
            return False
        return abs(got.spike_measured_ms - asked.spike_ms) > _SPIKE_MS + 2 * asked.swing_ms

    def notes(self, asked: Delay, venue: Venue) -> Iterator[str]:
        if venue.seconds < asked.spike_every_s:
            yield (
                f"Spikes: a game of {venue.seconds:g} s may have none, when one comes every "
                f"{asked.spike_every_s:g} s."
            )


class PacketLoss(NetworkImpairment):
    loss_percent = Setting(
        "Packets lost, in each direction.",
        (0, 50),
        "--loss",
        phrase="{0.loss_percent:g}% loss",
        label="Packet loss",
    )
    adds_latency = False
    backends = _EVERY_BACKEND
    columns = _LOSS
    method = "Packets were lost independently, in both directions."
    method_in_frame = "Whole WebSocket messages were lost independently, in both directions."

    def lacked_by(self, backend: str, asked: Delay, udp: bool) -> str | None:
        """The relay reads bytes that TCP has delivered, so one that it dropped would never be resent."""
        if backend == "relay" and not udp:
            return "loss on a TCP connection"
        return super().lacked_by(backend, asked, udp)

    @flag("the share of packets lost was further from its level than chance allows")
    def loss_off(self, asked: Delay, got: Measured, venue: Venue) -> object:
        if not got.packets or got.packet_loss_percent is None:
            return False
        chance = asked.loss_percent / 100
        off = abs(got.packet_loss_percent / 100 - chance) * got.packets
        return off > _LOSS_Z * math.sqrt(got.packets * chance * (1 - chance)) + 2


class Bandwidth(NetworkImpairment):
    bandwidth_kbps = Setting(
        "The most that reaches the player. 0 is no limit.",
        (0, 10**7),
        "--bandwidth",
        phrase="a limit of {0.bandwidth_kbps:.0f} kb/s",
        none="no limit",
        lower_is_worse=True,
    )
    adds_latency = False
    backends = _EVERY_BACKEND
    columns = _LINK
    method = "The bandwidth limit acted towards the player, behind a queue of 250 ms."

    @flag(f"over {_LINK_PERCENT}% of the link's capacity got through")
    def bandwidth_off(self, asked: Delay, got: Measured, venue: Venue) -> object:
        return (got.link_use_percent or 0) > _LINK_PERCENT


class Split(NetworkImpairment):
    upstream_share = Setting(
        "The share of the round trip that lies on the way to the server.",
        (0, 1),
        "--upstream-share",
        phrase="an upstream share of {0.upstream_share:g}",
    )
    adds_latency = False
    backends = _EVERY_BACKEND
    columns = _WAITS

    @flag(f"the way to the server took over {_SPLIT_MS} ms more or less than its share")
    def split_off(self, asked: Delay, got: Measured, venue: Venue) -> object:
        is_fixed = self.is_on(asked) and not (asked.round_trips or asked.queues)
        if not is_fixed or got.upstream_wait_ms is None:
            return False
        return abs(got.upstream_wait_ms - 1000 * asked.one_way_s("up")) > _SPLIT_MS + asked.swing_ms

    def idle(self, used: Sequence[tuple[Delay, Venue]]) -> str | None:
        return None if any(asked.rtt_ms or asked.round_trips for asked, _ in used) else _NO_LATENCY


class RecordedNetwork(NetworkImpairment):
    trace = Setting(
        "The file of the recorded network, if any.",
        option="--trace",
        help="A table of time_s and rtt_ms, the output of ping, or a Mahimahi trace.",
        phrase="a trace",
        label="Network trace",
        none="none",
    )
    backends = _EVERY_BACKEND
    columns = _LINK
    method = "A trace began with each game's first tick, and repeated."
    method_in_frame = "A trace began with each game's clock, and repeated."

    def lacked_by(self, backend: str, asked: Delay, udp: bool) -> str | None:
        if backend == "netem" and isinstance(asked.trace, DeliveryTrace):
            return "a Mahimahi trace"
        return super().lacked_by(backend, asked, udp)


NETWORK_IMPAIRMENTS = [each(Delay()) for each in NetworkImpairment.__subclasses__()]


def beyond_latency(delay: Delay) -> list[NetworkImpairment]:
    """The other impairments that it has."""
    return [each for each in NETWORK_IMPAIRMENTS if each.is_on(delay) and type(each) is not Latency]


class NetworkLevels(Struct, frozen=True, kw_only=True):
    """The levels as a study stores them. `Delay` must take every one of them."""

    latency_ms: Annotated[int, Latency.latency_ms.meta] = 0
    jitter_ms: Annotated[int, AddedJitter.jitter_ms.meta] = 0
    loss_percent: Annotated[float, PacketLoss.loss_percent.meta] = 0.0
    bandwidth_kbps: Annotated[int, Bandwidth.bandwidth_kbps.meta] = 0
    spike_ms: Annotated[int, LatencySpikes.spike_ms.meta] = 0
    spike_length_ms: Annotated[int, LatencySpikes.spike_length_ms.meta] = 500
    spike_every_s: Annotated[float, LatencySpikes.spike_every_s.meta] = 10.0
    upstream_share: Annotated[float, Split.upstream_share.meta] = 0.5
    trace: Annotated[str, RecordedNetwork.trace.meta] = ""
