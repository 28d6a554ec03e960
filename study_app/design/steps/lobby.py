"""The wait for other players. All that someone does alone comes before it, so nobody holds a party up."""

from collections.abc import Iterator
from dataclasses import dataclass

from study_app.design.settings import LobbyTable
from study_app.design.steps.step import Phase, Step
from study_app.design.study import Study


@dataclass(frozen=True, kw_only=True)
class Lobby(Step):
    name = "lobby"
    phase = Phase.OPENING
    rank = 35

    limits: LobbyTable

    @classmethod
    def of(cls, study: Study) -> Iterator[Step]:
        if study.players > 1:
            yield cls(limits=study.lobby, seconds=60 * study.lobby.wait_minutes)
