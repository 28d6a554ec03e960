"""Plays the game's sounds through pygame. Without an audio device, it is silent."""

import contextlib
import io
import math
from collections.abc import Callable

import pygame

from drizzle.local.audio_lag import AudioLag
from drizzle.match import protocol


class Speaker:
    def __init__(self, now_ms: Callable[[], float]) -> None:
        self._now_ms = now_ms
        self._sounds: dict[str, pygame.mixer.Sound] = {}
        self._lag: AudioLag[protocol.PlaySound | protocol.Music] | None = None
        with contextlib.suppress(pygame.error):
            pygame.mixer.init(buffer=256)  # small, so that sound does not lag the picture
            pygame.mixer.set_reserved(1)

    def delay_by(self, lag_ms: float) -> None:
        """From now on, call `release` by `due_ms`."""
        self._lag = AudioLag(lag_ms)

    def take(self, message: protocol.Audio) -> None:
        if not pygame.mixer.get_init():
            return
        if isinstance(message, protocol.Asset):
            with contextlib.suppress(pygame.error):
                self._sounds[message.name] = pygame.mixer.Sound(io.BytesIO(message.wav))
        elif self._lag:
            self._lag.hold(self._now_ms(), message)
        else:
            self._play(message)

    @property
    def due_ms(self) -> float:
        return self._lag.due_ms if self._lag else math.inf

    def release(self) -> None:
        for message in self._lag.release(self._now_ms()) if self._lag else ():
            self._play(message)

    def heard(self) -> protocol.Heard | None:
        """What was measured since the last call, in a study that delays sound."""
        if self._lag is None:
            return None
        return protocol.Heard(bool(pygame.mixer.get_init()), self._lag.take_waits_ms())

    def _play(self, message: protocol.PlaySound | protocol.Music) -> None:
        if isinstance(message, protocol.Music):
            channel = pygame.mixer.Channel(0)
            channel.stop()
            if sound := self._sounds.get(message.name or ""):
                channel.play(sound, loops=-1)
        elif sound := self._sounds.get(message.name):
            sound.play()
