"""A scripted player of our browser tasks. It sees only what is drawn, and uses a real mouse.

It watches the target, judges where that will be, and makes one rough movement there. If that was a
short one, it also clicks. Then it waits until the picture answers. It is never told the lag: it
leads the target by the time that the last answer took, as people learn to.
"""

import random
import time
from collections.abc import Callable

from playwright.sync_api import Error, Page

# From the drawn cursor or crosshair to the middle of what is orange, and its radius, in CSS pixels.
_LOOK = """() => {
  const canvas = document.querySelector("canvas");
  const [width, height] = [Math.round(canvas.width / 3), Math.round(canvas.height / 3)];
  window.small ??= new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  small.drawImage(canvas, 0, 0, width, height);
  const { data } = small.getImageData(0, 0, width, height);
  let [x, y, count] = [0, 0, 0];
  for (let at = 0; at < data.length; at += 4) {
    if (data[at] < 220 || data[at + 2] > data[at] - 12 || data[at + 1] < 130) continue;
    [x, y, count] = [x + ((at / 4) % width) + 0.5, y + Math.floor(at / 4 / width) + 0.5, count + 1];
  }
  if (!count) return null;
  const mark = (document.querySelector("drizzle-cursor") ?? canvas).getBoundingClientRect();
  const [fromX, fromY, scale] = [mark.x + mark.width / 2, mark.y + mark.height / 2, innerWidth / width];
  return [(scale * x) / count - fromX, (scale * y) / count - fromY, scale * Math.sqrt(count / Math.PI)];
}"""
_WATCH_S, _REACTION_S, _PATIENCE_S = 0.15, 0.2, 1.0
_ROUGHNESS = 0.1  # the error of a movement, as a share of its length
_MISJUDGED = 0.25  # the same for the target's travel
_VISIBLE_PX = 12


class TaskPlayer:
    """Places on the screen are complex numbers."""

    def __init__(self, page: Page, seed: int, counts_a_pixel: float = 1) -> None:
        """`counts_a_pixel` is how far the mouse must move to shift the picture by one pixel."""
        element = page.wait_for_selector("iframe")
        assert element
        frame, box = element.content_frame(), element.bounding_box()
        assert frame and box
        frame.wait_for_function("() => document.readyState === 'complete' && window.drizzle")
        self._page, self._frame, self._gain = page, frame, counts_a_pixel
        self._box = box
        self._random, self._lag_s = random.Random(seed), 0.0
        self._mouse = complex(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def play(self, is_over: Callable[[], object]) -> None:
        self._move(0)
        self._click()
        self._wait(_PATIENCE_S)
        while not is_over():
            first = self._look()
            self._wait(_WATCH_S)
            if first and (last := self._look()):
                (began, before, _), (seen_at, offset, radius) = first, last
                if abs(offset - before) < 4 * radius:  # Otherwise it is a new target.
                    self._aim(seen_at, offset, (offset - before) / (seen_at - began), radius)

    def _aim(self, seen_at: float, offset: complex, velocity: complex, radius: float) -> None:
        self._wait(_REACTION_S)
        moved_at, gauss = time.monotonic(), self._random.gauss
        way = offset + velocity * (moved_at - seen_at + self._lag_s) * gauss(1, _MISJUDGED)
        self._move(way + _ROUGHNESS * abs(way) * complex(gauss(0, 1), gauss(0, 1)))
        if abs(offset) < 6 * radius:
            self._click()
        if abs(way) < _VISIBLE_PX:
            return self._wait(self._lag_s)
        while (now := self._look()) and now[0] < moved_at + _PATIENCE_S:
            if abs(now[1] - offset - velocity * (now[0] - seen_at)) > abs(way) / 2:
                self._lag_s = now[0] - moved_at
                return

    def _look(self) -> tuple[float, complex, float] | None:
        try:
            seen = self._frame.evaluate(_LOOK)
        except Error:  # The game has ended, and its frame is gone.
            return None
        return (time.monotonic(), complex(*seen[:2]), seen[2]) if seen else None

    def _move(self, by: complex) -> None:
        self._mouse += self._gain * by
        if self._gain == 1:  # A cursor is kept on the field, where it can be seen.
            left, top, width, height = (self._box[each] for each in ("x", "y", "width", "height"))
            self._mouse = complex(
                min(max(self._mouse.real, left + 1), left + width - 2),
                min(max(self._mouse.imag, top + 1), top + height - 2),
            )
        self._page.mouse.move(round(self._mouse.real), round(self._mouse.imag))

    def _click(self) -> None:
        self._page.mouse.down()
        self._page.mouse.up()

    def _wait(self, seconds: float) -> None:
        self._page.wait_for_timeout(1000 * seconds)
