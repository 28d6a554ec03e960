"""Small games for testing the engine."""

from drizzle import Game, GameObject, Sprite
from drizzle.engine.cells import ENCODING
from drizzle.engine.simulation import Simulation


class Empty(Game):
    sprites = {  # noqa: RUF012
        "dot": Sprite(["o"]),
        "bar": Sprite(["a b"], ["c d"], color="red", slowdown=2),
    }


class Dot(GameObject):
    sprite = "dot"
    hits: int = 0

    def on_collision(self, other):
        self.hits += 1


def simulate(*spawns, game=Empty):
    """A simulation that holds these (class, fields) objects."""
    simulation = Simulation(game(), seed=1)
    for kind, fields in spawns:
        simulation.world.spawn(kind, **fields)
    return simulation


def lines(grid):
    return [
        bytes(cell & 255 or 32 for cell in row).decode(ENCODING).rstrip() for row in grid.tolist()
    ]
