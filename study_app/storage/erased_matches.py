"""Which matches may keep their own folder. A server writes there, and may write about any player.

The database alone says so. An erasure that was killed thus finds the same folders again.
"""

import shutil
from pathlib import Path

import sqlalchemy as sa

from study_app.storage.folder import StudyFolder
from study_app.storage.models import Match, Presence

_LAYOUT = StudyFolder(Path())
_MATCHES = f"{_LAYOUT.matches.as_posix()}/"


def has_parties(connection: sa.Connection) -> bool:
    """A copy from an earlier release has no games of several players."""
    return sa.inspect(connection).has_table(Presence.__tablename__)


class MatchFiles:
    """As one database sees them. Names are from the top of the study's folder, as in a backup."""

    def __init__(self, connection: sa.Connection | None) -> None:
        self._whole: set[str] = set()
        if connection and has_parties(connection):
            whole = connection.scalars(sa.select(Match.id).where(~Match.has_erased_seat))
            self._whole = {_LAYOUT.match(each).name for each in whole}

    def must_go(self, name: str) -> bool:
        """Of a match that the database lacks, nobody can say whose it was. So it goes too."""
        folder = name.removeprefix(_MATCHES).partition("/")[0]
        return name.startswith(_MATCHES) and folder.isdecimal() and folder not in self._whole


def match_folders(folder: StudyFolder) -> list[str]:
    """List them before the database is read, or a new match may seem to be one that it lacks."""
    return [_MATCHES + each.name for each in folder.matches.glob("*")]


def remove_folder(path: Path) -> None:
    """A game that is being stopped may delete its own folder in there meanwhile."""
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        shutil.rmtree(path)
