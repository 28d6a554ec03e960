"""One participant's steps, kept so that a page need look at only a few, however many there are.

The steps are in *legs*. Leg 0 is the opening, each session has the leg of its position, and the
last leg is the closing. Most legs are only a game and its rating, so they are all done if their
session is done, and nothing in them is done if their session has not been reached.

Say that someone has played 70 of 100 sessions, and is to redo the 12th. Only the opening, the
closing, and legs 12, 70 and 71 are looked at, and those that have a page such as a rest.
"""

from array import array
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, chain

from study_app.design.statuses import SessionStatus
from study_app.design.steps.step import History, Seat, Step


class Route:
    def __init__(self, seats: tuple[Seat, ...], legs: Iterable[Sequence[Step]]) -> None:
        self.seats, self._legs = seats, list(legs)
        self._steps_to_end_of = array("q", accumulate(map(len, self._legs)))
        self._irregular = {
            number
            for number, leg in enumerate(self._legs)
            if not all(step.goes_by_session for step in leg)
        }

    def __len__(self) -> int:
        return self._steps_to_end_of[-1]

    @cached_property
    def steps(self) -> list[Step]:
        return list(chain.from_iterable(self._legs))

    def steps_near(self, history: History) -> list[Step]:
        """In their order. The next step is among them, and so is the furthest game that is over."""
        return [step for number in self._near(history) for step in self._legs[number]]

    def count_done(self, history: History) -> int:
        reach = history.reach
        count = self._steps_to_end_of[reach]
        for number in self._near(history):
            leg = self._legs[number]
            count += sum(step.is_done(history) for step in leg) - len(leg) * (number <= reach)
        return count

    def _near(self, history: History) -> list[int]:
        reach, done = history.reach, SessionStatus.DONE
        unfinished = [
            position
            for position, status in history.sessions.items()
            if status is not done and 0 < position < reach
        ]
        return sorted({*self._irregular, *unfinished, reach, reach + 1})
