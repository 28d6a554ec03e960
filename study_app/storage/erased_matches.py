"""What an erasure takes out of the files of a match that others played too.

Its server may have written about any player. So the match's own folder goes, and so do the server's
last words in the other seats' files. The database alone says which files those are, so after a kill
they are found again.
"""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

import msgspec
import sqlalchemy as sa

from drizzle.files import write_durably
from study_app.storage.folder import SERVER_RESULT_FILE, StudyFolder
from study_app.storage.models import Attempt, Match, Participant, Session

_LAYOUT = StudyFolder(Path())
_MATCHES = f"{_LAYOUT.matches.as_posix()}/"


def has_parties(connection: sa.Connection) -> bool:
    """A copy from an earlier release has no games of several players."""
    return sa.inspect(connection).has_table("presences")


class MatchFiles:
    """As one database sees them. Names are from the top of the study's folder, as in a backup."""

    def __init__(self, connection: sa.Connection | None) -> None:
        self._whole: set[str] = set()
        self.quoting: set[str] = set()  # the other seats' files that may quote a server
        if connection is None or not has_parties(connection):
            return
        whole = connection.scalars(sa.select(Match.id).where(~Match.has_erased_seat))
        self._whole = {_LAYOUT.match(each).name for each in whole}
        seats = (
            sa.select(Participant.kind, Participant.number, Session.position, Attempt.number)
            .select_from(sa.join(Match, Attempt).join(Session).join(Participant))
            .where(Match.has_erased_seat)
        )
        for kind, person, position, number in connection.execute(seats):
            place = _LAYOUT.attempt(Participant(kind=kind, number=person).code, position, number)
            self.quoting.add((place / SERVER_RESULT_FILE).as_posix())

    def must_go(self, name: str) -> bool:
        """Of a match that the database lacks, nobody can say whose it was. So it goes too."""
        folder = name.removeprefix(_MATCHES).partition("/")[0]
        return name.startswith(_MATCHES) and folder.isdecimal() and folder not in self._whole

    def due(self, names: list[str]) -> Iterator[str]:
        """`names` are `match_folders`, listed before the database was read: a new match must stay."""
        yield from filter(self.must_go, names)
        yield from sorted(self.quoting)

    def clear(self, folder: StudyFolder, name: str) -> None:
        """One of those that are `due`."""
        path = folder.path / name
        if self.must_go(name):
            remove_folder(path)
            return
        with contextlib.suppress(FileNotFoundError):
            if (cleared := unquoted(path.read_bytes())) is not None:
                write_durably(path, cleared)


def match_folders(folder: StudyFolder) -> list[str]:
    return [_MATCHES + each.name for each in folder.matches.glob("*")]


def unquoted(server_result: bytes) -> bytes | None:
    """The file without its detail, or None if it has none. One that cannot be read is emptied."""
    try:
        result = msgspec.json.decode(server_result, type=dict[str, object])
    except ValueError:
        return b"{}"
    return msgspec.json.encode(result | {"detail": ""}) if result.get("detail") else None


def remove_folder(path: Path) -> None:
    """A game that is being stopped may delete its own folder in there meanwhile."""
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        shutil.rmtree(path)
