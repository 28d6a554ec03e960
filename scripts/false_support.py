"""How often a plan's false hypotheses are supported. It should be in 5% of studies at most.

The studies are those of `false_positives.py`. A figure is the lowest and the highest rate among the
hypotheses and the kinds of outcome.

- "one-sided": nothing has an effect, and each direction is counted by itself.
- "family": nothing has an effect, and any of five hypotheses is supported after Holm's correction.
- "margin": the true difference is just the margin of "same", "not lower" or "not higher".
- "skewed": the same for skewed scores. The tests are t tests, which do not keep their level there.
- "skewed, unflagged": those of them that the check for skew lets pass, so that the report has no warning.
- "BF > 3" and "BF > 10", with --checks: nothing has an effect, and a two-sided Bayes factor is that high.

It fails if a rate of the first three is further over 5% than chance can take it.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np
from msgspec.structs import replace

from scripts import false_positives
from scripts.simulated.running import measured, options, require_level
from scripts.simulated.studies import Design, Parties, datasets
from study_app.analysis.dataset import Dataset
from study_app.analysis.inference.hypotheses import run_plan
from study_app.analysis.inference.hypotheses.results import HypothesisResult
from study_app.analysis.inference.outcomes import fit_outcome
from study_app.analysis.statistics import ALPHA
from study_app.design.analysis_plan import AnalysisTable, Hypothesis

ONE_SIDED, FAMILY, MARGIN = "one-sided", "family", "margin"
SHIFT = -0.8  # before rounding, or any other change of scale
TO_FIND_THE_TRUTH = 30_000  # people or parties
ROWS = (
    "10 people",
    "30 people",
    "12 people, 15% gaps",
    "20 people, 5 with the last condition",
    "12 people, yes or no",
    "12 people, one yes or no",
    "groups of 15 and 15",
    "groups of 5 and 20",
    "groups of 10 and 20, the first with 2 times the SD",
    "groups of 5 and 20, the first with 3 times the SD",
    "groups of 6, 10 and 20, the first with 2 times the SD",
    "groups of 10 and 20, 15% gaps",
    "groups of 5 and 20, yes or no",
    "20 parties, 2 by 2",
    "16 parties, one unequal match",
    "12 parties of three, not crossed",
)
DESIGNS = {name: false_positives.DESIGNS[name] for name in ROWS} | {
    "40 people, one yes or no": Design((40,), answers=1),
    "groups of 30 and 30, one yes or no": Design((30, 30), answers=1),
    "groups of 30 and 30, one yes or no near the ceiling": Design(
        (30, 30), answers=1, log_odds=3.5
    ),
}


def hypotheses(design: Design | Parties) -> list[Hypothesis]:
    """The first two are contrasts that a shift moves."""
    of = partial(Hypothesis, outcome="")
    if isinstance(design, Parties):
        other = "other_latency_ms"
        return [
            of(factor="latency_ms", compare=[0, 200], at={other: 0}),
            of(factor="latency_ms", compare=[0, 200]),
            of(factor="latency_ms"),
            of(factor=other, compare=[0, 200], at={"latency_ms": 0}),
            of(factor=other),
        ]
    last = {"latency_ms": 800, "time_warp": True}
    if len(design.sizes) > 1:
        return [
            of(factor="group", compare=["b", "a"], at=last),
            of(factor="group", compare=["b", "a"]),
            of(factor="group", compare=["b", "a"], at={"latency_ms": 0, "time_warp": False}),
            of(factor="group", at={"latency_ms": 200, "time_warp": False}),
            of(factor="group:latency_ms"),
        ]
    return [
        of(factor="latency_ms", compare=[0, 800], at={"time_warp": True}),
        of(factor="latency_ms", compare=[400, 800]),
        of(factor="time_warp", at={"latency_ms": 100}),
        of(factor="latency_ms"),
        of(factor="latency_ms:time_warp"),
    ]


def results(
    dataset: Dataset, *plans: list[Hypothesis], bayes: bool = False
) -> Iterator[list[HypothesisResult]]:
    found = fit_outcome(dataset, dataset.outcomes[0])
    for plan in plans:
        own = AnalysisTable(hypotheses=[replace(h, outcome=found.outcome.name) for h in plan])
        yield [
            each.result
            for each in run_plan(dataclasses.replace(dataset, plan=own), [found], bayes=bayes)
        ]


def true_differences(design: Design | Parties) -> dict[str, list[float]]:
    sizes = (TO_FIND_THE_TRUTH,) * len(design.sizes)
    large = design._replace(sizes=sizes, gaps=0)
    large = large._replace(having_last=0) if isinstance(large, Design) else large
    return {
        kind: [each.estimate or 0 for each in next(results(dataset, hypotheses(design)[:2]))]
        for kind, dataset in datasets(np.random.default_rng(2**32), large, SHIFT).items()
        if "shared" not in kind  # A shift does not move those.
    }


def study(
    random: np.random.Generator,
    design: Design | Parties,
    truths: dict[str, list[float]],
    bayes: bool = False,
) -> Iterator[tuple[str, str, bool]]:
    """A kind of error, one of its cases, and whether the study made it."""
    family = hypotheses(design)
    sided = [replace(h, expect=way) for h in family[:2] for way in ("lower", "higher")]
    for kind, dataset in datasets(random, design).items():
        together, alone = results(dataset, family, sided, bayes=bayes)
        yield FAMILY, kind, any(each.supported for each in together)
        for place, each in enumerate(alone):
            yield ONE_SIDED, f"{kind} {place}", each.p is not None and each.p < ALPHA
        for place, each in enumerate(together * bayes):
            yield from ((f"BF > {x}", f"{kind} {place}", (each.bf10 or 0) > x) for x in (3, 10))
    for kind, dataset in datasets(random, design, SHIFT).items():
        at_margin = [
            replace(h, expect=way, margin=abs(truth))
            for h, truth in zip(family, truths.get(kind, []), strict=False)
            for way in ("same", "not lower" if truth < 0 else "not higher")
        ]
        for place, each in enumerate(next(results(dataset, at_margin))):
            case, is_made = f"{kind} {place}", each.p is not None and each.p < ALPHA
            yield "skewed" if kind == "skewed" else MARGIN, case, is_made
            if kind == "skewed":
                yield "skewed, unflagged", case, is_made and (each.p_skewed or 0) < ALPHA


def rates(
    design: Design | Parties, studies: int, bayes: bool, seed: int
) -> dict[str, dict[str, float]]:
    """By kind of error and case, the percentage of studies that made it."""
    random, truths = np.random.default_rng(seed), true_differences(design)
    made: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for _ in range(studies):
        for error, case, is_made in study(random, design, truths, bayes):
            made[error][case] += 100 * is_made / studies
    return {error: dict(cases) for error, cases in made.items()}


def main() -> None:
    given, held = options(__doc__, "the Bayes factors too, which are slow"), []
    measure = partial(rates, studies=given.studies, bayes=given.checks, seed=given.seed)
    for name, found in measured(DESIGNS, given.only, measure):
        for error, cases in found.items():
            low, worst = min(cases.values()), max(cases, key=cases.__getitem__)
            print(f"{error:<18}{low:>5.1f}% to{cases[worst]:>5.1f}%  {name} ({worst})", flush=True)
        held += [(name, x) for error in (ONE_SIDED, FAMILY, MARGIN) for x in found[error].values()]
    require_level(held, given.studies)


if __name__ == "__main__":
    main()
