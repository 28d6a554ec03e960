"""Decides which columns an anonymous export may hold.

A column needs no entry here to be safe. Clock times and text are removed, and so are numbers that
are large enough to be a clock time or an id. Other numbers, and true or false, are kept. So:

- a new column of text that comes from a fixed list must be named in `_FIXED_WORDS` to be kept;
- a new column of small numbers that could identify someone must be named in `_REMOVED`.
"""

from collections.abc import Iterable, Sequence

from study_app.design.study import Study
from study_app.results.columns import Cell, Column
from study_app.results.game_columns import factor_columns

CLOCK_TIME = "clock times"
FREE_TEXT = "free text"
GAME_TEXT = "text that your own game wrote"
UNDECLARED = "text that is not known to be safe"
LARGE_NUMBER = "numbers so large that they may be clock times or ids"

_LARGE = 10**9  # Seconds since 1970 passed this in 2001.

_REMOVED = {
    **dict.fromkeys(["notes", "exclusion_reason"], "the experimenter's notes"),
    "detail": "notes and error messages, which may hold paths",
    "replaced_answers": FREE_TEXT,
    **dict.fromkeys(["seed", "software"], "clues to the order of enrolment"),
    **dict.fromkeys(
        [
            "picture_width_px",
            "picture_height_px",
            "pixel_ratio",
            "check_frame_rate_fps",
            "refresh_rate_hz",
        ],
        "details of a participant's screen",
    ),
}

_FIXED_WORDS = {
    *("participant", "kind", "participant_status", "group", "study_group", "language"),
    *("study_version", "consent_version", "lock_hash", "settings", "action"),
    *("session_status", "status", "flags", "end_reason", "factor"),
    *("spike_times_s", "rtt_method", "latency_is", "backend", "pointer_type"),
    *("result_source", "game_files"),
    *("input", "key", "button", "event"),
}
_CLOSED_QUESTIONS = {"scale", "slider", "choice", "multiple", "number"}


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
        typed = {each.name for each in asked if each.type not in _CLOSED_QUESTIONS}
        chosen = {each.name for each in asked} - typed
        factors = {each.name for each in factor_columns(studies)}
        self._typed = typed | {f"{name}_once" for name in typed}
        self._listed = {*chosen, *(f"{name}_once" for name in chosen)}
        self._listed |= {*factors, *(f"game_{name}" for name in factors)}

    def objection(self, column: Column, *, has_large: bool) -> str | None:
        """Why a column must be removed, or None if it may stay."""
        if column.type == "datetime":
            return CLOCK_TIME
        if column.name in _REMOVED:
            return _REMOVED[column.name]
        if column.type != "string":
            return LARGE_NUMBER if has_large else None
        if column.from_game:
            return GAME_TEXT if self._own_game else None
        if column.name in self._typed:
            return FREE_TEXT
        return None if column.name in self._listed | _FIXED_WORDS else UNDECLARED
