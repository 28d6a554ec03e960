"""The weights of the cells that a hypothesis is about. The tests, `power` and R all use these.

`cells_of` chooses the cells, as it does for `check`, so it does not matter whether factors are crossed.
"""

import itertools
from collections.abc import Sequence

import numpy as np
from msgspec import structs

from study_app.analysis.dataset import VariedFactor
from study_app.analysis.statistics import Floats
from study_app.analysis.statistics.terms import orthonormal
from study_app.design.analysis_plan import Hypothesis
from study_app.design.factors import Condition
from study_app.design.hypotheses.cells import cells_of
from study_app.design.reading.problems import Problem


def weights_of(
    hypothesis: Hypothesis, factors: Sequence[VariedFactor], conditions: Sequence[Condition]
) -> Floats | None:
    """A row for each degree of freedom and a column for each condition, or None if they cannot test it.

    A single row gives the estimate: the second level minus the first, or for an interaction the
    difference of such differences. Several rows are orthonormal. A level of `at` counts only if its
    factor is among the `factors`, which for a layout are its `originals`.
    """
    names, known = hypothesis.factors, {each.name: each.levels for each in factors}
    at = {name: level for name, level in hypothesis.at.items() if name in known}
    try:
        cells = cells_of(structs.replace(hypothesis, at=at), conditions)
    except Problem:
        return None
    levels = [
        hypothesis.compare or [x for x in known[name] if any(each[name] == x for each in cells)]
        for name in names
    ]
    crossed = list(itertools.product(*levels))
    own = orthonormal([len(each) for each in levels], tuple(range(len(names))))
    averaged = len(cells) / len(crossed)  # combinations of the other factors
    own = np.sign(own * own[0, -1]) / averaged if len(own) == 1 else own / np.sqrt(averaged)
    weights = np.zeros((len(own), len(conditions)))
    for each in cells:
        weights[:, conditions.index(each)] = own[:, crossed.index(tuple(each[x] for x in names))]
    return weights
