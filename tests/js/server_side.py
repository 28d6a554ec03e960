"""The server's half of the JavaScript tests, which run this module and read the JSON it prints.

The tests store no payloads. They get them from the real encoders on every run, so a change to a
format on one side alone makes them fail.
"""

import json
import sys

import msgspec

from drizzle.compensation.latency_concealment import Cue, Flash
from drizzle.compensation.settings import Compensation
from drizzle.compensation.synctest import random_input
from drizzle.local import LocalImpairments
from drizzle.local.pacer import Pacer
from drizzle.match import protocol
from drizzle.match.match import RunningMatch
from drizzle.match.spec import MatchSpec
from drizzle.streaming import MODES
from tests.support.toys import Empty, Everything

LATE_TICKS = 6  # Input arrives this late, so the server rolls back and objects jump.
STALL = range(40, 140)  # The client reports nothing in these ticks, so the server skips frames.


def described(message):
    """A message's bytes, beside the fields that they should decode to."""
    fields = message._asdict() if isinstance(message, tuple) else message
    return {
        "bytes": protocol.encode(message),
        "fields": {"type": type(message).__name__.lower(), **msgspec.to_builtins(fields)},
    }


def one_of_each():
    return [
        described(message)
        for message in (
            RunningMatch(MatchSpec()).start_message(),
            protocol.Frame(-90, 0, b""),
            protocol.Frame(2**31 - 1, 4, bytes(range(256))),
            protocol.Asset("взрыв", b"RIFF\0\1\0"),
            protocol.PlaySound("взрыв"),
            protocol.Music("theme"),
            protocol.Music(None),
            protocol.Echo(7),
            protocol.End(),
        )
    ]


def played(mode, game, ticks):
    """A match with random input: each frame as it is sent, and the cells that it should show."""
    spec = MatchSpec(
        streaming=mode, seed=1, compensation=Compensation(time_warp=True), countdown_ticks=2
    )
    match = RunningMatch(spec, {"saucer": None, "toy": Everything(), "empty": Empty()}[game])
    frames = []
    while match.tick < ticks:
        for event in random_input(spec.seed, match.tick):
            match.receive(protocol.Input(match.tick - LATE_TICKS, event), 0)
        if match.tick not in STALL:
            match.receive(protocol.Shown(match.tick - LATE_TICKS), 0)
        frames += [
            {
                "tick": message.tick,
                "bytes": protocol.encode(message),
                "payload": message.payload,
                "cells": match.scene().grid().ravel().tolist(),
            }
            for message in match.advance()
            if isinstance(message, protocol.Frame)
        ]
    return {
        "start": protocol.encode(match.start_message()),
        "frames": frames,
        "rollbacks": len(match.telemetry.rollback_depths),
    }


def concealing(game):
    """The start message of a match with latency concealment."""
    spec = MatchSpec(game=game, compensation=Compensation(latency_concealment=True))
    return {"start": protocol.encode(RunningMatch(spec).start_message())}


def lit_times(presses_ms, until_ms):
    """The milliseconds in which the desktop window would light its border."""
    flash, lit = Flash(Cue(keys=True)), []
    for now_ms in range(until_ms):
        if now_ms in presses_ms:
            flash.press(now_ms)
        lit += [now_ms] * flash.is_lit(now_ms)
    return lit


def paced(settings, ticks):
    """How long the server expects each frame to be held, under each of these local impairments."""
    pacers = [Pacer(LocalImpairments(**each)) for each in settings]
    return [[pacer.hold_ms(tick) for tick in ticks] for pacer in pacers]


def constants():
    return {"version": protocol.VERSION, "modes": list(MODES)}


def understood(messages):
    """What the server makes of these messages from a client, each a list of bytes."""
    return [described(protocol.decode_from_client(bytes(each)))["fields"] for each in messages]


if __name__ == "__main__":
    function, *arguments = json.load(sys.stdin)
    sys.stdout.buffer.write(msgspec.json.encode(globals()[function](*arguments)))
