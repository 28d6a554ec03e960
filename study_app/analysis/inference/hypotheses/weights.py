"""The cells that a hypothesis is about, and their weights. The tests, `power` and R all use these.

They go by the design's own factors, so it does not matter whether those are crossed. With the
conditions (0 ms, 0%), (100 ms, 0%) and (0 ms, 2%), latency is tested in the first two.
"""

import itertools
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from study_app.analysis.dataset import VariedFactor
from study_app.analysis.statistics import Floats
from study_app.analysis.statistics.terms import orthonormal
from study_app.design.analysis_plan import Hypothesis
from study_app.design.factors import Condition
from study_app.design.treatment import Level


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
    # For each combination of the other factors, the cell of each of the hypothesis's own
    blocks: dict[object, dict[tuple[Level | None, ...], int]] = defaultdict(dict)
    for cell, condition in enumerate(conditions):
        if condition.items() >= at.items():
            others = frozenset(each for each in condition.items() if each[0] not in names)
            blocks[others][tuple(map(condition.get, names))] = cell
    met = [key for block in blocks.values() for key in block]
    levels = [
        hypothesis.compare or [x for x in known.get(name, []) if any(k[place] == x for k in met)]
        for place, name in enumerate(names)
    ]
    shape, wanted = [len(each) for each in levels], list(itertools.product(*levels))
    cells = [[each[key] for key in wanted] for each in blocks.values() if each.keys() >= {*wanted}]
    if not cells and len(names) == 1 and all(met.count(key) == 1 for key in wanted):
        # Each level names one condition, though they differ in something else as well.
        cells = [[each[key] for key in wanted for each in blocks.values() if key in each]]
    if not cells or min(shape) < 2:
        return None
    own = orthonormal(shape, tuple(range(len(shape))))
    own = np.sign(own * own[0, -1]) / len(cells) if len(own) == 1 else own / np.sqrt(len(cells))
    weights = np.zeros((len(own), len(conditions)))
    for each in cells:
        weights[:, each] = own
    return weights
