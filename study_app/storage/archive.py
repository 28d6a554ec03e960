"""A whole study in one zip file, with a manifest that holds the format and each file's hash."""

import contextlib
import hashlib
import os
import re
import shutil
import time
import zipfile
import zlib
from collections.abc import Collection, Iterator
from importlib import metadata
from pathlib import Path, PureWindowsPath
from typing import IO, NamedTuple

import msgspec
import sqlalchemy as sa

from drizzle.files import excerpt, sync_file, sync_folder
from study_app.errors import DamagedCopyError, StudyError
from study_app.storage import arrivals, drafts, ledger
from study_app.storage.contents import NOT_THE_STUDY, contents_of, make_links, require_safe
from study_app.storage.database import Database
from study_app.storage.erased_matches import MatchFiles, match_folders, remove_folder
from study_app.storage.erased_rows import erased_in
from study_app.storage.folder import StudyFolder, require_room
from study_app.storage.models import Presence, now

FORMAT = 1
MANIFEST = "drizzle-study-backup.json"
_MOST_MANIFEST_MB = 200  # It takes about 0.1 kB for each file.
_BEGINNING = re.compile(rb"PK\x03\x04.{26}study\.sqlite", re.DOTALL)
DAMAGE = zipfile.BadZipFile, zlib.error, LookupError, ValueError, EOFError, RuntimeError


class Manifest(msgspec.Struct):
    format: int
    software: str = ""
    files: dict[str, str] = {}
    origin: str = ""
    links: dict[str, str] = {}
    folders: list[str] = []  # that are empty


class Restored(NamedTuple):
    aside: Path | None  # where the study that was here has been moved, if there was one
    origin: Path | None  # the folder that the backup was made of, if it says so


def back_up(database: Database, target: Path) -> int:
    """The database is copied first, so every recording that it names is on disk already."""
    folder, hashes = database.folder, {}
    if target.exists() and not is_backup(target):
        raise StudyError(f"{target} exists and is not a backup. Choose another name.")
    # A draft may be another user's. An erasure says so if that matters.
    with contextlib.suppress(OSError):
        for abandoned in drafts.drafts_in(target.parent):
            drafts.remove_if_abandoned(abandoned)
    with (
        ledger.copying(folder, "backup", path=target),
        drafts.scratch_folder(target.parent) as scratch,
    ):
        database.copy_to(snapshot := scratch / folder.sqlite_file.name)
        arrivals.settle(folder, database.read(), wait=True)  # The copy may have a merge's rows.
        with database.read() as tx:  # Their recordings may be waiting to be deleted.
            erased = tuple(map(recordings_of, erased_in(tx.connection())))
            matches = MatchFiles(tx.connection())
        contents = contents_of(folder)
        files = [
            (name, path)
            for name, path in contents.files.items()
            if not (name.startswith(erased) or matches.must_go(name))
            and _is_taken(name, path, folder)
        ]
        with _packing(target, scratch) as archive:
            for name, path in [(snapshot.name, snapshot), *files]:
                # It may have been erased in the meantime.
                with contextlib.suppress(FileNotFoundError), path.open("rb") as source:
                    hashes[name] = _pack(archive, name, source)
            software, origin = metadata.version("drizzle-study"), ledger.spelled(folder.path)
            manifest = Manifest(FORMAT, software, hashes, origin, contents.links, contents.folders)
            archive.writestr(MANIFEST, msgspec.json.encode(manifest))
    return len(hashes)


def restore(source: Path, folder: StudyFolder, *, force: bool) -> Restored:
    present = [
        path
        for path in folder.create().path.iterdir()
        if path.name not in (*NOT_THE_STUDY, ".gitkeep")
        and not source.resolve().is_relative_to(path)
    ]
    if present and not force:
        raise StudyError(
            f"{folder.path} holds a study already, and was left as it is. Set DRIZZLE_INSTANCE to a "
            "new folder, or use --force, which moves that study into its backups folder. To add "
            "another site's people to it, use `drizzle-study merge`."
        )
    with drafts.scratch_folder(folder.run_file("")) as scratch:
        unpacked = StudyFolder(scratch)
        manifest = _unpack(source, unpacked.path)
        if not unpacked.sqlite_file.exists():
            raise StudyError(f"{source} holds no database.")
        with Database(unpacked) as database:  # refuses a newer one, before anything is moved
            _forget_the_moment(database)
        aside = folder.backups / f"replaced-{now():%Y%m%dT%H%M%S%fZ}"
        for path in present:
            aside.mkdir(parents=True, exist_ok=True)
            path.rename(aside / path.name)
        for path in unpacked.path.iterdir():
            if path.name not in NOT_THE_STUDY:
                path.rename(folder.path / path.name)
    make_links(folder, manifest.links)
    origin = ledger.unspelled(manifest.origin) if manifest.origin else None
    return Restored(aside if present else None, origin)


def _forget_the_moment(database: Database) -> None:
    """Nobody is waiting or ready any more. And a match that began while the backup was being made
    has left files under a number that another match will get."""
    names = match_folders(database.folder)
    with database.write() as tx:
        tx.execute(sa.delete(Presence))
        matches = MatchFiles(tx.connection())
    for name in filter(matches.must_go, names):
        remove_folder(database.folder.path / name)


def recordings_of(person: ledger.Erased) -> str:
    """How the names of their files begin in a backup."""
    return f"{StudyFolder(Path()).attempts.name}/{person.code}/"


def unpack_database(backup: Path, path: Path) -> list[str]:
    """`path` has the database's name. Gives the names of all the backup's files."""
    with _reading(backup) as (archive, manifest):
        require_room(path.parent, 3 * archive.getinfo(path.name).file_size)
        with archive.open(path.name) as member, path.open("wb") as target:
            _require_hash(path.name, copy_hashed(member, target), manifest)
        return list(manifest.files)


def repack(backup: Path, database: Path, without: Collection[str]) -> None:
    """Give a backup another database, and take some of its files out."""
    was = backup.stat()
    with (
        drafts.scratch_folder(backup.parent) as scratch,
        _packing(backup, scratch, replacing=was) as new,
        _reading(backup) as (old, manifest),
    ):
        with database.open("rb") as source:
            hashes = {database.name: _pack(new, database.name, source)}
        # Its owner may have added files, which the manifest does not list.
        for name in dict.fromkeys([*manifest.files, *old.namelist()]):
            if name in (database.name, MANIFEST) or name in without:
                continue
            with old.open(name) as member:
                found = _pack(new, name, member)
            if name in manifest.files:
                _require_hash(name, found, manifest)
                hashes[name] = found
        manifest.files = hashes
        new.writestr(MANIFEST, msgspec.json.encode(manifest))


def is_backup(path: Path) -> bool:
    """One that has been cut short has lost its list of files, but still begins with the database."""
    with contextlib.suppress(OSError, zipfile.BadZipFile):
        if path.is_file():
            with path.open("rb") as file:
                if _BEGINNING.match(file.read(64)) and not zipfile.is_zipfile(file):
                    return True
                with zipfile.ZipFile(file) as archive:
                    return MANIFEST in archive.namelist()
    return False


@contextlib.contextmanager
def _packing(
    target: Path, scratch: Path, replacing: os.stat_result | None = None
) -> Iterator[zipfile.ZipFile]:
    with (draft := scratch / "draft.zip").open("wb") as file:
        # A game's packages may be hundreds of megabytes, and the usual level takes thrice as long.
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            yield archive
        file.flush()
        sync_file(file.fileno())
    draft.chmod(0o600)
    if replacing:
        if target.stat().st_mtime_ns != replacing.st_mtime_ns:
            raise OSError("A newer backup has just taken its place")
        os.utime(draft, ns=(replacing.st_atime_ns, replacing.st_mtime_ns))  # People sort by this.
    draft.replace(target)
    sync_folder(target.parent)


@contextlib.contextmanager
def _reading(backup: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    try:
        with zipfile.ZipFile(backup) as archive:
            if (manifest := _read_manifest(archive)).format != FORMAT:
                raise ValueError("a newer Drizzle Study wrote it")
            yield archive, manifest
    except DAMAGE as error:
        raise DamagedCopyError(f"it is not a whole backup ({excerpt(str(error))})") from None


def _pack(archive: zipfile.ZipFile, name: str, source: IO[bytes]) -> str:
    with archive.open(name, "w", force_zip64=True) as member:
        digest = copy_hashed(source, member)
    archive.getinfo(name).date_time = time.localtime()[:6]
    return digest


def _require_hash(name: str, found: str, manifest: Manifest) -> None:
    if found != manifest.files[name]:
        raise ValueError(f"{name} has been changed")


def copy_hashed(source: IO[bytes], target: IO[bytes]) -> str:
    """Gives the hash. A game's file may be too large to hold in memory."""
    digest = hashlib.sha256()
    while piece := source.read(2**20):
        digest.update(piece)
        target.write(piece)
    return digest.hexdigest()


def _is_taken(name: str, path: Path, folder: StudyFolder) -> bool:
    return name.startswith(f"{folder.attempts.name}/") or not is_backup(path)


def require_plain_packing(archive: zipfile.ZipFile) -> None:
    """Python unpacks only these two methods piece by piece. With another, one piece can fill memory."""
    if {each.compress_type for each in archive.infolist()} - {
        zipfile.ZIP_DEFLATED,
        zipfile.ZIP_STORED,
    }:
        raise ValueError("it has been packed again, by another method than Deflate")


def decode_manifest(member: IO[bytes], size: int) -> Manifest:
    if size > _MOST_MANIFEST_MB * 10**6:
        raise ValueError(f"its list of files is over {_MOST_MANIFEST_MB} MB, which is the limit")
    return msgspec.json.decode(member.read(size), type=Manifest)


def _read_manifest(archive: zipfile.ZipFile) -> Manifest:
    require_plain_packing(archive)
    with archive.open(MANIFEST) as member:
        return decode_manifest(member, archive.getinfo(MANIFEST).file_size)


def _unpack(source: Path, into: Path) -> Manifest:
    try:
        with zipfile.ZipFile(source) as archive:
            manifest = _read_manifest(archive)
            if manifest.format != FORMAT:
                raise StudyError(
                    f"{source} was written by a newer Drizzle Study. Upgrade this one."
                )
            if sum(each.file_size for each in archive.infolist()) > shutil.disk_usage(into).free:
                raise StudyError(f"There is not enough room on the disk to restore {source}.")
            for name in (*manifest.files, *manifest.links, *manifest.folders):
                parts = PureWindowsPath(name)  # which splits on both kinds of slash
                if parts.anchor or ".." in parts.parts:
                    raise ValueError(f"it names a file outside the study, {name}")
            require_safe(manifest.links)
            for name in manifest.folders:
                (into / name).mkdir(parents=True, exist_ok=True)
            for name in manifest.files:
                (into / name).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(name) as member, (into / name).open("wb") as target:
                    _require_hash(name, copy_hashed(member, target), manifest)
    except (*DAMAGE, OSError) as error:
        cause = excerpt(str(error))
        raise StudyError(f"{source} is not a whole backup of a study: {cause}.") from None
    with contextlib.suppress(FileNotFoundError):
        StudyFolder(into).key_file.chmod(0o600)
    return manifest
