"""A psychometric curve through the answers on a group's staircases.

The share of right answers is 1 - exp(-(x / scale) ** shape) / 2, where x is the level less the
reference. That is a Weibull curve from guessing between two games to certainty.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import numpy as np

from study_app.analysis.dataset import Staircases
from study_app.analysis.statistics import Floats
from study_app.analysis.statistics.bootstrap import Interval, estimate, resampled_sums
from study_app.analysis.statistics.curves.shares import fit_binomial, two_choices
from study_app.design.factors import Condition, distinct


class Psychometric(msgspec.Struct):
    at: Condition
    n: int
    answers: int
    target: float
    converged: bool = False
    scale: float | None = None
    shape: float | None = None
    threshold: float | None = None  # None if the curve does not reach `target` among the levels
    ci95: dict[str, Interval] = {}


class Fitted(NamedTuple):
    result: Psychometric
    levels: Floats
    right: Floats  # answers at each level
    asked: Floats


def fit_psychometric(stairs: Staircases) -> Iterator[Fitted]:
    for group in distinct(each.group for each in stairs.tracks):
        walks = [
            answered
            for track in stairs.tracks
            if track.group == group
            and (answered := [each for each in track.walk.comparisons if each.correct is not None])
        ]
        levels = sorted({each.level for walk in walks for each in walk})
        if not levels:
            continue
        counts = np.zeros((len(walks), 2, len(levels)))
        for person, walk in enumerate(walks):
            for each in walk:
                counts[person, :, levels.index(each.level)] += bool(each.correct), 1
        right, asked = np.split(resampled_sums(counts.reshape(len(walks), -1)), 2, axis=1)
        result = Psychometric(group, len(walks), int(asked[0].sum()), stairs.target)
        if len(levels) > 1:
            x = np.log(np.array(levels) - stairs.reference)
            _read(result, x, fit_binomial(two_choices, x, right, asked), stairs.reference)
        yield Fitted(result, np.array(levels), right[0], asked[0])


def _read(result: Psychometric, x: Floats, parameters: Floats, reference: float) -> None:
    """A curve that does not rise has no threshold, and counts as a fit that failed."""
    a, b = np.where(parameters[:, 1:] > 0.01, parameters, np.nan).T
    place = (math.log(-math.log(2 * (1 - result.target))) - a) / b
    inside = reference + np.exp(place.clip(x[0], x[-1]))
    batches = {
        "scale": np.exp((-a / b).clip(-700, 700)),
        "shape": b,
        "threshold": np.where(place < x[0], -np.inf, np.where(place > x[-1], np.inf, inside)),
    }
    for name, batch in batches.items():
        if found := estimate(batch):
            setattr(result, name, found.value)
            result.converged, result.ci95[name] = True, found.ci95
