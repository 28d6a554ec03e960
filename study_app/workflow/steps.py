"""Where a participant is. Progress lives in the database, and only here is it interpreted."""

from typing import Literal, NamedTuple

from study_app.design.study import PRACTICE
from study_app.models import Participant, Session

StepName = Literal["demographics", "instructions", "practice", "play", "rate", "done"]


class Step(NamedTuple):
    name: StepName
    session: Session | None = None

    @property
    def position(self) -> int | None:
        return self.session.position if self.session else None


def next_step(participant: Participant) -> Step:
    if participant.status != "active":
        return Step("done")
    if participant.surveyed_at is None:
        return Step("demographics")
    if participant.instructed_at is None:
        return Step("instructions")
    for session in participant.sessions:
        if session.status == "pending":
            return Step("practice" if session.position == PRACTICE else "play", session)
        if session.status == "played":
            return Step("rate", session)
    return Step("done")


def fraction_done(participant: Participant) -> float:
    sessions = sum(session.status in ("done", "missing") for session in participant.sessions)
    pages = (participant.surveyed_at is not None) + (participant.instructed_at is not None)
    total = participant.study.session_count + bool(participant.study.settings.game.practice_seconds)
    return (1 + pages + sessions) / (3 + total)
