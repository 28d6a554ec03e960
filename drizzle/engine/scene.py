"""What is on screen at one tick, and how that becomes a grid of cells."""

from functools import cached_property
from math import floor
from typing import Literal, NamedTuple

import numpy as np

from drizzle.engine import cells, columns
from drizzle.engine.cells import COLUMNS, ROWS, Grid
from drizzle.engine.collisions import spread
from drizzle.engine.columns import Floats, Rows
from drizzle.engine.lettering import PLAIN, Lettering
from drizzle.engine.sprite import ROW_BYTES, Atlas, Strip
from drizzle.engine.state import State

_VIEW = np.array([[COLUMNS], [ROWS]])
_ORDER = columns.ALTITUDE, columns.ID
_TO_PAINT = np.array(
    [*_ORDER, columns.SPRITE, columns.VISIBLE, columns.ANIMATED_FROM, columns.X, columns.Y]
)


class Text(NamedTuple):
    x: int
    y: int
    color: int
    characters: bytes


class Canvas:
    """Text to draw over the objects, in screen cells."""

    width, height = COLUMNS, ROWS

    def __init__(self, lettering: Lettering = PLAIN) -> None:
        self._lettering = lettering
        self._texts: list[Text] = []

    def translate(self, text: str, /, **values: object) -> str:
        """The text in the study's language, with each placeholder, such as `%(score)s`, filled in."""
        return self._lettering.translate(text, values)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        color: str = "white",
        align: Literal["left", "center", "right"] = "left",
    ) -> None:
        """Write one line. What falls off the screen is cut."""
        runs = self._lettering.runs(text)
        width = sum([len(characters) for _, characters in runs])
        left = int(x) - {"left": 0, "center": width // 2, "right": width}[align]
        for sheet, characters in runs:
            shown = characters[max(-left, 0) : max(COLUMNS - left, 0)]
            if shown and 0 <= y < ROWS:
                number = sheet + cells.color_number(color)
                self._texts.append(Text(max(left, 0), int(y), number, shown))
            left += len(characters)


def width_on(canvas: Canvas, text: str) -> int:
    """How many cells a line takes."""
    return sum(len(characters) for _, characters in canvas._lettering.runs(text))


def texts_of(canvas: Canvas) -> list[Text]:
    """What has been written on a canvas. This is not a method, because games get the canvas."""
    return canvas._texts


class InView(NamedTuple):
    """The objects in view, lowest first."""

    ids: Floats
    sprites: Rows
    animated_from: Rows
    altitudes: Floats
    corners: Floats  # x and y on screen, which round down to the sprite's top left cell
    velocities: Floats


class Scene:
    """A state's objects as they are on screen, and the text over them."""

    def __init__(self, state: State, atlas: Atlas) -> None:
        self.tick, self.atlas, self._view = state.tick, atlas, state.view
        self.table = state.table[: columns.FIRST_DECLARED, : state.count].copy()
        self.texts: list[Text] = []
        self.glyphs = b""  # the match's own, which its texts may use

    @cached_property
    def objects(self) -> InView:
        table, atlas = self.table, self.atlas
        rows = ((table[columns.SPRITE] >= 0) & (table[columns.VISIBLE] > 0)).nonzero()[0]
        size = atlas.size.take(table[columns.SPRITE, rows].astype(np.intp), 1)
        corners = table[columns.POSITION].take(rows, 1) - size * 0.5 + 0.5
        if self._view != (0, 0):
            corners -= np.array(self._view)[:, None]
        within = (corners < _VIEW) & (corners + size >= 1)
        seen = (within[0] & within[1]).nonzero()[0]
        shown = table.take(rows[seen], 1)
        order = np.lexsort((shown[columns.ID], shown[columns.ALTITUDE]))
        shown = shown.take(order, 1)
        return InView(
            shown[columns.ID],
            shown[columns.SPRITE].astype(np.intp),
            shown[columns.ANIMATED_FROM].astype(np.intp),
            shown[columns.ALTITUDE],
            corners.take(seen[order], 1),
            shown[columns.VELOCITY],
        )

    def grid(self) -> Grid:
        if self.table.shape[1] <= columns.FEW_ROWS and self.atlas.fits_screen:
            return np.frombuffer(self._paint_few(), "<u2").reshape(ROWS, COLUMNS)
        objects = self.objects
        left, top = np.floor(objects.corners).astype(np.intp)
        ages = self.tick - objects.animated_from
        return paint(self.atlas, objects.sprites, ages, left, top, self.texts)

    def _paint_few(self) -> bytearray:
        """The same cells as `paint` gives."""
        grid, looks = bytearray(ROW_BYTES * ROWS), self.atlas.looks
        tick, (view_x, view_y) = self.tick, self._view
        objects = zip(*self.table.take(_TO_PAINT, 0).tolist(), strict=True)
        for _, _, sprite, visible, animated_from, x, y in sorted(objects):
            if not visible or sprite not in looks:
                continue
            half_width, half_height, last_x, last_y, slowdown, frames = looks[sprite]
            x, y = x - half_width + 0.5 - view_x, y - half_height + 0.5 - view_y
            frame = frames[(tick - int(animated_from)) // slowdown % len(frames) if slowdown else 0]
            if 0.0 <= x <= last_x and 0.0 <= y <= last_y:
                corner = ROW_BYTES * floor(y) + 2 * floor(x)
                for start, stop, data in frame:
                    grid[corner + start : corner + stop] = data
            elif 1 - 2 * half_width <= x < COLUMNS and 1 - 2 * half_height <= y < ROWS:
                _put_cut(grid, frame, floor(x), floor(y))
        for text in self.texts:
            start, size = ROW_BYTES * text.y + 2 * text.x, 2 * len(text.characters)
            grid[start : start + size : 2] = text.characters
            grid[start + 1 : start + size : 2] = bytes((text.color,)) * len(text.characters)
        return grid


def _put_cut(grid: bytearray, strips: list[Strip], left: int, top: int) -> None:
    """Draw a picture that crosses an edge of the screen."""
    for start, _, data in strips:
        dy, dx = divmod(start, ROW_BYTES)
        if 0 <= (y := top + dy) < ROWS:
            x = 2 * left + dx
            data = data[max(-x, 0) : max(ROW_BYTES - x, 0)]
            start = ROW_BYTES * y + max(x, 0)
            grid[start : start + len(data)] = data


def paint(
    atlas: Atlas, sprites: Rows, ages: Rows, left: Rows, top: Rows, texts: list[Text]
) -> Grid:
    frames = ages // atlas.slowdown[sprites] % atlas.frames[sprites]
    pictures = atlas.first_picture[sprites] + frames
    owner, cell = spread(atlas.start[pictures], atlas.count[pictures])
    x, y = left[owner] + atlas.dx[cell], top[owner] + atlas.dy[cell]
    inside = (x >= 0) & (x < COLUMNS) & (y >= 0) & (y < ROWS)
    grid = np.zeros((ROWS, COLUMNS), np.uint16)
    # `put` writes in order, so where cells repeat the highest object wins.
    grid.put((y * COLUMNS + x)[inside], atlas.values[cell[inside]])
    return draw_texts(texts, grid)


def draw_texts(texts: list[Text], grid: Grid | None = None) -> Grid:
    grid = np.zeros((ROWS, COLUMNS), np.uint16) if grid is None else grid
    for text in texts:
        row = [text.color << 8 | code for code in text.characters]
        grid[text.y, text.x : text.x + len(row)] = row
    return grid
