"""Where games run."""

import os
import queue
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import msgspec

from drizzle.processes import Child
from drizzle.server.spec import Result
from drizzle.server.virtual import Job

_LONGEST_GAME_S = 3600


class Launcher:
    """On this machine."""

    def __init__(self) -> None:
        self._workers: list[Child] = []
        self._idle: queue.SimpleQueue[Child] = queue.SimpleQueue()
        self._pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 16))

    def play_virtually(self, jobs: Sequence[Job]) -> Iterator[Result]:
        """The results, in order. Each job's recording is in its folder by then."""
        return self._pool.map(self._play, jobs)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.stop()

    def _play(self, job: Job) -> Result:
        try:
            (worker := self._idle.get_nowait()).send(job)
        except queue.Empty:
            self._workers.append(worker := Child("drizzle.server.worker", job))
        result = msgspec.convert(worker.answer(_LONGEST_GAME_S)["result"], Result)
        self._idle.put(worker)
        return result
