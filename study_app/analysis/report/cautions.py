"""Where a test is too liberal. `scripts/false_positives.py` measures the cases that these rules cover."""

from collections.abc import Iterator

import numpy as np

from study_app.analysis.outcomes import Analysed, Method
from study_app.analysis.report.text import count, symbol
from study_app.analysis.statistics.gee import WaldEffect

PEOPLE_FOR_EACH_DF = 30  # With fewer, a Wald test finds over about 7% where it should find 5%.
UNEQUAL_GROUPS = 1.2  # the largest group's size over the smallest's
_TOO_OFTEN = "finds effects that are not there more often than 5% of the time"


def cautions(found: Analysed) -> Iterator[str]:
    layout, p = found.layout, symbol("p")
    most_df = max((each.df for each in found.effects if isinstance(each, WaldEffect)), default=0)
    if len(layout.subjects) < PEOPLE_FOR_EACH_DF * most_df * layout.group_count:
        yield (
            f"With only {count(found.n, 'participant')}, the Wald test of a GEE is too liberal: it "
            f"{_TOO_OFTEN}. Go by the small-sample {p} in the table. Its follow-up comparisons are "
            "liberal too."
        )
    has_three = any(len(each.levels) > 2 and not each.between for each in layout.factors)
    if found.method is Method.MIXED_MODEL and has_three:
        yield (
            "The mixed model takes all differences between levels to vary equally. Where they do not, "
            f"it is too liberal: it {_TOO_OFTEN}. Trust a {p} just under .05 only if the corrected "
            "ANOVA agrees."
        )
    sizes = np.bincount(layout.groups[layout.complete | (found.method is not Method.ANOVA)])
    if (
        found.method in (Method.ANOVA, Method.MIXED_MODEL)
        and sizes.max() > UNEQUAL_GROUPS * sizes.min()
    ):
        yield (
            f"The groups have from {sizes.min()} to {sizes.max()} participants. If a small group "
            f"varies more than a large one, the {symbol('F')} tests are too liberal, and so are "
            "Mann–Whitney tests."
        )
