"""Cronbach's alpha."""

import numpy as np

from study_app.analysis.statistics import Floats, Ints
from study_app.analysis.statistics.bootstrap import Estimate, estimate, resampled_sums


def cronbach_alpha(answers: Floats, who: Ints) -> Estimate | None:
    """`answers` has a column for each item, reversed where need be. One person may give several rows."""
    k = answers.shape[1]
    if k < 2 or len(answers) < 2:
        return None
    centred = answers - answers.mean(axis=0)
    columns = np.column_stack([centred, centred.sum(axis=1)])
    person = np.unique(who, return_inverse=True)[1]
    moments = np.zeros((person.max() + 1, 2 * k + 3))
    np.add.at(moments, person, np.column_stack([np.ones(len(who)), columns, columns**2]))
    count, sums, squares = np.split(resampled_sums(moments), [1, k + 2], axis=1)
    spread = squares - sums**2 / count
    total = np.where(spread[:, -1] > 1e-12 * np.square(answers).sum(), spread[:, -1], np.nan)
    return estimate(k / (k - 1) * (1 - spread[:, :-1].sum(axis=1) / total))
