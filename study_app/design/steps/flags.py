"""The flags that a session can get, and what each means. `workflow.playing.flags` raises them."""

from collections.abc import Iterable
from typing import Any

from drizzle.impairment import Impairment
from drizzle.local import LOCAL_IMPAIRMENTS
from drizzle.network import NETWORK_IMPAIRMENTS

SHORT_S = 5
STALL_MS = 300
QUIET_S = 5
LOWEST_RATE_PERCENT = 90
LOWEST_REFRESH_HZ = 27


def _meanings(declared: Iterable[Impairment[Any]]) -> dict[str, str]:
    return {name: flag.meaning for each in declared for name, flag in each.flags.items()}


MEANINGS = {
    "retried": "an earlier attempt was cut short after play had begun",
    "missing": "a game was not completed, after two retries",
    "redone": "the experimenter had the session played again",
    "short": f"the game lasted under {SHORT_S} s, although its limit was longer",
    "no_input": "the player pressed nothing",
    "focus_lost": "the game lost the keyboard",
    "pointer_lock_lost": "a browser game that wanted the mouse for itself lost it, or was refused it",
    **_meanings(NETWORK_IMPAIRMENTS),
    "path_quiet": "nothing came from the game's own server in its second half, and for over "
    f"{QUIET_S} s",
    "server_stall": "the game's own server said that it had fallen behind during play",
    **_meanings(LOCAL_IMPAIRMENTS),
    "low_frame_rate": f"the client drew under {LOWEST_RATE_PERCENT}% of the planned frames a second "
    f"or, on an uneven network, its screen refreshed under {LOWEST_REFRESH_HZ} times a second",
    "game_error": "a browser game threw an error during play",
    "stalled": f"the picture stood still for over {STALL_MS} ms more than was planned",
    "clamped_input": "some input came too late to be put where it belonged",
    "attention": "the participant failed an attention check that bears on this session",
}
AFTER_DEBRIEF = "after_debrief"
OF_TOLD = {
    "ping_not_shown": "the shown ping was on screen for less than half of a game",
    AFTER_DEBRIEF: "the session was begun or rated after one of its players had been debriefed, so "
    "the report leaves it out",
}
OTHER_SEAT, SOME_IMPAIRMENT = "other_", "impairment_off"
# The other seats have the first four anyway, and do not meet the last.
_NOT_PASSED_ON = "retried", "missing", "redone", "server_stall", "attention"


def _with_others(meanings: dict[str, str]) -> dict[str, str]:
    return meanings | {
        OTHER_SEAT + flag: f"in another seat of the match, {meaning}"
        for flag, meaning in meanings.items()
        if flag not in _NOT_PASSED_ON
    }


ALL_MEANINGS = _with_others(MEANINGS) | OF_TOLD  # A first study has only `MEANINGS`.
BLIND_MEANINGS = _with_others({SOME_IMPAIRMENT: "an impairment was not as asked"})
