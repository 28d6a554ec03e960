"""Decides which columns and cells an anonymous export may hold.

A column needs no entry here to be safe. Clock times and text are removed, and so are numbers that
are large enough to be a clock time or an id. Other numbers, and true or false, are kept. So:

- a new column of text that comes from a fixed list must be named in `_FIXED_WORDS` to be kept;
- a new column of small numbers that could identify someone must be named in `_REMOVED`, or in
  `_OF_THE_SCREEN`;
- a column in which only some cells are safe needs a `CellRule`.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from drizzle.browser_games import NOT_PLAYED
from drizzle.match import TIME_LIMIT, Reason
from study_app.design.questions.sets import AGE_YEARS
from study_app.design.study import Study
from study_app.results.columns.column import Cell, Column, Table
from study_app.results.columns.timelines import EVENTS_FOLLOW

CLOCK_TIME = "clock times"
FREE_TEXT = "free text"
GAME_TEXT = "text that your own game wrote"
UNDECLARED = "text that is not known to be safe"
LARGE_NUMBER = "numbers so large that they may be clock times or ids"
TYPED_KEY = "names of keys that could spell something"
SCREEN = "details of a participant's screen"

_LARGE = 10**9  # Seconds since 1970 passed this in 2001.
_AGE_BANDS = 18, 25, 35, 45, 55, 65  # where each begins

_REMOVED = {
    **dict.fromkeys(["notes", "exclusion_reason"], "the experimenter's notes"),
    "detail": "notes and error messages, which may hold paths",
    "replaced_answers": FREE_TEXT,
    **dict.fromkeys(["seed", "software"], "clues to the order of enrolment"),
}
_REMOVED_IF_OURS = {  # A game's metric of such a name stays.
    **dict.fromkeys(["site", "merged_from"], "where people took part"),
    **dict.fromkeys(
        ["bonus", "bonus_points"], "amounts that a record of payments could be matched with"
    ),
}
_OF_THE_SCREEN = {
    *("picture_width_px", "picture_height_px", "pixel_ratio"),
    *("width_px", "height_px"),  # of the pointing task's field
    *("x_px", "y_px"),  # A click on the target in the middle gives the window's size.
    *("check_frame_rate_fps", "refresh_rate_hz"),
    "audio_output_latency_ms",  # It tells of their loudspeakers as those do of their screen.
}

_FIXED_WORDS = {
    *("participant", "kind", "participant_status", "group", "language"),
    *("study_version", "study_pool", "consent_version", "lock_hash", "settings", "action"),
    *("session_status", "status", "flags", "end_reason", "factor", "threshold_bound"),
    *("spike_times_s", "rtt_method", "latency_is", "backend", "pointer_type"),
    *("screened_out_by", "result_source", "game_files"),
    *("party", "match"),  # They get new codes, as the participants do.
    *("input", "key", "button", "event"),
}

_OUR_ENDS = {*Reason, TIME_LIMIT, NOT_PLAYED, "server_exit", "client_exit"}
_SILENT_KEY = re.compile(
    r"(arrow)?(up|down|left|right)|(shift|control|alt|meta)(left|right)?|space|enter|backspace|"
    r"escape|tab",
    re.IGNORECASE,
)
# A browser game that has no cap draws at the screen's own rate.
_SCREEN_RATE = "frame_rate_fps", "planned_frame_rate_fps", "frame_gap_max_ms"
# Under a cap, the screen's rate decides how uneven its frames are.
_SCREEN_SPACING = "planned_frame_gap_max_ms", "planned_frame_time_sd_ms"


class CellRule(NamedTuple):
    reason: str
    is_safe: Callable[[str, Mapping[str, Cell]], bool]  # given the cell and its row


def _in_frame(row: Mapping[str, Cell]) -> bool:
    return row.get("result_source") in ("browser", "both")


def _screen_rules(studies: Sequence[Study]) -> dict[str, CellRule]:
    """Where a game has an option called frame_cap_fps, that column does not show that we capped it."""
    is_ours = not any("frame_cap_fps" in g.options for s in studies for g in s.games.values())

    def is_safe(_: str, row: Mapping[str, Cell]) -> bool:
        return not _in_frame(row) or (is_ours and bool(row.get("frame_cap_fps")))

    spacing = CellRule(SCREEN, lambda _, row: not _in_frame(row))
    rules = dict.fromkeys(_SCREEN_SPACING, spacing)
    return rules | dict.fromkeys(_SCREEN_RATE, CellRule(SCREEN, is_safe))


_CELL_RULES = {"key": CellRule(TYPED_KEY, lambda key, _: bool(_SILENT_KEY.fullmatch(key)))}
_OWN_GAMES_RULES = {
    "end_reason": CellRule(GAME_TEXT, lambda words, _: _OUR_ENDS.issuperset(words.split(";"))),
    "event": CellRule(GAME_TEXT, lambda name, _: name == "network_spike"),
}


def _age_band(years: Cell) -> Cell:
    if not isinstance(years, int | float):
        return None
    above = [each for each in _AGE_BANDS if each > years]
    below = _AGE_BANDS[: len(_AGE_BANDS) - len(above)]
    if below and above:
        return f"{below[-1]} to {above[0] - 1}"
    return f"{below[-1]} or over" if below else f"under {above[0]}"


def with_age_in_bands(table: Table) -> Table:
    """An exact age, beside a few other answers, is enough to pick someone out."""
    places = [
        at
        for at, each in enumerate(table.columns)
        if each.name == AGE_YEARS.name and not (each.from_game or each.factor)
    ]
    if not places:
        return table
    columns, at = list(table.columns), places[0]
    description = f"{AGE_YEARS.text} [in bands, such as 25 to 34]"
    columns[at] = columns[at]._replace(type="string", description=description)
    return Table(columns, ([*row[:at], _age_band(row[at]), *row[at + 1 :]] for row in table.rows))


def with_large_numbers(rows: Iterable[list[Cell]]) -> set[int]:
    """The places of the columns that have one."""
    return {
        place
        for row in rows
        for place, cell in enumerate(row)
        if cell and isinstance(cell, (int, float)) and abs(cell) >= _LARGE
    }


class Disclosure:
    def __init__(self, studies: Sequence[Study], *, own_game: bool) -> None:
        """`own_game` is whether anyone played a game that is not built in, which may write anything."""
        self._own_game = own_game
        asked = [each for study in studies for stage in study.questions.values() for each in stage]
        typed = {each.name for each in asked if not each.is_closed}
        chosen = {each.name for each in asked} - typed
        self._typed = typed | {f"{name}_once" for name in typed}
        self._listed = {*chosen, *(f"{name}_once" for name in chosen)}
        self._cell_rules = (
            _CELL_RULES | _screen_rules(studies) | (_OWN_GAMES_RULES if own_game else {})
        )

    def objection(self, column: Column, *, has_large: bool) -> str | None:
        """Why a column must be removed, or None if it may stay."""
        if column.type == "datetime":
            return CLOCK_TIME
        if column.name in _REMOVED and not column.factor:
            return _REMOVED[column.name]
        if column.name in _REMOVED_IF_OURS and not (column.factor or column.from_game):
            return _REMOVED_IF_OURS[column.name]
        if column.name.removeprefix("game_") in _OF_THE_SCREEN and not column.factor:
            return SCREEN
        if column.type != "string":
            return LARGE_NUMBER if has_large else None
        if column.from_game:
            return GAME_TEXT if self._own_game else None
        if column.name in self._typed:
            return FREE_TEXT
        is_listed = column.name in self._listed | _FIXED_WORDS
        return None if is_listed or column.factor else UNDECLARED

    def cell_rule(self, column: Column) -> CellRule | None:
        if column.from_game or column.factor:
            return None
        return self._cell_rules.get(column.name)

    def described(self, column: Column) -> Column:
        """The description of an event's field names the events that had it."""
        about, follow, _ = column.description.partition(f"events{EVENTS_FOLLOW}")
        if self._own_game and column.from_game and follow:
            return column._replace(description=f"{about}events.")
        return column
