"""What is analysed, whether it came from a study or from anyone's table."""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from study_app.analysis.flow import ParticipantFlow
from study_app.analysis.statistics import Bools, Floats, Ints
from study_app.design.analysis_plan import AnalysisTable
from study_app.design.factors import SETTINGS, Condition
from study_app.design.labels import Label
from study_app.design.orders.staircase import Walk
from study_app.design.treatment import Level

_LAGS = ("latency_ms", "input_lag_ms")
_PARTICIPLE = re.compile(
    r"(.* )?(\w+[^e\W]ed|told|shown|given|seen|heard|known|hidden|chosen|said|taught|paid|felt)",
    re.IGNORECASE,
)


class Unit(NamedTuple):
    """What the tests count."""

    one: str
    many: str


PARTICIPANT, PARTY = Unit("participant", "participants"), Unit("party", "parties")


class VariedFactor(NamedTuple):
    name: str
    label: Label
    levels: list[Level]
    between: bool = False
    technique: bool = False  # whether it may make up for latency
    mirrors: str = ""  # the factor of which it is the other players' level
    is_netcode: bool = False  # whether it is a setting of the netcode of one of our tasks
    is_visit: bool = False  # whether it counts a study's visits, each of which has all conditions
    shares_unit: bool = False  # with another factor, so that "at 100 ms" could mean either

    def quantity(self, level: Level) -> float | None:
        """A level's place on an axis. A frame cap of 0 has none, because it means no cap."""
        is_none = level == 0 and self.name in SETTINGS and SETTINGS[self.name].none
        return None if is_none or isinstance(level, bool | str) else float(level)

    def keeping(self, met: Container[Level | None]) -> "VariedFactor":
        """With only these levels. Limits run down from none, which is then what they are compared with."""
        levels = [each for each in self.levels if each in met]
        if any(not isinstance(each, bool | str) and self.quantity(each) is None for each in levels):
            levels.sort(key=lambda each: -(self.quantity(each) or np.inf))
        return self._replace(levels=levels)

    @property
    def is_numeric(self) -> bool:
        return all(self.quantity(level) is not None for level in self.levels)


def _worded(factor: VariedFactor, every: Sequence[VariedFactor]) -> VariedFactor:
    """Sentences take a factor with named levels for a thing: "the weapon", but never "the told"."""
    label = factor.label
    if isinstance(factor.levels[0], str) and _PARTICIPLE.fullmatch(label.text):
        label = label._replace(text=f"{label.text} condition")
    alike = [each for each in every if label.unit and each.label.unit == label.unit]
    return factor._replace(label=label, shares_unit=len(alike) > 1)


def across_of(factors: Sequence[VariedFactor]) -> VariedFactor | None:
    """The factor for a figure's horizontal axis: latency, or the one with most levels."""
    return max(
        factors,
        key=lambda f: (
            f.name in _LAGS,
            not f.is_visit,
            f.label.unit == "ms" and len(f.levels) > 2,
            len(f.levels),
            f.is_numeric,
            not f.mirrors,
        ),
        default=None,
    )


class Rows(NamedTuple):
    """The rows of one table. Each has a place among the dataset's subjects and conditions."""

    table: str
    subject: Ints
    condition: Ints
    position: Ints | None = None  # in the order of the participant's visit, if that is known
    flagged: Bools | None = None
    match: Ints | None = None  # the same for the rows of a party's one match
    unlike_seats: Ints | None = None  # how many of the others had other impairments
    bots: Ints | None = None  # how many seats of its match were bots', which have no rows
    person: Ints | None = None  # where the subjects are parties: a place in `Dataset.party_of`

    @property
    def who(self) -> Ints:
        """Each row's person, whatever the subjects are."""
        return self.subject if self.person is None else self.person


class Tie(NamedTuple):
    """The values of every match add up to one `total` or, if that is None, are all the same."""

    total: float | None
    seats: int
    slack: float  # what rounding may do to that
    partial: int  # how many matches lack someone's value, and are left out

    @property
    def kind(self) -> str:
        return "shared" if self.total is None else "zero-sum"


class Outcome(NamedTuple):
    name: str  # its column
    label: Label
    rows: Rows
    values: Floats  # of each row, and NaN where there is none
    over: Sequence[str]  # the factors that it can depend on
    only: Mapping[str, Level] = {}  # the game that it belongs to, in a study of several
    where: Sequence[str] = ()  # that game's title
    limits: tuple[float, float] | None = None  # of a rating
    points: range | None = None  # of a rating in whole numbers
    answers: tuple[str, str] | None = None  # of a yes/no outcome: the cells that 0 and 1 stand for
    is_item: bool = False  # of a scored scale
    is_main: bool = False  # whether the short report tells of it, as it does of the score
    untested: str = ""  # why the report leaves out its tests, as when they repeat another's
    has_bounds: bool = False  # whether some of its thresholds are known only as bounds
    is_asked_once: bool = False  # for a block or a participant, though an export repeats it
    left_out: Mapping[str, str] = {}  # by person, why they have no values
    tie: Tie | None = None
    set_aside: Bools | None = None  # the rows whose values a party's mean must not take in
    held: Mapping[str, Level] = {}  # the levels that it is analysed at, if not at all of them
    asked_if: str = ""  # a sentence, if its question was not always asked
    asked_at: Sequence[
        tuple[str, Sequence[Level]]
    ] = ()  # factors, and the levels that it was asked at
    too_few_in: Sequence[Level] = ()  # the last visits, if they are left out for want of people

    @property
    def is_only_described(self) -> bool:
        """Whether any test of it would mislead, and is not merely needless."""
        return bool(self.untested and self.asked_if)

    @property
    def ends(self) -> tuple[float, float] | None:
        """The least and the most that a value can be, if that is known."""
        return (0, 1) if self.answers else self.limits

    @property
    def at(self) -> Condition:
        """The levels of all its conditions."""
        return {**self.only, **self.held}


class Scale(NamedTuple):
    """The items of a score, reversed where need be. Each row of `answers` has them all."""

    name: str
    label: Label
    answers: Floats
    subject: Ints  # always a person
    condition: Ints
    party: Ints | None = None


class StaircaseTrack(NamedTuple):
    subject: str
    group: Condition
    walk: Walk


class Staircases(NamedTuple):
    label: Label  # of the factor that they varied
    reference: float
    target: float  # the share of right answers at the threshold
    tracks: list[StaircaseTrack]
    reversals: int = 0  # at which one was meant to end, if that is known


class Movements(NamedTuple):
    """Aimed movements, for Fitts' law."""

    rows: Rows
    distance: Floats
    size: Floats
    time: Floats
    label: Label  # of the time

    def take(self, kept: Bools) -> "Movements":
        rows = Rows(self.rows.table, *(None if x is None else x[kept] for x in self.rows[1:]))  # type: ignore[arg-type]
        return Movements(rows, self.distance[kept], self.size[kept], self.time[kept], self.label)


class Covariate(NamedTuple):
    name: str
    label: Label
    values: Floats  # a row for each subject, NaN if unknown. Categories have a column each but one.


class PlanChange(NamedTuple):
    """One way in which the plan changed after the first real participant."""

    what: str  # a clause, such as "H2 was added"
    when: str  # such as "between 3 and 5 May 2027, after 12 participants had enrolled"
    hypothesis: str = ""  # the name of the one that it added or changed


@dataclass
class Dataset:
    title: str
    factors: list[VariedFactor]  # those with two levels or more
    conditions: list[Condition]
    subjects: list[str]  # people or, if they played together, parties
    rows: Rows  # of its main table
    outcomes: list[Outcome]
    scales: list[Scale] = field(default_factory=list)
    staircases: Staircases | None = None
    movements: Movements | None = None
    left_out: dict[str, str] = field(default_factory=dict)  # who is not among the subjects, and why
    flow: ParticipantFlow | None = None  # Only a study knows who came.
    notes: list[str] = field(default_factory=list)
    simulated: bool = False
    subject_column: str = "participant"
    party_of: dict[str, str] = field(default_factory=dict)  # by person, if subjects are parties
    split: list[str] = field(default_factory=list)  # between people, but within their parties
    plan: AnalysisTable = field(default_factory=AnalysisTable)
    plan_changes: list[PlanChange] = field(default_factory=list)
    covariates: list[Covariate] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.factors = [_worded(each, self.factors) for each in self.factors]

    @property
    def unit(self) -> Unit:
        return PARTY if self.party_of else PARTICIPANT

    @property
    def people(self) -> list[str]:
        return list(self.party_of) or self.subjects

    @property
    def sizes(self) -> Ints:
        """How many people each subject is."""
        members = Counter(self.party_of.values())
        return np.array([members[each] or 1 for each in self.subjects], np.int64)

    @property
    def between(self) -> list[str]:
        return [each.name for each in self.factors if each.between]


def why_only_described(asked_if: str) -> str:
    return (
        f"{asked_if} Who answered can thus differ between conditions, so it is described and not "
        "tested."
    )


def first_of_each(values: Floats, *keys: Ints) -> Floats:
    """Only the first value is kept of those whose keys are the same."""
    given = np.flatnonzero(~np.isnan(values))
    first = given[np.unique(np.column_stack(keys)[given], axis=0, return_index=True)[1]]
    kept = np.full(len(values), np.nan)
    kept[first] = values[first]
    return kept


def thresholds(
    stairs: Staircases, label: Label, rows: Rows, subjects: list[str], between: list[str]
) -> Outcome:
    found = {each.subject: each.walk.threshold for each in stairs.tracks}
    values = np.array([found.get(each) for each in subjects], float)[rows.subject]
    has_bounds = any(each.walk.bound for each in stairs.tracks)
    if has_bounds:
        label = label._replace(text=f"Capped {label.noun}")
    return Outcome(
        "threshold",
        label._replace(unit=label.unit or stairs.label.unit),
        rows._replace(position=None, flagged=None),
        first_of_each(values, rows.subject),
        between,
        has_bounds=has_bounds,
        is_asked_once=True,
        left_out={
            who: "had fewer than two reversals" for who, each in found.items() if each is None
        },
    )
