"""How often each test rejects in simulated studies with no true effect. It should be 5%.

Each study has a 5 by 2 design. People differ, and the noise grows with latency and is correlated
between neighbouring levels, so that sphericity does not hold. A line gives the lowest and the highest
rate among a test's effects and three kinds of outcome: normal, 0-5 ratings and skewed scores.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from scipy import special

from study_app.analysis.statistics import ALPHA, Floats, NoFitError
from study_app.analysis.statistics.anova import anova
from study_app.analysis.statistics.gee import fit_gee
from study_app.analysis.statistics.independent import independent
from study_app.analysis.statistics.mixed import fit_mixed

SHAPE, WITHIN = (5, 2), ["latency", "warp"]
Found = Iterator[tuple[str, str, float | None]]  # a test, one of its cases, and the p value


def outcomes(random: np.random.Generator, n: int, spherical: bool = False) -> dict[str, Floats]:
    """Each has the same mean in every condition."""
    person, noise = random.normal(0, 0.7, (n, 1, 1)), random.normal(0, 0.5, (n, *SHAPE))
    drifting = noise if spherical else noise.cumsum(axis=1)
    steady = noise if spherical else drifting / np.sqrt(np.arange(1, 6))[:, None]
    return {
        "normal": person + drifting,
        "ratings": (2.5 + person + drifting).round().clip(0, 5),
        "skewed": np.exp(person + steady),
    }


def repeated(random: np.random.Generator, n: int) -> Found:
    for kind, data in outcomes(random, n).items():
        for each in anova(data, WITHIN):
            yield "repeated-measures ANOVA", f"{kind} {each.effect}", each.p_gg


def grouped(random: np.random.Generator, sizes: tuple[int, int], spread: float = 1) -> Found:
    """The first group varies `spread` times as much as the second. That is tried on normal data."""
    groups = np.repeat([0, 1], sizes)
    for kind, data in outcomes(random, len(groups)).items():
        if spread == 1 or kind == "normal":
            data[groups == 0] *= spread
            for each in anova(data, WITHIN, {"group": 2}, groups):
                yield "mixed ANOVA", f"{kind} {each.effect}", each.p_gg
            one = data[:, 0, 0]
            for each in anova(one, [], {"group": 2}, groups):
                yield "between-subject ANOVA", kind, each.p
            test = independent(one[groups == 0], one[groups == 1])
            yield "Welch's test", kind, test.p_welch
            yield "Mann-Whitney test", kind, test.p_mann_whitney


def with_gaps(random: np.random.Generator, n: int, spherical: bool) -> Found:
    """A third of the people lack two conditions."""
    lacking = np.zeros((n, 10), bool)
    lacking[: n // 3, :2] = True
    gaps = random.permuted(lacking, axis=1).reshape(n, *SHAPE)
    for kind, data in outcomes(random, n, spherical).items():
        with suppress(NoFitError):
            fit = fit_mixed(np.where(gaps, np.nan, data), np.zeros(n, np.int64))
            for each in fit.effects(WITHIN, SHAPE):
                yield "mixed model", f"{kind} {each.effect}", each.p


def yes_or_no(random: np.random.Generator, n: int) -> Found:
    """Three answers in each condition."""
    chance = special.expit(outcomes(random, n)["normal"].reshape(n, -1))
    with suppress(NoFitError):
        fit = fit_gee(random.binomial(3, chance).astype(float), np.full(chance.shape, 3.0))
        for each in fit.effects(WITHIN, SHAPE):
            yield "GEE, Wald test", each.effect, each.p
            yield "GEE, small-sample test", each.effect, each.p_small_sample


STUDIES: dict[str, Callable[[np.random.Generator], Found]] = {
    **{f"{n} people": partial(repeated, n=n) for n in (10, 30)},
    **{f"groups of {a} and {b}": partial(grouped, sizes=(a, b)) for a, b in ((6, 6), (15, 15))},
    **{
        f"groups of {a} and {b}, the first with twice the SD": partial(
            grouped, sizes=(a, b), spread=2
        )
        for a, b in ((15, 15), (13, 17), (10, 20))
    },
    **{
        f"{n} people with gaps{', spherical' * spherical}": partial(
            with_gaps, n=n, spherical=spherical
        )
        for n, spherical in ((12, True), (12, False), (30, False))
    },
    **{f"{n} people, yes or no": partial(yes_or_no, n=n) for n in (12, 30, 60, 120)},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000, help="of each kind")
    count = parser.parse_args().studies
    for name, study in STUDIES.items():
        random = np.random.default_rng(0)
        rejected: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
        for _ in range(count):
            for test, case, p in study(random):
                rejected[test][case].append(p is not None and p < ALPHA)
        for test, cases in rejected.items():
            rates = [100 * np.mean(each) for each in cases.values()]
            print(f"{test:<25}{min(rates):>5.1f}% to{max(rates):>5.1f}%  {name}", flush=True)


if __name__ == "__main__":
    main()
