"""How many participants a test needs."""

import bisect
from collections.abc import Callable
from typing import NamedTuple

from scipy import stats

from study_app.errors import StudyError

MOST = 100_000


def fewest(power_of: Callable[[int], float], wanted: float, groups: int) -> int | None:
    """In all, with groups of equal size. None if it is over `MOST`."""
    counts = range(2 * groups, MOST + 1, groups)
    place = bisect.bisect(counts, False, key=lambda n: not power_of(n) < wanted)
    return counts[place] if place < len(counts) else None


class PlannedTest(NamedTuple):
    """An F test, given sphericity. With one degree of freedom it is a two-sided t test."""

    noncentrality: float  # for each participant
    df1: int
    error_df: int = 1  # for each participant, after one of each group
    groups: int = 1

    def power(self, n: int, alpha: float) -> float:
        df2 = self.error_df * (n - self.groups)
        critical = stats.f.isf(alpha, self.df1, df2)
        return float(stats.ncf.sf(critical, self.df1, df2, self.noncentrality * n))

    def needed(self, alpha: float, power: float) -> int | None:
        return fewest(lambda n: self.power(n, alpha), power, self.groups)


def of_anova(
    f_squared: float,
    effect: str,
    groups: int,
    df: int | None,
    correlation: float | None,
    measurements: int | None,
) -> tuple[PlannedTest, int]:
    """The test of an effect that is "within", "between" or an "interaction" of the groups with a
    factor within, and the number of measurements that it assumes.

    SPSS's effect size is against the effect's own error. G*Power's is against the spread of single
    measurements, so it needs their `correlation`.
    """
    among = 1 if effect == "within" else groups - 1
    df = df or among
    if effect == "between":
        if df > among:
            raise StudyError(f"An effect between {groups} groups has a --df of at most {among}.")
        m = measurements or 1
        gain = 1 if correlation is None else m / (1 + (m - 1) * correlation)
        return PlannedTest(f_squared * gain, df, 1, groups), m
    within, rest = divmod(df, among)
    if rest:
        raise StudyError(
            f"The --df of an interaction with {groups} groups is a multiple of {among}."
        )
    m = measurements or within + 1
    gain = within if correlation is None else m / (1 - correlation)
    return PlannedTest(f_squared * gain, df, within, groups), m
