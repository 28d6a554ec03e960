"""PostgreSQL. A write holds an advisory lock, and a read sees one snapshot, as on SQLite."""

import contextlib
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

import sqlalchemy as sa
from msgspec import Struct
from sqlalchemy import orm

from drizzle.errors import how_to_install
from study_app.design.reading.files import is_present
from study_app.design.reading.toml import read_toml
from study_app.design.reading.values import read_struct, show
from study_app.errors import StudyError
from study_app.storage.database.claim import LOCK_NOT_AVAILABLE, Claim
from study_app.storage.folder import StudyFolder
from study_app.storage.models import (
    Answer,
    Attempt,
    Change,
    Match,
    Participant,
    Party,
    Session,
    StudySetting,
)

_WRITE_LOCK = 0x4472_697A_0001  # Any number would do.
# Each end gives the other up after about 30 s of silence. By default, the server would keep the
# locks of a machine that has lost its power for over two hours.
_KEEPALIVE = {"keepalives_idle": 15, "keepalives_interval": 5, "keepalives_count": 3}
_UNANSWERED_MS = 30_000
_OWNER = "folder"  # the setting that holds the path of the study's folder
_PERSONAL = Party, Participant, Session, Match, Attempt, Answer, Change
_HAS_OLDER_READER = """
    SELECT EXISTS (
        SELECT FROM pg_stat_activity
        WHERE datname = current_database() AND pid <> pg_backend_pid()
        AND age(backend_xmin) >= (SELECT min(age(xmin)) FROM participants WHERE erased)
    )"""
_EXAMPLE = 'url = "postgresql://user:password@host/database"'


class _File(Struct):
    url: str = ""
    moved_from: str = ""


def named_server(folder: StudyFolder) -> "Postgres | None":
    """The server that `database.toml` names, if the study has that file.

    No message quotes the file, because it holds a password.
    """
    path = folder.postgres_file
    if not is_present(path):
        return None
    try:
        given = read_struct("", read_toml(path), _File)
        url = sa.make_url(given.url)
    except (StudyError, sa.exc.ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name().lower() not in ("postgresql", "postgres"):
        raise StudyError(f"{path} must hold one line, such as {_EXAMPLE}.")
    if given.url.count("@") > 1:
        raise StudyError(f"{path}: write an @ in the password as %40.")
    if not find_spec("psycopg"):
        raise StudyError(
            f"{path} asks for PostgreSQL, which needs a driver. {how_to_install('postgres')}"
        )
    try:
        return Postgres(url.set(drivername="postgresql+psycopg"), folder, given.moved_from)
    except (sa.exc.ArgumentError, ValueError):
        raise StudyError(f"{path}: the options after the ? in the url are not valid.") from None
    except ImportError:  # Where the driver has no wheel that brings it, as on Windows on ARM.
        raise StudyError(
            f"{path} asks for PostgreSQL. Install its client library, libpq."
        ) from None


class Postgres:
    def __init__(self, url: sa.URL, folder: StudyFolder, moved_from: str) -> None:
        self._folder, self._moved_from = folder, moved_from
        self.name = f"the PostgreSQL database {url.database or url.username or ''}".strip()
        self._claim: Claim | None = None
        defaults = {**_KEEPALIVE, "tcp_user_timeout": _UNANSWERED_MS}
        self.engine = sa.create_engine(
            url.set(query={**{name: str(each) for name, each in defaults.items()}, **url.query}),
            connect_args={"client_encoding": "utf8", "connect_timeout": 10},
            pool_pre_ping=True,  # so that a restart of the server costs nobody a page
            pool_size=8,  # one for each web thread, since a connection is slow to make
            max_overflow=-1,
        )
        sa.event.listen(self.engine, "connect", self._configure)
        sa.event.listen(self.engine, "begin", _begin)

    def altering(self) -> contextlib.AbstractContextManager[sa.Connection]:
        return self.engine.execution_options(writes=True).begin()

    def require_own(self, connection: sa.Connection) -> bool:
        """A copy of the folder would put its recordings where the study cannot find them.

        Returns whether the database names this folder yet.
        """
        owner = connection.scalar(sa.select(StudySetting.value).where(StudySetting.name == _OWNER))
        if owner not in (None, str(self._folder.path), self._moved_from):
            raise StudyError(
                f"The study in {owner} uses {self.name}, and each needs its own database. If that "
                f"study has moved here, add this line to {self._folder.postgres_file}:\n"
                f"moved_from = {show(owner)}"
            )
        return bool(owner == str(self._folder.path))

    def take_ownership(self, connection: sa.Connection) -> None:
        connection.execute(sa.delete(StudySetting).where(StudySetting.name == _OWNER))
        connection.execute(
            sa.insert(StudySetting).values(name=_OWNER, value=str(self._folder.path))
        )

    def scrub(self) -> bool:
        """Rewrite the tables without their deleted rows, unless someone is still reading those.

        A plain VACUUM would leave their bytes in the pages. The server's own log keeps them anyway.
        """
        with self._bare() as connection:
            if connection.exec_driver_sql(_HAS_OLDER_READER).scalar():
                return False
            try:
                # Everyone else would queue behind our wait for a table.
                connection.exec_driver_sql("SET lock_timeout = '200ms'")
                for table in _PERSONAL:
                    connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {table.__tablename__}")
            except sa.exc.OperationalError as error:
                if getattr(error.orig, "sqlstate", None) != LOCK_NOT_AVAILABLE:
                    raise
                return False
            finally:
                connection.invalidate()  # so that its setting does not return to the pool
        return True

    @contextlib.contextmanager
    def claim(self) -> Iterator[None]:
        with contextlib.closing(Claim(self._bare, self.name)) as self._claim:
            try:
                yield
            finally:
                self._claim = None

    @contextlib.contextmanager
    def writing(self, session: orm.Session) -> Iterator[None]:
        if claim := self._claim:
            claim.renew()
        with session.begin():
            yield

    def close(self) -> None:
        self.engine.dispose()

    def _bare(self) -> sa.Connection:
        return self.engine.execution_options(isolation_level="AUTOCOMMIT", bare=True).connect()

    def _configure(self, connection: Any, _: Any) -> None:
        [encoding] = connection.execute("SHOW server_encoding").fetchone()
        if encoding != "UTF8":
            connection.close()
            raise StudyError(
                f"Not every answer fits the encoding {encoding} of {self.name}. Make one with "
                "createdb --encoding UTF8 --template template0."
            )
        connection.execute("SET synchronous_commit = on; SET lock_timeout = '30s'")
        for name, value in (*_KEEPALIVE.items(), ("user_timeout", _UNANSWERED_MS)):
            connection.execute(f"SET tcp_{name} = {value}")
        connection.commit()


def _begin(connection: sa.Connection) -> None:
    options = connection.get_execution_options()
    if options.get("writes"):
        # At this level each statement looks afresh, and so sees what the lock's last holder wrote.
        connection.exec_driver_sql(
            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; "
            f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
        )
    elif not options.get("bare"):
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
