"""A game for a bot to play in virtual time, as it is handed to a worker or a node."""

import traceback

import msgspec

from drizzle.engine.player import Player
from drizzle.hosting.server.spec import ServerSpec
from drizzle.match.match import RunningMatch
from drizzle.match.output import LOG_FILE, Keep, store
from drizzle.match.result import Reason, Result
from drizzle.match.virtual import play_virtually
from drizzle.network.impairments.delay import Delay
from drizzle.processes import Message, Request


class Job(msgspec.Struct):
    spec: ServerSpec
    bot_seed: int
    skill: float


class PlayJob(Request, frozen=True):
    """What a worker is asked. The reply is a `JobPlayed`."""

    job: Job


class JobPlayed(Message, frozen=True):
    result: Result


def run_job(job: Job, keep: Keep) -> Result:
    """Have the game's bot play the job, and store the result as a live server would."""
    delay = job.spec.delay or Delay()
    # Unless bandwidth is limited, the streaming mode could only slow things down.
    mode = job.spec.match.streaming if delay.has_link else "graphics"
    spec = msgspec.structs.replace(job.spec.match, streaming=mode, countdown_ticks=0)
    log: list[str] = []
    try:
        match = RunningMatch(spec)
        log = match.timeline.effects.log
        bot = (match.game.bot or Player)(job.bot_seed, job.skill)
        play_virtually(match, bot, delay)
        result = match.result()
    except Exception:
        return Result.cut_short(Reason.SERVER_ERROR, traceback.format_exc())
    finally:  # The log matters most when the game has failed.
        if log:
            keep(LOG_FILE, "".join(f"{line}\n" for line in log).encode(errors="backslashreplace"))
    return store(keep, match, result)
