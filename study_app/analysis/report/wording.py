"""How one outcome, its values and its conditions are put into words."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from study_app.analysis.dataset import VariedFactor
from study_app.analysis.inference.layout import in_words
from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.report.text import NumberCell, decimals_for, fixed
from study_app.design.describing.hypotheses import in_or_with, outcome_label
from study_app.design.factors import Condition
from study_app.design.settings import GAME
from study_app.design.treatment import Level
from study_app.design.wording.numerals import in_full
from study_app.design.wording.prose import capital, count, listed


def _unit_says_enough(factor: VariedFactor) -> bool:
    """Whether "at 100 ms" can only be its level. A netcode's would be taken for the latency."""
    return bool(factor.label.unit) and not (factor.shares_unit or factor.is_netcode)


def at_level(
    factor: VariedFactor, level: Level, *, briefly: bool = False, again: bool = False
) -> str:
    """Such as "with time warp on". It is just "at 100 ms" `briefly`, if its unit says enough, and
    `again`, which means that the sentence has just named the factor."""
    label, amount = factor.label, factor.label.amount(level)
    if factor.name == GAME and label.word(level):
        return f"in {amount}"
    if label.word(level):
        return f"with {amount}"
    if factor.is_visit:
        return f"in {label.noun} {amount}"
    if isinstance(level, bool):
        return f"with {label.noun} {amount}"
    if isinstance(level, str):
        return f"{in_or_with(label.noun)} the {label.noun} “{amount}”"
    is_clear = (briefly and _unit_says_enough(factor)) or (again and label.unit)
    return f"at {amount}" if is_clear else f"with {label.noun} at {amount}"


def rather_than(factor: VariedFactor, level: Level, reference: Level) -> str:
    """Such as "with time warp on rather than off". The factor is named once."""
    first, second = (at_level(factor, each, briefly=True) for each in (level, reference))
    named = f"with {factor.label.noun} "
    return f"{first} rather than {second.removeprefix(named * first.startswith(named))}"


def at_levels(levels: Condition, factors: Iterable[VariedFactor]) -> str:
    """Such as "in the group “expert” with time warp off and speed at 20"."""
    phrases = (
        at_level(each, levels[each.name]).partition(" ") for each in factors if each.name in levels
    )
    runs_of = itertools.groupby(sorted(phrases, key=lambda each: each[0]), key=lambda each: each[0])
    return " ".join(f"{word} {listed(rest for _, _, rest in run)}" for word, run in runs_of)


def opening(levels: Condition, factors: Iterable[VariedFactor]) -> str:
    """What a sentence about these levels begins with: "with time warp off, ", or nothing."""
    where = at_levels(levels, factors)
    return f"{where}, " * bool(where)


def series_name(levels: Condition, factors: Iterable[VariedFactor]) -> str:
    """What a figure's legend or panel calls these levels."""
    return capital(", ".join(in_words(levels, factors)))


def runs(factor: VariedFactor, chosen: Sequence[Level]) -> str:
    """Such as "at 0 ms and at 200 to 800 ms". The factor is named where its unit could be another's."""
    if not factor.is_numeric:
        return listed(at_level(factor, each) for each in chosen)
    label = factor.label
    found = [
        list(run) for is_in, run in itertools.groupby(factor.levels, chosen.__contains__) if is_in
    ]
    if all(len(run) < 3 for run in found):
        found = [[level for run in found for level in run]]
    spans = (
        f"at {label.bare(run[0])} to {label.amount(run[-1])}"
        if len(run) > 2 and factor.levels.index(run[-1]) - factor.levels.index(run[0]) < len(run)
        else f"at {listed([*map(label.bare, run[:-1]), label.amount(run[-1])])}"
        for run in found
    )
    return f"{'' if _unit_says_enough(factor) else f'with {label.noun} '}{listed(spans)}"


def level_cells(levels: Condition, factors: Iterable[VariedFactor]) -> list[object]:
    """A condition as a table's cells."""
    return [
        None
        if (level := levels.get(each.name)) is None
        else each.label.bare(level)
        if isinstance(level, bool | str)
        else NumberCell(each.label.bare(level), (level,))
        for each in factors
    ]


def titles(factors: Iterable[VariedFactor]) -> list[str]:
    return [each.label.title for each in factors]


def level_decimals(factor: VariedFactor) -> int:
    """For a place between a numeric factor's levels."""
    numbers = [x for x in map(factor.quantity, factor.levels) if x is not None]
    return decimals_for(max(numbers, default=0) - min(numbers, default=0))


def units(found: Analysed, number: int) -> str:
    """Such as "12 participants", or "6 parties"."""
    return count(number, *found.layout.unit)


class Words:
    """All of an outcome's values have the same decimals, which suit their spread."""

    def __init__(self, found: Analysed) -> None:
        outcome = found.outcome
        label = outcome_label(outcome.label, bool(outcome.answers))
        self.label, self.scale = label, 100 if outcome.answers else 1
        where = "".join(f" in {title}" for title in outcome.where)
        self.heading, self.noun = label.text + where, f"the {label.noun}{where}"
        self.name = "-".join([outcome.name, *map(str, outcome.only.values())])
        values = found.layout.means[found.layout.counts > 0]
        spread = float(np.std(values).round(12) or abs(values).max()) if len(values) else 1
        self.decimals = 1 if outcome.answers else decimals_for(spread, 3 if spread >= 1 else 2)
        self.axis = label.title
        if outcome.limits and not label.unit:
            low, high = map(in_full, outcome.limits)
            self.axis += f" ({low} to {high})".replace("-", "−")

    def plain(self, value: float) -> str:
        return fixed(self.scale * value, self.decimals)

    def amount(self, value: float) -> str:
        return self.label.with_unit(self.plain(value))

    def cell(self, value: float | None) -> NumberCell | None:
        return None if value is None else NumberCell(self.plain(value), (self.scale * value,))
