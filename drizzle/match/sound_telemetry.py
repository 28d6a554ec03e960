"""What became of a game's sound, in a study that delays it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from drizzle.match import protocol
from drizzle.match.percentiles import percentile


def of_sound(
    delayed: int, undelayed: int, lags_ms: Sequence[float], outputs_ms: Sequence[float]
) -> dict[str, Any]:
    """Its part of the `Measurements`. The lag of no sound is no figure, whatever a probe found."""
    heard_ms = lags_ms if delayed else ()
    return {
        "delayed_sounds": delayed,
        "undelayed_sounds": undelayed,
        "audio_lag_p50_ms": percentile(heard_ms, 50),
        "audio_lag_p95_ms": percentile(heard_ms, 95),
        "audio_output_latency_ms": percentile(outputs_ms, 50),
    }


@dataclass
class SoundTelemetry:
    """The server counts the sounds, because the last may still be on its way when the game is over."""

    sounds: int = 0
    _can_play: bool | None = None  # None for a client that tells nothing, as a bot does
    _lags_ms: list[float] = field(default_factory=list)
    _outputs_ms: list[float] = field(default_factory=list)

    def heard(self, message: protocol.Heard) -> None:
        self._can_play = self._can_play or message.can_play
        self._lags_ms += message.lags_ms
        if message.output_ms:
            self._outputs_ms.append(message.output_ms)

    def summary(self) -> dict[str, Any]:
        if self._can_play is None:
            return {}
        return of_sound(self.sounds * self._can_play, 0, self._lags_ms, self._outputs_ms)
