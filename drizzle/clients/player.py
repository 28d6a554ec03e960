"""The interface of a simulated player."""

from abc import ABC, abstractmethod

from drizzle.engine.cells import Grid
from drizzle.engine.inputs import Event


class Player(ABC):
    @abstractmethod
    def see(self, grid: Grid) -> list[Event]:
        """Look at the next frame, and return the input to give while it is on screen."""
