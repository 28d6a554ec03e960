"""Recordings: enough to show again what the player saw, glitches included.

The file is a `Recording` as gzipped JSON. A field that is added to it has a default, so that earlier
files still read.
"""

import gzip
import io
import zlib
from collections import deque
from collections.abc import Iterator
from typing import IO

import msgspec

from drizzle import games
from drizzle.compensation.gauge import Reading, RoundTripGauge
from drizzle.compensation.latency_concealment import Cue, Flash
from drizzle.compensation.time_warp import TimeWarp
from drizzle.compensation.timeline import PlacedInput, Timeline
from drizzle.engine.records import Record
from drizzle.engine.scene import Scene
from drizzle.engine.simulation import Simulation
from drizzle.engine.state import State
from drizzle.engine.world import FRAME_RATE
from drizzle.errors import RecordingError
from drizzle.files import excerpt, gunzip
from drizzle.match.cursor import DelayedCursor, Place
from drizzle.match.spec import MatchSpec

FORMAT = 1
_MOST_MB = 500  # unpacked. An hour of the most input that a server accepts makes about 300.


class _AnyFormat(msgspec.Struct):
    format: int | None = None


class Recording(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    rules_version: int
    match: MatchSpec
    last_tick: int
    inputs: list[PlacedInput]
    checksums: dict[int, int]  # of confirmed states, by tick
    undrawn: list[int]
    round_trips: list[tuple[int, float]]
    readings: list[Reading] = []  # of the round trip, if a technique went by them
    confirmed_tick: int
    score: int  # at that tick
    events: list[Record] = []  # what the game recorded up to that tick

    def to_bytes(self) -> bytes:
        return gzip.compress(msgspec.json.encode(self), mtime=0)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Recording":
        return cls.read(io.BytesIO(data))

    @classmethod
    def read(cls, file: IO[bytes]) -> "Recording":
        try:
            if (data := gunzip(file, _MOST_MB * 10**6)) is None:
                raise RecordingError(f"The recording is over {_MOST_MB} MB, which is the limit.")
            text = data.decode()  # The decoder would pass over a damaged key as an unknown one.
            if (found := msgspec.json.decode(text, type=_AnyFormat).format) != FORMAT:
                raise RecordingError(
                    f"The recording has format {found}, "
                    f"and this version of Drizzle reads format {FORMAT}."
                )
            return msgspec.json.decode(text, type=cls)
        except (OSError, EOFError, ValueError, RecursionError, zlib.error) as error:
            cause = excerpt(str(error))
            raise RecordingError(f"This is not a whole Drizzle recording: {cause}.") from None


def replay(recording: Recording) -> Iterator[Scene]:
    """Every frame as it was streamed, from tick 0. Raises if a state or the score differs."""
    spec = recording.match
    game = games.load(spec.game, spec.options, spec.source, recording.rules_version)
    if game.rules_version != recording.rules_version:
        raise RecordingError(
            f"The recording has version {recording.rules_version} of the game's rules, "
            f"and the game is at version {game.rules_version}."
        )

    def verify(state: State) -> None:
        expected = recording.checksums.get(state.tick)
        if expected is not None and expected != state.checksum():
            raise RecordingError(f"The replay differs from the recording at tick {state.tick}.")
        if state.tick == recording.confirmed_tick and state.score != recording.score:
            raise RecordingError(
                f"The replay scores {state.score}, not the stored {recording.score}."
            )

    timeline = Timeline(
        Simulation(game, spec.seed, spec.limit_ticks, spec.practice),
        TimeWarp(spec.compensation.technique()),
        verify,
    )
    timeline.gauge = RoundTripGauge(recording.readings)
    waiting = deque(recording.inputs)
    yield timeline.scene(0, spec.lettering)
    for tick in range(recording.last_tick):
        while waiting and waiting[0].arrived <= tick:
            timeline.place(waiting.popleft())
        # Inputs keep their order, so every step before the one that the next input enters is final.
        timeline.report(waiting[0].applied - 1 if waiting else tick)
        timeline.advance()
        yield timeline.scene(tick + 1, spec.lettering)
    for placed in waiting:
        timeline.place(placed)
    timeline.report(recording.last_tick)
    timeline.advance()


def cursors(recording: Recording) -> list[Place | None]:
    """Where the player saw a delayed cursor during each tick. It is empty for their own cursor."""
    local = recording.match.local
    if not local or local.cursor != "delayed":
        return []
    cursor, undrawn = DelayedCursor(recording.inputs), set(recording.undrawn)
    places: list[Place | None] = [None]
    for tick in range(recording.last_tick + 1):
        places.append(places[-1] if tick in undrawn else cursor.at(tick))
    return places[1:]


def flashes(recording: Recording) -> tuple[Cue, list[int]] | None:
    """Latency concealment's cue and the frames in which its border was lit, or None without it.

    The client lit the border by itself. Each press is stamped with the frame that was on screen, so
    this is right to a frame.
    """
    spec = recording.match
    cue = spec.compensation.cue(games.load(spec.game, spec.options, spec.source))
    if cue is None:
        return None
    presses = {each.stamped for each in recording.inputs if cue.answers(each.event)}
    flash, lit = Flash(cue), []
    for tick in range(-spec.countdown_ticks, recording.last_tick + 1):
        if tick in presses:
            flash.press(tick * 1000 // FRAME_RATE)
        if tick >= 0 and flash.is_lit(tick * 1000 // FRAME_RATE):
            lit.append(tick)
    return cue, lit
