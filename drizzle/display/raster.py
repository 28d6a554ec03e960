"""Draws a grid from the glyph sheet that the browser client uses too, so all look the same."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from drizzle.engine.cells import COLUMNS, PALETTE, ROWS, Grid

Pixels = NDArray[np.uint8]  # rows, columns, RGB

CELL_WIDTH, CELL_HEIGHT = 13, 32
WIDTH, HEIGHT = COLUMNS * CELL_WIDTH, ROWS * CELL_HEIGHT
GLYPH_SHEET = Path(__file__).parent.parent / "clients" / "web" / "glyphs.png"


@cache
def _tiles() -> Pixels:
    """Every character in every colour, indexed by a cell's value."""
    with Image.open(GLYPH_SHEET) as image:
        sheet = np.asarray(image.getchannel("A")) / 255
    glyphs = sheet.reshape(16, CELL_HEIGHT, 16, CELL_WIDTH).swapaxes(1, 2)
    alpha = glyphs.reshape(256, CELL_HEIGHT, CELL_WIDTH, 1)
    colors = np.array([list(bytes.fromhex(code[1:])) for code in PALETTE.values()], float)
    return np.concatenate(
        [(colors[0] + alpha * (color - colors[0])).round().astype(np.uint8) for color in colors]
    )


class Raster:
    """Keeps its pixels between frames, and redraws only the cells that changed."""

    def __init__(self) -> None:
        self._grid: Grid = np.zeros((ROWS, COLUMNS), np.uint16)
        self._pixels = np.empty((ROWS, CELL_HEIGHT, COLUMNS, CELL_WIDTH, 3), np.uint8)
        self._pixels[:] = _tiles()[0, 0, 0]

    def draw(self, grid: Grid) -> Pixels:
        """The picture, good until the next call."""
        rows, columns = (grid != self._grid).nonzero()
        self._pixels[rows, :, columns] = _tiles().take(grid[rows, columns], 0, mode="clip")
        self._grid = grid
        return self._pixels.reshape(HEIGHT, WIDTH, 3)
