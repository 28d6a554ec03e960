"""One's own level and the others', where the conditions do not cross them.

With latency_ms = [0, 100, 200] and other_latency_ms = [0], people meet five conditions, which are tested
as one factor. What one's own latency does is then read from the three in which the other has 0 ms, and
what the other's does from the three in which one has 0 ms oneself. Each such part is a *side*.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy import linalg

from study_app.analysis.dataset import Dataset, Outcome, VariedFactor
from study_app.analysis.inference.layout import Layout, are_at, arrange, part_of
from study_app.analysis.inference.ties import Said
from study_app.design.factors import Condition


def _held(layout: Layout, factor: VariedFactor, others: list[VariedFactor]) -> Condition | None:
    """The first levels of the others at which the factor has the most of its own, if it has two."""
    met = defaultdict(set)
    for each in layout.conditions:
        met[tuple(part_of(each, others).items())].add(each.get(factor.name))
    ranks = {each.name: each.levels for each in others}
    best = min(met, key=lambda at: (-len(met[at]), [ranks[k].index(v) for k, v in at]))
    return dict(best) if len(met[best]) > 1 else None


def sides_of(dataset: Dataset, outcome: Outcome, layout: Layout) -> Iterator[tuple[str, Outcome]]:
    """Each side's factor, and the outcome within that side. One that repeats another is left out."""
    said = Said(layout.free)
    for own, other in layout.pairs:
        for factor, partner in ((own, other), (other, own)) * (own not in layout.factors):
            rest = [each for each in layout.originals if each is not factor]
            for held in filter(None, (_held(layout, factor, each) for each in ([partner], rest))):
                side = outcome._replace(held=held)
                if factor.name in arrange(dataset, side).names:
                    cells = np.eye(len(layout.conditions))[are_at(layout.conditions, held)]
                    if said.is_new(linalg.helmert(len(cells)) @ cells):
                        yield factor.name, side
                    break


def says_it_all(layout: Layout, side: Outcome) -> bool:
    """Whether a tie makes all the other cells follow from those of this side."""
    if layout.free is None:
        return False
    inside = layout.free[are_at(layout.conditions, side.held)]
    return bool(np.linalg.matrix_rank(inside, 1e-9) == layout.free.shape[1])
