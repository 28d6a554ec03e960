"""The pygame client. As a child process, it is sent `{"url": ...}`."""

import os
import sys
import threading
import time

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame

from drizzle import protocol
from drizzle.clients.remote import Picture, Remote
from drizzle.display.raster import HEIGHT, WIDTH, Raster
from drizzle.engine.inputs import KEYS, KeyEvent
from drizzle.engine.scene import Canvas, draw_texts
from drizzle.errors import DrizzleError
from drizzle.processes import Parent

_POLL_S = 0.001
_KEY_NAMES = {"return": "enter", "left shift": "shift", "right shift": "shift"}


class Window:
    def __init__(self) -> None:
        try:
            pygame.display.init()
            desktop_height = pygame.display.get_desktop_sizes()[0][1]
            scale = min(1.0, 0.88 * desktop_height / HEIGHT)
            self._screen = pygame.display.set_mode((int(WIDTH * scale), int(HEIGHT * scale)))
        except pygame.error as error:
            raise DrizzleError(f"Cannot open a game window: {error}.") from None
        # With no screen, SDL falls back to drawing into memory, where nobody could play.
        if pygame.display.get_driver() in ("offscreen", "dummy") and not os.getenv(
            "SDL_VIDEODRIVER"
        ):
            raise DrizzleError("Cannot open a game window: this machine has no display.")
        pygame.display.set_caption("Drizzle")
        self._raster = Raster()
        self._held: set[str] = set()
        self._on_screen = -1

    def play(self, url: str, stop: threading.Event | None = None) -> None:
        """Show the game until it ends or the player leaves. Raises if the connection fails."""
        canvas = Canvas()
        canvas.text(canvas.width // 2, 15, "Get ready", align="center")
        self._draw(Picture(-1, draw_texts(canvas._texts), 0))
        remote = Remote(url)
        try:
            while not remote.closed.is_set():
                if (stop and stop.is_set()) or not self._take_events(remote):
                    return
                if picture := remote.next_picture(0):
                    self._draw(picture)
                    remote.report(picture)
                else:
                    time.sleep(_POLL_S)
        finally:
            pygame.quit()
            remote.close()
        if remote.error:
            raise remote.error

    def _draw(self, picture: Picture) -> None:
        pixels = self._raster.draw(picture.content)
        image = pygame.image.frombuffer(pixels.data, (WIDTH, HEIGHT), "RGB")
        if self._screen.get_size() != image.get_size():
            image = pygame.transform.smoothscale(image.convert(), self._screen.get_size())
        self._screen.blit(image, (0, 0))
        pygame.display.flip()
        self._on_screen = picture.tick

    def _take_events(self, remote: Remote) -> bool:
        """False once the player has left. Events wait in pygame's queue until the game starts."""
        if remote.start is None:
            pygame.event.pump()
            return True
        for event in pygame.event.get():
            if event.type in (pygame.QUIT, pygame.WINDOWMINIMIZED):
                remote.send(protocol.Leave("closed" if event.type == pygame.QUIT else "hidden"))
                return False
            if event.type == pygame.WINDOWFOCUSLOST:
                remote.send(protocol.Blur())
                for key in sorted(self._held):
                    self._set_key(remote, key, pressed=False)
            elif event.type in (pygame.KEYDOWN, pygame.KEYUP):
                name = pygame.key.name(event.key)
                self._set_key(remote, _KEY_NAMES.get(name, name), event.type == pygame.KEYDOWN)
        return True

    def _set_key(self, remote: Remote, key: str, pressed: bool) -> None:
        if key in KEYS and pressed != (key in self._held):
            self._held ^= {key}
            remote.send(protocol.Input(self._on_screen, KeyEvent(key, pressed)))


def main() -> None:
    parent = Parent()
    sys.setswitchinterval(0.0005)
    request = parent.receive()
    try:
        window = Window()
        if request:
            window.play(request["url"], parent.gone)
    except DrizzleError as error:
        parent.send(error=str(error))
    else:
        parent.send(closed=True)


if __name__ == "__main__":
    main()
