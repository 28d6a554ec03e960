"""What was measured of the network, and of the player's own machine."""

from collections.abc import Iterator, Sequence

from drizzle import FRAME_RATE
from drizzle.match import Record
from study_app.design.factors import IMPAIRMENTS
from study_app.design.study import Study
from study_app.results.columns.column import Column, measured
from study_app.storage.models import Attempt

_ALWAYS = {
    "input_lag_p50_ms": "Median time from the device's event until the client sent it to the game.",
    "input_lag_p95_ms": "Its 95th percentile.",
    "input_to_frame_p50_ms": "Median time from the device's event to the drawing of the first frame "
    "that had it applied. The device's and the screen's own lag are not in it.",
    "input_to_frame_p95_ms": "Its 95th percentile.",
    "planned_input_to_frame_p50_ms": "What that median would be if encoding, decoding and drawing "
    "took no time.",
    "refresh_rate_hz": "The screen's refresh rate. A browser that cannot keep up gives a lower one.",
    "frame_time_sd_ms": "The standard deviation of the time between two drawn frames.",
    "lost_frames_percent": "The share of frames that were not drawn, among those that any cap allowed.",
    "move_lag_p50_ms": "Median age of the pointer's place when the game got a move. Moves come "
    "once a frame, so it is a little over the input lag.",
    "move_lag_p95_ms": "Its 95th percentile.",
}
_LAST = ("spike_ms", "upstream_share")  # A script may count on the order of the columns.


def impairment_columns(studies: Sequence[Study]) -> list[Column]:
    """A study has the columns of the impairments that it uses, and of its kinds of game."""
    used = {name for study in studies for name in study.settings.design.factors}
    in_order = sorted(IMPAIRMENTS, key=lambda each: each.factor in _LAST)
    declared = [each.columns for each in in_order if each.factor in used]
    declared += [kind.measures for study in studies for kind in study.kinds]
    columns = {name: measured(name, *each) for group in declared for name, each in group.items()}
    return [*(measured(name, "number", text) for name, text in _ALWAYS.items()), *columns.values()]


def sound_check_columns(studies: Sequence[Study]) -> list[Column]:
    heard = Column(
        "check_sound",
        "boolean",
        "Whether they counted the check's beeps rightly, at the last try. A bot is let off that.",
        lambda s: s.participant.readings and s.participant.readings.sound,
    )
    return [heard] * any(each.settings.check and each.settings.check.sound for each in studies)


def spike_events(attempt: Attempt) -> Iterator[Record]:
    """The spikes, to stand among a game's own events."""
    network = attempt.treatment.network
    for time_s in filter(None, (attempt.measurements.get("spike_times_s") or "").split(";")):
        end_s = round(float(time_s) + network.spike_length_ms / 1000, 3)
        yield Record(round(float(time_s) * FRAME_RATE), "network_spike", {"spike_end_s": end_s})
