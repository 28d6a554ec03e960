"""Curves of a share of yes, by maximum likelihood. The share is a function of a + b x."""

from collections.abc import Callable

import numpy as np
from scipy import special

from study_app.analysis.statistics import Floats

Link = Callable[[Floats], tuple[Floats, Floats]]  # It gives the share, and its slope.
_MOST_STEPS = 100
_STEEPEST = 25  # for each standard deviation of x. A steeper curve is a step, and has no best fit.


def logit(z: Floats) -> tuple[Floats, Floats]:
    share = special.expit(z)
    return share, share * (1 - share)


def two_choices(z: Floats) -> tuple[Floats, Floats]:
    """A Weibull curve from guessing to certainty, if x is the logarithm of the level."""
    grown = np.exp(np.minimum(z, 6))
    return 1 - np.exp(-grown) / 2, grown * np.exp(-grown) / 2


def fit_binomial(link: Link, x: Floats, yes: Floats, asked: Floats) -> Floats:
    """The batch of a and b, from batches of counts at each x. They are NaN if it did not converge."""
    centre, spread = np.average(x, weights=asked[0]), x.std()
    design = np.column_stack([np.ones_like(x), (x - centre) / spread])

    def score(found: Floats) -> tuple[Floats, Floats]:
        """The log likelihood, and the step of Fisher scoring."""
        share, slope = link(found @ design.T)
        share = share.clip(1e-15, 1 - 1e-15)
        weight = slope / (share * (1 - share))
        information = np.einsum("bk,ki,kj->bij", asked * weight * slope, design, design)
        gradient = (yes - asked * share) * weight @ design
        step = np.linalg.solve(information + 1e-12 * np.eye(2), gradient[..., None])[..., 0]
        return (yes * np.log(share) + (asked - yes) * np.log1p(-share)).sum(axis=1), step

    found, daring = np.zeros((len(yes), 2)), np.ones((len(yes), 1))
    likelihood, step = score(found)
    for _ in range(_MOST_STEPS):
        if (abs(step) < 1e-9).all():
            break
        tried = found + daring * step / np.maximum(abs(step).max(axis=1, keepdims=True), 1)
        new_likelihood, new_step = score(tried)
        better = new_likelihood >= likelihood - 1e-12
        found[better], step[better] = tried[better], new_step[better]
        likelihood[better] = new_likelihood[better]
        daring = np.where(better[:, None], np.minimum(1.5 * daring, 1), daring / 2)
    found[(abs(step) > 1e-5).any(axis=1) | (abs(found) > _STEEPEST).any(axis=1)] = np.nan
    return np.column_stack([found[:, 0] - found[:, 1] * centre / spread, found[:, 1] / spread])
