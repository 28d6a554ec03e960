"""What a browser game can say of itself."""

from collections.abc import Iterable, Mapping
from typing import ClassVar, Literal, NamedTuple

from drizzle.engine.game import About


class TaskServer(NamedTuple):
    """What a study's [game] would have to say of this game's server, if the game were not ours."""

    command: tuple[str, ...]
    start: Literal["auto", "ready"]
    messages: Literal["stream", "datagrams"]
    seats: int  # of every match. A study has as many people, unless it sets `game.players`.

    @property
    def has_bot(self) -> bool:
        """Whether it can fill a seat that no person has."""
        return "{bots}" in self.command


class Option(NamedTuple):
    """What a study says of one of a task's options."""

    label: str  # with any unit in brackets
    meaning: str  # for the codebook
    method: str = ""  # for the report's methods, in a study that uses it
    is_netcode: bool = True  # It may then make up for latency, and is felt but never shown.
    in_practice: bool = True  # Otherwise it adds lag, and the practice has its default.


class Metric(NamedTuple):
    """What a study says of one of a task's metrics, none of which is a yes or a no."""

    label: str
    meaning: str
    is_main: bool = False  # whether a report's findings tell of it, as they do of the score
    # Why a report does not test it: always, or where no seat was a bot's.
    untested: str = ""
    untested_among_people: str = ""


class MatchPaths(NamedTuple):
    """What is known beforehand of the ways between a match's players and its server."""

    are_alike: bool = False
    are_steady: bool = False  # with no jitter, loss or queue
    least_rtt_ms: float = 0


class BrowserAbout(About):
    uses_keyboard = False
    delays_cursor = False  # whether `cursor` is "delayed" unless it is set
    server: ClassVar[TaskServer | None] = None
    unlisted_events: ClassVar[frozenset[str]] = frozenset()
    """The names of the events that it keeps for its replay, and that no table lists or counts."""
    replay_script: ClassVar[str | None] = None  # the file that plays those events on the dashboard
    has_sound = False  # If so, it is silent when `drizzle.options.sound` is false.
    ends_early = True  # whether it is meant to end before its time limit
    practice_seconds: ClassVar[float | None] = None  # in place of the usual default
    summary = ""  # It completes "Participants played TITLE, ...".
    option_facts: ClassVar[Mapping[str, Option]] = {}
    metric_facts: ClassVar[Mapping[str, Metric]] = {}
    event_fields: ClassVar[Mapping[str, str]] = {}  # what each means, for the codebook

    @property
    def misfit(self) -> str | None:
        """Why the options do not go together, if they do not."""
        return None

    @property
    def rules(self) -> Iterable[str]:
        """What a report's methods say of the game, with these options.

        The last tells what the players do and how they score. The others go into the supplement.
        """
        return ()

    def idle(self, paths: MatchPaths) -> Iterable[tuple[str, str]]:
        """The options that can change nothing beside the others, each with the reason."""
        return ()

    def faint(self, paths: MatchPaths) -> Iterable[tuple[str, str]]:
        """As `idle`, but for those that act when a machine is late, so that none is refused."""
        return ()
