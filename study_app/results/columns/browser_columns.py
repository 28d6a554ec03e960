"""The columns that only a study with a browser game has, and the rows that come from its play logs."""

from collections.abc import Sequence

from drizzle.browser_games import PLAY_LOG_FILE, PlayLog
from study_app.design.study import Study
from study_app.design.treatment import BrowserGame
from study_app.results.columns.column import Cell, Column, Source, measured
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Attempt
from study_app.workflow.playing.launch import folder_of


def has_browser_game(studies: Sequence[Study]) -> bool:
    return any(study.has_browser_game for study in studies)


def _source(source: Source) -> Cell:
    if not (source.attempt and source.treatment) or source.attempt.was_virtual:
        return None
    return "browser" if isinstance(source.treatment.game, BrowserGame) else "server"


def browser_columns(studies: Sequence[Study]) -> list[Column]:
    return has_browser_game(studies) * [
        Column(
            "result_source",
            "string",
            "browser, if the participant's own browser gave the score and the measurements, which "
            "no server could check. Otherwise server.",
            _source,
        ),
        Column(
            "game_files",
            "string",
            "The version of a browser game's files. The study's folder keeps them, in pinned.",
            lambda s: (
                s.treatment.game.files_hash if isinstance(s.treatment.game, BrowserGame) else None
            ),
        ),
        measured("game_errors", "integer", "Errors that a browser game threw during play."),
    ]


def read_play_log(folder: StudyFolder, attempt: Attempt) -> PlayLog:
    return PlayLog.from_bytes((folder_of(folder, attempt) / PLAY_LOG_FILE).read_bytes())
