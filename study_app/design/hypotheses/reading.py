"""Reads an [analysis] table, and checks all that can be checked without a design."""

import difflib
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import structs

from drizzle.files import excerpt
from study_app.design.analysis_plan import ANALYSIS, AnalysisTable, Hypothesis
from study_app.design.factors import level_key
from study_app.design.reading.problems import Problem, are_sound, at, gathering, report
from study_app.design.reading.toml import read_toml
from study_app.design.reading.values import lowered, read_struct, show, wrong
from study_app.design.steps.flags import ALL_MEANINGS, MEANINGS
from study_app.design.treatment import Level

HYPOTHESES = f"{ANALYSIS}.hypotheses"
MOST_HYPOTHESES, MOST_CHARACTERS, MOST_COVARIATES = 30, 40, 10
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_WITH_MARGIN = ("same", "not lower", "not higher")

Levels = Mapping[str, Sequence[Level]]  # by factor


def key_of(index: int) -> str:
    return f"{HYPOTHESES}[{index + 1}]"


def read_plan_file(path: Path) -> AnalysisTable:
    """The [analysis] table of a file, which may be a whole study file. Or a `ProblemsError`."""
    with gathering(path):
        top = lowered(read_toml(path))
        for name in top.keys() & AnalysisTable.__struct_fields__:
            report(Problem(name, f"{name} belongs in the table [analysis], as analysis.{name}."))
        plan = read_analysis(top.get(ANALYSIS, {}))
        if plan == AnalysisTable() and are_sound(ANALYSIS, *AnalysisTable.__struct_fields__):
            message = f"The file has no plan. Begin each hypothesis with the line [[{HYPOTHESES}]]."
            report(Problem(HYPOTHESES, message))
    return plan


def read_analysis(raw: object, factors: Levels | None = None) -> AnalysisTable:
    """Every hypothesis comes back with a name. `factors` only improve the advice of a message."""
    plan = AnalysisTable()
    with at(ANALYSIS):
        plan = read_struct(ANALYSIS, raw, AnalysisTable)
    for name, most in (("hypotheses", MOST_HYPOTHESES), ("covariates", MOST_COVARIATES)):
        if (count := len(getattr(plan, name))) > most:
            key = f"{ANALYSIS}.{name}"
            report(Problem(key, f"{key} has {count:,} items. The most is {most}."))
    hypotheses = [
        structs.replace(each, name=" ".join(each.name.split()) or f"H{number}")
        for number, each in enumerate(plan.hypotheses, 1)
    ]
    names = [each.name.lower() for each in hypotheses]
    for index, each in enumerate(hypotheses):
        key = key_of(index)
        if (first := names.index(names[index])) < index:
            message = f"{key_of(first)} is called {excerpt(each.name)} too. Give it another name."
            report(Problem(f"{key}.name", message))
        if are_sound(key):  # A key that had a problem is at its default.
            with at(key):
                _check_values(key, each)
                _check_sense(key, each, factors or {})
    exclude = structs.replace(plan.exclude, flags=_known_flags(plan.exclude.flags))
    return structs.replace(plan, hypotheses=hypotheses, exclude=exclude)


def _known_flags(typed: list[str]) -> list[str]:
    """The report writes them with spaces, so those are accepted too."""
    flags = [each.lower().replace(" ", "_") for each in typed]
    for number, flag in enumerate(flags, 1):
        if flag not in ALL_MEANINGS:
            close = difflib.get_close_matches(excerpt(flag), ALL_MEANINGS, 1)
            message = (
                f"There is no flag {excerpt(flag)}.{''.join(f' Did you mean {x}?' for x in close)} "
                f"The usual flags are: {', '.join(MEANINGS)}."
            )
            report(Problem(f"{ANALYSIS}.exclude.flags[{number}]", message))
    return sorted(ALL_MEANINGS.keys() & flags)


def _check_values(key: str, hypothesis: Hypothesis) -> None:
    if len(hypothesis.name) > MOST_CHARACTERS or _CONTROL.search(hypothesis.name):
        raise wrong(f"{key}.name", hypothesis.name, f"a text of up to {MOST_CHARACTERS} characters")
    if not hypothesis.outcome:
        raise wrong(f"{key}.outcome", "", 'the name of an outcome, such as "score"')
    names = [each.lower() for each in hypothesis.factors]
    if "" in names or len(set(names)) < len(names):
        allowed = 'the name of a factor, or different names that are joined as in "a:b"'
        raise wrong(f"{key}.factor", hypothesis.factor, allowed)
    levels = [("compare", each) for each in hypothesis.compare]
    for name, level in (*levels, *((f"at.{k}", v) for k, v in hypothesis.at.items())):
        if not isinstance(level, Level) or (type(level) is float and not math.isfinite(level)):
            raise wrong(f"{key}.{name}", level, "one level: a number, text, true or false")
    for name in ("margin", "sd", "effect"):
        value, is_size = getattr(hypothesis, name), name != "effect"
        if value is not None and not (math.isfinite(value) and (value > 0 or not is_size)):
            raise wrong(f"{key}.{name}", value, "a number" + " above 0" * is_size)


def _check_sense(key: str, hypothesis: Hypothesis, factors: Levels) -> None:
    compare, expect = hypothesis.compare, f"expect = {show(hypothesis.expect)}"
    if len(hypothesis.factors) > 1 and (compare or hypothesis.expect != "different"):
        raise Problem(
            f"{key}.factor",
            "An interaction is tested as a whole effect, so it takes neither compare nor "
            "a direction or margin. To compare two levels, name one factor and put the others in at.",
        )
    if compare and (len(compare) != 2 or len(set(map(_plainly, compare))) != 2):
        raise wrong(f"{key}.compare", compare, "two different levels, such as [0, 100]")
    if not compare and hypothesis.expect != "different":
        levels = factors.get(hypothesis.factor.lower(), ())
        advice = (
            f"Add compare = {show(list(levels))}, which is {show(levels[1])} minus {show(levels[0])}."
            if len(levels) == 2
            else "Add compare = [FIRST, SECOND], which is the second level minus the first."
        )
        raise Problem(f"{key}.compare", f"{expect} needs two levels to compare. {advice}")
    if hypothesis.expect in _WITH_MARGIN and hypothesis.margin is None:
        raise Problem(
            f"{key}.margin",
            f"{expect} needs a margin: the least difference that matters, in the outcome's unit.",
        )
    if hypothesis.expect not in _WITH_MARGIN and hypothesis.margin is not None:
        raise Problem(
            f"{key}.margin",
            f'{expect} takes no margin. Remove it, or expect "same", "not lower" or "not higher".',
        )


def _plainly(level: Level) -> str:
    """Anyone's table may have two levels that differ only in their letter case."""
    key = level_key(level)
    return level if isinstance(level, str) and key == level.lower() else key
