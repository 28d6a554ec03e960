"""The pygame client. When it runs as a child, its parent controls it through a `WindowProcess`."""

import contextlib
import functools
import math
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import numpy as np
import pygame

from drizzle import streaming
from drizzle.clients.connection import Picture
from drizzle.clients.controls import Controls
from drizzle.clients.ping_line import PingLine
from drizzle.clients.process import CheckWindow, PingsShown, ShowGame
from drizzle.clients.remote import Remote
from drizzle.clients.speaker import Speaker
from drizzle.compensation.latency_concealment import Flash
from drizzle.display.raster import HEIGHT, WIDTH, Raster, as_grid
from drizzle.engine.cells import COLUMNS, ROWS
from drizzle.engine.inputs import Event
from drizzle.engine.lettering import PLAIN, Lettering
from drizzle.engine.scene import Canvas, draw_texts, texts_of
from drizzle.errors import DrizzleError
from drizzle.local.settings import LocalImpairments
from drizzle.match import protocol
from drizzle.processes import Done, Failure, Parent

_POLL_S = 0.001
_LONGEST_YIELD_MS = 15  # that a frame waits for an input or a sound that is nearly due


def _cross() -> pygame.Surface:
    """The cursor of `web/cursor.svg`."""
    cross = pygame.Surface((21, 21), pygame.SRCALPHA)
    for color, edge, thick in (("black", 0, 3), ("white", 1, 1)):
        cross.fill(color, (edge, 10 - thick // 2, 21 - 2 * edge, thick))
        cross.fill(color, (10 - thick // 2, edge, thick, 21 - 2 * edge))
    return cross


def _refresh_ms() -> float | None:
    rate = pygame.display.get_current_refresh_rate()
    return 1000 / rate if rate > 0 else None


def _now_ms() -> float:
    return time.perf_counter() * 1000


class Window:
    def __init__(
        self,
        lettering: Lettering = PLAIN,
        pings: Sequence[int] | None = None,
        on_ping: Callable[[int], None] = lambda count: None,
    ) -> None:
        """`pings` and `on_ping` are for a `PingLine`."""
        try:
            pygame.display.init()
            desktop_width, desktop_height = pygame.display.get_desktop_sizes()[0]
            scale = min(1.0, 0.96 * desktop_width / WIDTH, 0.88 * desktop_height / HEIGHT)
            width, height = int(WIDTH * scale), int(HEIGHT * scale)
            below = 0 if pings is None else height // ROWS
            whole = pygame.display.set_mode((width, height + below))
        except pygame.error as error:
            raise DrizzleError(f"Cannot open a game window: {error}.") from None
        # With no screen, SDL falls back to drawing into memory, where nobody could play.
        if pygame.display.get_driver() in ("offscreen", "dummy") and not os.getenv(
            "SDL_VIDEODRIVER"
        ):
            raise DrizzleError("Cannot open a game window: this machine has no display.")
        pygame.display.set_caption("Drizzle")
        self._screen = whole.subsurface(0, 0, width, height) if below else whole
        self._ping: PingLine | None = None
        if pings is not None:
            row = whole.subsurface(0, height, width, below)
            self._ping = PingLine(row, lettering, pings, on_ping)
        self._raster = Raster()
        self._lettering, self._glyphs = lettering, lettering.glyphs
        self._local = LocalImpairments()
        self._controls: Controls | None = None  # once the game has started
        self._cross = _cross()
        self._cursor: tuple[float, float] | None = None  # where a delayed one is drawn
        self._drawing_ms = 0.0  # that the last frame took
        self._speaker = Speaker(_now_ms)
        self._on_screen = -1
        self._has_keyboard = True
        self._hint = self._draw_hint()
        self._image = self._screen.copy()  # the frame on screen, without what covers it
        self._flash: Flash | None = None
        self._shows_flash = False

    def play(self, url: str, stop: threading.Event | None = None) -> None:
        """Show the game until it ends or the player leaves. Raises if the connection fails."""
        canvas = Canvas(self._lettering)
        canvas.text(canvas.width // 2, 15, canvas.translate("Get ready"), align="center")
        self._draw(Picture(-1, draw_texts(texts_of(canvas)), 0))
        remote = Remote(url)
        size: protocol.PictureSize | None = protocol.PictureSize(*self._screen.get_size())
        refresh_ms, received = _refresh_ms(), 0
        try:
            while not remote.closed.is_set():
                if (stop and stop.is_set()) or not self._take_events(remote):
                    return
                while self._controls and remote.audio:  # `_begin` has then set the sound's lag.
                    self._speaker.take(remote.audio.popleft())
                self._speaker.release()
                if self._controls and received != (received := remote.received):
                    self._controls.flush()
                # Drawing would make an input or a sound late, if one is due before it is done.
                press_ms = self._controls.next_press_ms() if self._controls else math.inf
                due_in_ms = min(press_ms, self._speaker.due_ms) - _now_ms()
                is_free = due_in_ms > min(self._drawing_ms, _LONGEST_YIELD_MS)
                if is_free and (picture := remote.next_picture(0)):
                    self._glyphs = remote.start.glyphs if remote.start else b""
                    if self._ping:
                        self._ping.update(_now_ms())
                    self._draw(picture)
                    remote.report(picture, size, refresh_ms, self._speaker.heard())
                    size = refresh_ms = None  # The window cannot be resized, so once is enough.
                elif self._is_lit() != self._shows_flash:  # A flash does not wait for a frame.
                    self._show()
                else:
                    time.sleep(min(max(due_in_ms / 1000, 0), _POLL_S))
        finally:
            pygame.quit()
            remote.close()
        if remote.error:
            raise remote.error

    def _draw_hint(self) -> pygame.Surface:
        """One row of text, which covers the top of the game while another window has the keyboard."""
        canvas = Canvas(self._lettering)
        text = canvas.translate("The game has lost the keyboard. Click on it to go on.")
        canvas.text(canvas.width // 2, 0, text, color="yellow", align="center")
        width, height = self._screen.get_size()
        whole = self._scaled(Picture(-1, draw_texts(texts_of(canvas)), 0))
        return whole.subsurface(0, 0, width, height // ROWS).copy()

    def _scaled(self, picture: Picture) -> pygame.Surface:
        content = picture.content
        pixels = np.ascontiguousarray(
            content if content.ndim == 3 else self._raster.draw(as_grid(content), self._glyphs)
        )
        image = pygame.image.frombuffer(pixels.data, (WIDTH, HEIGHT), "RGB")
        if self._screen.get_size() != image.get_size():
            image = pygame.transform.smoothscale(image.convert(), self._screen.get_size())
        return image

    def _draw(self, picture: Picture) -> None:
        began_ms = _now_ms()
        self._image, self._cursor = self._scaled(picture), picture.cursor
        # The countdown keeps the player's own cursor, so that it looks the same in every condition.
        if self._local.cursor == "delayed" and picture.tick >= 0:
            pygame.mouse.set_visible(False)
        self._show()
        self._on_screen, self._drawing_ms = picture.tick, _now_ms() - began_ms

    def _show(self) -> None:
        self._screen.blit(self._image, (0, 0))
        if self._cursor:
            (x, y), (width, height) = self._cursor, self._screen.get_size()
            middle = int(x * width / COLUMNS), int(y * height / ROWS)
            self._screen.blit(self._cross, self._cross.get_rect(center=middle))
        if not self._has_keyboard:
            self._screen.blit(self._hint, (0, 0))
        self._shows_flash = self._is_lit()
        if self._flash and self._shows_flash:
            cue, area = self._flash.cue, self._screen.get_rect()
            pygame.draw.rect(self._screen, cue.color, area, math.ceil(area.width * cue.thickness))
        pygame.display.flip()

    def _is_lit(self) -> bool:
        return self._flash is not None and self._flash.is_lit(_now_ms())

    def _take_events(self, remote: Remote) -> bool:
        """Send the player's input to the server. Return False once the player has left.

        Until the game starts, events wait in pygame's queue.
        """
        if remote.start is None:
            pygame.event.pump()
            return True
        controls = self._controls = self._controls or self._begin(remote, remote.start)
        for event in pygame.event.get():
            if event.type in (pygame.QUIT, pygame.WINDOWMINIMIZED):
                remote.send(protocol.Leave("closed" if event.type == pygame.QUIT else "hidden"))
                return False
            if event.type == pygame.WINDOWFOCUSGAINED:
                self._has_keyboard = True
            elif event.type == pygame.WINDOWFOCUSLOST:
                self._has_keyboard = False
                remote.send(protocol.Blur())
            controls.take(event, _now_ms())
        controls.release(_now_ms())
        return True

    def _begin(self, remote: Remote, start: protocol.Start) -> Controls:
        self._local = start.local or self._local
        if self._local.delays_sound:
            self._speaker.delay_by(self._local.audio_lag_ms)
        if start.pointer and self._local.cursor != "system":
            with contextlib.suppress(pygame.error):  # A driver with no screen has no cursors.
                pygame.mouse.set_cursor((10, 10), self._cross)
        send = functools.partial(self._send_input, remote)
        return Controls(self._screen.get_size(), start.pointer, self._local.input_lag_ms, send)

    def _send_input(self, remote: Remote, event: Event, at_ms: float) -> None:
        remote.send(protocol.Input(self._on_screen, event, at_ms, _now_ms() - at_ms))
        cue = remote.start.cue if remote.start else None
        if cue and cue.answers(event):
            self._flash = self._flash or Flash(cue)
            self._flash.press(_now_ms())
            self._speaker.take(protocol.PlaySound(cue.sound))


def main() -> None:
    parent = Parent()
    sys.setswitchinterval(0.0005)
    match message := parent.receive(CheckWindow | ShowGame):
        case CheckWindow():
            try:
                Window()
                parent.reply(message, Done())
            except DrizzleError as error:
                parent.reply(message, Failure(str(error)))
        case ShowGame(url, modes, lettering, pings):
            try:
                window = Window(lettering, pings, lambda count: parent.send(PingsShown(count)))
                streaming.warm_up(modes)
                window.play(url, parent.gone)
            except DrizzleError as error:
                parent.send(Failure(str(error)))


if __name__ == "__main__":
    main()
