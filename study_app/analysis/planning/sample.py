"""A plan's needs in whole squares, as `power --json` prints them."""

import math
from typing import NamedTuple

from study_app.analysis.planning.chance import Prospect
from study_app.analysis.planning.needs import Requirement
from study_app.design.plan import Plan

_USUAL_SIZES = (0.2, 0.5, 0.8)  # in SDs: Cohen's small, medium and large


class SampleSize(NamedTuple):
    """Its numbers count what the tests count, which is parties if there are several players."""

    plan: Plan
    needs: list[Requirement]
    alpha: float  # of each test
    wanted: float

    @property
    def players(self) -> int:
        return self.plan.study.players

    @property
    def square(self) -> int:
        return self.plan.balance // self.players

    @property
    def answered(self) -> list[Requirement]:
        return [each for each in self.needs if each.least]

    @property
    def is_whole(self) -> bool:
        return len(self.answered) == len(self.needs)

    @property
    def total(self) -> int:
        """Of the hypotheses that have an answer."""
        return self.rounded(max((each.least or 0 for each in self.needs), default=0))

    @property
    def total_at_highest(self) -> int | None:
        """With each pilot's SD at the upper end of its interval. None if that is too many."""
        counts = [each.at_highest if each.spread else each.least for each in self.answered]
        return self.rounded(max(filter(None, counts))) if counts and all(counts) else None

    @property
    def planned(self) -> int | None:
        wanted = self.plan.design.participants
        return wanted and wanted // self.players

    def rounded(self, count: int) -> int:
        return math.ceil(count / self.square) * self.square

    def guide(self, need: Requirement) -> dict[float, int | None]:
        """For a hypothesis that has no effect: how many it needs, by the effect in SDs."""
        if need.effect is not None or need.compared is None:
            return {}
        hypothesis, shape = need.hypothesis, need.compared.shape
        sign = -1 if hypothesis.expect == "lower" else 1
        return {
            size: Prospect(shape, hypothesis.limits, sign * size, 1).needed(self.alpha, self.wanted)
            for size in _USUAL_SIZES
        }

    def power(self, need: Requirement, count: int | None) -> float | None:
        if need.prospect is None or count is None:
            return None
        return round(need.prospect.power(count, self.alpha), 3)

    def as_json(self, kind: str) -> dict[str, object]:
        """All but `parties` count people. The totals are None unless every hypothesis has an answer."""
        total = self.total if self.is_whole else None

        def people(count: int | None) -> int | None:
            return count and self.rounded(count) * self.players

        def counts(least: int | None, at_highest: int | None) -> dict[str, object]:
            parties = {"parties": least and self.rounded(least)} if self.players > 1 else {}
            return {
                "needed": least and least * self.players,
                "participants": people(least),
                **parties,
                "participants_at_sd_high": people(at_highest),
            }

        hypotheses = [
            {
                "name": each.hypothesis.name,
                **counts(each.least, each.at_highest),
                "power": self.power(each, each.least and self.rounded(each.least)),
                "power_at_total": self.power(each, total),
                "power_at_planned": self.power(each, self.planned),
                "effect": each.effect,
                "sd": each.sd,
                "sd_high": each.spread and each.spread.highest,
                "sd_from": kind if each.spread else each.sd and "plan",
                "pilot_n": each.spread and each.spread.n,
                "pilot_difference": each.seen,
                "participants_by_size": {size: people(n) for size, n in self.guide(each).items()},
            }
            for each in self.needs
        ]
        least = total and max(each.least or 0 for each in self.needs)
        has_pilot = any(each.spread for each in self.needs)
        return counts(least, self.total_at_highest if total and has_pilot else None) | {
            "square": self.plan.balance,
            "groups": len(self.plan.groups),
            "planned": self.plan.design.participants,
            "alpha_each": self.alpha,
            "hypotheses": hypotheses,
        }
