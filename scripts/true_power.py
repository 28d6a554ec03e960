"""How often hypotheses are supported in simulated studies of the size that `power` asks for.

Each row is a study file with true means. Its spread is taken from a large simulated pilot, as `power`
takes it. Studies of the least size that `power` gives are then analysed as `analyze` does it. Beside
the share in which each hypothesis was supported stands the power that was stated.

With several hypotheses, the stated power is a lower bound, which is met where the others are false.

It fails if a share is under the stated power by more than 3 points and what chance can add. The 3
points are for the error of the pilot's spread, and for whole numbers.
"""

import math
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from scripts.simulated.running import highest_by_chance, measured, options
from study_app.analysis.dataset import Covariate, Dataset, Outcome, Rows, VariedFactor
from study_app.analysis.inference.hypotheses import run_plan
from study_app.analysis.inference.outcomes import fit_outcome
from study_app.analysis.inference.parties import by_party
from study_app.analysis.planning.needs import needs_of
from study_app.analysis.statistics import ALPHA
from study_app.design.compiling.studyfile import load_plan
from study_app.design.hypotheses.outcomes import conditions_of, factors_of
from study_app.design.labels import Label
from study_app.design.plan import Plan
from study_app.design.schedule import written_conditions
from study_app.design.settings import VISIT
from study_app.design.sides import reverse

SLACK = 0.03
PILOT = 6000  # people, so that its spread is all but the true one
WITHIN = "[design.factors]\nlatency_ms = [0, 100, 200]\ntime_warp = [false, true]"
GROUPS = f'[design]\nbetween = ["time_warp"]\n{WITHIN}'
THREE_GROUPS = f'[design]\nbetween = ["latency_ms"]\n{WITHIN}'
SIX_GROUPS = f'[design]\nbetween = ["latency_ms", "time_warp"]\n{WITHIN}'
VISITS = f"[design]\nvisits = 3\n{WITHIN}"
LISTED = """[design]
conditions = [{latency_ms = 0, loss_percent = 0}, {latency_ms = 100, loss_percent = 0},
              {latency_ms = 0, loss_percent = 2}]"""
DUEL = '[game]\nname = "duel"\n[design.factors]\nlatency_ms = [0, 100]'
SIDES = f"{DUEL}\nother_latency_ms = [0, 100]"
ONE_SIDE = f"{DUEL}\nother_latency_ms = [0]"
COVARIATE = f'[analysis]\ncovariates = ["practice_score"]\n{GROUPS}'

LAG = 'factor = "latency_ms", compare = [0, 100]'
WARP = 'factor = "time_warp", compare = [false, true]'
LOWER = f'{LAG}, expect = "lower", effect = 0.5'
BOTH = 'factor = "latency_ms:time_warp"'

Mean = Callable[[dict[str, Any]], float]


def lag(each: float) -> Mean:
    """It falls by so much for each 100 ms."""
    return lambda at: -each * at["latency_ms"] / 100


def warp(gain: float) -> Mean:
    return lambda at: gain * at["time_warp"]


def crossing(size: float) -> Mean:
    """What warp gains is larger by so much at 200 ms than at 0 ms."""
    return lambda at: size * at["time_warp"] * at["latency_ms"] / 200


class Case(NamedTuple):
    study: str
    hypotheses: list[str]  # as in an inline table, but for the outcome
    mean: Mean
    values: str = "normal"  # or "uneven", "rating", "yes or no", "lead" or "win"
    true: int | None = None  # how many of the first hypotheses are true, if not all


CASES = {
    "within, lower": Case(WITHIN, [LOWER], lag(0.5)),
    "within, few people": Case(WITHIN, [f"{LAG}, effect = 1.3"], lag(1.3)),
    "within, at one level": Case(
        WITHIN, [f"{LAG}, effect = 0.7, at = {{time_warp = true}}"], lag(0.7), "uneven"
    ),
    "within, same": Case(WITHIN, [f'{LAG}, expect = "same", margin = 0.6'], lag(0)),
    "within, nearly the same": Case(
        WITHIN, [f'{LAG}, expect = "same", margin = 0.6, effect = -0.2'], lag(0.2)
    ),
    "within, not lower": Case(WITHIN, [f'{LAG}, expect = "not lower", margin = 0.5'], lag(0)),
    "within, not higher": Case(
        WITHIN, [f'{WARP}, expect = "not higher", margin = 0.5, effect = 0.1'], warp(0.1)
    ),
    "within, whole effect": Case(WITHIN, ['factor = "latency_ms", effect = 1'], lag(0.5)),
    "within, whole effect, uneven": Case(
        WITHIN, ['factor = "latency_ms", effect = 1'], lag(0.5), "uneven"
    ),
    "within, interaction": Case(WITHIN, [f"{BOTH}, effect = 1.5"], crossing(1.5)),
    "within, ratings the same": Case(
        WITHIN, [f'{LAG}, expect = "same", margin = 0.5'], lag(0), "rating"
    ),
    "within, yes or no": Case(
        WITHIN, [f'{LAG}, expect = "lower", effect = 0.2'], lag(0.2), "yes or no"
    ),
    "within, yes or no, not lower": Case(
        WITHIN, [f'{LAG}, expect = "not lower", margin = 0.15'], lag(0), "yes or no"
    ),
    "conditions not crossed": Case(LISTED, [LOWER], lag(0.5)),
    "visits, averaged": Case(VISITS, [f"{LAG}, effect = 0.3"], lag(0.3)),
    "visits, compared": Case(
        VISITS,
        ['factor = "visit", compare = [1, 3], expect = "higher", effect = 0.3'],
        lambda at: 0.15 * at[VISIT],
    ),
    "groups, different": Case(GROUPS, [f"{WARP}, effect = 0.8"], warp(0.8)),
    "groups, few people": Case(GROUPS, [f"{WARP}, effect = 2"], warp(2)),
    "groups, same": Case(GROUPS, [f'{WARP}, expect = "same", margin = 0.8'], warp(0)),
    "groups, not lower": Case(GROUPS, [f'{WARP}, expect = "not lower", margin = 0.7'], warp(0)),
    "groups, a covariate": Case(COVARIATE, [f"{WARP}, effect = 0.8"], warp(0.8)),
    "groups, within all": Case(GROUPS, [f"{LAG}, effect = 0.7"], lag(0.7)),
    "groups, within one": Case(
        GROUPS, [f"{LAG}, effect = 0.9, at = {{time_warp = true}}"], lag(0.9)
    ),
    "groups, interaction": Case(GROUPS, [f"{BOTH}, effect = 1.5"], crossing(1.5)),
    "groups, two of three": Case(THREE_GROUPS, [f"{LAG}, effect = 0.9"], lag(0.9)),
    "groups, whole effect": Case(THREE_GROUPS, ['factor = "latency_ms", effect = 1.2'], lag(0.6)),
    "groups, whole effect of few people": Case(
        THREE_GROUPS, ['factor = "latency_ms", effect = 3.4'], lag(1.7)
    ),
    "six groups, averaged": Case(SIX_GROUPS, [f"{WARP}, effect = 0.9"], warp(0.9)),
    "six groups, interaction": Case(SIX_GROUPS, [f"{BOTH}, effect = 2.5"], crossing(2.5)),
    "parties": Case(DUEL, [LOWER], lag(0.5)),
    "parties in groups": Case(
        f'[design]\nbetween = ["latency_ms"]\n{DUEL}', [f"{LAG}, effect = 0.9"], lag(0.9)
    ),
    "parties, sides": Case(SIDES, [f"{LAG}, effect = 0.4"], lag(0.4)),
    "parties, sides in groups": Case(
        f'[design]\nbetween = ["latency_ms", "other_latency_ms"]\n{SIDES}',
        [f"{LAG}, effect = 1, at = {{other_latency_ms = 0}}"],
        lag(1),
    ),
    "parties, a lead": Case(ONE_SIDE, [f"{LAG}, effect = 0.5"], lag(1), "lead"),
    "parties, a win": Case(ONE_SIDE, [f"{LAG}, effect = 0.2"], lag(0.2), "win"),
    "three hypotheses, all true": Case(
        WITHIN,
        [LOWER, f'{WARP}, expect = "same", margin = 0.45', 'factor = "latency_ms", effect = 1'],
        lag(0.5),
    ),
    "three hypotheses, one true": Case(
        WITHIN, [LOWER, f"{WARP}, effect = 9", f"{BOTH}, effect = 9"], lag(0.5), true=1
    ),
}


def plan_of(case: Case) -> Plan:
    tables = ", ".join(f'{{outcome = "score", {each}}}' for each in case.hypotheses)
    study = case.study if "[analysis]" in case.study else f"[analysis]\n{case.study}"
    with tempfile.TemporaryDirectory() as folder:
        text = study.replace("[analysis]", f"[analysis]\nhypotheses = [{tables}]")
        Path(folder, "study.toml").write_text(text, "utf-8")
        return load_plan(Path(folder))


def study(random: np.random.Generator, case: Case, plan: Plan, n: int) -> Dataset:
    """Of `n` participants or parties. People differ, and so do parties and their matches."""
    factors = [
        VariedFactor(name, Label(name), list(levels), name in plan.between, is_visit=name == VISIT)
        for name, levels in factors_of(plan).items()
        if len(levels) > 1
    ]
    names, seats = [each.name for each in factors], plan.study.players
    conditions, written = conditions_of(plan, names), written_conditions(plan.design)
    visits = range(1, plan.design.visit_count + 1)
    met = [  # by group, match and seat
        [
            [
                conditions.index({k: v for k, v in (own | {VISIT: visit}).items() if k in names})
                for own in (each, reverse(each, plan.other_factors))[:seats]
            ]
            for visit in visits
            for each in written
            if each.items() >= group.levels.items()
        ]
        for group in plan.groups
    ]
    condition = np.array(met)[np.arange(n) % len(met)]
    party, match, seat = np.indices(shape := condition.shape)
    skill, noise = random.normal(size=(n, 1, seats)), random.normal(size=shape)
    if case.values == "uneven":  # The noise grows with latency, so sphericity does not hold.
        noise *= np.array([0.5 + float(each["latency_ms"]) / 150 for each in conditions])[condition]
    if seats > 1:
        noise += random.normal(0, 0.6, (n, 1, 1)) + random.normal(0, 0.6, (*shape[:2], 1))
    means = np.array([case.mean(each) for each in conditions], float)[condition]
    values, chance = means + skill + noise, special.ndtr((skill + noise) / math.sqrt(2))
    if case.values == "rating":
        values = (3 + values).round().clip(0, 6)
    elif case.values == "yes or no":
        values = 1.0 * (chance < 0.7 + means)
    elif case.values == "lead":
        values -= values.mean(axis=2, keepdims=True)
    elif case.values == "win":
        is_first = random.random(shape[:2]) < 0.5 + means[..., 0] - means[..., 1]
        values = np.stack([is_first, ~is_first], axis=2).astype(float)
    rows = Rows("", (party * seats + seat).ravel(), condition.ravel(), match=match.ravel())
    answers = ("no", "yes") if case.values in ("yes or no", "win") else None
    outcome = Outcome("score", Label("Score"), rows, values.ravel(), names, answers=answers)
    people = [str(each) for each in range(n * seats)]
    dataset = Dataset("", factors, conditions, people, rows, [outcome])
    dataset = by_party(dataset, [str(each // seats) for each in range(len(people))])
    assert plan.study.settings.analysis
    dataset.plan = plan.study.settings.analysis
    practice = skill.mean(axis=2) + random.normal(0, 0.5, (n, 1))
    dataset.covariates = [Covariate(x, Label(x), practice) for x in dataset.plan.covariates]
    return dataset


class Rate(NamedTuple):
    name: str
    n: int
    stated: float
    found: float


def rates(name: str, studies: int, pilot: int = PILOT, seed: int = 0) -> list[Rate]:
    case, random = CASES[name], np.random.default_rng(seed)
    plan, alpha = plan_of(case), ALPHA / len(case.hypotheses)
    first = study(random, case, plan, pilot // plan.study.players)
    needs = needs_of(plan, lambda: first, alpha, 0.8)
    n, supported = max(each.least or 0 for each in needs), []
    for _ in range(studies):
        dataset = study(random, case, plan, n)
        tested = run_plan(dataset, [fit_outcome(dataset, *dataset.outcomes)], bayes=False)
        supported.append([each.result.supported for each in tested])
    found = [
        Rate(need.hypothesis.name, n, need.prospect.power(n, alpha) if need.prospect else 1, share)
        for need, share in zip(needs, np.mean(supported, axis=0).tolist(), strict=True)
    ]
    return found[: case.true]


def main() -> None:
    given, every = options(__doc__), {}
    measure = partial(rates, studies=given.studies, seed=given.seed)
    print("    n  stated   found")
    for name, found in measured({name: name for name in CASES}, given.only, measure):
        for each in found:
            every[row := name + f": {each.name}" * (len(found) > 1)] = each
            print(f"{each.n:>5}{each.stated:>8.1%}{each.found:>8.1%}  {row}", flush=True)
    short = [
        row
        for row, each in every.items()
        if 1 - each.found > highest_by_chance(1 - each.stated + SLACK, given.studies, len(every))
    ]
    if short:
        sys.exit(f"The power is less than was stated for: {'; '.join(short)}.")


if __name__ == "__main__":
    main()
