"""Time delay: each input is held until it is a set age, so that jitter becomes a steady delay."""

from drizzle.compensation.technique import Technique


class TimeDelay(Technique):
    def __init__(self, inner: Technique, ticks: int) -> None:
        super().__init__(inner)
        self._ticks = ticks

    def step_for(self, stamp: int, head: int) -> int:
        return max(super().step_for(stamp, head), stamp + 1 + self._ticks)
