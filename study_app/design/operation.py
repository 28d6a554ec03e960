"""The settings for running a study. Nobody consents to these or meets them in a game, so they are
not pinned: an edit reaches everyone at once."""

from typing import NamedTuple

from study_app.design.joining.recruitment import RecruitmentTable
from study_app.design.settings import Settings


class Operation(NamedTuple):
    capacity: int | None
    tolerance_ms: float
    idle_minutes: float
    recruitment: RecruitmentTable | None
    contact: str
    participants: int | None
    base_lag_ms: float | None

    @classmethod
    def of(cls, settings: Settings) -> "Operation":
        network = settings.network
        return cls(
            network.capacity,
            network.tolerance_ms,
            settings.design.idle_minutes,
            settings.recruitment,
            settings.contact,
            settings.design.participants,
            settings.base_lag_ms,
        )
