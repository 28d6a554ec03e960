"""Erases people from the copies of a study that lie in its folder, and leaves the others in them.

A copy is changed only in a scratch folder, and is then replaced in one step. So a crash, a full disk
or damage that was there before leaves it as it was.
"""

import contextlib
import os
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import sqlalchemy as sa

from drizzle.files import writing_durably
from study_app.design.chosen_game import PINNED
from study_app.errors import DamagedCopyError
from study_app.storage import archive, drafts
from study_app.storage.database import cause
from study_app.storage.erased_matches import MatchFiles, match_folders, remove_folder
from study_app.storage.erased_rows import erase_rows, erased_in, found_in
from study_app.storage.folder import StudyFolder, require_room
from study_app.storage.ledger import Erased


def copies_in(folder: StudyFolder) -> list[Path]:
    """Archives and databases. A database that is named here may have only its log or recordings left."""
    # On Unix, opening and closing one of the live files would drop this process's locks on it.
    files = [each for each in folder.path.iterdir() if each not in folder.sqlite_files]
    found: set[Path] = set()
    for place, folders, names in os.walk(folder.backups):
        old = StudyFolder(Path(place))
        if old.attempts.exists() or old.postgres_file.exists() or old.sqlite_files[1].exists():
            found.add(old.sqlite_file)
        ours = old.attempts.name, PINNED
        folders[:] = [each for each in folders if each not in ours and not drafts.is_draft(each)]
        files += (old.path / name for name in names)
        found.update(old.path / each for each in names if each.endswith((".sqlite", "-rescued")))
    found.update(each for each in files if each.suffix != ".part" and archive.is_backup(each))
    return sorted(each for each in found if not each.is_symlink())


def files_of(copy: Path) -> list[Path]:
    return [each for each in (copy, _log_of(copy)) if each.exists()]


def erase_from(folder: StudyFolder, copy: Path, people: list[Erased]) -> None:
    with drafts.scratch_folder(folder.run_file("")) as scratch:
        draft = scratch / folder.sqlite_file.name
        if archive.is_backup(copy):
            _erase_from_archive(copy, people, draft)
        else:
            _erase_from_database(copy, people, draft)


def erased_in_copy(folder: StudyFolder, copy: Path) -> list[Erased]:
    with drafts.scratch_folder(folder.run_file("")) as scratch:
        _fetch(copy, draft := scratch / folder.sqlite_file.name)
        with _opened(draft) as connection:
            return erased_in(connection) if connection else []


def _erase_from_archive(copy: Path, people: list[Erased], draft: Path) -> None:
    names = archive.unpack_database(copy, draft)
    found, is_changed, matches = _erase(draft, people)
    theirs = tuple(map(archive.recordings_of, found))
    dropped = {name for name in names if name.startswith(theirs)}
    dropped.update(filter(matches.must_go, names) if found else ())
    if is_changed or dropped:
        require_room(copy.parent, copy.stat().st_size)
        archive.repack(copy, draft, dropped)


def _erase_from_database(copy: Path, people: list[Erased], draft: Path) -> None:
    old = StudyFolder(copy.parent)
    if copy == old.sqlite_file and old.postgres_file.exists():
        raise DamagedCopyError(f"its data is on the server that its {old.postgres_file.name} names")
    _fetch(copy, draft)
    found, _, matches = _erase(draft, people)
    if not found:
        return
    if copy == old.sqlite_file:
        for each in found:
            remove_folder(old.attempts / each.code)
        for name in filter(matches.must_go, match_folders(old)):
            remove_folder(old.path / name)
    if _log_of(copy).exists():  # The log must never meet the new file, so it is taken in first.
        with _opened(copy):
            pass
    with draft.open("rb") as source, writing_durably(copy, private=True) as target:
        shutil.copyfileobj(source, target)


def _log_of(database: Path) -> Path:
    return database.with_name(f"{database.name}-wal")


def _fetch(copy: Path, draft: Path) -> None:
    if not copy.exists():
        raise DamagedCopyError("its database is missing")
    require_room(draft.parent, 3 * sum(each.stat().st_size for each in files_of(copy)))
    for source, target in zip(files_of(copy), (draft, _log_of(draft)), strict=False):
        shutil.copyfile(source, target)


def _erase(draft: Path, people: list[Erased]) -> tuple[list[Erased], bool, MatchFiles]:
    """Gives those who were found, whether anything of theirs was left, and what they shared."""
    with _opened(draft) as connection:
        if not connection:
            return [], False, MatchFiles(None)
        found = found_in(connection, people)
        changed = [erase_rows(connection, key, person) for person, key in found.items()]
        connection.commit()
        if found:
            connection.exec_driver_sql("VACUUM")
        return list(found), any(changed), MatchFiles(connection)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[sa.Connection | None]:
    """None if it is some other database than a study's. It is one file afterwards, with no log."""
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(path)), poolclass=sa.NullPool)
    try:
        with engine.connect() as connection:
            if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                raise DamagedCopyError("its database is damaged")
            connection.exec_driver_sql("PRAGMA journal_mode=DELETE")
            yield connection if sa.inspect(connection).has_table("participants") else None
    except sa.exc.DBAPIError as error:
        code = getattr(error.orig, "sqlite_errorcode", 0) % 256
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY):
            raise OSError(cause(error)) from None
        raise DamagedCopyError(f"its database cannot be read ({cause(error)})") from None
