"""Holds a study to what its impairments declare, and reads its traces."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from drizzle import DrizzleError
from drizzle.engine import About
from drizzle.impairment import Impairment, Venue
from drizzle.network import DeliveryTrace, RoundTripTrace, read_trace
from study_app.design.factors import FACTORS, SETTINGS, show_condition
from study_app.design.kinds import kind_of
from study_app.design.plan import Plan
from study_app.design.reading.problems import Problem
from study_app.design.study import Study
from study_app.design.treatment import JITTER_VERSION, Treatment, impairments

NO_TRACE = ("", "none")


class Use(NamedTuple):
    """A condition in which an impairment is on."""

    where: str
    asked: Any
    venue: Venue


def uses(plan: Plan, games: Mapping[str, About] = {}) -> dict[Impairment[Any], list[Use]]:
    """Without `games`, by their names, each is taken to have a pointer and a sound."""
    found = defaultdict(list)
    for condition, treatment in zip(plan.conditions, plan.treatments, strict=True):
        where, game = f"With {show_condition(condition)}", treatment.game
        try:
            told = impairments(plan.delay(treatment), treatment.client.local())
        except DrizzleError as error:
            raise Problem(plan.design.key_of(), f"{where}: {error}") from None
        in_frame, has_warp = kind_of(treatment).in_frame, treatment.compensation.time_warp
        about = games.get(game.name)
        has_pointer = in_frame or not about or about.uses_pointer
        silence = _silence(treatment, about) if about and treatment.client.audio_lag_ms else ""
        venue = Venue(game.name, game.session_seconds, in_frame, has_pointer, has_warp, silence)
        for impairment, asked in told.items():
            if impairment.is_on(asked):
                found[impairment].append(Use(where, asked, venue))
    return found


def _silence(treatment: Treatment, about: About) -> str:
    """Why a player would hear nothing. Latency concealment answers each press with a click."""
    game = treatment.game
    if not treatment.client.sound:
        return "game.sound is false"
    if (
        kind_of(treatment).is_honoured("audio_lag_ms")
        and not treatment.compensation.latency_concealment
    ):
        return f"{game.name} makes no sound there" * type(about)(**game.options).is_silent
    return ""


def read_traces(study: Study, folder: Path) -> dict[str, RoundTripTrace | DeliveryTrace]:
    """Those that the study's conditions name. A game's own option called `trace` names none."""
    names = dict.fromkeys(each.network.trace for each in Plan(study).treatments)
    return {name: read_trace(folder / name) for name in names if name.lower() not in NO_TRACE}


def impairment_problems(plan: Plan, games: Mapping[str, About]) -> Iterator[Problem]:
    network, key_of = plan.study.settings.network, plan.design.key_of
    if network.jitter_version not in (None, JITTER_VERSION):
        yield Problem(
            "network.jitter_version",
            "There is only one kind of jitter. Take out network.jitter_version.",
        )
    if plan.study.traces and network.latency == "total":
        yield Problem(
            "network.latency",
            "A trace comes on top of the participant's own round trip, "
            'so network.latency cannot be "total".',
        )
    stepped = plan.design.staircase.factor if plan.design.staircase else ""
    for name, setting in SETTINGS.items():
        if setting.lower_is_worse and name == stepped and _is_set(plan, name):
            yield Problem(
                "design.staircase.factor",
                f"A staircase cannot vary {name}. It takes a higher level to feel more "
                "delayed, and here a lower one does.",
            )
        if setting.needs and _is_set(plan, name) and not _is_set(plan, setting.needs):
            message = f"{name} would change nothing, because no condition has a {setting.needs}."
            yield Problem(key_of(name), message)
    for impairment, used in uses(plan, games).items():
        key = key_of(impairment.factor)
        for where, asked, venue in used:
            if misfit := impairment.misfit(asked, venue):
                yield Problem(key, f"{where}: {misfit}")


def idle_impairments(plan: Plan) -> Iterator[Problem]:
    for impairment, used in uses(plan).items():
        if cause := impairment.idle([(each.asked, each.venue) for each in used]):
            message = f"{impairment.factor} would change nothing, because {cause}."
            yield Problem(plan.design.key_of(impairment.factor), message)


def _is_set(plan: Plan, name: str) -> bool:
    """A game's own option of that name leaves our factor at its default."""
    factor = FACTORS[name]
    parts = (getattr(each, factor.part) for each in plan.treatments)
    return any(getattr(each, name) != factor.default for each in parts)


def ping_sentences(study: Study) -> Iterator[str]:
    """How each output of ping was read, for `check` and the methods."""
    for name, trace in study.traces.items():
        if isinstance(trace, RoundTripTrace) and trace.ping:
            yield f"The trace {name} is {trace.ping.summary}"


def impairment_notes(plan: Plan) -> Iterator[str]:
    """What `check` says, where a player would not meet what the levels suggest."""
    for name, trace in plan.study.traces.items():
        yield f"Trace {name}: " + (
            f"round trips from {min(trace.levels_ms):g} to {max(trace.levels_ms):g} ms on top of "
            f"latency_ms, repeating every {trace.period_s:g} s"
            if isinstance(trace, RoundTripTrace)
            else f"{trace.mean_kbps:.0f} kb/s on average, repeating every {trace.times_ms[-1] / 1000:g} s"
        )
    yield from ping_sentences(plan.study)
    for impairment, used in uses(plan).items():
        notes = (note for each in used for note in impairment.notes(each.asked, each.venue))
        yield from dict.fromkeys(notes)
    check = plan.study.settings.check
    if plan.delays_sound and plan.plays_in_browser and not (check and check.sound):
        yield (
            "Audio lag: nothing makes sure that participants have their sound on. "
            "To test that, put sound = true under [check]."
        )
