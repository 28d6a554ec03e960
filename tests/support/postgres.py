"""A PostgreSQL server of our own, on loopback."""

import functools
import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psycopg
import sqlalchemy as sa

from study_app.storage.database import Database
from study_app.storage.folder import StudyFolder
from study_app.storage.models import StudySetting
from tests.support.live import free_port

PASSWORD = "s3cret"


def find_programs():
    """Debian keeps them off PATH."""
    found = [shutil.which("initdb"), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    return next((Path(each).resolve().parent for each in found if each), None)


class Server:
    def __init__(self, programs, home, fsync="off"):
        self._programs, self._home, self._fsync = programs, home, fsync
        self._port, self._numbers = free_port(), itertools.count()
        self._url = f"postgresql://study:{PASSWORD}@127.0.0.1:{self._port}"
        self._user = "postgres" if sys.platform != "win32" and os.geteuid() == 0 else None
        (home / "password").write_text(PASSWORD, "utf-8")
        if self._user:  # It refuses to run as root.
            shutil.chown(home, self._user)
        self._run(
            "initdb",
            "-N",
            "-U",
            "study",
            "-A",
            "md5",
            "--pwfile",
            "password",
            "-E",
            "UTF8",
            "--locale",
            "C",
        )
        self.start()

    def start(self):
        # Only the server crashes, never the machine. Syncing every test's database can take minutes.
        options = f"-p {self._port} -h 127.0.0.1 -c unix_socket_directories= -c fsync={self._fsync}"
        self._run("pg_ctl", "start", "-t", "600", "-l", "log", "-o", options)

    def crash(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def give_database(self, folder, options="", template="template0"):
        name = f"study{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {template} {options}")
        folder.postgres_file.write_text(f'url = "{self._url}/{name}"\n', "utf-8")
        return name

    def drop(self, name):
        """Files that have reached the disk are slow to delete, and each database has hundreds."""
        self._execute(f"DROP DATABASE {name} WITH (FORCE)")

    def _execute(self, statement):
        with psycopg.connect(f"{self._url}/postgres", autocommit=True) as connection:
            connection.execute(statement)

    @functools.cached_property
    def migrated(self):
        """The name of a template that has the tables, and belongs to no study's folder."""
        folder = StudyFolder(self._home / "template").create()
        name = self.give_database(folder)
        with Database(folder) as database, database.write() as tx:
            tx.execute(sa.delete(StudySetting).filter_by(name="folder"))
        return name

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self._home, user=self._user, check=True, stdout=subprocess.DEVNULL
        )
