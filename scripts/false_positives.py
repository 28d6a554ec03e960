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

It fails if the main test or its follow-ups are over the limit in any row.
"""

import argparse
import dataclasses
import itertools
import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from study_app.analysis.dataset import Covariate, Dataset, Outcome, Rows, VariedFactor
from study_app.analysis.inference.layout import are_at, crossed
from study_app.analysis.inference.outcomes import Analysed, main_test, with_checks, with_sides
from study_app.analysis.inference.parties import by_party
from study_app.analysis.statistics import ALPHA, Floats
from study_app.design.labels import Label

LIMIT_PERCENT = 6.5
SHAPE = (5, 2)
WITHIN = [
    VariedFactor("latency_ms", Label("Latency"), [0, 100, 200, 400, 800]),
    VariedFactor("time_warp", Label("Time warp"), [False, True]),
]
IGNORING = ("normal", "lead", "shared")  # the outcomes that are also tested by person
MAIN, FOLLOW_UPS = "main test", "follow-ups"


class Design(NamedTuple):
    sizes: tuple[int, ...]  # of the groups
    spread: float = 1  # how many times as much the first group varies
    gaps: float = 0  # the share of all values that are missing
    having_last: int = 0  # if only so many people have the last condition
    answers: int = 0  # of yes or no in each condition, in place of numbers
    spherical: bool = False
    within: bool = True  # Without it each person has one value, which is also tried with a ceiling.


class Parties(NamedTuple):
    sizes: tuple[int, ...]  # of the groups, in parties
    players: int = 2
    own: tuple[int, ...] = (0, 100, 200)  # the levels, as a study file would have them
    other: tuple[int, ...] = (0, 100, 200)
    gaps: float = 0  # the share of matches that are missing, and of single ratings
    one_each: bool = False  # whether the latencies are between parties


class Visits(NamedTuple):
    people: int
    leaving: str  # who stays away
    groups: int = 1


class Adjusted(NamedTuple):
    design: Design | Parties | Visits  # with groups
    kind: str  # of covariates


AnyDesign = Design | Parties | Visits | Adjusted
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
    for kind in ("useful", "useless", "unbalanced", "skipped")
}


def outcomes(
    random: np.random.Generator, design: Design, shift: Floats | float = 0
) -> dict[str, Floats]:
    """By participant and condition. Without a `shift`, each has one mean in all conditions and groups."""
    n = sum(design.sizes)
    person, noise = random.normal(0, 0.7, (n, 1, 1)), random.normal(0, 0.5, (n, *SHAPE))
    drifting = noise if design.spherical else noise.cumsum(axis=1)
    steady = noise if design.spherical else drifting / np.sqrt(np.arange(1, 6))[:, None]
    normal = person + drifting
    normal[: design.sizes[0]] *= design.spread
    normal, person = normal + shift, person + shift
    if design.answers:
        chances = {
            "even": special.expit(normal),
            "mostly yes": special.expit(1.5 + person + steady),
        }
        return {
            kind: random.binomial(design.answers, p) / design.answers for kind, p in chances.items()
        }
    found = {"normal": normal, "ratings": (2.5 + normal).round().clip(0, 5)}
    if design.spread == 1:  # With another spread, these would have another mean.
        found["skewed"] = np.exp(person + steady)
        if not design.within:
            found["capped"] = normal.clip(max=0.5)
    return found


def dataset_of(random: np.random.Generator, design: Design, data: Floats) -> Dataset:
    count = len(design.sizes)
    groups = [VariedFactor("group", Label("Group"), list("abc"[:count]), between=True)]
    factors = groups * (count > 1) + WITHIN * design.within
    values = data.reshape(len(data), -1)[:, : None if design.within else 1].copy()
    values.flat[random.choice(values.size, round(design.gaps * values.size), False)] = np.nan
    values[design.having_last or len(values) :, -1] = np.nan
    subject, cell = np.nonzero(~np.isnan(values))
    condition = np.repeat(np.arange(count), design.sizes)[subject] * values.shape[1] + cell
    rows, values = Rows("", subject, condition), values[subject, cell]
    if design.answers:  # Each share goes back into its single answers.
        yeses = (values[:, None] * design.answers).round()
        values = (np.arange(design.answers) < yeses).ravel().astype(np.float64)
        rows = Rows("", subject.repeat(design.answers), condition.repeat(design.answers))
    names = [each.name for each in factors]
    answers = ("no", "yes") if design.answers else None
    outcome = Outcome("y", Label("Y"), rows, values, names, answers=answers)
    people = [str(each) for each in range(len(data))]
    return Dataset("", factors, crossed(factors), people, rows, [outcome])


def over_visits(random: np.random.Generator, design: Visits) -> Dataset:
    """People differ more than their days do, so it matters who comes back."""
    n, factors = design.people, [VariedFactor("visit", Label("Visit"), [1, 2, 3], is_visit=True)]
    skill, day = random.normal(0, 1, (n, 1, 1)), random.normal(0, 0.3, (n, 3, 1))
    values = skill + day + random.normal(0, 0.5, (n, 3, 2))
    by = {"anyone": random.random(n), "poor players": skill, "low scores": values[:, 0].mean(1)}
    leavers = np.argsort(by[design.leaving].ravel())
    values[leavers[: round(0.15 * n)], 1:] = values[leavers[: round(0.3 * n)], 2] = np.nan
    values, factors = values.reshape(n, -1), [*factors, WITHIN[1]]
    subject, cell = np.nonzero(~np.isnan(values))
    if design.groups > 1:
        factors.insert(0, VariedFactor("group", Label("Group"), list(range(design.groups)), True))
    rows = Rows("", subject, subject % design.groups * values.shape[1] + cell)
    names = [each.name for each in factors]
    outcome = Outcome("y", Label("Y"), rows, values[subject, cell], names)
    people = list(map(str, range(n)))
    return Dataset("", factors, crossed(factors), people, rows, [outcome])


def party_outcomes(
    random: np.random.Generator, design: Parties, spread: Floats, shift: Floats
) -> dict[str, Floats]:
    """By party, match and seat. `spread` is each match's."""
    n, seats = sum(design.sizes), design.players
    party, person = random.normal(0, 0.5, (n, 1, 1)), random.normal(0, 0.4, (n, 1, seats))
    together = party + random.normal(0, 0.6, (n, len(spread), 1)) * spread[:, None]
    alone = shift.reshape(n, -1, seats) + person + random.normal(0, 0.4, (n, len(spread), seats))
    lost = np.where(random.random(together.shape) < design.gaps, np.nan, 0)
    unrated = np.where(random.random(alone.shape) < design.gaps, np.nan, 0)
    found = {
        "normal": together + alone + unrated,
        "ratings": (2.5 + together + alone).round().clip(0, 5) + unrated,
        "yes or no": (together + alone > 0) + unrated,
        "lead": (alone - alone.mean(axis=2, keepdims=True)) * spread[:, None],
        "share": (100 * special.softmax(alone, axis=2)).round(1),
        "win, yes or no": alone == alone.max(axis=2, keepdims=True),
        "shared": together.repeat(seats, axis=2),
        "shared, yes or no": (together > 0).repeat(seats, axis=2),
    }
    return {kind: each + lost for kind, each in found.items()}


def party_study(
    random: np.random.Generator, design: Parties, shift: float = 0
) -> tuple[Dataset, list[str]]:
    """Its people as the subjects, and the party of each. Whoever has the highest latency has the `shift`."""
    written, n = list(itertools.product(design.own, design.other)), sum(design.sizes)
    levels = sorted({*design.own, *design.other})
    factors = [VariedFactor("group", Label("Group"), ["a", "b"], between=True)] * (
        len(design.sizes) > 1
    )
    factors += [VariedFactor(x, Label(x), list(levels)) for x in ("latency_ms", "other_latency_ms")]
    party, match, seat = np.indices((n, len(written), design.players)).reshape(3, -1)
    is_singled_out = seat == (party + match) % design.players
    first, second = np.searchsorted(levels, np.array(written)[match]).T
    own, other = np.where(is_singled_out, [first, second], [second, first])
    group = np.repeat(np.arange(len(design.sizes)), design.sizes)[party]
    rows = Rows(
        "",
        party * design.players + seat,
        (group * len(levels) + own) * len(levels) + other,
        match=match,
        unlike_seats=(own != other) * np.where(is_singled_out, design.players - 1, 1),
    )
    is_played = (match == party % len(written)) | (not design.one_each)
    made = [
        Outcome(
            kind,
            Label(kind),
            rows,
            np.where(is_played, values.ravel(), np.nan),
            [each.name for each in factors],
            answers=("no", "yes") if "yes" in kind else None,
        )
        for kind, values in party_outcomes(
            random, design, 1 + np.sum(written, axis=1) / 400, shift * (own == len(levels) - 1)
        ).items()
    ]
    people = [str(each) for each in range(n * design.players)]
    parties = [str(each // design.players) for each in range(len(people))]
    return Dataset("", factors, crossed(factors), people, rows, made), parties


def with_covariates(random: np.random.Generator, dataset: Dataset, kind: str) -> Dataset:
    """The groups do not differ, once these are allowed for.

    - useful: one that goes with each person's mean
    - useless: a number and four categories, two of them rare, that go with nothing
    - unbalanced: one that is 1 SD higher in the first group, and raises the outcome, more in some
      conditions than in others. It does nothing to yes or no, or to a zero-sum or shared outcome.
    - skipped: the same, but a quarter of the people lack it
    """
    [outcome] = dataset.outcomes
    rows, n = outcome.rows, len(dataset.subjects)
    columns = [x := random.normal(size=n)]
    if kind == "useful":
        means = np.array([np.nanmean(outcome.values[rows.subject == each]) for each in range(n)])
        x += 2 * means
    elif kind == "useless":
        columns.append(np.eye(4)[random.choice(4, n, p=[0.5, 0.35, 0.1, 0.05]), 1:])
    else:
        first = are_at(dataset.conditions, {"group": dataset.factors[0].levels[0]})
        x[np.unique(rows.subject[first[rows.condition]])] += 1
        if not (outcome.answers or outcome.tie):
            slopes = np.resize(np.linspace(1, 2, first.sum()), len(first))
            raised = outcome.values + x[rows.subject] * slopes[rows.condition]
            outcome = outcome._replace(values=raised)
        x[random.choice(n, n // 4 * (kind == "skipped"), False)] = np.nan
    made = [Covariate(str(i), Label(str(i)), each.reshape(n, -1)) for i, each in enumerate(columns)]
    return dataclasses.replace(dataset, covariates=made, outcomes=[outcome])


def study(
    random: np.random.Generator, design: AnyDesign, checks: bool
) -> Iterator[tuple[str, str, float | None]]:
    """The p values of one simulated study, as `p_values` gives them."""
    design, covariates = design if isinstance(design, Adjusted) else (design, "")
    if isinstance(design, Design):
        made = {kind: dataset_of(random, design, x) for kind, x in outcomes(random, design).items()}
    elif isinstance(design, Visits):
        made = {"normal": over_visits(random, design)}
    else:
        people, parties = party_study(random, design)
        for outcome in (
            each for each in people.outcomes if each.name in IGNORING and not covariates
        ):
            for effect in main_test(people, outcome).effects:
                yield "ignoring parties", f"{outcome.name} {effect.effect}", effect.p
        whole = by_party(people, parties)
        made = {each.name: dataclasses.replace(whole, outcomes=[each]) for each in whole.outcomes}
    for kind, dataset in made.items():
        given = with_covariates(random, dataset, covariates) if covariates else dataset
        found = with_sides(given, main_test(given, given.outcomes[0]))
        for test, case, p in p_values(with_checks(found) if checks and not covariates else found):
            if "group" in case or not covariates:
                yield test, f"{kind} {case}", p


def p_values(found: Analysed) -> Iterator[tuple[str, str, float | None]]:
    """A test, one of its cases, and the p value."""
    yield from ((MAIN, each.effect, each.p) for each in found.effects)
    for side in found.sides.values():
        yield from ((MAIN, f"side {each.effect}", each.p) for each in side.effects)
    for factor, family in (found.comparisons | {"along": found.along_switch}).items():
        if family:
            corrected = (each.test.p_holm for each in family)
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


def rates(design: AnyDesign, studies: int, checks: bool) -> dict[str, list[float]]:
    """By test, the percentage of studies in which each of its cases was significant."""
    random = np.random.default_rng(0)
    rejected: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(studies):
        for test, case, p in study(random, design, checks):
            rejected[test][case].append(p is not None and p < ALPHA)
    return {  # A case that chance makes in only some studies is still a share of them all.
        test: [100 * sum(each) / studies for each in cases.values()]
        for test, cases in rejected.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000, help="of each kind")
    parser.add_argument("--checks", action="store_true", help="the checks too, which are slow")
    parser.add_argument("--only", default="", help="the rows whose names have this text")
    given, highest = parser.parse_args(), 0.0
    measure = partial(rates, studies=given.studies, checks=given.checks)
    chosen = {name: design for name, design in DESIGNS.items() if given.only in name}
    if not chosen:
        parser.error(f"no row has {given.only!r} in its name")
    with ProcessPoolExecutor() as pool:
        for name, found in zip(chosen, pool.map(measure, chosen.values()), strict=True):
            for test, each in found.items():
                print(f"{test:<19}{min(each):>5.1f}% to{max(each):>5.1f}%  {name}", flush=True)
            highest = max(highest, *found[MAIN], *found[FOLLOW_UPS])
    if highest > LIMIT_PERCENT:
        sys.exit(f"{highest:.1f}% is over the limit of {LIMIT_PERCENT}%.")


if __name__ == "__main__":
    main()
