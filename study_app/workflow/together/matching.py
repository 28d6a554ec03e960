"""The lobby's rule: who is seated with whom, and whose time is up. It has no clock and no database.

For example, take a game for two. Ann came at 0 s and closed her tab at 5 s. Ben came at 20 s, and Cy
comes at 30 s. Ben and Cy are seated, because nobody has seen Ann for 25 s. If she comes back within
her time she is first in the line again.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

HERE_FOR = timedelta(seconds=8)  # after they were last seen


class Waiter(NamedTuple):
    id: int
    line: Hashable  # Only those in one line may play together.
    players: int  # in a party of that line
    since: datetime
    seen_at: datetime | None  # None once their page has said that it is closing
    limit_s: float
    takes_bots: bool = False  # whether the study that they consented to gives empty seats to bots

    def is_here(self, now: datetime) -> bool:
        return self.seen_at is not None and now - self.seen_at <= HERE_FOR

    def waited_s(self, now: datetime) -> float:
        return min(max((now - self.since).total_seconds(), 0), self.limit_s)

    def left_s(self, now: datetime) -> float:
        return self.limit_s - self.waited_s(now)


class Ruling(NamedTuple):
    """What follows from one person's asking."""

    parties: list[list[Waiter]]  # Bots have the rest of the seats of one that is short.
    goes_home: bool
    missing: int  # from the asker's line, for a party


def lines(waiters: Iterable[Waiter], now: datetime) -> dict[Hashable, list[Waiter]]:
    """Those who are here, in the order in which they came."""
    found = defaultdict(list)
    for each in sorted(waiters, key=lambda each: (each.since, each.id)):
        if each.is_here(now):
            found[each.line].append(each)
    return found


def decide(asker: Waiter, others: Iterable[Waiter], now: datetime, *, held: bool) -> Ruling:
    """Only the asker can be sent home, and only if this very ruling has no seat for them.

    While the lobby is `held`, the experimenter does the seating. So nobody then joins someone
    whose time is up in a party with bots.
    """
    asker = asker._replace(seen_at=now)
    line, size = lines([asker, *others], now)[asker.line], asker.players
    seated = 0 if held else len(line) - len(line) % size
    parties = [line[first : first + size] for first in range(0, seated, size)]
    if asker in line[:seated]:
        return Ruling(parties, goes_home=False, missing=0)
    rest, is_over = line[seated:], asker.left_s(now) <= 0
    if is_over and asker.takes_bots:
        short = [asker] if held else [each for each in rest if each.takes_bots]
        return Ruling([*parties, short], goes_home=False, missing=0)
    return Ruling(parties, goes_home=is_over, missing=max(size - len(rest), 0))
