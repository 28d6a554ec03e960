"""Notices that SQLite's files were deleted, replaced or overwritten while they were open.

SQLite does not: it goes on committing to a file that no longer has a name. Invariants:
- The watch keeps a connection open. So SQLite itself never deletes the files, no new file can get
  their identity, and they can still be read, and so rescued, once their names are gone.
- Every commit counts itself in the database's first page. A count that falls shows that an older
  copy was written over a file.
- A write is acknowledged only if the files were in place after its commit. So a rescue, which
  begins after they were not, holds every acknowledged write of every process.
"""

import contextlib
import os
import sqlite3
import threading
from pathlib import Path
from urllib.parse import quote

from study_app.errors import DatabaseLostError
from study_app.storage.database import rescue
from study_app.storage.folder import StudyFolder

_DAMAGE = sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_IOERR_SHORT_READ
_UNREADABLE = -1


def count_commit(connection: sqlite3.Connection) -> None:
    connection.execute(f"PRAGMA user_version={_commits(connection) + 1}")


def _commits(connection: sqlite3.Connection) -> int:
    try:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode in _DAMAGE:
            return _UNREADABLE
        raise


def _commits_without_log(path: Path) -> int:
    """Only SQLite may open the file: on Unix, closing it elsewhere drops the process's locks."""
    uri = f"file:{quote(os.fsencode(path), safe='')}?immutable=1"
    with contextlib.closing(sqlite3.connect(uri, uri=True)) as alone:
        alone.execute("PRAGMA writable_schema=ON")  # or a checkpoint under way looks like damage
        return _commits(alone)


class Watch:
    def __init__(self, folder: StudyFolder, connection: sqlite3.Connection) -> None:
        self._folder, self._connection = folder, connection
        self._lock = threading.RLock()
        self._loss: str | None = None
        self._commits, self._commits_in_file, self._changed_ns = _commits(connection), 0, 0
        self._file, log, index = folder.sqlite_files
        self._notice = folder.loss_notice
        self._folder_was, self._replacements = folder.path.stat(), rescue.replacements(folder)
        self._were = {path: path.stat() for path in (self._file, index)}
        # On some disks a file's number changes when it stops being empty, so we ask the open file.
        self._log, self._open_log = log, os.open(log, os.O_RDONLY)
        self.log_bytes = 0  # at the last look

    def refuse_if_lost(self) -> None:
        """Goes by the last look, and so costs nothing."""
        if self._loss:
            raise DatabaseLostError(self._loss)

    def look(self) -> None:
        with self._lock:
            self.look_at_names()
            if self._is_overwritten():
                self.look_at_names()  # It may have been replaced just now, and can be rescued.
                self._loss = rescue.give_up(self._folder)
            self.refuse_if_lost()

    def look_at_names(self) -> None:
        with self._lock:
            if not self._loss:
                self._loss = self._find_loss()
            self.refuse_if_lost()

    def close(self) -> None:
        with self._lock:
            os.close(self._open_log)
            self._connection.close()

    def _find_loss(self) -> str | None:
        log = os.fstat(self._open_log)
        self.log_bytes = log.st_size
        for path, was in (*self._were.items(), (self._log, log)):
            if not _is_still(path, was):
                return rescue.rescue(self._folder, self._connection, path.name, self._is_at_home())
        # Another process may have seen what we have not.
        return rescue.read_notice(self._folder) if self._notice.exists() else None

    def _is_at_home(self) -> bool:
        """Whether the folder is still ours. After a restore, our copy must not undo it."""
        is_restored = rescue.replacements(self._folder) - self._replacements
        return _is_still(self._folder.path, self._folder_was) and not is_restored

    def _is_overwritten(self) -> bool:
        in_file = self._commits_in_file
        with contextlib.suppress(FileNotFoundError):
            now = self._file.stat()
            if now.st_mtime_ns != self._changed_ns:
                in_file = _commits_without_log(self._file) if now.st_size else _UNREADABLE
                self._changed_ns = now.st_mtime_ns
        self._connection.execute("PRAGMA shrink_memory")  # The count must come from the disk.
        commits = _commits(self._connection)
        if commits < self._commits or not self._commits_in_file <= in_file <= commits:
            return True
        self._commits, self._commits_in_file = commits, in_file
        return False


def _is_still(path: Path, was: os.stat_result) -> bool:
    try:
        return os.path.samestat(path.stat(), was)
    except (FileNotFoundError, NotADirectoryError):
        return False
