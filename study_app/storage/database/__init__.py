"""A study's database: SQLite in its folder, or PostgreSQL if `database.toml` names one.

On both, a write takes the study's one write lock when it begins, so what it reads cannot change
before it commits. Without that, two enrolments could take one place.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock
from sqlalchemy import orm

from study_app.errors import DatabaseLostError, StudyError
from study_app.storage import arrivals, doorbell
from study_app.storage.database import rescue, schema, transfer
from study_app.storage.database.postgres import Postgres, named_server
from study_app.storage.database.schema import MIGRATIONS
from study_app.storage.database.sqlite import Sqlite
from study_app.storage.folder import StudyFolder, require_room
from study_app.storage.models import Attempt, now

_ATTEMPTS_CHANGED = "attempts changed"


class Transaction(orm.Session):
    def close(self) -> None:
        # Python 3.11 can crash if it collects a row just as closing first sets one of its fields.
        rows = list(self)
        super().close()
        rows.clear()


@sa.event.listens_for(Transaction, "before_flush")
def _note_attempts(session: Transaction, *_: object) -> None:
    if any(isinstance(each, Attempt) for each in (*session.new, *session.dirty, *session.deleted)):
        session.info[_ATTEMPTS_CHANGED] = True


class Database:
    """Opening a database migrates it to the newest revision, after taking a backup."""

    def __init__(self, folder: StudyFolder, migrations: Path = MIGRATIONS) -> None:
        self.folder, self._migrations = folder.require(), migrations
        rescue.require_no_loss(folder)
        self._store = named_server(folder) or Sqlite(folder.sqlite_file)
        self.name, self.is_on_server = self._store.name, isinstance(self._store, Postgres)
        self._writer = self._store.engine.execution_options(writes=True)
        try:
            with FileLock(folder.run_file("setup.lock")):
                self._prepare()
            if isinstance(self._store, Sqlite):
                self._store.watch(folder)
            arrivals.settle(folder, self.read())
        except sa.exc.DBAPIError as error:
            self.close()
            raise StudyError(f"Cannot open {self.name}: {self._why(error)}.") from None
        except StudyError:
            self.close()
            raise

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        """A full disk or a lost server is nothing that a command should show a traceback for."""
        try:
            if isinstance(error, sa.exc.OperationalError):
                raise StudyError(f"Cannot use {self.name}: {self._why(error)}.") from None
        finally:
            self.close()

    def read(self) -> Transaction:
        """A consistent view, to use in a `with`."""
        return Transaction(self._store.engine, autoflush=False)

    @contextlib.contextmanager
    def write(self) -> Iterator[Transaction]:
        """A transaction that is on disk when the block ends."""
        with (
            Transaction(self._writer, expire_on_commit=False) as session,
            self._store.writing(session),
        ):
            yield session
        if session.info.get(_ATTEMPTS_CHANGED):
            doorbell.ring(self.folder)

    def verify(self) -> None:
        """Raises `DatabaseLostError` if its files have been taken away. Every write does this too."""
        if isinstance(self._store, Sqlite):
            self._store.verify()

    def is_sound(self) -> bool:
        try:
            self.verify()
        except (DatabaseLostError, OSError, sa.exc.OperationalError):
            return False
        return True

    def copy_to(self, path: Path) -> None:
        """A consistent copy in one new SQLite file, safe to take while the study runs."""
        try:
            if isinstance(self._store, Sqlite):
                self._store.copy_to(path)
            else:
                transfer.copy_out(self._store, path, self._migrations)
        except BaseException:  # Half a copy would pass for a backup.
            for ending in ("", "-journal", "-wal", "-shm"):
                Path(f"{path}{ending}").unlink(missing_ok=True)
            raise

    def scrub(self) -> bool:
        """Get rid of what has been deleted. False means that someone is still reading it."""
        return self._store.scrub()

    def claim(self) -> contextlib.AbstractContextManager[None]:
        """Be the only orchestrator of this database, even if another machine has a folder of this name."""
        return (
            self._store.claim() if isinstance(self._store, Postgres) else contextlib.nullcontext()
        )

    def close(self) -> None:
        self._store.close()

    def _prepare(self) -> None:
        folder, store = self.folder, self._store
        moving = isinstance(store, Postgres) and folder.sqlite_file.exists()
        with store.engine.connect() as connection:
            current = schema.revision(connection)
            owned = isinstance(store, Postgres) and current and store.require_own(connection)
        if current is None and not moving and any(folder.attempts.glob("*/*")):
            raise StudyError(
                f"{self.name} is empty, but {folder.attempts} holds a study's recordings, which "
                "new ones would overwrite. Bring back that study's database (or its "
                f"{folder.postgres_file.name}), or move the recordings away."
            )
        if schema.is_behind(current, self._migrations, self.name):
            if current is not None:
                self.copy_to(self._backup_path(current))
            with store.altering() as connection:
                schema.upgrade(connection, self._migrations, folder.path)
        if isinstance(store, Postgres) and moving:
            aside = self._backup_path("before-postgres")
            transfer.move_in(folder.sqlite_file, store, self._migrations, aside)
        if isinstance(store, Postgres) and not owned:
            with store.altering() as connection:
                store.require_own(connection)
                store.take_ownership(connection)

    def _why(self, error: sa.exc.DBAPIError) -> str:
        """SQLite has no room for its log's index on a full disk, and calls that a disk I/O error."""
        try:
            require_room(self.folder.path)
        except OSError:
            return f"{cause(error)}. The disk is full, so make room on it. No stored data is lost"
        return cause(error)

    def _backup_path(self, label: str) -> Path:
        self.folder.backups.mkdir(exist_ok=True)
        return self.folder.backups / f"study-{label}-{now():%Y%m%dT%H%M%S%fZ}.sqlite"


def cause(error: sa.exc.DBAPIError) -> str:
    """The driver's own words, without the statement and its values."""
    return str(error.orig).strip().partition("\n")[0].rstrip(".")
