"""The interface of an order."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from study_app.design.factors import Condition
from study_app.design.questions.question import Value
from study_app.design.settings import DesignTable


class PastSession(NamedTuple):
    condition: Condition
    answers: Mapping[str, Value] | None  # None while the session is still to be played or rated
    level_trial: int | None = None  # of a comparison: which of its two games had the level


class OrderHistory(NamedTuple):
    """What an order may know of one participant."""

    seed: str  # for an order that draws at random; it differs between participants
    sequence: int | None  # which of a balanced order's sequences they hold, from 0
    sessions: Sequence[PastSession]  # those that they have been given so far


class Order(ABC):
    name: ClassVar[str]  # the value of `design.order`
    phrase: ClassVar[str]  # It ends the report's sentence "Each played ten sessions, in ...".
    adaptive: ClassVar[bool] = False  # whether answers decide how many sessions there are

    def __init__(self, conditions: Sequence[Condition], design: DesignTable) -> None:
        """A condition that the study file repeats is in `conditions` that many times."""
        self.conditions, self.design = conditions, design

    @property
    def sequences(self) -> int:
        """Among how many sequences the participants are spread evenly. 0 if they are not."""
        return 0

    @property
    def summary(self) -> str:
        """What `check` says of this order, if it has no sequences to list."""
        return self.phrase

    @abstractmethod
    def next(self, history: OrderHistory) -> Condition | None:
        """The condition of the next session, or None if there is none, or none can be chosen yet.

        It is asked until it gives None, and again whenever the participant has finished all the
        sessions that it gave. So a fixed order gives them all at once, and an adaptive one gives
        None while the last session has no answers.
        """

    def unroll(self, history: OrderHistory) -> list[Condition]:
        """All the further conditions that can be chosen without more answers."""
        sessions = list(history.sessions)
        while (condition := self.next(history._replace(sessions=sessions))) is not None:
            sessions.append(PastSession(condition, None))
        return [each.condition for each in sessions[len(history.sessions) :]]

    def example(self, history: OrderHistory) -> list[Condition]:
        """The conditions that a newcomer could get, at their most."""
        return self.unroll(history)
