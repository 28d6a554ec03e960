"""Ends a tick that never returns, by raising an error in it.

It goes by the processor time that the tick has used, so a machine that stands still for a while
ends no game. It cannot reach a call that blocks, or a loop in C. Our own games make no such calls,
and any other game has a process to itself, which its parent can kill.
"""

import ctypes
import threading
import time

from drizzle.errors import GameError

# The first must stay well under the loop's `SILENCE_S`, or the games that wait would end too.
_LIMIT_S, _LIMIT_ALONE_S = 1.0, 10.0


class HangError(GameError):
    def __init__(self) -> None:
        super().__init__("The game hung: one tick did not return.")


class Watchdog:
    """One thread runs each tick in a `with` of this, and another calls `look` now and then."""

    def __init__(self) -> None:
        self._tick: list[int] | None = None  # a new list for each tick, with its thread's id
        self._seen: tuple[list[int] | None, float] = None, 0

    def __enter__(self) -> None:
        self._tick = [threading.get_ident()]

    def __exit__(self, *_: object) -> None:
        self._tick = None

    def look(self, *, others_wait: bool) -> None:
        tick, (seen, since), used_s = self._tick, self._seen, time.process_time()
        if tick is None or tick is not seen:
            self._seen = tick, used_s
        elif used_s - since > (_LIMIT_S if others_wait else _LIMIT_ALONE_S):
            self._seen = tick, used_s
            thread, error = ctypes.c_ulong(tick[0]), ctypes.py_object(HangError)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)
