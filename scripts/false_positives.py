"""How often each test finds an effect in simulated studies that have none. It should be 5% at most.

Each study has a 5 by 2 design. People differ, and the noise grows with latency and is correlated
between neighbouring levels, so that sphericity does not hold. A figure is the lowest and the highest
rate among a test's effects and the kinds of outcome: normal, 0-5 ratings and skewed scores, or yes/no.
Follow-ups count once if any comparison of a factor's family is significant.

In studies of several players, the factors are one's own latency and the others'. Partners are alike, and
each party has its own response to each condition. Their outcomes are also zero-sum (a lead, a share and a
win) and shared. "Ignoring parties" is the main test of the same data with each person as a unit.

In studies of three visits, 15% of the people stay away after each of the first two: anyone, the poorest
players, or those with the lowest scores in the first.

With covariates, only the tests that compare groups are counted. `with_covariates` says what the kinds are.

It fails if a rate of the main test or its follow-ups is further over 5% than chance can take it.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np

from scripts.simulated.running import measured, options, require_level
from scripts.simulated.studies import (
    Adjusted,
    AnyDesign,
    Design,
    Parties,
    Visits,
    datasets,
    each_outcome,
    party_study,
    with_covariates,
)
from study_app.analysis.dataset import Dataset
from study_app.analysis.inference.comparisons import family
from study_app.analysis.inference.outcomes import (
    Analysed,
    fit_outcome,
    main_test,
    with_checks,
    with_sides,
)
from study_app.analysis.inference.ties import Said
from study_app.analysis.statistics import ALPHA
from study_app.analysis.statistics.terms import name_of, orthonormal, terms

IGNORING = ("normal", "lead", "shared")  # the outcomes that are also tested by person
MAIN, FOLLOW_UPS = "main test", "follow-ups"


DESIGNS: dict[str, AnyDesign] = {
    **{f"{n} people": Design((n,)) for n in (10, 30)},
    "12 people, one gap": Design((12,), gaps=1 / 120),
    "12 people, 7% gaps, spherical": Design((12,), gaps=1 / 15, spherical=True),
    **{f"{n} people, {s:.0%} gaps": Design((n,), gaps=s) for n in (12, 30) for s in (1 / 15, 0.15)},
    "20 people, 5 with the last condition": Design((20,), having_last=5),
    "20 people, 5 with the last condition, yes or no": Design((20,), having_last=5, answers=1),
    **{f"{n} people, yes or no": Design((n,), answers=3) for n in (6, 12, 30, 60, 120)},
    "12 people, one yes or no": Design((12,), answers=1),
    **{f"groups of {a} and {b}": Design((a, b)) for a, b in ((6, 6), (15, 15), (5, 20))},
    **{
        f"groups of {a} and {b}, the first with {spread} times the SD": Design((a, b), spread)
        for a, b, spread in ((15, 15, 2), (13, 17, 2), (10, 20, 2), (10, 20, 3), (5, 20, 3))
    },
    "groups of 6, 10 and 20, the first with 2 times the SD": Design((6, 10, 20), 2),
    "groups of 10 and 20, 15% gaps": Design((10, 20), gaps=0.15),
    "groups of 5 and 20, yes or no": Design((5, 20), answers=3),
    "groups of 5 and 20, one value each": Design((5, 20), within=False),
    "groups of 10 and 20, one value each, the first with 2 times the SD": Design(
        (10, 20), 2, within=False
    ),
    **{f"{n} parties": Parties((n,)) for n in (6, 20)},
    **{f"{n} parties, 2 by 2": Parties((n,), own=(0, 200), other=(0, 200)) for n in (6, 20)},
    "12 parties, not crossed": Parties((12,), other=(0,)),
    "16 parties, one unequal match": Parties((16,), own=(0, 200), other=(0,)),
    "12 parties, 10% gaps": Parties((12,), gaps=0.1),
    "groups of 6 and 12 parties": Parties((6, 12)),
    "32 parties, one condition each": Parties((32,), own=(0, 200), other=(0, 200), one_each=True),
    **{f"{n} parties of three": Parties((n,), 3) for n in (6, 20)},
    "12 parties of three, not crossed": Parties((12,), 3, other=(0,)),
    **{
        f"{n} people in three visits, lost: {leaving}": Visits(n, leaving)
        for n in (12, 30)
        for leaving in ("anyone", "poor players", "low scores")
    },
}
_TO_ADJUST: dict[str, Design | Parties | Visits] = {
    "groups of 6 and 6": Design((6, 6)),
    "groups of 15 and 15, the first with 2 times the SD": Design((15, 15), 2),
    "groups of 5 and 20, the first with 3 times the SD": Design((5, 20), 3),
    "groups of 6, 10 and 20, the first with 2 times the SD": Design((6, 10, 20), 2),
    "groups of 10 and 20, 15% gaps": Design((10, 20), gaps=0.15),
    "groups of 5 and 20, yes or no": Design((5, 20), answers=3),
    "groups of 6 and 12 parties": Parties((6, 12), own=(0, 200), other=(0, 200)),
    "groups of 12 and 12 in three visits": Visits(24, "poor players", 2),
}
DESIGNS |= {
    f"{kind} covariates, {name}": Adjusted(design, kind)
    for name, design in _TO_ADJUST.items()
    for kind in ("useful", "useless", "unbalanced", "skipped", "wide")
    if kind != "wide" or "times the SD" in name
}


def study(
    random: np.random.Generator, design: AnyDesign, checks: bool
) -> Iterator[tuple[str, str, float | None]]:
    """The p values of one simulated study, as `p_values` gives them."""
    if isinstance(design, Adjusted):
        for kind, dataset in datasets(random, design.design).items():
            for test, case, p in of_groups(with_covariates(random, dataset, design.kind)):
                yield test, f"{kind} {case}", p
        return
    if isinstance(design, Parties):
        people, parties = party_study(random, design)
        for outcome in (each for each in people.outcomes if each.name in IGNORING):
            for effect in main_test(people, outcome).effects:
                yield "ignoring parties", f"{outcome.name} {effect.effect}", effect.p
        made = each_outcome(people, parties)
    else:
        made = datasets(random, design)
    for kind, dataset in made.items():
        found = with_sides(dataset, main_test(dataset, dataset.outcomes[0]))
        for test, case, p in p_values(with_checks(found) if checks else found):
            yield test, f"{kind} {case}", p


def of_groups(dataset: Dataset) -> Iterator[tuple[str, str, float | None]]:
    """As `p_values`, but it makes only the tests that compare groups, which are the first factor."""
    found = fit_outcome(dataset, dataset.outcomes[0])
    layout, said = found.layout, Said(found.layout.free)
    if not found.source:
        return
    for term in terms(len(layout.shape)):
        if 0 in term and said.is_new(contrasts := orthonormal(layout.shape, term)):
            yield MAIN, name_of(term, layout.names), found.source.effect(contrasts).p
    compared = family(layout, found.source.for_follow_ups, layout.factors[0], Said(layout.free))
    corrected = [each.test.p_holm for each in compared if each.test.p_holm is not None]
    yield FOLLOW_UPS, "group", min(corrected, default=None)


def p_values(found: Analysed) -> Iterator[tuple[str, str, float | None]]:
    """A test, one of its cases, and the p value."""
    yield from ((MAIN, each.effect, each.p) for each in found.effects)
    for side in found.sides.values():
        yield from ((MAIN, f"side {each.effect}", each.p) for each in side.effects)
    for factor, compared in (found.comparisons | {"along": found.along_switch}).items():
        if compared:
            corrected = (each.test.p_holm for each in compared)
            yield FOLLOW_UPS, factor, min((p for p in corrected if p is not None), default=None)
    results = found.results
    for effect in results.anova:
        yield "ANOVA", effect.effect, effect.p_gg
    if results.mixed_model:
        yield from (("mixed model", each.effect, each.p) for each in results.mixed_model.effects)
    if results.binary:
        for wald in results.binary.effects:
            yield "GEE, Wald", wald.effect, wald.p
            yield "GEE, small-sample", wald.effect, wald.p_small_sample


def rates(design: AnyDesign, studies: int, checks: bool, seed: int = 0) -> dict[str, list[float]]:
    """By test, the percentage of studies in which each of its cases was significant."""
    random = np.random.default_rng(seed)
    rejected: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(studies):
        for test, case, p in study(random, design, checks):
            rejected[test][case].append(p is not None and p < ALPHA)
    return {  # A case that chance makes in only some studies is still a share of them all.
        test: [100 * sum(each) / studies for each in cases.values()]
        for test, cases in rejected.items()
    }


def main() -> None:
    given, held = options(__doc__, "the checks too, which are slow"), []
    measure = partial(rates, studies=given.studies, checks=given.checks, seed=given.seed)
    for name, found in measured(DESIGNS, given.only, measure):
        for test, each in found.items():
            print(f"{test:<19}{min(each):>5.1f}% to{max(each):>5.1f}%  {name}", flush=True)
        held += [(name, each) for each in found[MAIN] + found[FOLLOW_UPS]]
    require_level(held, given.studies, 5 + 1.5 * (2000 / given.studies) ** 0.5)  # 6.5 by default


if __name__ == "__main__":
    main()
