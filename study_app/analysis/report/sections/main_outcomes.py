"""Which outcomes the short report tells of. The supplement has them all."""

from collections.abc import Container

from study_app.analysis.inference.everything import Analysis
from study_app.analysis.inference.outcomes import Analysed

_MOST_OF_A_TABLE, _MOST_WITHOUT_A_SCORE = 4, 3


def _of_plan(analysis: Analysis) -> list[Analysed]:
    tested = [each.found.outcome for each in analysis.hypotheses if each.found]
    return [
        found
        for name in dict.fromkeys(each.name for each in tested)
        for found in analysis.outcomes
        if found.cells and found.outcome.name == name
        if any((e.name, e.only) == (name, found.outcome.only) for e in tested)
    ]


def _first(found: list[Analysed], most: int) -> list[Analysed]:
    """An outcome of several games counts once."""
    names = list(dict.fromkeys(each.outcome.name for each in found))[:most]
    return [each for each in found if each.outcome.name in names]


def _of_study(found: list[Analysed], measures: Container[str]) -> list[Analysed]:
    played = [each for each in found if each.outcome.name in measures]
    chosen = [each for each in played if each.outcome.name == "score" or each.outcome.is_main]
    scored = [each.outcome.only for each in chosen]
    chosen += _first([e for e in played if e.outcome.only not in scored], _MOST_WITHOUT_A_SCORE)
    chosen += (
        each
        for each in found
        if each.outcome.name not in measures
        and not each.outcome.is_asked_once
        and (each.outcome.limits or each.outcome.answers)
    )
    return chosen or _first(found, _MOST_WITHOUT_A_SCORE)


def main_outcomes(analysis: Analysis, measures: Container[str] | None) -> list[list[Analysed]]:
    """Each with its analysis in every game. `measures` are what a study's games record, and None for
    anyone's table."""
    found = [each for each in analysis.tested if each.cells]
    if analysis.dataset.plan.hypotheses:
        chosen = _of_plan(analysis)
    elif analysis.dataset.staircases:
        chosen = [each for each in found if each.outcome.name == "threshold"]
    elif measures is None:
        chosen = _first(found, _MOST_OF_A_TABLE)
    else:
        chosen = _of_study(found, measures)
    names = dict.fromkeys(each.outcome.name for each in chosen)
    return [[each for each in chosen if each.outcome.name == name] for name in names]
