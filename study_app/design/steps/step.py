"""What every step has. A step is one page that a participant meets after consent."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import ClassVar, NamedTuple

from study_app.design.factors import Condition
from study_app.design.lessons import MODE
from study_app.design.settings import GAME
from study_app.design.statuses import SessionStatus
from study_app.design.study import Study

PARTY_LOST = "party lost"  # It is among the keys of a history once that party has broken up.
CHOSE_TO_END = "chose to end"  # And this, once they have given up going on by themselves.


class Slot(NamedTuple):
    """What decides the steps round one of a participant's sessions."""

    position: int
    block: int
    rated: bool
    game: str  # its level of the factor `game`, which counts only in a study of several
    mode: str = ""  # and of `mode`, which counts only where each mode is a lesson
    notices: tuple[str, ...] = ()  # Markdown
    visit: int = 1

    @classmethod
    def of(cls, position: int, block: int, rated: bool, condition: Condition, visit: int) -> "Slot":
        game, mode = (str(condition.get(name, "")) for name in (GAME, MODE))
        return cls(position, block, rated, game, mode, visit=visit)

    def told(self, study: Study, condition: Condition) -> "Slot":
        """With its notices. It has no more of its condition, so that participants can share steps."""
        return self._replace(notices=tuple(study.notices(condition).values()))


class Surroundings(NamedTuple):
    """Where a session stands among the others of its visit."""

    slot: Slot
    number: int  # from 1. Its position runs on over the visits.
    sessions: int | None  # how many they have, unless their answers decide that
    blocks: int
    opens_block: bool
    closes_block: bool
    opens_lesson: int | None  # the number of the one that comes just before it, if any


class History(NamedTuple):
    """All that an active participant's next step depends on."""

    passed: Container[str]  # the keys of the steps that they have got past, sessions' apart
    sessions: Mapping[int, SessionStatus]  # by position, with the practices
    slots: tuple[Slot, ...]  # those of their present visit
    visit: int = 1


class Phase(IntEnum):
    OPENING = 1  # It ends when the participant is given their order.
    SESSIONS = 2
    CLOSING = 3


@dataclass(frozen=True, kw_only=True)
class Step:
    """The opening and the closing steps are sorted by rank, and so are those round each session."""

    name: ClassVar[str]  # its route, and its page's `data-step`
    phase: ClassVar[Phase]
    rank: ClassVar[int]
    comes_first: ClassVar[bool] = False  # When it is due, it goes before all other steps.
    # Otherwise an opening step is in the first visit alone, and a closing one in the last.
    each_visit: ClassVar[bool] = False

    position: int | None = None  # of the session that it belongs to
    seconds: float = 0  # about the longest that it takes
    visit: int = 1  # of a step that has no position, and comes in each visit

    @classmethod
    def of(cls, study: Study) -> Iterable["Step"]:
        """The steps of this kind in its phase, if that is the opening or the closing."""
        return ()

    @classmethod
    def around(cls, study: Study, here: Surroundings) -> Iterable["Step"]:
        """The steps of this kind that go with one session."""
        return ()

    def in_visit(self, study: Study, visit: int) -> Iterable["Step"]:
        """An opening or a closing step as it is in one visit, if it is there."""
        if self.each_visit:
            return [replace(self, visit=visit)]
        only = 1 if self.phase is Phase.OPENING else study.settings.design.visit_count
        return [self] * (visit == only)

    @property
    def closes(self) -> bool:
        """Whether it comes after all the sessions."""
        return self.phase is Phase.CLOSING and self.position is None

    @property
    def dashboard_name(self) -> str:
        return self.name

    @property
    def key(self) -> str:
        """What a participant's history calls this step. It is stored, so it may never change."""
        if self.visit > 1:
            return f"{self.name}/visit {self.visit}"
        return self.name if self.position is None else f"{self.name}/{self.position}"

    def session_status(self, history: History) -> SessionStatus | None:
        return None if self.position is None else history.sessions.get(self.position)

    def is_done(self, history: History) -> bool:
        return self.key in history.passed

    def is_due(self, history: History) -> bool:
        return not self.is_done(history)

    def outlasts_party(self, history: History) -> bool:
        """Whether it is still asked of someone who has nobody left to play with."""
        return self.closes or self.session_status(history) not in (None, SessionStatus.PENDING)


class LastPage(Step):
    """Where everyone ends, however they ended, and where each visit does. It is in no plan."""

    name, phase, rank = "done", Phase.CLOSING, 100


DONE = LastPage()
