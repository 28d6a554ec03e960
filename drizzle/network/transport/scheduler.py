"""A thread that runs actions at their deadlines.

Invariants:
- An action never runs early, and actions with the same deadline run in the order given.
- Actions must not block: they share this one thread.
- On Windows and macOS, the last stretch before a deadline is spent in short sleeps, because a long
  wait may end late there. `timers` says by how much.
- To be on time, the thread spins in a busy loop just before a deadline. It does so only while
  that takes under `_MOST_SPIN` of its time. With more games, it would take the processor from them.
"""

import heapq
import itertools
import math
import threading
import time
from collections.abc import Callable

from drizzle.network.transport.timers import ask_for_exact_timers, overshoot_s

_SLICE_S = 0.0005  # Sleeps are short, because an earlier deadline may come in the meantime.
_SPIN_S = 0.00025  # Waking from a sleep takes about this long, so the very end is waited out awake.
_MOST_SPIN = 0.03  # of the time
_LONGEST_WAIT_S = 3600


class Scheduler:
    def __init__(self, *, spins: bool = True) -> None:
        self._spin_s = _SPIN_S if spins else 0
        self._heap: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._lock = threading.Lock()  # over the heap
        # The thread sleeps by waiting for this lock, and releasing it wakes the thread. A Condition
        # costs far more, and a SimpleQueue can wait for ever if its timeout is a few microseconds.
        self._alarm = threading.Lock()
        self._sleeps_until = -math.inf
        self._stopped = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def at(self, deadline: float, action: Callable[[], None]) -> None:
        """Run the action when `perf_counter` reaches the deadline."""
        with self._lock:
            heapq.heappush(self._heap, (deadline, next(self._order), action))
            if deadline < self._sleeps_until:
                self._wake()

    def stop(self) -> None:
        """Drop what is waiting."""
        with self._lock:
            self._stopped = True
            self._wake()
        self._thread.join()

    def _wake(self) -> None:
        self._sleeps_until = -math.inf
        if self._alarm.locked():
            self._alarm.release()

    def _run(self) -> None:
        # Each deadline runs up a debt, spin or no spin, which is paid off at `spun_until`. While that
        # is over 0.1 s away, the thread sleeps right up to each deadline.
        spun_until, coarse_s, heap = 0.0, overshoot_s(), self._heap
        ask_for_exact_timers()
        while not self._stopped:
            with self._lock:
                deadline, now = heap[0][0] if heap else math.inf, time.perf_counter()
                spins = spun_until < now + 0.1
                remaining = deadline - now - self._spin_s * spins
                action = heapq.heappop(heap)[2] if remaining <= 0 else None
                self._sleeps_until = deadline if remaining > coarse_s else -math.inf
            if action:
                owed_s = max(deadline - now, 0) if spins else self._spin_s / 2
                spun_until = min(max(spun_until, now) + owed_s / _MOST_SPIN, now + 0.2)
                while now < deadline:
                    now = time.perf_counter()
                action()
            elif remaining > coarse_s:
                self._alarm.acquire(timeout=min(remaining - coarse_s, _LONGEST_WAIT_S))
            else:
                time.sleep(min(remaining, _SLICE_S))
