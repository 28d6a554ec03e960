"""Bayes factors with the default priors of R's BayesFactor, by quadrature and in natural logarithms.

An effect, in standard deviations, is normal with the variance g, and g is inverse gamma with the shape
1/2 and the scale r²/2. So the effect is Cauchy with the scale r. Given g, everything has a closed form,
which leaves a smooth integral over log g.
"""

import math

import numpy as np
from scipy import special

from study_app.analysis.statistics import Floats

CONTRAST_SCALE, EFFECT_SCALE, PEOPLE_SCALE = math.sqrt(0.5), 0.5, 1.0
_STEP = 0.1  # in log g
_PEOPLE_STEPS = 4  # to the standard deviation of their log g, which many people pin down


def _prior(scale: float, largest: float, step: float = _STEP) -> tuple[Floats, Floats]:
    """Values of g, to well beyond the `largest` that the data suggest, and the log of their weights."""
    logs = np.arange(-16, math.log1p(largest) + 25, step)
    rate = scale**2 / 2
    return np.exp(logs), math.log(step * math.sqrt(rate / math.pi)) - logs / 2 - rate / np.exp(logs)


def _log_t_cdf(t: Floats, df: float) -> Floats:
    """Where the chance is too small for a float, the first term of its series is as good."""
    chance = special.stdtr(df, t)
    x = df / (df + np.square(t.clip(max=-1)))
    tail = df / 2 * np.log(x) - np.log1p(-x) / 2 - math.log(df) - special.betaln(df / 2, 0.5)
    return np.asarray(np.where(chance > 1e-290, np.log(chance.clip(1e-290)), tail))


def log_bf_of_t(t: float, n: float, df: float, side: int = 0) -> float:
    """As `ttestBF`. `n` is the number of pairs, or n1 n2 / (n1 + n2) for two groups. A `side` of 1 or
    -1 keeps only the prior's half with that sign."""
    g, weights = _prior(CONTRAST_SCALE, t * t / n)
    left = 1 / (1 + n * g)  # the share of t² that is still noise
    gain = math.log1p(t * t / df) - np.log1p(t * t * left / df)
    logs = weights + np.log(left) / 2 + (df + 1) / 2 * gain
    if side:
        lean = side * t * np.sqrt((1 - left) * (df + 1) / (df + t * t * left))
        logs += math.log(2) + _log_t_cdf(lean, df + 1)
    return float(special.logsumexp(logs))


def log_bf_of_effect(
    squares: Floats, sizes: Floats, df: float, people: tuple[float, float, int] | None = None
) -> float:
    """As `anovaBF`. Each of the effect's independent contrasts has its t² and its effective n.

    For an effect within participants, `people` has the F of the differences between them, its degrees
    of freedom, and how many values each has. Both models then allow for those differences.
    """
    g, weights = _prior(EFFECT_SCALE, float((squares / sizes).max()))
    left = 1 / (1 + np.outer(g, sizes))
    own, own_weights, total = np.zeros(1), np.zeros(1), df + len(squares)
    if people:
        f, own_df, values = people
        step = min(_STEP, math.sqrt(2 / own_df) / _PEOPLE_STEPS)
        own_g, own_weights = _prior(PEOPLE_SCALE, f, step)
        own, total = f * own_df / (1 + values * own_g), total + own_df
        own_weights -= own_df / 2 * np.log1p(values * own_g)

    def likelihood(unexplained: Floats) -> Floats:
        logs = own_weights - total / 2 * np.log(df + unexplained[:, None] + own)
        return np.asarray(special.logsumexp(logs, axis=1))

    with_it = weights + np.log(left).sum(axis=1) / 2 + likelihood(left @ squares)
    return float(special.logsumexp(with_it) - likelihood(squares.sum(keepdims=True))[0])
