"""A staircase, which homes in on the least level that a person can tell from the reference.

Under "2-down-1-up" the level falls a step after two right answers in a row, and rises a step after
a wrong one. It hovers where the two moves are equally likely, which is where p * p = 0.5, so where
70.7% of answers are right. Under "3-down-1-up" that is 79.4%.

A *reversal* is a comparison after which the level turns round. With steps of 20, the answers
right, right, right, right, wrong are given at 100, 100, 80, 80 and 60, and the last is a reversal.

The level cannot leave its range, so it also turns round for someone who only guesses. Their
reversals say nothing, and their threshold is a *bound*: it lies above the highest level.
"""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache
from statistics import fmean
from typing import Literal, NamedTuple

from study_app.design.factors import Condition
from study_app.design.orders.order import Order, OrderHistory, PastSession
from study_app.design.questions.types.choice import ChoiceQuestion
from study_app.design.settings import StaircaseTable
from study_app.design.wording.words import N_

CHOICES = [N_("The first"), N_("The second")]
WHICH = ChoiceQuestion(
    name="more_delayed", text=N_("Which game felt more delayed?"), choices=CHOICES
)
_SETTLING_REVERSALS = 2
_NEAR_THE_TOP = 0.9  # of the highest level. From here on, that limit holds the peaks down.
_LAPSES = 0.02  # the share of answers that are wrong however plain the difference is

Bound = Literal["above", "below"]


class Judged(NamedTuple):
    level: float
    correct: bool | None  # None if it has no answer, which moves nothing
    reversal: bool


class Walk(NamedTuple):
    comparisons: list[Judged]
    next_level: float
    bound: Bound | None  # where the threshold lies, if not among the levels

    @property
    def reversals(self) -> list[float]:
        return [each.level for each in self.comparisons if each.reversal]

    @property
    def threshold(self) -> float | None:
        """The mean level at the reversals, without the first two, which still show the start.

        An even number are used, so that peaks and troughs weigh the same, and at least two.
        With a bound, it is the highest or the lowest level that has an answer.
        """
        if self.bound:
            levels = (each.level for each in self.comparisons if each.correct is not None)
            return max(levels) if self.bound == "above" else min(levels)
        settled = self.reversals[min(_SETTLING_REVERSALS, max(len(self.reversals) - 2, 0)) :]
        used = settled[len(settled) % 2 :]
        return fmean(used) if used else None


def target_of(table: StaircaseTable) -> float:
    """The share of right answers at which its rule hovers."""
    return float(0.5 ** (1 / int(table.rule[0])))


def bound_of(comparisons: Sequence[Judged], reference: float, target: float) -> Bound | None:
    """Both the answers at that end and all the answers together must point beyond it."""
    answers = [(e.level - reference, e.correct) for e in comparisons if e.correct is not None]
    if not answers:
        return None
    (lowest, _), (highest, _) = min(answers), max(answers)
    if (highest, False) in answers and _surplus(answers, _NEAR_THE_TOP * highest, target) < 0:
        return "above"
    at_lowest = fmean(right for level, right in answers if level == lowest)
    return "below" if at_lowest > target and _surplus(answers, lowest, target) > 0 else None


def _surplus(answers: Iterable[tuple[float, bool]], threshold: float, target: float) -> float:
    """Above 0 if the answers are better than those of someone who has this threshold.

    It is the slope of their log likelihood, under a Weibull curve of shape 2. So an answer counts
    for little at a level where anyone would guess, or where anyone would be right.
    """
    scale, total = -math.log(1 - (target - 0.5) / (0.5 - _LAPSES)), 0.0
    for level, right in answers:
        grown = scale * (level / threshold) ** 2
        chance = 1 - _LAPSES - (0.5 - _LAPSES) * math.exp(-grown)
        total += (right - chance) * grown * math.exp(-grown) / (chance * (1 - chance))
    return total


def _moved(table: StaircaseTable, level: float, steps: int) -> float:
    return _in_decimal(steps, level, table.step, table.reference, table.start)


@lru_cache(maxsize=4096)
def _in_decimal(steps: int, *numbers: float) -> float:
    """Floats would drift, and every way to a level must give the very same number."""
    at, step, reference, start = (Decimal(f"{each:.9f}") for each in numbers)
    return float(min(max(at + steps * step, reference + step), start))


def levels_of(table: StaircaseTable) -> list[float]:
    """The reference and every level that can come. A start off the steps gives two ladders."""
    rungs = range(int((table.start - table.reference) / table.step) + 2)
    down = (_moved(table, table.start, -rung) for rung in rungs)
    up = (_moved(table, table.reference, rung) for rung in rungs)
    return sorted({table.reference, *down, *up})


def follow(table: StaircaseTable, answers: Iterable[bool | None]) -> Walk:
    needed = int(table.rule[0])
    comparisons, level, run, heading = [], table.start, 0, 0
    for correct in answers:
        run += bool(correct)
        move = 1 if correct is False else -1 if run == needed else 0
        comparisons.append(Judged(level, correct, move * heading < 0))
        if move:
            level, run, heading = _moved(table, level, move), 0, move
    return Walk(comparisons, level, bound_of(comparisons, table.reference, target_of(table)))


def track_of(table: StaircaseTable, sessions: Sequence[PastSession]) -> Walk:
    def correct(session: PastSession) -> bool | None:
        answer = (session.answers or {}).get(WHICH.name)
        return None if answer is None else CHOICES.index(str(answer)) + 1 == session.level_trial

    return follow(table, map(correct, sessions))


class Staircase(Order):
    name = "staircase"
    phrase = "a staircase"
    adaptive = True

    @property
    def _table(self) -> StaircaseTable:
        assert self.design.staircase
        return self.design.staircase

    def next(self, history: OrderHistory) -> Condition | None:
        past, table = history.sessions, self._table
        if len(past) >= table.most or (past and past[-1].answers is None):
            return None
        track = track_of(table, past)
        return self._at(track.next_level) if len(track.reversals) < table.reversals else None

    def example(self, history: OrderHistory) -> list[Condition]:
        """Someone who is always right never turns round, and so gets the most comparisons."""
        track = follow(self._table, [True] * self._table.most)
        return [self._at(each.level) for each in track.comparisons]

    def _at(self, level: float) -> Condition:
        return next(each for each in self.conditions if each[self._table.factor] == level)
