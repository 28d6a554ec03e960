"""Audio lag, for a client that starts each sound itself. A browser delays the signal instead.

A game may make its only sound as it ends, when its result is already stored. So silent *probes*
wait in the same queue as the sounds, and the lag is measured on both.
"""

import math
from collections.abc import Iterator
from typing import Generic, TypeVar

from drizzle.local.input_lag import InputLag

SoundT = TypeVar("SoundT")

_PROBE_EVERY_MS = 250


class AudioLag(Generic[SoundT]):
    def __init__(self, lag_ms: float) -> None:
        self._held: InputLag[SoundT | None] = InputLag(lag_ms)
        self._probed_ms = -math.inf
        self._waits_ms: list[float] = []

    def hold(self, now_ms: float, sound: SoundT) -> None:
        self._held.hold(now_ms, sound)

    @property
    def due_ms(self) -> float:
        """When there is next something to release. It is infinite if there is nothing."""
        return next(self._held.waiting(), (math.inf,))[0]

    def release(self, now_ms: float) -> Iterator[SoundT]:
        if now_ms - self._probed_ms >= _PROBE_EVERY_MS:
            self._probed_ms = now_ms
            self._held.hold(now_ms, None)
        for held_ms, sound in self._held.release(now_ms):
            self._waits_ms.append(round(now_ms - held_ms, 2))
            if sound is not None:
                yield sound

    def take_waits_ms(self) -> list[float]:
        """How long each sound and probe has waited that was released since the last call."""
        waits_ms, self._waits_ms = self._waits_ms, []
        return waits_ms
