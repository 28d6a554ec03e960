"""The bitrate of a streaming mode: every message of a match, as the server would send it."""

import math
import time

import msgspec
import numpy as np

from drizzle import streaming
from drizzle.bench.scenes import HeldGame
from drizzle.display.raster import Raster
from drizzle.engine.player import Player
from drizzle.engine.world import FRAME_RATE
from drizzle.games.saucer_shoot.v1.bot import SaucerBotV1
from drizzle.match import protocol
from drizzle.match.match import RunningMatch
from drizzle.match.spec import MatchSpec
from drizzle.match.wire import Wire

_WARM_UP_TICKS = FRAME_RATE  # while the screen fills
_PSNR_EVERY = 7
_TICKS_AN_ECHO = 3


class Bitrate(msgspec.Struct):
    kbps: float
    objects: float  # on screen, on average
    characters: float
    tick_ms: float  # the server's whole tick, with compression
    psnr_db: float | None  # over RGB, against the server's picture; None if the mode is exact


def held_game_bitrate(mode: str, objects: int, seconds: float) -> Bitrate:
    spec = MatchSpec(streaming=mode, countdown_ticks=0)
    match = RunningMatch(spec, HeldGame(objects=objects))
    # This scene has single saucers and no convoys, which is what the first bot plays.
    return bitrate(match, SaucerBotV1(0), round(seconds * FRAME_RATE), _WARM_UP_TICKS)


def bitrate(match: RunningMatch, player: Player | None, ticks: int, from_tick: int = 0) -> Bitrate:
    """The player is shown the server's own frames, so that every mode plays the same game."""
    wire, raster = Wire(match.spec.streaming), Raster()
    decoder = streaming.find(match.spec.streaming).decoder()
    samples, errors = [], []
    while match.tick < from_tick + ticks:
        began = time.perf_counter()
        messages = match.advance()
        if match.tick % _TICKS_AN_ECHO == 0:
            messages.append(protocol.Echo(match.tick % 2**32))
        size = sum(map(wire.payload_bytes, messages))
        seconds = time.perf_counter() - began
        scene = match.scene()
        grid = scene.grid()
        assert isinstance(messages[0], protocol.Frame)
        content = decoder.decode(messages[0].payload)
        if match.tick > from_tick:
            samples.append((size, len(scene.objects.ids), np.count_nonzero(grid), seconds))
            if content.ndim == 3 and match.tick % _PSNR_EVERY == 0:
                errors.append(np.square(content - raster.draw(grid).astype(np.float32)).mean())
        match.receive(protocol.Shown(match.tick), 0)
        for event in player.see(grid) if player else ():
            match.receive(protocol.Input(match.tick, event), 0)
    size, shown, characters, seconds = np.array(samples).mean(axis=0).tolist()
    return Bitrate(
        kbps=round(size * 8 * FRAME_RATE / 1000, 1),
        objects=round(shown, 1),
        characters=round(characters, 1),
        tick_ms=round(seconds * 1000, 2),
        psnr_db=round(10 * math.log10(255**2 / np.mean(errors)), 1) if errors else None,
    )
