"""What was measured of the network's impairments. A study has the columns of those that it uses."""

from collections.abc import Iterator, Sequence

from drizzle import FRAME_RATE
from drizzle.match import Record
from study_app.design.study import Study
from study_app.results.columns.column import Column, measured
from study_app.storage.models import Attempt

_PLANNED = [
    measured(
        "planned_rtt_p50_ms",
        "number",
        "What rtt_p50_ms would be if each echo had taken the nearest time that the plan allowed.",
    ),
    measured("planned_rtt_p95_ms", "number", "The same for rtt_p95_ms."),
]
_PACKETS = [measured("packets", "integer", "Packets that came to the path, both ways.")]
_LINK = [
    measured("delivered_kbps", "number", "What got through to the player, on average."),
    measured("link_use_percent", "number", "That as a share of what the link could carry."),
    measured("queue_drops", "integer", "Packets that found the link's queue full."),
]
_WAITS = [
    measured(
        "upstream_wait_ms", "number", "How long the path held a packet to the server, on average."
    ),
    measured("downstream_wait_ms", "number", "The same for one to the player."),
]
_BY_FACTOR = {
    "loss_percent": [
        *_PLANNED,
        *_PACKETS,
        measured("packet_loss_percent", "number", "The share of those that were lost."),
    ],
    "bandwidth_kbps": [*_PLANNED, *_PACKETS, *_LINK, *_WAITS],
    "trace": [*_PLANNED, *_PACKETS, *_LINK, *_WAITS],
    "spike_ms": [
        *_PLANNED,
        measured("spikes", "integer", "Spikes that began during play."),
        measured(
            "spike_times_s", "string", "When each began, in game time, separated by semicolons."
        ),
        measured(
            "spike_measured_ms",
            "number",
            "The median echo inside a spike minus the median outside. Empty if none fell inside.",
        ),
    ],
    "upstream_share": _WAITS,
}


def network_columns(studies: Sequence[Study]) -> list[Column]:
    used = {name for study in studies for name in study.settings.design.factors}
    wanted = (each for name, columns in _BY_FACTOR.items() if name in used for each in columns)
    kinds = (kind for study in studies for kind in study.kinds)
    own = (measured(name, *each) for kind in kinds for name, each in kind.measures.items())
    return list({each.name: each for each in (*wanted, *own)}.values())


def spike_events(attempt: Attempt) -> Iterator[Record]:
    """The spikes, to stand among a game's own events."""
    network = attempt.treatment.network
    for time_s in filter(None, (attempt.measurements.get("spike_times_s") or "").split(";")):
        end_s = round(float(time_s) + network.spike_length_ms / 1000, 3)
        yield Record(round(float(time_s) * FRAME_RATE), "network_spike", {"spike_end_s": end_s})
