"""What the runner of an external game is told."""

import string
from collections.abc import Iterable

import msgspec

from drizzle.network.impairments.delay import Delay

PLACEHOLDERS = ("host", "port", "results", "seed", "seconds")


class ExternalSpec(msgspec.Struct, frozen=True, kw_only=True):
    server: list[str]
    client: list[str]
    port: int  # the server's; 0 for any that is free
    udp: bool
    values: dict[str, str]  # the condition's levels, which fill the factors' placeholders
    seed: int
    seconds: float
    start_seconds: float  # the longest that the server may take to listen
    delay: Delay
    tolerance_ms: float
    lead_in_s: float  # the same in every condition, and long enough for the latency check
    ticket: str = ""
    folder: str = ""
    working_folder: str = ""


def has_placeholder(command: Iterable[str], name: str) -> bool:
    """Unlike `placeholders_in`, this bears a command that has not been checked yet."""
    return any(f"{{{name}}}" in each.replace("{{", "") for each in command)


def placeholders_in(argument: str) -> list[str]:
    """What stands between each pair of braces. A brace on its own raises ValueError."""
    return [
        name + (f"!{conversion}" if conversion else "") + (f":{form}" if form else "")
        for _, name, form, conversion in string.Formatter().parse(argument)
        if name is not None
    ]
