"""A treatment: all that decides what a player meets in one game.

The plan works it out once, and each attempt stores its own. The launch, the flags, the export and
the report read the stored one.

A field that has a description is a *factor*: a study can vary it, and the description is its line
in the codebook. A new field's default must mean what happened before the field existed, because
stored treatments are read with that default.
"""

import functools
import hashlib
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, structs

from drizzle.browser_games import TASKS
from drizzle.compensation import Compensation
from drizzle.engine import About
from drizzle.games import GAMES
from drizzle.impairment import Impairment
from drizzle.local import LOCAL_IMPAIRMENTS, LocalImpairments, LocalLevels
from drizzle.network import NETWORK_IMPAIRMENTS, Delay, DeliveryTrace, NetworkLevels, RoundTripTrace
from drizzle.streaming import DEFAULT_MODE, MODES

Level = int | float | bool | str
FACTOR_NAME = re.compile(r"[a-z]\w{0,39}", re.ASCII)  # of one that a study makes up
BUILT_IN: dict[str, type[About]] = {**GAMES, **TASKS}
JITTER_VERSION = 2
"""The jitter that games get. Stored games may have version 1, which was drawn for each message."""

if TYPE_CHECKING:
    _ModeName = str
else:
    _ModeName = Literal[tuple(MODES)]


def fingerprint(content: object) -> str:
    return hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:12]


class GamePart(Struct, frozen=True, kw_only=True, tag_field="type"):
    """Each kind of game extends this, with a tag of its own and any further fields."""

    name: str
    options: dict[str, Level] = {}
    session_seconds: float  # the time limit
    countdown_seconds: float = 0.0
    practice: bool = False
    rules_version: int = 1
    files_hash: str | None = None  # of its pinned file or files

    @property
    def lead_seconds(self) -> float:
        """The longest that it may take to begin."""
        return self.countdown_seconds

    @property
    def is_udp(self) -> bool:
        return False


class Network(NetworkLevels, frozen=True, kw_only=True):
    trace_hash: str | None = None
    jitter_version: int = 1  # It is left at 1 where there is no jitter.
    backend: str = "relay"
    latency_is: Literal["added", "total"] = "added"

    def expected_rtt_ms(self, own_rtt_ms: float) -> float:
        """The round trip that a player should get, whose own is this long with nothing added.

        For a level of 100 ms and a player who is 30 ms away, that is 130 ms if latency is added, and
        100 ms if it is the total. Latency cannot be taken away, so it is never under their own.
        """
        if self.latency_is == "total":
            return max(self.latency_ms, own_rtt_ms)
        return self.latency_ms + own_rtt_ms

    def delay(
        self, own_rtt_ms: float, seed: int = 0, trace: RoundTripTrace | DeliveryTrace | None = None
    ) -> Delay:
        """What the back end must do for that player. `Plan.delay` looks up the trace."""
        # Rounded, because 100 + 0.1 - 0.1 is not 100, and netem shares a queue among equal delays.
        rtt_ms = round(self.expected_rtt_ms(own_rtt_ms) - own_rtt_ms, 6)
        levels: dict[str, Any] = _levels(self, NetworkLevels) | {"trace": trace}
        del levels["latency_ms"]
        return Delay(rtt_ms, seed=seed, waits_for_start=True, **levels)


class Client(LocalLevels, frozen=True, kw_only=True):
    kind: str = "browser"
    streaming: Annotated[_ModeName, Meta(description="How frames were sent to the client.")] = (
        DEFAULT_MODE
    )
    sound: bool = True

    def local(
        self, seed: int = 0, *, own_cursor: bool = False, routes_sound: bool = False
    ) -> LocalImpairments:
        """What the client must do. With `own_cursor`, a local cursor looks like a delayed one."""
        levels = _levels(self, LocalLevels)
        levels["cursor"] = self.cursor if own_cursor or self.cursor == "delayed" else "system"
        return LocalImpairments(seed=seed, routes_sound=routes_sound, **levels)


def _levels(part: Struct, declared: type[Struct]) -> dict[str, Any]:
    """All of them, so that one which the code that acts does not take is an error."""
    return {name: getattr(part, name) for name in declared.__struct_fields__}


def impairments(delay: Delay, local: LocalImpairments) -> dict[Impairment[Any], Any]:
    """Every impairment, and whichever of these two tells it what to do."""
    return dict.fromkeys(NETWORK_IMPAIRMENTS, delay) | dict.fromkeys(LOCAL_IMPAIRMENTS, local)


class Company(Struct, frozen=True, kw_only=True):
    """Who else is in a seat's match, and what they get."""

    players: int = 1  # all the seats, this one too
    levels: tuple[tuple[str, Level], ...] = ()  # of each impairment that has an `other_` factor
    bots: int = 0  # They have the last seats. A match adds those for whom its party had no people.
    # These two are known only once the match is made.
    unlike_seats: int = 0  # those whose impairments differ from this one's
    bot_latencies_ms: tuple[int, ...] = ()  # by seat

    @property
    def people(self) -> int:
        return self.players - self.bots


_SHOWN_PING = Meta(
    ge=0,
    le=9999,
    description="The average of the ping that the player was shown, whatever the real one was. "
    "At 0, none was shown.",
)


class Told(Struct, frozen=True, kw_only=True):
    """What a player is told or shown of their game. None of it acts on the game."""

    shown_ping_ms: Annotated[int, _SHOWN_PING] = 0
    levels: tuple[tuple[str, Level], ...] = ()  # of the factors that change only a notice
    notices: tuple[tuple[str, str], ...] = ()  # the fingerprint of each text, by its factor


class Treatment(Struct, frozen=True, kw_only=True):
    game: GamePart
    network: Network = Network()
    client: Client = Client()
    compensation: Compensation = Compensation()
    company: Company = Company()
    told: Told = Told()

    def values(self) -> dict[str, Any]:
        """Every field by its path, such as `client.sound` or `game.options.rules`."""
        return {path: value for path, value, _ in self._fields()}

    def identity(self) -> str:
        """Text that is the same exactly when players meet the same thing.

        It leaves out what is at its default, so a field or a built-in game's option that a later
        release adds splits no running study.
        """
        chosen = {
            path: int(value) if isinstance(value, float) and value.is_integer() else value
            for path, value, default in self._fields()
            if value != default
        }
        return msgspec.json.encode(chosen, order="sorted").decode()

    def changing(self, part: str, **fields: object) -> "Treatment":
        return structs.replace(self, **{part: structs.replace(getattr(self, part), **fields)})

    def of_bots(self) -> list["Treatment"]:
        """That of each bot in its match, by seat. A bot has a steady latency, and nothing else."""
        networks = (Network(latency_ms=each) for each in self.company.bot_latencies_ms)
        return [Treatment(game=self.game, network=each) for each in networks]

    def as_played_now(self) -> "Treatment":
        """A study that was pinned with an older jitter gets today's, and its games must say so."""
        if not self.network.jitter_ms:
            return self
        return self.changing("network", jitter_version=JITTER_VERSION)

    def _fields(self) -> Iterator[tuple[str, Any, Any]]:
        """Each field's path, value and default."""
        for name in self.__struct_fields__:
            part = getattr(self, name)
            for field, default in _defaults(part.__class__).items():
                if field != "options":
                    yield f"{name}.{field}", getattr(part, field), default
        built_in = BUILT_IN.get(self.game.name)
        defaults = structs.asdict(built_in.options) if built_in else {}
        for option, value in (defaults | self.game.options).items():
            yield f"game.options.{option}", value, defaults.get(option)


@functools.cache
def _defaults(part: type[Struct]) -> dict[str, Any]:
    return {field.name: field.default for field in structs.fields(part)}
