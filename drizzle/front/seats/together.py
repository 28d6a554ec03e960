"""Takes the seats of one match through their stages together. No I/O and no clock.

Each seat reaches a stage by itself, and all are told when the last has:

- `checked`: its delay is as it should be. The pages then count down, and load the game.
- `settled`: its game has connected, or has a menu to show. A menu is then uncovered.
- `loaded`: its game would start its clock. The pages are told `start`, and all the clocks start.

Someone who plays alone is always the last, and so never waits.
"""

import math
from typing import Protocol

from drizzle.match.result import Reason

_IDLE_FOR_S = 2.5  # An idle page says so at each beat, so its word holds for a little over two.
# These are no one seat's, so every seat ends with the reason itself.
_OF_THE_MATCH = {
    *(Reason.SERVER_STOPPED, Reason.SERVER_ERROR, Reason.SERVER_HUNG, Reason.NODE_LOST),
    *(Reason.COMMAND_MISSING, Reason.COMMAND_CRASHED, Reason.PORT_IN_USE, Reason.BAD_RESULTS),
    Reason.CALLED_OFF,
}


class Member(Protocol):
    @property
    def is_over(self) -> bool: ...

    def say(self, word: str) -> None: ...

    def start(self, now: float) -> None: ...

    def stop(self, reason: Reason, detail: str = "") -> None: ...


class Together:
    def __init__(self, players: int, server_name: str) -> None:
        self._players, self._server_name = players, server_name
        self.opened = 0  # how many seats. Only the thread that opens them uses this.
        self._seats: list[Member] = []
        self._checked: set[Member] = set()
        self._settled: set[Member] = set()
        self._loaded: set[Member] = set()
        self._idle_at: dict[Member, float] = {}
        self._fault: tuple[Reason, str] | None = None
        self._has_started = False

    @property
    def is_checked(self) -> bool:
        return len(self._checked) == self._players

    def has_loaded(self, seat: Member) -> bool:
        return seat in self._loaded

    def join(self, seat: Member) -> None:
        self._seats.append(seat)
        if self._fault:
            seat.stop(*self._fault)

    def check(self, seat: Member) -> None:
        if self._is_last(seat, self._checked):
            self._tell(f"checked {self._server_name}")

    def settle(self, seat: Member) -> None:
        if self._is_last(seat, self._settled):
            self._tell("settled")

    def load(self, seat: Member, now: float) -> None:
        if self._has_started:
            return
        if not self._is_last(seat, self._loaded):
            self.settle(seat)
            return
        self._has_started = True
        for each in self._seats:
            each.start(now)
        self._tell("start")

    def unload(self, seat: Member) -> None:
        """Its game has gone on to another page."""
        self._loaded.discard(seat)

    def idle(self, seat: Member, now: float) -> None:
        self._idle_at[seat] = now

    def waits(self, seat: Member, now: float) -> bool:
        """Whether another seat is still getting ready, so that this one may be idle without fault."""
        others = (each for each in self._seats if each is not seat and each not in self._loaded)
        is_busy = any(now - self._idle_at.get(each, -math.inf) > _IDLE_FOR_S for each in others)
        return is_busy and self.is_checked and not self._has_started

    def give_up_loading(self) -> None:
        """A page fails its own game sooner, so this is for a page that has stopped."""
        late = [each for each in self._seats if each not in self._loaded]
        if late and not self._has_started:
            quietest = min(late, key=lambda each: self._idle_at.get(each, -math.inf))
            quietest.stop(Reason.NO_CLIENT, "Its page never loaded the game.")

    def fail(self, reason: Reason, detail: str = "") -> None:
        """A seat has stopped for this reason. One that has played to its end is left to finish."""
        if self._fault:
            return
        self._fault = (reason, detail) if reason in _OF_THE_MATCH else (Reason.OTHER_SEAT, "")
        for seat in self._seats:
            if not seat.is_over:
                seat.stop(*self._fault)

    def _is_last(self, seat: Member, arrived: set[Member]) -> bool:
        is_new = seat not in arrived
        arrived.add(seat)
        return is_new and len(arrived) == self._players and not self._fault

    def _tell(self, word: str) -> None:
        for seat in self._seats:
            seat.say(word)
