"""How long a party waits for a member. It has no clock and no database, and times are in seconds.

Invariants:
- Only someone who waits at the game's page starts a count, and no count begins before their own
  unbroken presence there. So a time in which the study could not be reached counts against nobody.
- Someone whose page is open is called back before they are given up.
- No condition plays a part.
"""

from collections.abc import Sequence
from typing import NamedTuple

NOTED_EVERY_S = 2  # A page speaks more often, but each note is a write to the disk.
JUST_NOW_S = 5  # A longer silence breaks someone's presence.
# An outage that is too short to break the waiter's presence is also too short to make anyone gone.
SILENT_S = 2 * JUST_NOW_S
IDLE_S = 60
CALLED_BACK_S = 15  # before someone idle counts as gone
LEAST_TO_PRESS_S, USUAL_TO_PRESS_S = 20, 8  # Until the second, nobody is warned.
LONGEST_HOLD_S = 600


class Attendee(NamedTuple):
    heard_at: float
    since: float  # from when they have been at their present step without a break
    at_game: bool  # whether that step is the party's next game
    ready_since: float | None = None
    busy_until: float = 0  # their last input or, if it is later, the end of their rest

    def is_there(self, now: float) -> bool:
        return now - self.heard_at <= JUST_NOW_S

    def is_ready(self, now: float) -> bool:
        return self.ready_since is not None and self.is_there(now)


class Deadline(NamedTuple):
    """The time that one member has left."""

    ends_at: float
    shown_from: float


def counts(
    members: Sequence[Attendee], now: float, rejoin_s: float, rest_s: float = 0
) -> dict[int, float]:
    """The seconds that are left to each member whose count is running, by their index.

    At 0 the party breaks up. `rest_s` is the length of the rest that comes before the game.
    """
    left: dict[int, float] = {}
    for index, member in enumerate(members):
        others = [each for other, each in enumerate(members) if other != index]
        running = [
            count.ends_at
            for waiter in others
            if waiter.at_game and waiter.is_there(now)
            for count in _counts(member, waiter, others, now, rejoin_s, rest_s)
            if count.shown_from <= now
        ]
        if running:
            left[index] = max(min(running) - now, 0)
    return left


def _counts(
    member: Attendee,
    waiter: Attendee,
    others: Sequence[Attendee],
    now: float,
    rejoin_s: float,
    rest_s: float,
) -> list[Deadline]:
    missed_at = max(member.heard_at, waiter.since)
    found = [Deadline(missed_at + max(NOTED_EVERY_S + rejoin_s, SILENT_S), missed_at + SILENT_S)]
    if not member.is_there(now) or member.ready_since is not None:
        return found
    held_since = waiter.since
    if not member.at_game:
        idle_at = max(member.busy_until + IDLE_S, waiter.since + CALLED_BACK_S)
        found.append(Deadline(idle_at + rejoin_s, idle_at - CALLED_BACK_S))
    elif waiter.ready_since is None:
        return found  # Neither waits for the other, so they may take a break together.
    else:
        held_since = max(waiter.since, waiter.ready_since)
        if all(each.is_ready(now) for each in others):
            due_at = max(member.since, *(max(e.since, e.ready_since or 0) for e in others))
            ends_at = due_at + max(rejoin_s, LEAST_TO_PRESS_S)
            found.append(Deadline(ends_at, due_at + USUAL_TO_PRESS_S))
    limit = held_since + rest_s + max(LONGEST_HOLD_S, rejoin_s)
    return [*found, Deadline(limit, limit - IDLE_S)]
