"""The keys of `study.toml`, with their defaults. Each class is one table of the file."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

from drizzle.games import DEFAULT_GAME
from drizzle.streaming import DEFAULT_MODE
from study_app.design.analysis_plan import AnalysisTable
from study_app.design.joining.consent import ConsentTable
from study_app.design.joining.payment import PaymentTable
from study_app.design.joining.recruitment import RecruitmentTable
from study_app.design.joining.screening import CheckTable
from study_app.design.questions.sets import QuestionsTable
from study_app.design.reading.values import ONE_OR_MORE
from study_app.design.wording.words import N_

TIMES = "times"  # the key of a listed condition that repeats it
GAME = "game"  # the factor whose levels are games
VISIT = "visit"  # the column, and in a report the factor, of a study of several visits
LEVEL_KEYS = ("design.factors", "design.conditions", "design.staircase")


class StaircaseTable(Struct, kw_only=True):
    factor: str
    start: float
    step: float
    reference: float = 0.0
    rule: Literal["2-down-1-up", "3-down-1-up"] = "2-down-1-up"
    reversals: Annotated[int, Meta(ge=2, le=100)] = 8
    most: Annotated[int, Meta(ge=2, le=1000)] = 60


class DesignTable(Struct, kw_only=True):
    """Once it has been read, `factors` has every level of every factor, whatever gave them."""

    order: str = "williams"
    repetitions: Annotated[int, Meta(ge=1, le=100)] = 1
    idle_minutes: Annotated[float, Meta(ge=1, le=100_000)] = 30.0
    factors: dict[str, Any] = field(
        default_factory=lambda: {"latency_ms": [0, 100, 200, 400, 800], "time_warp": [False, True]}
    )
    conditions: list[dict[str, Any]] = []
    between: Annotated[list[str], ONE_OR_MORE] = []
    block_by: str = ""
    trials: Annotated[int, Meta(ge=1, le=1000)] = 1
    rate: Literal["every", "once", "never"] = "every"
    rest_seconds: Annotated[float, Meta(ge=0, le=3600)] = 0.0
    participants: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None
    staircase: StaircaseTable | None = None
    visits: Annotated[int, Meta(ge=1, le=100)] | UnsetType = UNSET
    visit_gap_hours: Annotated[float, Meta(ge=0, le=10_000)] | UnsetType = UNSET
    notices: dict[str, Any] | UnsetType = UNSET  # a text for each level, by factor

    @property
    def visit_count(self) -> int:
        return self.visits or 1

    @property
    def games_a_session(self) -> int:
        return 2 if self.staircase else self.trials

    @property
    def noticed(self) -> set[str]:
        """The factors that have notices. It holds before the table has been checked too."""
        return {name.strip().lower() for name in self.notices or ()}

    def levels_in_any_seat(self, factor: str) -> list[Any]:
        both = [*self.factors.get(factor, ()), *self.factors.get(f"other_{factor}", ())]
        return list(dict.fromkeys(both))

    def key_of(self, factor: str = "") -> str:
        """Where the study file gives a factor's levels, or else all factors'."""
        if self.staircase and self.staircase.factor == factor:
            return "design.staircase"
        return "design.conditions" if self.conditions else f"design.factors.{factor}".rstrip(".")

    def first_levels(self) -> dict[str, Any]:
        """Before the table has been checked: each factor that it names, with its first level."""
        stairs = {self.staircase.factor: self.staircase.reference} if self.staircase else {}
        found: dict[str, Any] = {}
        for table in (self.factors, *self.conditions, stairs):
            for typed, levels in table.items():
                name = typed.strip().lower()
                if name != TIMES or table is self.factors:
                    found.setdefault(name, levels[0] if type(levels) is list and levels else levels)
        return found


class GameTable(Struct, kw_only=True):
    name: str = DEFAULT_GAME
    client: Literal["browser", "pygame"] = "browser"
    streaming: str = DEFAULT_MODE
    sound: bool = True
    options: dict[str, Any] = {}
    practice_seconds: Annotated[float, Meta(ge=0, le=3600)] = 15.0
    session_seconds: Annotated[float, Meta(ge=0.1, le=3600)] = 60.0
    countdown_seconds: Annotated[float, Meta(ge=0, le=60)] = 3.0
    # Only a kind that has these among its `commands` takes them. Other games may have such options.
    before: list[str] | UnsetType = UNSET
    after: list[str] | UnsetType = UNSET


COMMAND_KEYS = ("before", "after")
GAME_KEYS = tuple(key for key in GameTable.__struct_fields__ if key not in COMMAND_KEYS)
"""The keys of [game] that every game has, and that no option may be called."""


class WebKeys(Struct, kw_only=True):
    """The keys of [game] that only a web game has. Each of several games has its own."""

    start: Literal["auto", "ready"] = "auto"
    copies: dict[str, str] = {}
    server: list[str] = []
    server_names: Annotated[list[str], ONE_OR_MORE] = []
    messages: Literal["stream", "datagrams"] = "stream"
    players: Annotated[int, Meta(ge=1, le=16)] = 1  # the people


class LobbyTable(Struct, kw_only=True):
    wait_minutes: Annotated[float, Meta(ge=0.01, le=600)] = 5.0
    rejoin_seconds: Annotated[float, Meta(ge=1, le=3600)] = 60.0
    fill: Literal["never", "bot"] = "never"


class NetworkTable(Struct, kw_only=True):
    backend: str = "relay"
    latency: Literal["added", "total"] = "added"
    jitter_version: int | None = None  # It chooses nothing: only `JITTER_VERSION` is accepted.
    capacity: Annotated[int, Meta(ge=1, le=10_000)] | None = None
    tolerance_ms: Annotated[float, Meta(ge=1, le=2000)] = 50.0


class ExternalTable(Struct, kw_only=True):
    server: list[str]
    client: list[str]
    port: Annotated[int, Meta(ge=0, le=65535)] = 0
    protocol: Literal["tcp", "udp"] = "tcp"
    start_seconds: Annotated[float, Meta(ge=0.1, le=600)] = 30.0


class Settings(Struct, kw_only=True):
    title: Annotated[str, Meta(min_length=1)] = N_("Game study")  # unless the game has a title
    language: str = "en"
    contact: str = ""
    base_lag_ms: Annotated[float, Meta(ge=0, le=1000)] | None = None  # for the methods text
    on_withdrawal: Literal["keep", "erase"] = "keep"
    design: DesignTable = field(default_factory=DesignTable)
    game: GameTable = field(default_factory=GameTable)
    network: NetworkTable = field(default_factory=NetworkTable)
    questions: QuestionsTable = field(default_factory=QuestionsTable)
    consent: ConsentTable = field(default_factory=ConsentTable)
    external: ExternalTable | None = None
    recruitment: RecruitmentTable | None = None
    check: CheckTable | None = None
    payment: PaymentTable | UnsetType = UNSET
    analysis: AnalysisTable | UnsetType = UNSET
    lobby: LobbyTable | UnsetType = UNSET  # Left out, it changes no earlier study's version.
