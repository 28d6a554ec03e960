"""What a web process holds of its study."""

import os
import threading
from typing import cast

import click
import msgspec
from filelock import FileLock
from flask import current_app

from study_app.design.reading.files import write_missing_files
from study_app.design.treatment import fingerprint
from study_app.orchestrator.keeper import Keeper
from study_app.storage.database import Database
from study_app.storage.folder import StudyFolder
from study_app.web.limits import Limits
from study_app.workflow.experimenter import password


class Reach(msgspec.Struct, frozen=True, kw_only=True):
    """How browsers come to the study. The defaults are for a WSGI server other than `serve`."""

    behind_proxy: bool = False
    games_url: str | None = None  # the front's public origin
    gateway_is_beside: bool = False  # whether it listens wherever the pages do, or on loopback only


class Site:
    database: Database
    secret_key: str

    def __init__(
        self, folder: StudyFolder, keeper: Keeper | None = None, reach: Reach | None = None
    ) -> None:
        self.folder = folder
        self.place = fingerprint(os.fsencode(folder))[:8]
        self.keeper = keeper or Keeper(folder)
        self.reach = reach or Reach()
        self.limits = Limits()
        self._opened = False
        self._lock = threading.Lock()

    def open(self) -> None:
        """Make whatever the study's folder still lacks. Only the first call does anything."""
        with self._lock:
            if self._opened:
                return
            with FileLock(self.folder.require().run_file("setup.lock")):
                write_missing_files(self.folder)
                self.secret_key = self.folder.secret_key()
            self.database = Database(self.folder)
            if new_password := password.make(self.database, replace=False):
                click.echo(f"Dashboard password: {new_password}")
                click.echo("It is shown only once. `drizzle-study reset-password` makes a new one.")
            self._opened = True

    def cookie_family(self, purpose: str) -> str:
        """How the names of this study's cookies begin, wherever its folder is or was."""
        return f"drizzle_{purpose}_{fingerprint(self.secret_key)[:8]}"

    def cookie_name(self, purpose: str) -> str:
        """Cookies ignore ports, so two studies on one machine need their own names. A copy of a
        folder has the same key, so the name also depends on where the folder is."""
        return f"{self.cookie_family(purpose)}_{self.place}"

    def close(self) -> None:
        self.keeper.stop()
        if self._opened:
            self.database.close()


def site() -> Site:
    return cast(Site, current_app.extensions["study"])
