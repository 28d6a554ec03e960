"""How often a plan's false hypotheses are supported. It should be in 5% of studies at most.

The studies are those of `false_positives.py`. A figure is the lowest and the highest rate among the
hypotheses and the kinds of outcome.

- "one-sided": nothing has an effect, and each direction is counted by itself.
- "family": nothing has an effect, and any of five hypotheses is supported after Holm's correction.
- "margin": the true difference is just the margin of "same", "not lower" or "not higher".
- "margin, skewed": the same for skewed scores, whose differences are then skewed too. The tests are
  t tests, and have no guard against that.
- "BF > 3" and "BF > 10": nothing has an effect, and a two-sided Bayes factor is that high.

Run it as `python -m scripts.false_support`. It fails if one of the first three is over the limit in any row.
"""

import argparse
import dataclasses
import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from msgspec.structs import replace

from scripts import false_positives
from scripts.false_positives import LIMIT_PERCENT, Design, Parties
from study_app.analysis.dataset import Dataset
from study_app.analysis.inference.hypotheses import HypothesisResult, run_plan
from study_app.analysis.inference.outcomes import main_test
from study_app.analysis.inference.parties import by_party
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


def datasets(
    random: np.random.Generator, design: Design | Parties, shift: float = 0
) -> dict[str, Dataset]:
    """By kind of outcome. The shift is in the first group or, without groups, at the highest latency."""
    if isinstance(design, Parties):
        whole = by_party(*false_positives.party_study(random, design, shift))
        return {each.name: dataclasses.replace(whole, outcomes=[each]) for each in whole.outcomes}
    shifts = np.zeros((sum(design.sizes), *false_positives.SHAPE))
    shifts[np.s_[: design.sizes[0]] if design.sizes[1:] else np.s_[:, -1]] = shift
    made = false_positives.outcomes(random, design, shifts)
    return {kind: false_positives.dataset_of(random, design, x) for kind, x in made.items()}


def results(dataset: Dataset, *plans: list[Hypothesis]) -> Iterator[list[HypothesisResult]]:
    found = main_test(dataset, dataset.outcomes[0])
    for plan in plans:
        own = AnalysisTable(hypotheses=[replace(h, outcome=found.outcome.name) for h in plan])
        yield [each.result for each in run_plan(dataclasses.replace(dataset, plan=own), [found])]


def true_differences(design: Design | Parties) -> dict[str, list[float]]:
    sizes = (TO_FIND_THE_TRUTH,) * len(design.sizes)
    large = design._replace(sizes=sizes, gaps=0)
    large = large._replace(having_last=0) if isinstance(large, Design) else large
    return {
        kind: [each.estimate or 0 for each in next(results(dataset, hypotheses(design)[:2]))]
        for kind, dataset in datasets(np.random.default_rng(1), large, SHIFT).items()
        if "shared" not in kind  # A shift does not move those.
    }


def study(
    random: np.random.Generator, design: Design | Parties, truths: dict[str, list[float]]
) -> Iterator[tuple[str, str, bool]]:
    """A kind of error, one of its cases, and whether the study made it."""
    family = hypotheses(design)
    sided = [replace(h, expect=way) for h in family[:2] for way in ("lower", "higher")]
    for kind, dataset in datasets(random, design).items():
        together, alone = results(dataset, family, sided)
        yield FAMILY, kind, any(each.supported for each in together)
        for place, each in enumerate(alone):
            yield ONE_SIDED, f"{kind} {place}", each.p is not None and each.p < ALPHA
        for place, each in enumerate(together):
            yield from ((f"BF > {x}", f"{kind} {place}", (each.bf10 or 0) > x) for x in (3, 10))
    for kind, dataset in datasets(random, design, SHIFT).items():
        at_margin = [
            replace(h, expect=way, margin=abs(truth))
            for h, truth in zip(family, truths.get(kind, []), strict=False)
            for way in ("same", "not lower" if truth < 0 else "not higher")
        ]
        for place, each in enumerate(next(results(dataset, at_margin))):
            error = MARGIN + ", skewed" * (kind == "skewed")
            yield error, f"{kind} {place}", each.p is not None and each.p < ALPHA


def rates(design: Design | Parties, studies: int) -> dict[str, dict[str, float]]:
    """By kind of error and case, the percentage of studies that made it."""
    random, truths = np.random.default_rng(0), true_differences(design)
    made: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for _ in range(studies):
        for error, case, is_made in study(random, design, truths):
            made[error][case] += 100 * is_made / studies
    return {error: dict(cases) for error, cases in made.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000, help="of each kind")
    parser.add_argument("--only", default="", help="the rows whose names have this text")
    given, highest = parser.parse_args(), 0.0
    chosen = {name: design for name, design in DESIGNS.items() if given.only in name}
    if not chosen:
        parser.error(f"no row has {given.only!r} in its name")
    with ProcessPoolExecutor() as pool:
        measured = pool.map(partial(rates, studies=given.studies), chosen.values())
        for name, found in zip(chosen, measured, strict=True):
            for error, cases in found.items():
                low, high, worst = (
                    min(cases.values()),
                    max(cases.values()),
                    max(cases, key=cases.__getitem__),
                )
                print(f"{error:<15}{low:>5.1f}% to{high:>5.1f}%  {name} ({worst})", flush=True)
                highest = max(highest, high * (error in (ONE_SIDED, FAMILY, MARGIN)))
    if highest > LIMIT_PERCENT:
        sys.exit(f"{highest:.1f}% is over the limit of {LIMIT_PERCENT}%.")


if __name__ == "__main__":
    main()
