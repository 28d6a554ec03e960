"""Which conditions a hypothesis rests on, where not every level meets every other."""

import math
from collections import defaultdict
from collections.abc import Sequence

from msgspec import structs

from study_app.design.analysis_plan import Hypothesis
from study_app.design.factors import Condition, distinct, show_condition
from study_app.design.reading.problems import Problem


def cells_of(
    hypothesis: Hypothesis, conditions: Sequence[Condition], key: str = ""
) -> list[Condition]:
    """Those that a fitted hypothesis compares. If it can compare none, it raises a `Problem`.

    Levels are compared where all else is equal. So of (0 ms, 0%), (100 ms, 0%) and (0 ms, 2%), the
    two latencies rest on the first two. If each level has just one condition, those are compared.
    """
    names, wanted = hypothesis.factors, hypothesis.compare
    held = [each for each in distinct(conditions) if each.items() >= hypothesis.at.items()]
    if not held:
        raise Problem(f"{key}.at", f"Nobody meets {show_condition(hypothesis.at)}.")
    met = [each for each in held if each.keys() >= set(names)]
    met = [each for each in met if not wanted or each[names[0]] in wanted]
    levels = {name: {each[name] for each in met} for name in names}
    for level in wanted:
        if level not in levels[names[0]]:
            unmet = show_condition({names[0]: level} | hypothesis.at)
            raise Problem(f"{key}.compare", f"Nobody meets {unmet}, so it cannot be compared.")
    for name in names:
        if len(levels[name]) < 2:
            message = f"{name} does not vary{_where(hypothesis)}, so it has no effect to test."
            raise Problem(f"{key}.factor", message)
    by_rest: dict[object, list[Condition]] = defaultdict(list)
    for each in met:
        by_rest[frozenset((k, v) for k, v in each.items() if k not in names)].append(each)
    size = math.prod(map(len, levels.values()))
    if crossed := [each for alike in by_rest.values() if len(alike) == size for each in alike]:
        return crossed
    if len(names) > 1:
        raise Problem(
            f"{key}.factor",
            f"An interaction needs every combination of the levels of {' and '.join(names)}, with "
            f"all else equal. The design lacks some{_where(hypothesis)}.",
        )
    if len(met) > size:
        raise Problem(
            f"{key}.at",
            f"These levels of {names[0]} are never all met with the other factors equal, so their "
            f"effect would be mixed up with another. Choose among the conditions with "
            f"{'at' if wanted else 'at or compare'}.",
        )
    return met


def _where(hypothesis: Hypothesis) -> str:
    return f" where {show_condition(hypothesis.at)}" * bool(hypothesis.at)


def narrowed(hypothesis: Hypothesis, key: str, conditions: Sequence[Condition]) -> Hypothesis:
    """With every level in `at` that the design holds it to, so that its sentence says so."""
    first, *others = cells_of(hypothesis, conditions, key)
    held = {
        name: level
        for name, level in first.items()
        if all(each.get(name) == level for each in others)
        and any(each.get(name) != level for each in conditions)
    }
    return structs.replace(hypothesis, at=held | hypothesis.at)
