"""The terms of a factorial design, and the contrasts among its cells that test them."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy import linalg

from study_app.analysis.statistics import Floats

Term = tuple[int, ...]
"""The factors of a main effect or an interaction, by their places."""


def terms(count: int, least: int = 1) -> Iterator[Term]:
    """Main effects, then interactions. With `least` 0, the empty term comes first."""
    for size in range(least, count + 1):
        yield from itertools.combinations(range(count), size)


def name_of(term: Term, factors: Sequence[str]) -> str:
    return ":".join(factors[place] for place in term)


def over_cells(shape: Sequence[int], part: Callable[[int, int], Floats]) -> Floats:
    """The Kronecker product of a matrix for each factor, which `part` makes of its place and size."""
    parts = itertools.starmap(part, enumerate(shape))
    return functools.reduce(lambda a, b: np.kron(a, b).astype(float), parts, np.ones((1, 1)))


def orthonormal(shape: Sequence[int], term: Term) -> Floats:
    return _orthonormal(tuple(shape), term).copy()


@functools.lru_cache(64)
def _orthonormal(shape: tuple[int, ...], term: Term) -> Floats:
    def part(place: int, size: int) -> Floats:
        basis = linalg.helmert(size, full=True)
        return basis[1:] if place in term else basis[:1]

    return over_cells(shape, part)


def against_first(shape: Sequence[int], term: Term) -> Floats:
    """Each level minus the first, averaged over the other factors with equal weights: type III."""

    def part(place: int, size: int) -> Floats:
        return np.eye(size)[1:] - np.eye(size)[0] if place in term else np.full((1, size), 1 / size)

    return over_cells(shape, part)
