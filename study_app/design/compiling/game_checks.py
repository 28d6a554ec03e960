"""Refuses what a study's games could not do, so that no key and no factor is silently idle."""

from collections.abc import Sequence

from study_app.design.compiling.chosen_games import ReadGame
from study_app.design.factors import FACTORS
from study_app.design.kinds.kind import GameKind
from study_app.design.plan import Plan
from study_app.design.settings import GameTable
from study_app.design.treatment import Treatment
from study_app.errors import StudyError


def check_games(plan: Plan, chosen: Sequence[ReadGame]) -> None:
    settings, first = plan.study.settings, chosen[0].kind
    for key in first.idle_keys:
        is_set = getattr(settings.game, key) != getattr(GameTable(), key)
        if is_set and all(key in each.kind.idle_keys for each in chosen):
            raise StudyError(f"game.{key} cannot apply to {first.name}. Take that line out.")
    for read in chosen:
        played = plan.played(read.table.name)
        for _, treatment in played:
            _require_honoured(read.kind, treatment)
        for problem in read.kind.problems(read.game, settings, played):
            raise StudyError(problem)


def _require_honoured(kind: GameKind, treatment: Treatment) -> None:
    for name, factor in FACTORS.items():
        is_set = getattr(getattr(treatment, factor.part), name) != factor.default
        if is_set and name not in kind.honours and factor.part not in kind.honours:
            raise StudyError(kind.refusal(name, treatment.game.name))
