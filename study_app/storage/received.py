"""Opens another site's backup, in a scratch folder. The backup itself is only read.

On its way it may have been unpacked, as Safari does unasked, and packed again inside a folder. Only
data is taken from it: never a `database.toml`, a link, or a game that is not pinned.
"""

import contextlib
import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PureWindowsPath
from typing import IO

import sqlalchemy as sa

from drizzle.files import excerpt, flush_file, sync_folder
from study_app.design.chosen_game import PINNED
from study_app.errors import StudyError
from study_app.storage import archive
from study_app.storage.database import cause, schema
from study_app.storage.database.sqlite import Sqlite
from study_app.storage.folder import StudyFolder, require_room

_Members = dict[str, tuple[int, Callable[[], IO[bytes]]]]  # by name: its size, and how to open it
_BY_CONTENT = re.compile(rf"{PINNED}/(?:([0-9a-f]{{64}})|([0-9a-f]{{32}})\.json)")


def damaged(source: Path, why: object) -> StudyError:
    return StudyError(
        f"{source} is damaged: {excerpt(str(why)).rstrip('.')}. Copy it again, or make a new backup."
    )


def unpack(source: Path, into: StudyFolder, ours: StudyFolder) -> list[str]:
    """Check every file, and keep those that a merge may need. Gives their names."""
    try:
        with _members(source) as members:
            manifest = _manifest(source, members)
            if missing := sorted({into.sqlite_file.name, *manifest.files} - members.keys()):
                raise ValueError(f"it has lost {missing[0]}")
            wanted = {name for name in manifest.files if _is_wanted(name, ours)}
            # Its rows are written to the log and then to the database, after a migration's copy.
            size = sum(members[name][0] for name in wanted) + 3 * members[into.sqlite_file.name][0]
            for place in filter(Path.exists, (into.path, ours.attempts)):
                require_room(place, size)
            for name, expected in manifest.files.items():
                with members[name][1]() as member, _target(into, name, name in wanted) as target:
                    found = archive.copy_hashed(member, target)
                named = _BY_CONTENT.fullmatch(name)
                if found != expected or (named and not found.startswith(named[1] or named[2])):
                    raise ValueError(f"{name} has been changed")
    except archive.DAMAGE as error:
        raise damaged(source, error) from None
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(flush_file, (into.path / name for name in wanted)))
    for each in {parent for name in wanted for parent in Path(name).parents}:
        sync_folder(into.path / each)
    sync_folder(into.path.parent)
    return sorted(wanted)


@contextlib.contextmanager
def opened(source: Path, unpacked: StudyFolder) -> Iterator[sa.Connection]:
    """Its database, migrated to this release's tables."""
    with contextlib.ExitStack() as stack:
        try:
            connection = stack.enter_context(Sqlite(unpacked.sqlite_file).altering())
            if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                raise damaged(source, "its database has broken pages")
            if (revision := schema.revision(connection)) is None:
                raise damaged(source, "its database is not a study's")
            if schema.is_behind(revision, schema.MIGRATIONS, str(source)):
                schema.upgrade(connection, schema.MIGRATIONS, unpacked.path)
            if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise damaged(source, "its database has lost rows")
        except sa.exc.DBAPIError as error:
            require_room(unpacked.path)
            raise damaged(source, cause(error)) from None
        yield connection
        connection.rollback()  # Nothing is left to fail once the merge has been stored.


@contextlib.contextmanager
def _members(source: Path) -> Iterator[_Members]:
    if source.is_dir():
        paths = (Path(at, name) for at, _, names in os.walk(source) for name in names)
        yield _from_the_top(
            {
                each.relative_to(source).as_posix(): (each.stat().st_size, _opener(each))
                for each in paths
                if each.is_file()
            }
        )
    elif zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as packed:
            archive.require_plain_packing(packed)
            if any(each.flag_bits & 1 for each in packed.infolist()):
                raise StudyError(f"{source} has a password. Unpack it, and merge that folder.")
            yield _from_the_top(
                {
                    _name_of(each): (each.file_size, _opener(each, packed))
                    for each in packed.infolist()
                }
            )
    elif archive.is_backup(source):
        raise ValueError("it has been cut short")
    else:
        source.open("rb").close()  # A file that cannot be read is to be named for that.
        yield {}


def _opener(
    member: Path | zipfile.ZipInfo, packed: zipfile.ZipFile | None = None
) -> Callable[[], IO[bytes]]:
    if isinstance(member, Path):
        return lambda: member.open("rb")
    assert packed
    return lambda: packed.open(member)


def _name_of(member: zipfile.ZipInfo) -> str:
    """Some packers write UTF-8 without saying so, and Windows' own wrote its kind of slash."""
    name = member.filename
    if not member.flag_bits & 0x800:
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _from_the_top(members: _Members) -> _Members:
    """Without the folder that a backup has been put in. Several backups are not chosen among."""
    tops = [
        e.removesuffix(archive.MANIFEST)
        for e in members
        if e.rpartition("/")[2] == archive.MANIFEST
    ]
    top = tops[0] if len(tops) == 1 else ""
    inside = {
        name.removeprefix(top): each for name, each in members.items() if name.startswith(top)
    }
    return {_composed(name): each for name, each in inside.items()} | inside


def _composed(name: str) -> str:
    """macOS spells accents another way."""
    return unicodedata.normalize("NFC", name)


def _manifest(source: Path, members: _Members) -> archive.Manifest:
    if archive.MANIFEST not in members:
        inner = [name for name in members if name.lower().endswith(".zip") and "._" not in name]
        raise StudyError(
            f"{source} is not a backup of a study. "
            + (f"It holds {excerpt(inner[0])}, so merge that if it is one. " if inner else "")
            + "On the other machine, `drizzle-study backup FILE.zip` makes one."
        )
    size, open_it = members[archive.MANIFEST]
    with open_it() as member:
        manifest = archive.decode_manifest(member, size)
    if manifest.format != archive.FORMAT:
        raise StudyError(f"{source} was written by a newer Drizzle Study. Upgrade this one.")
    for name in manifest.files:
        parts = PureWindowsPath(name)  # which splits on both kinds of slash
        if parts.anchor or ".." in parts.parts:
            raise ValueError(f"it names a file outside the study, {name}")
        if name not in members and _composed(name) in members:
            members[name] = members[_composed(name)]
    return manifest


def _is_wanted(name: str, ours: StudyFolder) -> bool:
    if name.startswith(f"{PINNED}/"):
        return not (ours.path / name).exists()
    in_attempts = name.startswith(f"{ours.attempts.name}/")
    return in_attempts or name in (ours.sqlite_file.name, ours.study_file.name)


def _target(into: StudyFolder, name: str, is_wanted: bool) -> IO[bytes]:
    if not is_wanted:
        return Path(os.devnull).open("wb")
    (into.path / name).parent.mkdir(parents=True, exist_ok=True)
    return (into.path / name).open("wb")
