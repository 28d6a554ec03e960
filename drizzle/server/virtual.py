"""Plays a match against a simulated player in virtual time, over a delayed connection."""

import traceback
from collections import deque

import msgspec

from drizzle import protocol, streaming
from drizzle.clients.player import Player
from drizzle.display.raster import as_grid
from drizzle.engine.world import FRAME_RATE
from drizzle.latency.delay import Delay, DelayLine
from drizzle.server.match import Match
from drizzle.server.output import Keep, store
from drizzle.server.spec import Result, ServerSpec

# What a real connection and client add, so that no message arrives exactly on a tick.
_CLIENT_TIME_S = 0.001


def play_virtually(match: Match, player: Player, delay: Delay) -> None:
    """Run the match until it is decided."""
    decoder = streaming.find(match.spec.streaming).decoder()
    down, up = DelayLine(delay, "down"), DelayLine(delay, "up")
    replies: deque[tuple[float, protocol.Input | protocol.Shown]] = deque()
    while not match.decided:
        now = (match.tick + 1) / FRAME_RATE
        while replies and replies[0][0] <= now:
            arrival, reply = replies.popleft()
            match.receive(reply, arrival)
        for message in match.advance():
            if isinstance(message, protocol.Frame):
                # The player answers frames in order, so it can answer each one ahead of time.
                arrival = up.due(down.due(now) + _CLIENT_TIME_S)
                if message.tick % 3 == 0:
                    match.measured((arrival - now) * 1000)
                replies.append((arrival, protocol.Shown(message.tick)))
                for event in player.see(as_grid(decoder.decode(message.payload))):
                    replies.append((arrival, protocol.Input(message.tick, event)))


class Job(msgspec.Struct):
    spec: ServerSpec
    bot_seed: int
    skill: float


def run_job(job: Job, keep: Keep) -> Result:
    """The game's bot plays it, and the result is stored as a live server's would be."""
    # Virtual time has no bandwidth, so the streaming mode could only slow things down.
    spec = msgspec.structs.replace(job.spec.match, streaming="graphics", countdown_ticks=0)
    try:
        match = Match(spec)
        bot = (match.game.bot or Player)(job.bot_seed, job.skill)
        play_virtually(match, bot, job.spec.delay or Delay())
        result = match.result()
    except Exception:
        return Result(
            status="failed", reason="server_error", detail=traceback.format_exc(), started=False
        )
    return store(keep, match, result)
