"""A row under the window's picture, in which a study shows a ping of its own making."""

from collections.abc import Callable, Sequence

import pygame

from drizzle.display.raster import CELL_HEIGHT, WIDTH, Raster
from drizzle.engine.lettering import Lettering
from drizzle.engine.scene import Canvas, draw_texts, texts_of

_EACH_MS = 1000


class PingLine:
    def __init__(
        self,
        row: pygame.Surface,
        lettering: Lettering,
        readings: Sequence[int],
        on_shown: Callable[[int], None],
    ) -> None:
        """`on_shown` is told how many readings there have been so far."""
        self._row, self._lettering, self._raster = row, lettering, Raster()
        self._readings, self._on_shown = readings, on_shown
        self._count, self._due_ms = 0, 0.0
        self._write("")

    def update(self, now_ms: float) -> None:
        """Call it before a frame is shown. A new reading goes out with that, and needs no frame."""
        if not self._readings or now_ms < self._due_ms:
            return
        reading = self._readings[self._count % len(self._readings)]
        self._write(Canvas(self._lettering).translate("Ping: %(time)s ms", time=reading))
        is_on_time = now_ms - self._due_ms < _EACH_MS
        self._due_ms = (self._due_ms if is_on_time else now_ms) + _EACH_MS
        self._count += 1
        self._on_shown(self._count)

    def _write(self, text: str) -> None:
        canvas = Canvas(self._lettering)
        canvas.text(1, 0, text)
        pixels = self._raster.draw(draw_texts(texts_of(canvas)), self._lettering.glyphs)
        image = pygame.image.frombuffer(pixels[:CELL_HEIGHT].data, (WIDTH, CELL_HEIGHT), "RGB")
        self._row.blit(pygame.transform.smoothscale(image.convert(), self._row.get_size()), (0, 0))
