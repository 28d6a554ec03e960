"""A connection with a thread of its own, which answers echoes at once and keeps the newest frame."""

import contextlib
import threading
import time
from collections import deque

from drizzle.clients.connection import GameConnection, Picture
from drizzle.errors import DrizzleError
from drizzle.local.pacer import Pacer
from drizzle.match import protocol

_MOST_WAITING = 4


class Remote:
    def __init__(self, url: str) -> None:
        self.error: DrizzleError | None = None
        self.closed = threading.Event()
        self._game: GameConnection | None = None
        self._pacer: Pacer | None = None
        # Each picture, after the time at which it is due.
        self._waiting: deque[tuple[float, Picture]] = deque(maxlen=_MOST_WAITING)
        self._changed = threading.Condition()
        self.received = 0  # frames, whether or not they are to be drawn
        threading.Thread(target=self._run, args=[url], daemon=True).start()

    @property
    def start(self) -> protocol.Start | None:
        return self._game.start if self._game else None

    @property
    def ended(self) -> bool:
        return bool(self._game and self._game.ended)

    @property
    def audio(self) -> deque[protocol.Audio]:
        return self._game.audio if self._game else deque()

    def next_picture(self, timeout_s: float) -> Picture | None:
        """The newest frame that is due. Older ones are dropped, so there is never a burst."""
        with self._changed:
            if not self._waiting:
                self._changed.wait(timeout_s)
            picture = None
            while self._waiting and self._waiting[0][0] <= time.perf_counter():
                picture = self._waiting.popleft()[1]
        return picture

    def send(self, message: protocol.FromClient) -> None:
        if self._game:
            self._game.send(message)

    def report(
        self,
        picture: Picture,
        size: protocol.PictureSize | None = None,
        refresh_ms: float | None = None,
        heard: protocol.Heard | None = None,
    ) -> None:
        now_ms = time.perf_counter() * 1000
        wait_ms = round(now_ms - picture.received_at * 1000, 1)
        self.send(protocol.Shown(picture.tick, wait_ms, size, now_ms, refresh_ms, heard))

    def close(self) -> None:
        if self._game:
            self._game.hang_up()

    def _keep(self, picture: Picture) -> None:
        self.received += 1
        if self._pacer is None and self.start and self.start.local:
            self._pacer = Pacer(self.start.local)
        hold_ms = self._pacer.hold_ms(picture.tick) if self._pacer else 0
        if hold_ms is not None:
            with self._changed:
                self._waiting.append((time.perf_counter() + hold_ms / 1000, picture))
                self._changed.notify()

    def _run(self, url: str) -> None:
        try:
            with contextlib.closing(GameConnection(url)) as self._game:
                while not self._game.ended:
                    for picture in self._game.read():
                        self._keep(picture)
        except DrizzleError as error:
            self.error = error
        finally:
            self.closed.set()
