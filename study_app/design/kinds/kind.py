"""What a kind of game has to say and do. All other code asks this, and never which kind it has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

from msgspec import structs

from drizzle import FRAME_RATE
from drizzle.browser_games import NOT_PLAYED, PlayLog
from drizzle.display import Lettering
from drizzle.engine import About
from drizzle.hosting import AnyJob, Hold, Launcher, Pacing
from drizzle.local import LocalImpairments
from drizzle.match import Ending, Recording, Result
from drizzle.network import Delay
from drizzle.processes import Message
from study_app.design.chosen_game import RULES_KEY, ChosenGame
from study_app.design.factors import FACTORS, Condition, Vocabulary
from study_app.design.joining.screening import CheckTable
from study_app.design.reading.problems import Problem
from study_app.design.reading.values import wrong
from study_app.design.settings import Settings, WebKeys
from study_app.design.treatment import GamePart, Treatment

Shown = Literal["frame", "stream", "timer", "elsewhere"]
Played = Sequence[tuple[Condition, Treatment]]
Measure = tuple[Literal["integer", "number"], str]  # a column's type and description
CARRIED: Mapping[str, Measure] = {
    "delayed_bytes_up": (
        "integer",
        "The game's bytes that reached its server through the delay.",
    ),
    "delayed_bytes_down": ("integer", "The same for its client."),
    "quiet_end_s": ("number", "For how long its server had been silent when the game ended."),
}
"""The columns of a game whose server is not ours, which show that it took the delayed path."""


class Sought(NamedTuple):
    """What a kind may go by to find a game."""

    table: Mapping[str, Any]  # [game] as it was typed
    web: WebKeys  # those of its keys
    settings: Settings
    home: Path  # the study's folder
    earlier: ChosenGame | None  # this game in the study that is running


class Found(NamedTuple):
    """A game that the study file names, and what is pinned of it."""

    about: type[About] = About
    source: str | None = None
    files: str | None = None  # the version of its files
    delays_cursor: bool = False  # unless a condition says otherwise
    hint: str = ""  # for someone who gives [game] a key that it lacks


class Launching(NamedTuple):
    """All that is known of one attempt when it starts."""

    treatment: Treatment
    game: ChosenGame
    seed: int
    ticket: str
    folder: Path  # the attempt's own
    home: Path  # the study's folder
    match: str  # its code
    match_folder: Path  # for what is no one seat's
    seat: int  # from 1
    treatments: Sequence[Treatment]  # of all the match's seats, in their order
    other_factors: Sequence[str]  # the study's
    delay: Delay
    local: LocalImpairments | None
    own_rtt_ms: float
    tolerance_ms: float
    hold: Hold | None  # of a chained game
    # These are the same in every condition and seat, so that none gives its condition away.
    pacing: Pacing
    longest_delay_ms: float
    modes: list[str]
    lettering: Lettering

    @property
    def checking_s(self) -> float:
        """Long enough to check the delay before play."""
        return self.pacing.shortest_countdown_ticks / FRAME_RATE


class BotsSeat(NamedTuple):
    """The attempt of one of the bots that `simulate` puts in the place of people."""

    bot: str  # It names this bot through the whole study.
    skill: float  # from 0 to 1
    treatment: Treatment
    spec: Any
    delay: Delay
    folder: Path
    match_folder: Path


class GameProcess(Protocol):
    """A process of one attempt. The one that runs the game leaves a result in the attempt's folder."""

    @property
    def alive(self) -> bool: ...
    def poll(self) -> Message | None: ...
    def dismiss(self) -> None: ...
    def stop(self, grace_s: float) -> None: ...


class GameKind(ABC):
    name: ClassVar[str]  # as in "Bots cannot play an external game"
    rank: ClassVar[int]  # The lowest that claims a game gets it.
    part: ClassVar[type[GamePart]]  # These two are stored, and tell an attempt's kind.
    client: ClassVar[str]
    usual_name: ClassVar[str] = ""  # of its game, if the study file need not say which that is

    shown: ClassVar[Shown]
    """Whether the study's page runs the game in a frame, draws its stream, times it, or only waits for it."""
    networked: ClassVar[bool] = True  # whether the player has a path to a server
    frame_rate_fps: ClassVar[int | None] = None  # if it has one of its own, and not the screen's
    draws_ping: ClassVar[bool] = False  # whether its own client shows `shown_ping_ms`, not the page
    runs_anywhere: ClassVar[bool] = False  # whether a cluster can run its server
    has_bots: ClassVar[bool] = False  # whether `simulate` can get past it
    chains: ClassVar[bool] = True  # whether a match can be made while the one before it is played
    page: ClassVar[str] = "game"  # the template of the page on which it is played
    check: ClassVar[CheckTable | None] = None  # the default one, unless the study's games decide
    logs_input: ClassVar[bool] = False
    declares_metrics: ClassVar[bool] = False  # Otherwise we learn them when it is played.
    honours: ClassVar[Sequence[str]] = ()  # the factors, or whole parts of a treatment, that act
    idle_keys: ClassVar[Sequence[str]] = ()  # those of [game] that mean nothing to it
    commands: ClassVar[Sequence[tuple[str, str]]] = ()  # the table and key of each that it runs
    measures: ClassVar[Mapping[str, Measure]] = {}
    """The columns that only this kind gives."""

    option_meaning: ClassVar[str] = "An option of the game, as a factor."  # for the codebook
    # What `simulate` says of a {game} that its bots pass over, and what `rehearse` says if they do
    not_simulated: ClassVar[str] = ""
    not_rehearsed: ClassVar[str] = ""

    # For the report's methods
    how_run: ClassVar[str] = ""  # It may have the placeholders {games} and {modes}.
    how_measured: ClassVar[str] = ""

    @property
    def in_frame(self) -> bool:
        """Its page then sends a play log, without which there is no result."""
        return self.shown == "frame"

    @property
    def page_runs_it_alone(self) -> bool:
        """No process of ours then takes part."""
        return self.in_frame and not self.networked

    @property
    def in_browser(self) -> bool:
        return self.shown in ("frame", "stream")

    @property
    def is_only_timed(self) -> bool:
        """The lab runs it and sets its conditions, so we measure nothing, and it has one place."""
        return self.shown == "timer"

    @property
    def opens_window(self) -> bool:
        return self.shown == "elsewhere"

    def is_honoured(self, factor: str) -> bool:
        """What a player is only told needs nothing of the game, so every kind has that."""
        return not {factor, FACTORS[factor].part}.isdisjoint((*self.honours, "told"))

    # From the study file to a treatment

    @abstractmethod
    def claims(self, name: str, settings: Settings, web: WebKeys) -> bool: ...

    def find(self, name: str, sought: Sought) -> Found:
        if sought.table.get(RULES_KEY, 1) != 1:
            raise wrong(f"game.{RULES_KEY}", sought.table[RULES_KEY], "1")
        return Found()

    def vocabulary(self, name: str, about: About, settings: Settings) -> Vocabulary:
        """Where an option has the name of one of our factors, the option takes its place."""
        options = structs.fields(about.options)
        return Vocabulary(
            {key: each.type for key, each in FACTORS.items()} | {e.name: e.type for e in options},
            {key: each.default for key, each in FACTORS.items()} | structs.asdict(about.options),
        )

    def factors(self, settings: Settings, are_written: bool) -> dict[str, Any]:
        """The study's factors, given those that the file has or else the paper's."""
        return settings.design.factors

    @abstractmethod
    def treatment(self, game: ChosenGame, settings: Settings) -> Treatment:
        """With none of our factors set."""

    def refusal(self, factor: str, game: str) -> str:
        """Why a factor that it does not honour cannot be used."""
        return f"{factor} cannot apply to {self.name}."

    def among_others(self, key: str) -> Problem:
        """Why a game that has a `usual_name` cannot be a level of the factor `game`."""
        return Problem(
            key,
            f"{self.usual_name} cannot be one of several games, because each factor would mean "
            f'something else in it. Use name = "{self.usual_name}" under [game]. The levels of '
            "game may then be the titles of your own games.",
        )

    def problems(self, about: About, settings: Settings, played: Played) -> Iterable[Problem]:
        """What else keeps this game from being played as the study file has it."""
        return ()

    def notes(self, game: ChosenGame, home: Path) -> Iterable[str]:
        """What `check` says of the game."""
        return ()

    def lacks_score(self, game: ChosenGame, settings: Settings, home: Path) -> str:
        """Why the game can give no score to pay a bonus for, if we can tell that."""
        return ""

    def score_doubt(self, game: ChosenGame) -> str:
        """How a participant could forge its score, if they could."""
        return ""

    def outline(self, settings: Settings, practice: Treatment) -> Iterable[str]:
        """What `check` and a pre-registration say of how it is run, if the lab has a part in that."""
        return ()

    def how_set(self, treatment: Treatment, nouns: Callable[[list[str]], str]) -> Iterable[str]:
        """The methods' sentences on who set its conditions, if we did not. `nouns` words factors."""
        return ()

    def newer_rules(self, game: ChosenGame) -> type[About] | None:
        """The game's newest rules, if the study keeps older ones."""
        return None

    def pin(self, game: ChosenGame, home: Path) -> None:
        """Keep whatever the pinned study itself does not hold."""
        return

    # From a treatment to a result

    def require_machine(self, game: ChosenGame, home: Path) -> None:
        """Raise an error if this machine could not run or show the game."""
        return

    @abstractmethod
    def spec(self, launching: Launching) -> Any:
        """What the game's process, or its page, is told."""

    def start(
        self, spec: Any, launcher: Launcher, log: Path, wake: Callable[[], None]
    ) -> GameProcess:
        """`wake` is to be called when the process has news. Not for a game that its page runs alone."""
        raise NotImplementedError

    def open_client(
        self, spec: Any, url: str, log: Path, wake: Callable[[], None], pings: list[int] | None
    ) -> GameProcess | None:
        """Start the player's side, if we do, now that the delay is in place."""
        return None

    def to_set_by_hand(self, treatment: Treatment) -> Condition | None:
        """What the experimenter must set before a game that we only time. None if it needs no word."""
        return None

    def reads_results(self, treatment: Treatment) -> bool:
        """Whether a command gives the score of a game that we only time."""
        return False

    def clean_up(self, ticket: str) -> None:
        """End whatever an attempt has left running, also after a crash of ours."""
        return

    def is_played_by_bots(self, name: str) -> bool:
        """Otherwise those of `simulate` pass over this game, and rate it by its condition."""
        return self.has_bots

    def passed_over(self, treatment: Treatment) -> Result:
        """The result of a bot that does not play it."""
        seconds = treatment.game.session_seconds
        return Result(status=Ending.COMPLETED, reason=NOT_PLAYED, started=True, duration_s=seconds)

    def simulated(self, seats: Sequence[BotsSeat], home: Path) -> AnyJob | list[Result]:
        """The match that these bots are to play, or its results by seat if it needs no playing."""
        raise NotImplementedError

    def read_log(self, folder: Path) -> Recording | PlayLog | None:
        """An attempt's inputs and events."""
        return None
