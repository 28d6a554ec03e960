"""Animated text sprites, and the atlas that lets NumPy draw many at once."""

import itertools
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from drizzle.engine import cells
from drizzle.errors import GameError

Sheet = tuple[cells.Grid, int]  # a sprite's cells, and the ticks that each frame shows for

ROW_BYTES = 2 * cells.COLUMNS
# Drawn cells that lie side by side: where they start and stop in the bytes of a grid that has the
# sprite at its top left, and those bytes.
Strip = tuple[int, int, bytes]
# Half a sprite's width and height, the last x and y at which it is wholly on screen, its slowdown, and
# the strips of each frame. It is a plain tuple, which Python unpacks far quicker than a named one.
Look = tuple[float, float, float, float, int, list[list[Strip]]]


class Sprite:
    """Frames of text. Each frame is a sequence of rows; short rows are left empty at the end.

    `color` is one colour, or one for each frame. `paint` maps single characters to colours
    of their own. Each frame shows for `slowdown` ticks, and with 0 the first frame stays. The
    character `transparent` is not drawn.
    """

    def __init__(
        self,
        *frames: Sequence[str],
        color: str | Sequence[str] = "white",
        paint: Mapping[str, str] | None = None,
        slowdown: int = 1,
        transparent: str | None = " ",
    ) -> None:
        if any(isinstance(frame, str) for frame in frames):
            raise GameError('A sprite\'s frame is a list of rows, such as ["<o>"], not a string.')
        colors = [color] * len(frames) if isinstance(color, str) else color
        if len(colors) != len(frames):
            raise GameError(f"The sprite has {len(frames)} frames but {len(colors)} colours.")
        if slowdown < 0:
            raise GameError(f"A sprite's slowdown is 0 or more, not {slowdown}.")
        self.frames = len(frames)
        self.width = max((len(row) for frame in frames for row in frame), default=0)
        self.height = max(map(len, frames), default=0)
        self.slowdown = slowdown
        if not self.width:
            raise GameError("A sprite needs at least one character.")
        self._cells = np.zeros((self.frames, self.height, self.width), np.uint16)
        for number, (frame, frame_color) in enumerate(zip(frames, colors, strict=True)):
            for y, row in enumerate(frame):
                for x, (character, code) in enumerate(zip(row, cells.encode(row), strict=True)):
                    if character != transparent:
                        shade = cells.color_number((paint or {}).get(character, frame_color))
                        self._cells[number, y, x] = shade << 8 | code


def cells_of(sprite: Sprite) -> cells.Grid:
    """A sprite's cells by frame, row and column. This is not a method, because games get sprites."""
    return sprite._cells


class Atlas:
    """A game's sprites, numbered, with the drawn cells of all their frames in flat arrays."""

    def __init__(self, sheets: Sequence[Sheet]) -> None:
        self.sheets = sheets
        shapes = np.array([sheet.shape for sheet, _ in sheets], np.intp).reshape(-1, 3)
        self.frames = shapes[:, 0]
        self.size = shapes[:, :0:-1].T.astype(float)  # widths, then heights
        self.slowdown = np.array([slowdown or 2**30 for _, slowdown in sheets], np.intp)
        self.first_picture = self.frames.cumsum() - self.frames
        pictures = [picture for sheet, _ in sheets for picture in sheet]
        drawn = [(*picture.nonzero(), picture[picture > 0]) for picture in pictures]
        self.count = np.array([np.count_nonzero(picture) for picture in pictures], np.intp)
        self.start = self.count.cumsum() - self.count
        self.dy, self.dx, values = (
            np.concatenate([np.empty(0, np.intp), *(part[i] for part in drawn)]) for i in range(3)
        )
        self.values = values.astype(np.uint16)

    @cached_property
    def fits_screen(self) -> bool:
        """Whether no sprite is wider than the screen, as `Strip` needs."""
        return bool((self.size[0] <= cells.COLUMNS).all())

    @cached_property
    def looks(self) -> dict[float, Look]:
        """By the sprite's number, as the object table has it."""
        return {float(number): _look(*sheet) for number, sheet in enumerate(self.sheets)}


def _look(sheet: cells.Grid, slowdown: int) -> Look:
    count, height, width = map(float, sheet.shape)
    last_x, last_y = cells.COLUMNS - width, cells.ROWS - height
    frames = [_strips(picture) for picture in sheet]
    return width / 2, height / 2, last_x, last_y, slowdown if count > 1 else 0, frames


def _strips(picture: cells.Grid) -> list[Strip]:
    strips = []
    for y, row in enumerate(picture.astype("<u2")):
        x = 0
        for is_drawn, run in itertools.groupby(row.tolist(), bool):
            x, first = x + len(list(run)), x
            if is_drawn:
                start = ROW_BYTES * y
                strips.append((start + 2 * first, start + 2 * x, row[first:x].tobytes()))
    return strips
