"""The flags for a network that was not as asked."""

import math

from drizzle.match import Measurements
from drizzle.network import Delay

DRIFT_P50_MS, DRIFT_P95_MS = 10, 25
SPIKE_MS = 10
LINK_PERCENT = 105
SPLIT_MS = 5
QUIET_S = 5
_LOSS_Z = 3.9  # By chance, about one game in 10,000 is so far off.
_LEAST_SD = 0.15  # of the swing; the jitter's own is about 0.37

MEANINGS = {
    "latency_drift": f"the round trip was off its plan by over {DRIFT_P50_MS} ms at the median, "
    f"or {DRIFT_P95_MS} ms at the 95th percentile",
    "jitter_off": "the round trip hardly varied, although it had jitter",
    "spike_off": f"the spikes were over {SPIKE_MS} ms larger or smaller than asked",
    "loss_off": "the share of packets lost was further from its level than chance allows",
    "bandwidth_off": f"over {LINK_PERCENT}% of the link's capacity got through",
    "split_off": f"the way to the server took over {SPLIT_MS} ms more or less than its share",
    "path_quiet": "nothing of an external game passed the delay in its second half, and for over "
    f"{QUIET_S} s",
}


def raised(
    got: Measurements, delay: Delay, own_rtt_ms: float, duration_s: float
) -> dict[str, bool]:
    swing_ms = delay.swing_ms
    spike_ms, up_ms = got.spike_measured_ms, got.upstream_wait_ms
    has_fixed_split = delay.upstream_share != 0.5 and not (delay.round_trips or delay.queues)
    return {
        "latency_drift": _drifted(got, delay.rtt_ms + own_rtt_ms, swing_ms),
        "jitter_off": got.rtt_sd_ms is not None
        and got.rtt_sd_ms < _LEAST_SD * swing_ms
        and duration_s > max(3, swing_ms / 100),  # A short game may see little of the curve.
        "spike_off": spike_ms is not None
        and not (delay.queues or delay.round_trips)
        and abs(spike_ms - delay.spike_ms) > SPIKE_MS + 2 * swing_ms,
        "loss_off": _loss_is_off(got, delay.loss_percent / 100),
        "bandwidth_off": (got.link_use_percent or 0) > LINK_PERCENT,
        "split_off": has_fixed_split
        and up_ms is not None
        and abs(up_ms - 1000 * delay.one_way_s("up")) > SPLIT_MS + swing_ms,
        "path_quiet": (got.quiet_end_s or 0) > max(QUIET_S, duration_s / 2),
    }


def _drifted(got: Measurements, expected_ms: float, swing_ms: float) -> bool:
    p50, p95 = got.rtt_p50_ms, got.rtt_p95_ms
    if p50 is None or p95 is None:
        return False
    if got.planned_rtt_p50_ms is not None and got.planned_rtt_p95_ms is not None:
        off_p50, off_p95 = p50 - got.planned_rtt_p50_ms, p95 - got.planned_rtt_p95_ms
        return abs(off_p50) > DRIFT_P50_MS or abs(off_p95) > DRIFT_P95_MS
    return (
        abs(p50 - expected_ms) > DRIFT_P50_MS + swing_ms
        or p95 - expected_ms > DRIFT_P95_MS + swing_ms
    )


def _loss_is_off(got: Measurements, chance: float) -> bool:
    if not got.packets or got.packet_loss_percent is None:
        return False
    off = abs(got.packet_loss_percent / 100 - chance) * got.packets
    return off > _LOSS_Z * math.sqrt(got.packets * chance * (1 - chance)) + 2
