"""A study is a folder. This module knows what is where in it."""

import errno
import os
import secrets
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from drizzle.browser_games import Store
from drizzle.files import check_size, write_durably
from drizzle.front import Tickets
from drizzle.hosting import Rig
from study_app.design.chosen_game import PINNED
from study_app.design.reading.files import STUDY_FILE, is_present, require_folder
from study_app.design.study import Study
from study_app.errors import StudyError

_SPARE_BYTES = 2**20


@dataclass(frozen=True)
class StudyFolder:
    path: Path

    @classmethod
    def locate(cls, path: str | os.PathLike[str] | None = None) -> "StudyFolder":
        chosen = path or os.environ.get("DRIZZLE_INSTANCE") or "instance"
        return cls(Path(chosen).expanduser().resolve())

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def study_file(self) -> Path:
        return self.path / STUDY_FILE

    @property
    def sqlite_file(self) -> Path:
        return self.path / "study.sqlite"

    @property
    def sqlite_files(self) -> tuple[Path, Path, Path]:
        """The main file, its write-ahead log, and that log's index."""
        return self.sqlite_file, self.path / "study.sqlite-wal", self.path / "study.sqlite-shm"

    @property
    def rescued_file(self) -> Path:
        return self.path / "study.sqlite-rescued"

    @property
    def loss_notice(self) -> Path:
        return self.path / "study.sqlite-lost.txt"

    @property
    def postgres_file(self) -> Path:
        """The file that names a PostgreSQL database. It holds a password, so it is not the study
        file, which people share."""
        return self.path / "database.toml"

    @property
    def key_file(self) -> Path:
        return self.path / "secret.key"

    @property
    def backups(self) -> Path:
        return self.path / "backups"

    @property
    def ledger_file(self) -> Path:
        return self.path / "copies.json"

    @property
    def attempts(self) -> Path:
        return self.path / "attempts"

    @property
    def matches(self) -> Path:
        return self.attempts / "matches"

    @property
    def pinned(self) -> Store:
        return Store(self.path / PINNED)

    @property
    def tickets(self) -> Tickets:
        return Tickets(self.run_file("seats"))

    @property
    def rig(self) -> Rig:
        return Rig(self.path / "run" / "rig")

    @property
    def reports(self) -> Path:
        return self.path / "reports"

    @property
    def has_data(self) -> bool:
        signs = self.sqlite_file, self.attempts, self.rescued_file, self.loss_notice
        return is_present(self.postgres_file) or any(each.exists() for each in signs)

    def report(self, kind: str) -> Path:
        return self.reports / kind

    def attempt(self, participant: str, position: int, number: int) -> Path:
        return self.attempts / participant / f"{position:02}-{number}"

    def match(self, match_id: int) -> Path:
        """For what a match of several seats leaves that is no one seat's: its server's output."""
        return self.matches / f"{match_id:04}"

    def run_file(self, name: str) -> Path:
        """A lock, an address or the like, which matters only while the study runs."""
        (self.path / "run").mkdir(exist_ok=True)
        return self.path / "run" / name

    def require(self) -> "StudyFolder":
        require_folder(self)
        return self

    def create(self) -> "StudyFolder":
        if sys.prefix != sys.base_prefix and self.path.is_relative_to(Path(sys.prefix).resolve()):
            raise StudyError(
                f"{self.path} is inside a virtual environment, and would be deleted with it. "
                "Set DRIZZLE_INSTANCE to another folder."
            )
        if self.path.is_file():
            raise StudyError(f"{self.path} is a file. DRIZZLE_INSTANCE names the study's folder.")
        self.path.mkdir(parents=True, exist_ok=True)
        return self

    def pin_files(self, study: Study) -> None:
        """Keep a copy of its games' files and its media. Call this before the study is pinned or locked."""
        for game in (each for each in study.games.values() if each.files):
            with FileLock(self.run_file("pinning.lock")):
                study.kind(game).pin(game, self.path)
        if study.media:
            with FileLock(self.run_file("pinning.lock")):
                study.media.pin(self.path)

    def secret_key(self) -> str:
        """The key is made on first use. The caller holds the set-up lock, so that two processes
        agree on it."""
        if self.key_file.exists():
            check_size(self.key_file, 1)
        if not self.key_file.exists() or not self.key_file.read_bytes().strip():
            write_durably(self.key_file, secrets.token_hex(32).encode(), private=True)
        return self.key_file.read_bytes().strip().decode("latin-1")


def require_room(place: Path, size: int = 0) -> None:
    """Work that can wait must not fill the disk under a running study."""
    if shutil.disk_usage(place).free < size + _SPARE_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(place))


def is_held(lock: BaseFileLock) -> bool:
    try:
        with lock.acquire(blocking=False):
            return False
    except Timeout:
        return True
