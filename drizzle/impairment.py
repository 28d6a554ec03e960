"""How an impairment is declared: in `drizzle.network.settings`, or else `drizzle.local.settings`.

A study's factors, the commands' options, the export's columns, the flags and the report's methods
all follow from the declarations. The code that acts is elsewhere, and is told what to do by a
`Delay` or by `LocalImpairments`. That is what a declaration's methods get as `asked`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

from msgspec import Meta

AskedT = TypeVar("AskedT")

Measured = Any  # A `drizzle.match.Measurements`, which is built on this package.
Columns = Mapping[str, tuple[Literal["integer", "number", "string"], str]]
"""Fields of the measurements, each with its type and its line in the codebook."""

NOT_IN_PRACTICE = {"in_practice": False}
"""Marks a factor that a study's practice never gets, because it changes when input acts."""


class Setting(NamedTuple):
    """One factor of an impairment. Its type and default are those of the field that stores it."""

    description: str  # its line in the codebook
    limits: tuple[float, float] | tuple[None, None] = None, None
    option: str = ""  # of the `drizzle` commands
    help: str = ""  # for that option, in place of the description
    phrase: str = ""  # what `drizzle delay` says that it adds. {0} is the `Delay`.
    label: str = ""  # if the one that is made from its name will not do
    none: str = ""  # what its default is called, where that is no amount: "no limit" for 0
    lower_is_worse: bool = False  # A staircase then cannot vary it.
    needs: str = ""  # the factor without which it changes nothing

    @property
    def meta(self) -> Meta:
        least, most = self.limits
        return Meta(ge=least, le=most, description=self.description, extra=NOT_IN_PRACTICE)


class Venue(NamedTuple):
    """The game that an impairment acts in."""

    name: str = ""
    seconds: float = 0  # its time limit or, once it has been played, its length
    in_frame: bool = False  # whether it draws at its screen's rate, and not once a tick
    has_pointer: bool = True
    has_time_warp: bool = False
    silence: str = ""  # why it makes no sound, if it is known to make none
    own_rtt_ms: float = 0  # the player's, with nothing added
    is_even: bool = True  # False if the network bunches frames, of which no client draws all.


class Flag(NamedTuple):
    meaning: str
    is_raised: Callable[[Any, Any, Measured, Venue], object]


def flag(meaning: str) -> Callable[[Callable[[Any, Any, Measured, Venue], object]], Flag]:
    """Makes a flag of a method, which says whether a game gets it.

    End its name in `_off` if it would give the condition away. A blind dashboard hides those.
    """
    return lambda is_raised: Flag(meaning, is_raised)


class Impairment(Generic[AskedT]):
    """Its attributes that are a `Setting` are its factors, and the first of them turns it on."""

    columns: ClassVar[Columns] = {}  # what the export gains in a study that has it
    method: ClassVar[str] = ""  # its sentence in a report, where {a_factor} stands for its levels
    method_in_frame: ClassVar[str] = ""  # if it acts otherwise in a browser game

    def __init__(self, unimpaired: AskedT) -> None:
        declared = vars(type(self)).items()
        self.settings = {name: each for name, each in declared if isinstance(each, Setting)}
        self.flags = {name: each for name, each in declared if isinstance(each, Flag)}
        self.factor, self._unimpaired = next(iter(self.settings)), unimpaired

    def is_on(self, asked: AskedT) -> bool:
        return bool(getattr(asked, self.factor) != getattr(self._unimpaired, self.factor))

    def raised(self, asked: AskedT, got: Measured, venue: Venue) -> list[str]:
        return [name for name, f in self.flags.items() if f.is_raised(self, asked, got, venue)]

    def misfit(self, asked: AskedT, venue: Venue) -> str | None:
        """Why a condition that has it on is refused, if it is."""
        return None

    def idle(self, used: Sequence[tuple[AskedT, Venue]]) -> str | None:
        """Why it changes nothing in any of the conditions that have it on, if that is so."""
        return None

    def notes(self, asked: AskedT, venue: Venue) -> Iterable[str]:
        """What `check` says of such a condition, if a player would not meet what its level suggests."""
        return ()
