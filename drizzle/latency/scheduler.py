"""A thread that runs actions at their deadlines.

Invariants:
- An action never runs early, and actions with the same deadline run in the order given.
- Actions must not block: they share this one thread.
- The last stretch before a deadline is spent in `time.sleep`. On Windows, timed waits on events
  and locks move in steps of 15.6 ms.
"""

import heapq
import itertools
import sys
import threading
import time
from collections.abc import Callable

_COARSE_S = 0.02 if sys.platform == "win32" else 0.002
_SLICE_S = 0.0005  # Sleeps are short, because an earlier deadline may come in the meantime.
_SPIN_S = 0.00025  # Waking from a sleep takes about this long, so the very end is waited out awake.


class Scheduler:
    def __init__(self) -> None:
        self._heap: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._changed = threading.Condition()
        self._stopped = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def at(self, deadline: float, action: Callable[[], None]) -> None:
        """Run the action when `perf_counter` reaches the deadline."""
        with self._changed:
            heapq.heappush(self._heap, (deadline, next(self._order), action))
            if self._heap[0][2] is action:
                self._changed.notify()

    def stop(self) -> None:
        """Drop what is waiting."""
        with self._changed:
            self._stopped = True
            self._changed.notify()
        self._thread.join()

    def _run(self) -> None:
        while True:
            with self._changed:
                if self._stopped:
                    return
                if not self._heap:
                    self._changed.wait()
                    continue
                deadline = self._heap[0][0]
                remaining = deadline - time.perf_counter()
                if remaining > _COARSE_S:
                    self._changed.wait(remaining - _COARSE_S)
                    continue
                action = heapq.heappop(self._heap)[2] if remaining <= _SPIN_S else None
            if action is None:
                time.sleep(min(remaining - _SPIN_S, _SLICE_S))
                continue
            while time.perf_counter() < deadline:
                pass
            action()
