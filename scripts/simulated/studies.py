"""Simulated studies, made directly as datasets. Without a shift, nothing in them has an effect."""

import dataclasses
import itertools
from typing import NamedTuple

import numpy as np
from scipy import special

from study_app.analysis.dataset import Covariate, Dataset, Outcome, Rows, VariedFactor
from study_app.analysis.inference.layout import are_at, crossed
from study_app.analysis.inference.parties import by_party
from study_app.analysis.statistics import Floats
from study_app.design.labels import Label

SHAPE = (5, 2)
WITHIN = [
    VariedFactor("latency_ms", Label("Latency"), [0, 100, 200, 400, 800]),
    VariedFactor("time_warp", Label("Time warp"), [False, True]),
]


class Design(NamedTuple):
    sizes: tuple[int, ...]  # of the groups
    spread: float = 1  # how many times as much the first group varies
    gaps: float = 0  # the share of all values that are missing
    having_last: int = 0  # if only so many people have the last condition
    answers: int = 0  # of yes or no in each condition, in place of numbers
    spherical: bool = False
    log_odds: float = 1.5  # of an answer that is mostly yes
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
            "mostly yes": special.expit(design.log_odds + person + steady),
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
    - wide: the same as unbalanced, but 2 SDs higher in the first group, and with 3 times the SD there
    """
    [outcome] = dataset.outcomes
    rows, n = outcome.rows, len(dataset.subjects)
    columns = [x := random.normal(size=n)]
    if kind == "useful":
        has = ~np.isnan(outcome.values)
        x += (
            2 * np.bincount(rows.subject[has], outcome.values[has]) / np.bincount(rows.subject[has])
        )
    elif kind == "useless":
        columns.append(np.eye(4)[random.choice(4, n, p=[0.5, 0.35, 0.1, 0.05]), 1:])
    else:
        first = are_at(dataset.conditions, {"group": dataset.factors[0].levels[0]})
        own = np.unique(rows.subject[first[rows.condition]])
        x[own] = 3 * x[own] + 2 if kind == "wide" else x[own] + 1
        if not (outcome.answers or outcome.tie):
            slopes = np.resize(np.linspace(1, 2, first.sum()), len(first))
            raised = outcome.values + x[rows.subject] * slopes[rows.condition]
            outcome = outcome._replace(values=raised)
        x[random.choice(n, n // 4 * (kind == "skipped"), False)] = np.nan
    made = [Covariate(str(i), Label(str(i)), each.reshape(n, -1)) for i, each in enumerate(columns)]
    return dataclasses.replace(dataset, covariates=made, outcomes=[outcome])


def each_outcome(people: Dataset, parties: list[str]) -> dict[str, Dataset]:
    whole = by_party(people, parties)
    return {each.name: dataclasses.replace(whole, outcomes=[each]) for each in whole.outcomes}


def datasets(
    random: np.random.Generator, design: Design | Parties | Visits, shift: float = 0
) -> dict[str, Dataset]:
    """By kind of outcome. The shift is in the first group or, without groups, at the highest latency."""
    if isinstance(design, Visits):
        return {"normal": over_visits(random, design)}
    if isinstance(design, Parties):
        return each_outcome(*party_study(random, design, shift))
    shifts = np.zeros((sum(design.sizes), *SHAPE))
    shifts[np.s_[: design.sizes[0]] if design.sizes[1:] else np.s_[:, -1]] = shift
    return {
        kind: dataset_of(random, design, x) for kind, x in outcomes(random, design, shifts).items()
    }
