"""Curves through the means at a factor's levels. Each function takes a batch, and gives one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from study_app.analysis.statistics import Floats

_GROWTHS = np.linspace(-30, 30, 241)  # over the whole range of x, in powers of e
_HALVINGS = 32


class Model(NamedTuple):
    name: str
    size: int  # how many parameters it has
    predict: Callable[[Floats, Floats], Floats]  # from parameters, and values of x


def _polynomial(parameters: Floats, x: Floats) -> Floats:
    return parameters @ np.vander(x, parameters.shape[1], increasing=True).T


LINEAR = Model("linear", 2, _polynomial)  # a + b x
QUADRATIC = Model("quadratic", 3, _polynomial)  # a + b x + c x²
EXPONENTIAL = Model("exponential", 2, lambda p, x: p[:, :1] * np.exp(p[:, 1:] * x))  # a exp(b x)
LOGISTIC = Model("logistic", 2, lambda p, x: special.expit(_polynomial(p, x)))  # log odds a + b x


def joined(levels: Floats) -> Model:
    """Straight lines from one level's mean to the next. Its parameters are those means."""

    def predict(means: Floats, x: Floats) -> Floats:
        weights: Floats = np.array([np.interp(x, levels, each) for each in np.eye(len(levels))])
        return means @ weights

    return Model("joined", len(levels), predict)


def least_squares(model: Model, x: Floats, means: Floats) -> Floats:
    """The parameters, which are NaN where the fit did not converge."""
    if model is EXPONENTIAL:
        return _exponential(x, means)
    powers = np.vander(x, model.size, increasing=True)
    sizes = np.linalg.norm(powers, axis=0)
    return np.asarray(means @ np.linalg.pinv(powers / sizes).T / sizes)


def _exponential(x: Floats, y: Floats) -> Floats:
    """For any b the best a has a closed form. So b is looked for on a grid, and then by halving."""
    unit = (x - x.mean()) / np.ptp(x)
    tried = np.exp(np.outer(_GROWTHS, unit))
    best = (np.square(y @ tried.T) / np.square(tried).sum(axis=1)).argmax(axis=1)
    growth, step = _GROWTHS[best], _GROWTHS[1] - _GROWTHS[0]
    for _ in range(_HALVINGS):
        shape = np.exp(np.outer(growth, unit))
        size = np.einsum("ij,ij->i", y, shape) / np.einsum("ij,ij->i", shape, shape)
        step /= 2
        growth = growth + step * np.sign(size * ((y - size[:, None] * shape) * shape @ unit))
    b = growth / np.ptp(x)
    with np.errstate(over="ignore", invalid="ignore"):
        found = np.column_stack([size * np.exp(-b * x.mean()), b])
    failed = (abs(growth) > _GROWTHS[-2]) | (abs(b) * abs(x).max() > 500)
    found[failed] = np.nan
    return found


def first_reach(x: Floats, curves: Floats, target: Floats | float) -> Floats:
    """The lowest x at which each curve, given at these close values of x, has its target value.

    Nothing is extrapolated. A curve that does not reach it gives infinity, with the sign of the end
    at which it comes nearer.
    """
    off = curves - np.reshape(target, (-1, 1))
    off[abs(off) <= 1e-9 * np.ptp(curves, axis=1, keepdims=True)] = 0
    between = (off[:, :-1] * off[:, 1:] <= 0) & (off[:, :-1] != off[:, 1:])
    at, rows = between.argmax(axis=1), np.arange(len(off))
    before, after = off[rows, at], off[rows, at + 1]
    with np.errstate(divide="ignore", invalid="ignore"):
        found = x[at] + (x[at + 1] - x[at]) * before / (before - after)
    beyond = np.where(abs(off[:, -1]) < abs(off[:, 0]), np.inf, -np.inf)
    return np.where(np.isnan(off[:, 0]), np.nan, np.where(between.any(axis=1), found, beyond))
