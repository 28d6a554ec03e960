"""What the runner of a manual game is told, and what it says."""

import msgspec

from drizzle.hosting.server.messages import Connected
from drizzle.processes import Message

COMMAND_LIMIT_S = 60.0
NOT_MEASURED = "not_measured"  # its `rtt_method`


class ManualSpec(msgspec.Struct, frozen=True, kw_only=True):
    before: list[str]  # Either command may be empty.
    after: list[str]
    values: dict[str, str]  # the condition's levels, which fill the factors' placeholders
    waits_for_word: bool  # whether the experimenter has to say that the condition is set
    seed: int
    seconds: float
    countdown_seconds: float
    limit_s: float = COMMAND_LIMIT_S  # of each command
    ticket: str
    folder: str  # the attempt's
    working_folder: str


class RunManualGame(Message, frozen=True):
    """The runner's first message. With no game, it only runs an `after` that a crash left undone."""

    notes: str  # the folder of the `Rig`
    spec: ManualSpec | None


class AwaitsWord(Message, frozen=True):
    """Any `before` has succeeded, and the experimenter may now set the rest."""


class IsSet(Message, frozen=True):
    """The experimenter's word."""


ManualNews = AwaitsWord | Connected
