"""What keeps the level of a difference's t test where the t distribution alone would not.

`scripts/false_support.py` measures them, and `report/r/hypotheses.R` has the same in R.
"""

import numpy as np

from study_app.analysis.inference.hypotheses.cells import Located
from study_app.analysis.inference.layout import Layout
from study_app.analysis.statistics import Floats, Ints, whole_numbers
from study_app.analysis.statistics.paired import skewed_p, two_way_p
from study_app.analysis.statistics.whole_numbers import Shares

# Holm's correction reads a p far out in the tail, where Welch's df are too many for a small group.
# From 6 people on, or with two hypotheses, the family's error stays close to 5% without a cap.
_SMALL_GROUP, _MANY_HYPOTHESES = 5, 3


def most_df(sizes: Ints, hypotheses: int) -> float | None:
    """Of a contrast between groups: those of the smallest, as in the main test's follow-ups."""
    if hypotheses >= _MANY_HYPOTHESES and sizes.min() <= _SMALL_GROUP:
        return float(sizes.min() - 1) * len(sizes) / 2
    return None


def exact_p(layout: Layout, row: Floats, limit: float) -> float:
    """What the two-sided p of a contest must not be less than, as in the main test."""
    if not (layout.is_contest and layout.tie):
        return 0
    own = layout.means[:, row != 0] @ row[row != 0] - limit
    if not len(own := own[~np.isnan(own)]):
        return 0
    return max(two_way_p(own[:, None], np.ones((1, 1))), skewed_p(own) * (layout.tie.seats > 2))


def least_error(place: Located, limit: float) -> float:
    layout, outcome, [row] = place.found.layout, place.found.outcome, place.weights
    if not limit or (np.nan_to_num(outcome.values) % 1).any():
        return 0

    def shares() -> Shares:
        both = layout.in_all_cells(layout.means)[:, [row.argmin(), row.argmax()]]
        if len(changes := np.diff(both[~np.isnan(both).any(axis=1)])):
            return Shares(
                np.array([changes > 0, changes < 0]).mean(axis=(1, 2)), np.array([len(changes)])
            )
        return Shares(np.nanmean(both, axis=0), (~np.isnan(both)).sum(axis=0))

    answers, yes_or_no = (
        layout.counts[place.has].max(),
        shares if outcome.answers and not layout.tie else None,
    )
    return whole_numbers.least_error(limit, row, answers, place.sizes, place.is_between, yes_or_no)
