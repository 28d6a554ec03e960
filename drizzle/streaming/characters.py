"""`characters`: the paper's drawing commands, 10 bytes a character, uncompressed."""

import numpy as np

from drizzle.engine.cells import COLUMNS, ROWS, Grid
from drizzle.engine.scene import Scene
from drizzle.errors import ProtocolError
from drizzle.streaming.mode import Mode

_COMMAND = np.dtype([("cell", "<u2"), ("x", "<u4"), ("y", "<u4")])


class _Codec:
    def encode(self, scene: Scene) -> bytes:
        grid = scene.grid()
        y, x = grid.nonzero()
        commands = np.empty(len(x), _COMMAND)
        commands["cell"], commands["x"], commands["y"] = grid[y, x], x, y
        return commands.tobytes()

    def decode(self, payload: bytes) -> Grid:
        grid = np.zeros((ROWS, COLUMNS), np.uint16)
        try:
            commands = np.frombuffer(payload, _COMMAND)
            grid[commands["y"], commands["x"]] = commands["cell"]
        except (ValueError, IndexError):
            raise ProtocolError("A frame is not whole commands for cells on screen.") from None
        return grid


MODE = Mode(_Codec, _Codec, deflate=False)
