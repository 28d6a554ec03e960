"""A session's result, from those of its trials."""

from collections.abc import Iterable, Mapping
from statistics import fmean, mean
from typing import Any

from study_app.design.statuses import SessionStatus
from study_app.storage.models import Attempt, Match, Session

_AVERAGED = ("score", "duration_s", "own_rtt_ms", "end_reason", "backend")
_OF_PING = ("pings_shown", "shown_ping_mean_ms")


def result_of(session: Session) -> Attempt | None:
    """The attempt that counts or, for several trials, an unstored one that sums them up.

    It has their means, the largest of their maxima, each of their words and flags once, and the
    first one's seed and time. A session that lacks a trial has no result.
    """
    counted = session.at_its_condition(session.completed)
    if not counted or session.status in (SessionStatus.PENDING, SessionStatus.MISSING):
        return None
    first, *others = counted
    if not others:
        return first
    return Attempt(
        **_combined(
            [{name: getattr(each, name) for name in (*_AVERAGED, *_OF_PING)} for each in counted]
        ),
        metrics=_combined([each.metrics for each in counted]),
        measurements=_combined([each.measurements for each in counted]),
        flags=list(dict.fromkeys(flag for each in counted for flag in each.flags)),
        treatment=first.treatment,
        match=Match(seed=first.seed),
        requested_at=first.requested_at,
    )


def _combined(trials: list[Mapping[str, Any]]) -> dict[str, Any]:
    names = dict.fromkeys(name for each in trials for name in each)
    return {name: _one(name, (each.get(name) for each in trials)) for name in names}


def _one(name: str, values: Iterable[Any]) -> Any:
    known = [each for each in values if each is not None]
    if not known:
        return None
    if any(isinstance(each, str) for each in known):
        return ";".join(dict.fromkeys(word for each in known for word in str(each).split(";")))
    return max(known) if "_max_" in name else mean_of(known)


def mean_of(numbers: list[float]) -> float:
    try:
        return round(fmean(numbers), 9)
    except OverflowError:  # A game may begin its best time at the largest number that there is.
        return float(mean(numbers))
