"""Finds what a plan's names and levels mean, among those of a study or of anyone's table."""

import difflib
import re
from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from msgspec import structs

from drizzle.files import excerpt
from study_app.design.analysis_plan import Hypothesis
from study_app.design.chosen_game import short_name
from study_app.design.factors import level_key
from study_app.design.hypotheses.reading import HYPOTHESES, Levels, key_of
from study_app.design.reading.problems import Problem, are_sound, at
from study_app.design.reading.values import one_of, show
from study_app.design.settings import GAME
from study_app.design.treatment import Level
from study_app.design.wording.numerals import in_full

T = TypeVar("T")

_MOST_LISTED = 20


def _alike(typed: T, known: Collection[T], *keys: Callable[[T], object]) -> list[T]:
    """Those that match by the first key by which any does."""
    matches = ([each for each in known if key(each) == key(typed)] for key in keys)
    return next(filter(None, matches), [])


def _bare(name: str) -> str:
    return re.sub("^(q|game)_", "", name.strip().lower())


def names_like(typed: str, known: Collection[str]) -> list[str]:
    """Whatever the letter case, and with or without the `q_` or `game_` of a column."""
    return _alike(typed, list(dict.fromkeys(known)), str, lambda x: x.strip().lower(), _bare)


def find_name(key: str, typed: str, known: Collection[str], noun: str) -> str:
    found = names_like(typed, known)
    if len(found) == 1:
        return found[0]
    if found:
        raise Problem(key, f"{excerpt(typed)} could be {' or '.join(found)}. Write which.")
    by_bare = {_bare(each): each for each in known}
    close = difflib.get_close_matches(_bare(excerpt(typed)), by_bare, 1)
    listed = ", ".join(list(known)[:_MOST_LISTED]) + " and more" * (len(known) > _MOST_LISTED)
    raise Problem(
        key,
        f"There is no {noun} {excerpt(show(typed))}."
        + "".join(f" Did you mean {by_bare[each]}?" for each in close)
        + f" The {noun}s are: {listed}." * bool(known),
    )


def _find_level(key: str, typed: Level, factor: str, levels: Sequence[Level]) -> Level:
    keys: list[Callable[[Level], object]] = [show, lambda each: level_key(each) or "none"]
    if factor == GAME:
        keys.append(lambda each: short_name(str(each)).lower())
    found = _alike(typed, levels, *keys)
    if len(found) != 1:
        allowed = one_of(found or levels) if levels else "a level that someone met"
        raise Problem(key, f"{factor} has no level {excerpt(show(typed))}. It must be {allowed}.")
    return found[0]


def fit(
    hypothesis: Hypothesis, factors: Levels, outcomes: Collection[str], key: str = HYPOTHESES
) -> Hypothesis:
    """The same hypothesis with the true names and levels, or else a `Problem` with `key`.

    `factors` may include those with one level. To hold such a one says nothing, so it leaves `at`.
    """
    outcome = find_name(f"{key}.outcome", hypothesis.outcome, outcomes, "outcome")
    if ":" in hypothesis.factor and names_like(hypothesis.factor, factors):
        message = f"A colon joins factors, so the column {hypothesis.factor} needs another name."
        raise Problem(f"{key}.factor", message)
    names = [find_name(f"{key}.factor", each, factors, "factor") for each in hypothesis.factors]
    for name in names:
        if len(factors[name]) < 2:
            raise Problem(
                f"{key}.factor", f"{name} has only one level, so it has no effect to test."
            )
    if len(set(names)) < len(names):
        raise Problem(f"{key}.factor", f"{hypothesis.factor} names one factor twice.")
    compare = [
        _find_level(f"{key}.compare", each, names[0], factors[names[0]])
        for each in hypothesis.compare
    ]
    if compare and compare[0] == compare[1]:
        raise Problem(
            f"{key}.compare", f"Both levels are {show(compare[0])}, but they must differ."
        )
    held: dict[str, Level] = {}
    for each, level in hypothesis.at.items():
        name = find_name(f"{key}.at", each, factors, "factor")
        if name in names:
            message = f"{name} is what this hypothesis tests, so it cannot be held at one level."
            raise Problem(f"{key}.at", message)
        if name in held:
            raise Problem(f"{key}.at", f"{name} is given twice.")
        held[name] = _find_level(f"{key}.at", level, name, factors[name])
    held = {name: held[name] for name in factors if name in held and len(factors[name]) > 1}
    return structs.replace(
        hypothesis, outcome=outcome, factor=":".join(names), compare=compare, at=held
    )


def fit_all(
    hypotheses: Sequence[Hypothesis],
    factors: Levels,
    outcomes: Collection[str],
    require: Callable[[Hypothesis, str], Hypothesis | None] = lambda hypothesis, key: None,
) -> list[Hypothesis]:
    """It reports each that does not fit, or repeats another, or that `require` refuses by its key.
    What `require` returns takes the hypothesis's place."""
    fitted: list[Hypothesis] = []
    for index, typed in enumerate(hypotheses):
        if are_sound(key := key_of(index)):
            with at(key):
                hypothesis = fit(typed, factors, outcomes, key)
                hypothesis = require(hypothesis, key) or hypothesis
                _require_new(hypothesis, fitted, key)
                fitted.append(hypothesis)
    return fitted


def require_room(
    hypothesis: Hypothesis, key: str, ends: tuple[float | None, float | None], is_yes_or_no: bool
) -> None:
    """With a margin as wide as its outcome's scale, the hypothesis could not be false."""
    name, margin, (low, high) = hypothesis.outcome, hypothesis.margin or 0, ends
    if is_yes_or_no and margin >= 1:
        raise Problem(
            f"{key}.margin",
            f"{name} is a yes or a no, so its margin is a share between 0 and 1, such as "
            "0.1 for 10 percentage points.",
        )
    if margin and low is not None and high is not None and margin >= high - low:
        raise Problem(
            f"{key}.margin",
            f"{name} runs from {in_full(low)} to {in_full(high)}, so no difference can be "
            f"beyond a margin of {in_full(margin)}. Choose one below {in_full(high - low)}.",
        )


def claim_of(hypothesis: Hypothesis) -> object:
    """Equal for fitted hypotheses that say the same, whatever their names and the order of levels."""
    (low, high), levels = hypothesis.limits, [level_key(each) for each in hypothesis.compare]
    if levels != sorted(levels):
        low, high = high and -high, low and -low
    held = sorted((name, level_key(level)) for name, level in hypothesis.at.items())
    return hypothesis.outcome, sorted(hypothesis.factors), sorted(levels), held, low, high


def _require_new(hypothesis: Hypothesis, earlier: Sequence[Hypothesis], key: str) -> None:
    """A second copy would only make the correction for several tests harsher."""
    for other in earlier:
        if claim_of(other) == claim_of(hypothesis):
            raise Problem(key, f"{hypothesis.name} says the same as {other.name}. Remove one.")
