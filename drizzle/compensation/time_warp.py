"""Time warp: input acts on the world that the player saw, however late it arrives."""

from drizzle.compensation.technique import Technique

WINDOW_TICKS = 300


class TimeWarp(Technique):
    def step_for(self, stamp: int, head: int) -> int:
        return stamp + 1

    def last_closed(self, reported: int, head: int) -> int:
        # Messages arrive in order. Once the client reports that it drew frame 40, all input given
        # during earlier frames has arrived, so the steps up to 40 are final.
        return max(reported, head - WINDOW_TICKS)
