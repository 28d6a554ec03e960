"""Connections, transactions and migrations.

A write takes SQLite's lock when it begins, so what it reads cannot change before it commits. The
driver's default begins lazily, and lets two enrolments take one place.
"""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import orm

from study_app.errors import StudyError
from study_app.folder import StudyFolder
from study_app.models import now

Transaction = orm.Session

_PACKAGE = Path(__file__).parent
_IN_WHEEL = _PACKAGE / "_migrations"
MIGRATIONS = _IN_WHEEL if _IN_WHEEL.exists() else _PACKAGE.parent / "migrations"


def _make_engine(path: Path, *, foreign_keys: bool = True) -> sa.Engine:
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)), connect_args={"timeout": 30}, max_overflow=-1
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        connection.isolation_level = None
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA synchronous=FULL")
        connection.execute("PRAGMA secure_delete=ON")
        connection.execute(f"PRAGMA foreign_keys={int(foreign_keys)}")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine


class Database:
    """Opening one brings it up to date, after a backup."""

    def __init__(self, folder: StudyFolder, migrations: Path = MIGRATIONS) -> None:
        self.folder = folder.require()
        self._engine = _make_engine(folder.database)
        self._writer = self._engine.execution_options(writes=True)
        try:
            with FileLock(folder.run_file("setup.lock")):
                self._migrate(migrations)
        except sa.exc.DatabaseError as error:
            self.close()
            raise StudyError(f"Cannot open {folder.database}: {error.orig}.") from None
        except StudyError:
            self.close()
            raise

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def read(self) -> Transaction:
        """A consistent view, to use in a `with`."""
        return orm.Session(self._engine, autoflush=False)

    @contextlib.contextmanager
    def write(self) -> Iterator[Transaction]:
        """A transaction that is on disk when the block ends."""
        with orm.Session(self._writer, expire_on_commit=False) as session, session.begin():
            yield session

    def copy_to(self, path: Path) -> None:
        """A consistent copy in one file, safe to take while the study runs."""
        with (
            contextlib.closing(sqlite3.connect(self.folder.database)) as source,
            contextlib.closing(sqlite3.connect(path)) as copy,
        ):
            source.backup(copy)

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds what has been deleted."""
        with contextlib.closing(sqlite3.connect(self.folder.database, timeout=5)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self, migrations: Path) -> None:
        config = Config()
        config.set_main_option("script_location", str(migrations).replace("%", "%%"))
        scripts = ScriptDirectory.from_config(config)
        with self._engine.connect() as connection:
            current = MigrationContext.configure(connection).get_current_revision()
        if current == scripts.get_current_head():
            return
        if current is not None:
            if current not in {script.revision for script in scripts.walk_revisions()}:
                raise StudyError(
                    f"{self.folder.database} was written by a newer Drizzle Study. Upgrade this one."
                )
            self.folder.backups.mkdir(exist_ok=True)
            self.copy_to(self.folder.backups / f"study-{current}-{now():%Y%m%dT%H%M%SZ}.sqlite")
        # SQLite alters a table by rebuilding it, which would delete child rows with foreign keys on.
        engine = _make_engine(self.folder.database, foreign_keys=False)
        try:
            with engine.execution_options(writes=True).begin() as connection:
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
        finally:
            engine.dispose()
