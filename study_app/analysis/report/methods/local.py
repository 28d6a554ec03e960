"""The methods' sentences about the impairments, and about the player's own machine."""

from collections.abc import Iterable, Iterator
from statistics import median
from typing import Any

from drizzle.impairment import Impairment
from study_app.analysis.report.methods.topic import Detail, detail_unless
from study_app.analysis.study.data import StudyData
from study_app.design.compiling.impairments import ping_sentences, uses
from study_app.design.kinds import kind_of
from study_app.design.statuses import Kind
from study_app.design.wording.numerals import in_full
from study_app.design.wording.prose import either
from study_app.storage.models import VIRTUAL_BACKEND
from study_app.workflow.experimenter.versions import has_older_jitter

_OLDER_JITTER = (
    "Jitter was drawn for each message, and messages kept their order, which raised the mean."
)


def impairment_sentences(data: StudyData, declared: Iterable[Impairment[Any]]) -> Iterator[str]:
    plan, in_frame = data.plans[0], kind_of(data.treatment).in_frame
    used = uses(plan)
    for each in filter(used.get, declared):
        text = each.method_in_frame if in_frame and each.method_in_frame else each.method
        levels = {
            name: either(in_full(getattr(use.asked, name)) for use in used[each])
            for name in each.settings
            if f"{{{name}}}" in text
        }
        is_older = each.factor == "jitter_ms" and has_older_jitter(plan)
        is_varied = len(plan.levels.get(each.factor, ())) > 1
        yield detail_unless(is_varied, _OLDER_JITTER if is_older else text.format(**levels))
        if each.factor == "trace":
            yield from map(Detail, ping_sentences(plan.study))


def local_sentences(data: StudyData) -> Iterator[str]:
    live = [row for row in data.played if row["backend"] != VIRTUAL_BACKEND]
    if times := _measured(live, "input_to_frame_p50_ms"):
        yield Detail(
            f"The sessions' median time from an input to the drawing of its first frame ran from "
            f"{min(times):.0f} to {max(times):.0f} ms, without the input device's and the screen's own lag."
        )
    if data.plans[0].delays_sound and all(row["kind"] == Kind.SIMULATED for row in data.played):
        yield "Simulated players hear nothing, so the audio lag could not affect them."
    yield from _of_sound(live)
    if rates := _measured(live, "refresh_rate_hz"):
        yield Detail(f"The screens' median refresh rate was {median(rates):.0f} Hz.")
    shares = [
        100 * rate / cap
        for row in live
        if row.get("result_source") == "browser"
        for cap in _measured([row], "frame_cap_fps")
        for rate in _measured([row], "frame_rate_fps")
        if cap
    ]
    if shares:
        yield (
            f"Under a frame cap, the sessions' mean frame rate ran from {min(shares):.0f} to "
            f"{max(shares):.0f}% of it."
        )
    if live and data.base_lag_ms is not None:
        yield (
            f"The input device and the screen had a lag of their own of {in_full(data.base_lag_ms)} ms, "
            "as measured in the lab, which came on top of every condition."
        )


def _of_sound(live: list[dict[str, Any]]) -> Iterator[str]:
    timed = [row for row in live if row.get("audio_lag_p50_ms") is not None]
    if errors := [abs(row["audio_lag_p50_ms"] - row["asked audio lag"]) for row in timed]:
        yield f"Each session's measured audio lag was within {max(max(errors), 0.1):.1f} ms of its level."
    if outputs := _measured(live, "audio_output_latency_ms"):
        span = " to ".join(dict.fromkeys(f"{each(outputs):.0f}" for each in (min, max)))
        yield Detail(
            f"The browsers put their own audio output latency at {span} ms, which came on top of "
            "every condition."
        )
    if silent := sum(row.get("delayed_sounds") == 0 for row in live):
        yield f"In {silent} of {len(live)} sessions there was no sound to delay."


def _measured(rows: list[dict[str, object]], name: str) -> list[float]:
    return [cell for row in rows if isinstance(cell := row.get(name), int | float)]
