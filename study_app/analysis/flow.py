"""The flow of participants: of all who came, how many left at each step, and why.

Each person is either analysed or has one cause, and each cause belongs to one exit. Every other
number is a sum of those, so the numbers add up.
"""

from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple


class Exit(Enum):
    DECLINED = auto()
    SCREENED_OUT = auto()
    WITHDREW = auto()
    UNFINISHED = auto()
    LEFT_OUT = auto()  # after they had finished


class Cause(Enum):
    """Why someone is not analysed: where they left, and what the report calls it."""

    DECLINED = Exit.DECLINED, "Declined to consent"
    INELIGIBLE = Exit.SCREENED_OUT, "Did not meet the criteria"
    FAILED_CHECK = Exit.SCREENED_OUT, "Failed the computer check"
    DATA_KEPT = Exit.WITHDREW, "Data not erased"
    ERASED = Exit.WITHDREW, "Data erased"  # How far they had come is erased too.
    UNMATCHED = Exit.UNFINISHED, "Had nobody to play with"
    LEFT_PARTY = Exit.UNFINISHED, "Left their party"
    LOST_PARTY = Exit.UNFINISHED, "Lost their party"
    STOPPED = Exit.UNFINISHED, "Games kept failing"
    ABANDONED = Exit.UNFINISHED, "Abandoned the study"
    EXCLUDED_UNDER_WAY = Exit.UNFINISHED, "Excluded by the experimenter"
    UNDER_WAY = Exit.UNFINISHED, "Still under way"
    EXCLUDED = Exit.LEFT_OUT, "Excluded by the experimenter"
    INATTENTIVE = Exit.LEFT_OUT, "Failed attention checks"
    FLAGGED = Exit.LEFT_OUT, "Had flagged sessions"
    DEBRIEFED = Exit.LEFT_OUT, "Played after the debriefing"
    BOTS = Exit.LEFT_OUT, "Had a bot in an empty seat"
    POOL = Exit.LEFT_OUT, "Played under other settings"
    PARTY = Exit.LEFT_OUT, "Another in their party was left out"

    def __init__(self, where: Exit, words: str) -> None:
        self.exit, self.words = where, words


class ParticipantFlow(NamedTuple):
    analysed: int
    lost: Counter[Cause]

    @classmethod
    def of(cls, fates: Iterable[Cause | None]) -> "ParticipantFlow":
        """Each person's fate is a cause, or None if they are analysed."""
        everyone = list(fates)
        return cls(everyone.count(None), Counter(filter(None, everyone)))

    def causes(self, where: Exit) -> dict[Cause, int]:
        return {each: self.lost[each] for each in Cause if each.exit is where and self.lost[each]}

    def leaving(self, where: Exit) -> int:
        return sum(self.causes(where).values())

    @property
    def came(self) -> int:
        """Those who gave their consent or declined to. Nobody counts who only looked."""
        return self.analysed + self.lost.total()

    @property
    def finished(self) -> int:
        """The study or its first visit, and did not withdraw afterwards."""
        return self.analysed + self.leaving(Exit.LEFT_OUT)

    def as_json(self) -> dict[str, object]:
        exits = {each.name.lower(): self.leaving(each) for each in Exit}
        causes = {each.name.lower(): self.lost[each] for each in Cause if self.lost[each]}
        steps = {"came": self.came, "finished": self.finished, "analysed": self.analysed}
        return steps | exits | {"causes": causes}
