"""ANOVA of type III, for any number of within- and between-subject factors."""

from collections.abc import Mapping, Sequence

import msgspec
import numpy as np
from scipy import special

from study_app.analysis.statistics import Floats, Ints
from study_app.analysis.statistics.terms import name_of, orthonormal, terms


class Effect(msgspec.Struct, kw_only=True):
    effect: str
    ss: float
    ss_error: float
    df1: int
    df2: int
    F: float | None = None
    p: float | None = None
    eps_gg: float | None = None
    df1_gg: float | None = None
    df2_gg: float | None = None
    p_gg: float | None = None
    eps_hf: float | None = None
    p_hf: float | None = None
    mauchly_w: float | None = None
    mauchly_p: float | None = None
    pes: float | None = None
    ges: float | None = None


def anova(
    data: Floats, within: Sequence[str], between: Mapping[str, int] = {}, groups: Ints | None = None
) -> list[Effect]:
    """`data` has an axis for each within-subject factor. `between` has each other factor's number
    of levels, and `groups` each participant's cell among them.

    Each within-subject term is tested on its own orthonormal contrasts, alone and then crossed with
    each between-subject term.
    """
    n, shape, group_shape = len(data), data.shape[1:], list(between.values())
    members = np.eye(int(np.prod(group_shape)))[np.zeros(n, int) if groups is None else groups]
    sizes = members.sum(axis=0)
    if not sizes.all() or (df := n - len(sizes)) < 1:
        return []
    # What rounding leaves of a sum of squares that is really 0.
    negligible = 1e-24 * float(np.square(data).sum())
    cells = data.reshape(n, -1) - data.mean()
    means = members.T @ cells / sizes[:, None]
    residuals = cells - members @ means
    all_error = float(np.square(residuals).sum())
    effects = []
    for inner in terms(len(shape), 0):
        contrasts = orthonormal(shape, inner).T
        deviations = residuals @ contrasts
        scatter = deviations.T @ deviations
        for outer in terms(len(between), 0 if inner else 1):
            among = orthonormal(group_shape, outer)
            found = among @ means @ contrasts
            ss = float((found * np.linalg.solve(among / sizes @ among.T, found)).sum())
            term = (*outer, *(len(between) + place for place in inner))
            effect = Effect(
                effect=name_of(term, [*between, *within]),
                ss=ss if ss > negligible else 0.0,
                ss_error=float(np.trace(scatter)),
                df1=found.size,
                df2=len(scatter) * df,
            )
            if effect.ss_error > negligible:
                _test(effect, scatter, df, all_error)
                _test_sphericity(effect, scatter, df, cells.shape[1])
            effects.append(effect)
    return effects


def _test(effect: Effect, scatter: Floats, df: int, all_error: float) -> None:
    df1, df2, k = effect.df1, effect.df2, len(scatter)
    effect.F = f = (effect.ss / df1) / (effect.ss_error / df2)

    def p(epsilon: float) -> float:
        return float(special.fdtrc(df1 * epsilon, df2 * epsilon, f))

    effect.eps_gg = gg = (
        effect.ss_error**2 / (k * float(np.square(scatter).sum())) if k > 1 else 1.0
    )
    effect.p, effect.p_gg, effect.df1_gg, effect.df2_gg = p(1), p(gg), df1 * gg, df2 * gg
    if k > 1 and df - k * gg > 1e-9:
        effect.eps_hf = ((df + 1) * k * gg - 2) / (k * (df - k * gg))
        effect.p_hf = p(min(effect.eps_hf, 1))
    effect.pes = effect.ss / (effect.ss + effect.ss_error)
    effect.ges = effect.ss / (effect.ss + all_error)


def _test_sphericity(effect: Effect, scatter: Floats, df: int, cell_count: int) -> None:
    """Mauchly's test, with the second-order term as R has it. It is reported, never acted on."""
    k = len(scatter)
    sign, log_determinant = np.linalg.slogdet(scatter)
    if k == 1 or df < k or sign <= 0:
        return
    log_w = float(log_determinant - k * np.log(effect.ss_error / k))
    rho = 1 - (2 * k**2 + k + 2) / (6 * k * df)
    second = (k + 2) * (k - 1) * (k - 2) * (2 * k**3 + 6 * k**2 + 3 * cell_count + 2)
    z, freedom = max(-df * rho * log_w, 0), k * (k + 1) / 2 - 1
    first, later = special.chdtrc(freedom, z), special.chdtrc(freedom + 4, z)
    effect.mauchly_w = float(np.exp(log_w))
    effect.mauchly_p = min(float(first + second / (288 * (df * k * rho) ** 2) * (later - first)), 1)
