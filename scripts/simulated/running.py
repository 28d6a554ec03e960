"""The command line of a simulation, and the limit that its rates are held to."""

import argparse
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from scipy import stats

from study_app.analysis.statistics import ALPHA

Row = TypeVar("Row")
Found = TypeVar("Found")
BY_CHANCE = 0.05  # how often a run fails, at most, if all its true rates are as they should be


def options(description: str | None, checks: str = "") -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--studies", type=int, default=2000, help="in each row")
    parser.add_argument("--only", default="", help="the rows whose names have this text")
    parser.add_argument("--seed", type=int, default=0, help="Another gives fresh studies.")
    if checks:
        parser.add_argument("--checks", action="store_true", help=checks)
    given = parser.parse_args()
    if given.studies < 1 or given.seed < 0:
        parser.error("--studies must be at least 1, and --seed at least 0")
    return given


def measured(
    rows: Mapping[str, Row], only: str, measure: Callable[[Row], Found]
) -> Iterator[tuple[str, Found]]:
    """Each processor takes a row at a time. The matrices are so small that threads only slow it."""
    if not (chosen := {name: row for name, row in rows.items() if only in name}):
        sys.exit(f"No row has {only!r} in its name.")
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
    # A forked process would keep the threads that NumPy has already started.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        yield from zip(chosen, pool.map(measure, chosen.values()), strict=True)


def highest_by_chance(true: float, studies: int, rates: int) -> float:
    """The share that none of so many rates is likely to exceed: a binomial quantile, after Bonferroni."""
    return float(stats.binom.isf(BY_CHANCE / rates, studies, true)) / studies


def require_level(percents: Sequence[tuple[str, float]], studies: int, most: float = 100) -> None:
    """Each rate of false findings comes with the name of its row."""
    limit = 100 * highest_by_chance(ALPHA, studies, len(percents))
    print(f"Chance can take the highest of {len(percents)} true rates of 5% to {limit:.1f}%.")
    limit = min(limit, most)
    if over := dict.fromkeys(name for name, each in percents if each > limit + 1e-9):
        sys.exit(f"These rows are over {limit:.1f}%: {'; '.join(over)}.")
