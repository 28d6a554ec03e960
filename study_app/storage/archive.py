"""A whole study in one zip file, with a manifest that holds the format and each file's hash."""

import contextlib
import hashlib
import shutil
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path, PureWindowsPath
from typing import IO

import msgspec

from drizzle.files import excerpt, sync_file, sync_folder
from study_app.errors import StudyError
from study_app.storage.database import Database
from study_app.storage.folder import StudyFolder
from study_app.storage.models import now

FORMAT = 1
_MANIFEST = "drizzle-study-backup.json"
_MOST_MANIFEST_MB = 200  # It takes about 0.1 kB for each file.
_NOT_THE_STUDY = ("run", "backups", "reports", "__pycache__")


class _Manifest(msgspec.Struct):
    format: int
    software: str = ""
    files: dict[str, str] = {}


def back_up(database: Database, target: Path) -> int:
    """The database is copied first, so every recording that it names is on disk already."""
    folder, hashes = database.folder, {}
    if target.exists() and not _is_backup(target):
        raise StudyError(f"{target} exists and is not a backup. Choose another name.")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
        snapshot, draft = Path(scratch, folder.sqlite_file.name), Path(scratch, "draft.zip")
        database.copy_to(snapshot)
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, path in [(snapshot.name, snapshot), *_study_files(folder)]:
                    with (
                        contextlib.suppress(FileNotFoundError),  # erased in the meantime
                        path.open("rb") as source,
                        archive.open(_member(name), "w", force_zip64=True) as member,
                    ):
                        hashes[name] = _copy(source, member)
                manifest = _Manifest(FORMAT, metadata.version("drizzle-study"), hashes)
                archive.writestr(_MANIFEST, msgspec.json.encode(manifest))
            file.flush()
            sync_file(file.fileno())
        draft.chmod(0o600)
        draft.replace(target)
        sync_folder(target.parent)
    return len(hashes)


def restore(source: Path, folder: StudyFolder, *, force: bool) -> Path | None:
    """Returns where the study that was here has been moved, if there was one."""
    present = [
        path
        for path in folder.create().path.iterdir()
        if path.name not in (*_NOT_THE_STUDY, ".gitkeep")
        and not source.resolve().is_relative_to(path)
    ]
    if present and not force:
        raise StudyError(
            f"{folder.path} holds a study already, and was left as it is. Set DRIZZLE_INSTANCE to a "
            "new folder, or use --force, which moves that study into its backups folder."
        )
    with tempfile.TemporaryDirectory(dir=folder.run_file("")) as scratch:
        unpacked = StudyFolder(Path(scratch))
        _unpack(source, unpacked.path)
        if not unpacked.sqlite_file.exists():
            raise StudyError(f"{source} holds no database.")
        with Database(unpacked):  # refuses one from a newer version, before anything is moved
            pass
        aside = folder.backups / f"replaced-{now():%Y%m%dT%H%M%S%fZ}"
        for path in present:
            aside.mkdir(parents=True, exist_ok=True)
            path.rename(aside / path.name)
        for path in unpacked.path.iterdir():
            if path.name not in _NOT_THE_STUDY:
                path.rename(folder.path / path.name)
    return aside if present else None


def _member(name: str) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name, time.localtime()[:6])
    member.compress_type = zipfile.ZIP_DEFLATED
    return member


def _copy(source: IO[bytes], target: IO[bytes]) -> str:
    """Gives the hash. A game's file may be too large to hold in memory."""
    digest = hashlib.sha256()
    while piece := source.read(2**20):
        digest.update(piece)
        target.write(piece)
    return digest.hexdigest()


def _is_backup(path: Path) -> bool:
    with contextlib.suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return _MANIFEST in archive.namelist()
    return False


def _study_files(folder: StudyFolder) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.path.rglob("*")):
        relative = path.relative_to(folder.path)
        top = relative.parts[0]
        passing = top.startswith((".", folder.sqlite_file.name)) or path.suffix == ".part"
        passing |= path == folder.postgres_file  # A restored copy must not share the database.
        earlier_backup = len(relative.parts) == 1 and _is_backup(path)
        if path.is_file() and top not in _NOT_THE_STUDY and not passing and not earlier_backup:
            yield relative.as_posix(), path


def _read_manifest(archive: zipfile.ZipFile) -> _Manifest:
    """Python unpacks only these two methods piece by piece. With another, one piece can fill memory."""
    if {each.compress_type for each in archive.infolist()} - {
        zipfile.ZIP_DEFLATED,
        zipfile.ZIP_STORED,
    }:
        raise ValueError("it has been packed again, by another method than Deflate")
    if (size := archive.getinfo(_MANIFEST).file_size) > _MOST_MANIFEST_MB * 10**6:
        raise ValueError(f"its list of files is over {_MOST_MANIFEST_MB} MB, which is the limit")
    with archive.open(_MANIFEST) as member:
        return msgspec.json.decode(member.read(size), type=_Manifest)


def _unpack(source: Path, into: Path) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            manifest = _read_manifest(archive)
            if manifest.format != FORMAT:
                raise StudyError(
                    f"{source} was written by a newer Drizzle Study. Upgrade this one."
                )
            if sum(each.file_size for each in archive.infolist()) > shutil.disk_usage(into).free:
                raise StudyError(f"There is not enough room on the disk to restore {source}.")
            for name, expected in manifest.files.items():
                parts = PureWindowsPath(name)  # which splits on both kinds of slash
                if parts.anchor or ".." in parts.parts:
                    raise ValueError(f"it names a file outside the study, {name}")
                (into / name).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(name) as member, (into / name).open("wb") as target:
                    if _copy(member, target) != expected:
                        raise ValueError(f"{name} has been changed")
    except (
        zipfile.BadZipFile,
        zlib.error,
        LookupError,
        ValueError,
        EOFError,
        RuntimeError,
        OSError,
    ) as error:
        cause = excerpt(str(error))
        raise StudyError(f"{source} is not a whole backup of a study: {cause}.") from None
    with contextlib.suppress(FileNotFoundError):
        StudyFolder(into).key_file.chmod(0o600)
