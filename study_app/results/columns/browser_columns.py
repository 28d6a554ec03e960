"""The columns that only a study with a browser game has."""

from collections.abc import Sequence

from study_app.design.kinds import kind_of
from study_app.design.study import Study
from study_app.results.columns.column import Cell, Column, Source, measured


def uses_frames(studies: Sequence[Study]) -> bool:
    return any(study.uses_frames for study in studies)


def _in_frame(source: Source) -> bool:
    return source.treatment is not None and kind_of(source.treatment).in_frame


def _source(source: Source) -> Cell:
    if not (source.attempt and source.treatment) or source.attempt.was_virtual:
        return None
    if kind_of(source.treatment).page_runs_it_alone:
        return "browser"
    return "both" if _in_frame(source) else "server"


def browser_columns(studies: Sequence[Study]) -> list[Column]:
    return uses_frames(studies) * [
        Column(
            "result_source",
            "string",
            "browser, if the participant's own browser gave the score and the measurements, which "
            "no server could check. both, for a web game with a server. Otherwise server.",
            _source,
        ),
        Column(
            "game_files",
            "string",
            "The version of a browser game's files. The study's folder keeps them, in pinned.",
            lambda s: s.treatment.game.files_hash if _in_frame(s) else None,
        ),
        measured("game_errors", "integer", "Errors that a browser game threw during play."),
        measured(
            "load_s",
            "number",
            "Seconds from a browser game's first request to the start of its clock.",
        ),
        measured(
            "pointer_lock_losses",
            "integer",
            "Times that a browser game lost its lock on the mouse, or was refused one.",
        ),
        measured(
            "undelayed_inputs",
            "integer",
            "Changes that the player made to text fields, lists, sliders and scroll bars. The "
            "browser makes those at once, whatever the input lag.",
        ),
    ]
