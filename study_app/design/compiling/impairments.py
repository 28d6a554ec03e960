"""What a study's network factors need beyond their levels: their traces, and a check that they make sense."""

from collections.abc import Iterator
from pathlib import Path

from drizzle import DrizzleError
from drizzle.network import DeliveryTrace, RoundTripTrace, read_trace
from study_app.design.factors import FACTORS, show_condition
from study_app.design.plan import Plan
from study_app.design.study import Study
from study_app.design.treatment import JITTER_VERSION, Treatment
from study_app.errors import StudyError

NO_TRACE = ("", "none")
_WORSE_WHEN_LOWER = ("bandwidth_kbps", "spike_every_s")


def read_traces(study: Study, folder: Path) -> dict[str, RoundTripTrace | DeliveryTrace]:
    """Those that the study's conditions name. A game's own option called `trace` names none."""
    names = dict.fromkeys(each.network.trace for each in Plan(study).treatments)
    return {name: read_trace(folder / name) for name in names if name.lower() not in NO_TRACE}


def check_impairments(plan: Plan) -> None:
    if plan.study.settings.network.jitter_version not in (None, JITTER_VERSION):
        raise StudyError("There is only one kind of jitter. Take out network.jitter_version.")
    networks = [each.network for each in plan.treatments]
    for condition, treatment in zip(plan.conditions, plan.treatments, strict=True):
        try:
            plan.delay(treatment)
        except DrizzleError as error:
            raise StudyError(f"With {show_condition(condition)}: {error}") from None
    stepped = plan.design.staircase.factor if plan.design.staircase else ""
    # A game's own option of that name leaves the network the same at every level.
    if stepped in _WORSE_WHEN_LOWER and len({getattr(each, stepped) for each in networks}) > 1:
        raise StudyError(
            f"A staircase cannot vary {stepped}. It takes a higher level to feel more "
            "delayed, and here a lower one does."
        )
    for name in ("spike_length_ms", "spike_every_s"):
        is_set = any(getattr(each, name) != FACTORS[name].default for each in networks)
        if is_set and not any(each.spike_ms for each in networks):
            raise StudyError(f"{name} would change nothing, because no condition has a spike_ms.")
    if plan.study.traces and plan.study.settings.network.latency == "total":
        raise StudyError(
            'A trace comes on top of the participant\'s own round trip, so network.latency cannot be "total".'
        )


def impairment_notes(plan: Plan) -> Iterator[str]:
    """What `check` says, where a player would not meet what the levels suggest."""
    for name, trace in plan.study.traces.items():
        yield f"Trace {name}: " + (
            f"round trips from {min(trace.levels_ms):g} to {max(trace.levels_ms):g} ms on top of "
            f"latency_ms, repeating every {trace.period_s:g} s"
            if isinstance(trace, RoundTripTrace)
            else f"{trace.mean_kbps:.0f} kb/s on average, repeating every {trace.times_ms[-1] / 1000:g} s"
        )
    yield from dict.fromkeys(note for each in plan.treatments for note in _notes(plan, each))


def _notes(plan: Plan, treatment: Treatment) -> Iterator[str]:
    delay, limit_s = plan.delay(treatment), treatment.game.session_seconds
    if delay.swing_ms < delay.jitter_ms:
        yield (
            f"Jitter: at {delay.lowest_ms:g} ms the round trip varies by only {delay.swing_ms:g} ms, "
            "because it cannot fall below 0 and must keep its mean."
        )
    if delay.spike_ms and limit_s < delay.spike_every_s:
        yield (
            f"Spikes: a game of {limit_s:g} s may have none, when one comes every "
            f"{delay.spike_every_s:g} s."
        )
