"""A browser game's files, and the store that keeps every version of them.

A file is known by the hash of its content, and a version by the hash of its list of files. Only
what is on that list is ever served, so no address can lead out of the game's folder.
"""

import hashlib
import os
import re
import shutil
import unicodedata
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal

import msgspec

from drizzle.errors import GameError
from drizzle.files.durable import flush_file, sync_folder, write_durably

MOST_BYTES, MOST_FILES = 2 * 10**9, 20_000
LEFT_BY_SYSTEMS = ("thumbs.db", "desktop.ini", "__macosx")
_VERSION = re.compile(r"[0-9a-f]{32}")

Stamp = tuple[int, int, int]  # A file's size and times, which change when it does.


class ServerPart(msgspec.Struct):
    """What only a game's server gets. None of it is served."""

    files: dict[str, str] = {}  # the hash of each, by its name
    links: dict[str, str] = {}  # what each points to
    folders: list[str] = []  # that are empty


class _Listing(msgspec.Struct):
    files: dict[str, str]  # the hash of each, by its name
    format: Literal[1] = 1
    for_server: ServerPart | msgspec.UnsetType = msgspec.UNSET


@dataclass(frozen=True)
class GameFiles:
    """One version. A name is a file's path in the game's folder, with `/` between its parts."""

    version: str
    hashes: Mapping[str, str] = field(compare=False)  # of the files that may be served
    paths: Mapping[str, Path] = field(compare=False)  # of the same
    sources: Mapping[str, Path] = field(compare=False)  # the paths of the server's files too
    for_server: ServerPart | None = field(compare=False)

    @classmethod
    def of(
        cls, hashes: Mapping[str, str], sources: Mapping[str, Path], part: ServerPart | None = None
    ) -> "GameFiles":
        version = hashlib.sha256(_listing(hashes, part)).hexdigest()[:32]
        return cls(version, hashes, {name: sources[name] for name in hashes}, sources, part)


def _listing(hashes: Mapping[str, str], part: ServerPart | None) -> bytes:
    listing = _Listing(dict(hashes), for_server=part or msgspec.UNSET)
    return msgspec.json.encode(listing, order="sorted")


def _all_hashes(hashes: Mapping[str, str], part: ServerPart | None) -> dict[str, str]:
    return {**hashes, **(part.files if part else {})}


def scan(folder: Path) -> GameFiles:
    """The version that is in a folder now. Hidden files, such as `.git`, are no part of it."""
    found: dict[str, Path] = {}
    total = 0
    try:
        for path in _walk(folder, folder.resolve()):
            found[tidy(path.relative_to(folder).as_posix())] = path
            total += path.stat().st_size
            require_within_limits(folder, len(found), MOST_FILES, total)
        hashes = {name: hash_of(str(path), stamp(path)) for name, path in found.items()}
    except OSError as error:
        raise GameError(f"Cannot read {error.filename}: {error.strerror}.") from None
    return GameFiles.of(hashes, found)


def _walk(folder: Path, top: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name.lower() in LEFT_BY_SYSTEMS:
            continue
        require_inside(path, top)
        if path.is_dir():
            yield from _walk(path, top)
        elif path.is_file():
            yield path


def tidy(name: str) -> str:
    """A name is the same however a system spells its accents."""
    return os.fsencode(unicodedata.normalize("NFC", name)).decode(errors="replace")


def require_inside(path: Path, top: Path) -> None:
    real = path.resolve()
    if not real.is_relative_to(top) or path.parent.resolve().is_relative_to(real):
        raise GameError(
            f"{path} is a link to {real}. Nothing outside a game's folder is served, so put a "
            "copy in its place."
        )


def require_within_limits(folder: Path, count: int, most_files: int, size: int) -> None:
    if size > MOST_BYTES or count > most_files:
        raise GameError(
            f"{folder} has over {'2 GB' if size > MOST_BYTES else f'{most_files:,} files'}, "
            "which is the limit for such a game. Keep only the built game in it, without its "
            "sources or the packages that built it."
        )


def stamp(path: str | Path) -> Stamp:
    status = os.stat(path)  # noqa: PTH116 (Making a Path takes longer than the call.)
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(maxsize=2**18)  # Every newcomer's page looks for edits.
def hash_of(path: str, stamp: Stamp) -> str:
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        while piece := file.read(min(stamp[0] + 1, 2**20)):
            digest.update(piece)
    return digest.hexdigest()


@dataclass(frozen=True)
class Store:
    """Versions share the files that they have in common."""

    folder: Path

    def keep(self, files: GameFiles) -> None:
        """Only one caller at a time. The listing is written last, so a version that has one is whole."""
        hashes = _all_hashes(files.hashes, files.for_server)
        self.keep_contents({each: files.sources[name] for name, each in hashes.items()})
        write_durably(self.listing(files.version), _listing(files.hashes, files.for_server))

    def keep_contents(self, sources: Mapping[str, Path]) -> None:
        """Keeps files under their hashes, in no listing. Only one caller at a time.

        A file gets its name only once it would survive a power cut. All are written before any is
        synced, and many are synced at once, so that the disk can take them together.
        """
        self.folder.mkdir(exist_ok=True)
        present = {each.name for each in self.folder.iterdir()}
        new = {digest: source for digest, source in sources.items() if digest not in present}
        drafts = {digest: self.folder / f"{digest}.part" for digest in new}
        try:
            for digest, source in new.items():
                shutil.copyfile(source, drafts[digest])
                if hash_of(str(source), stamp(source)) != digest:
                    raise GameError(f"{source} changed while it was being copied.")
            with ThreadPoolExecutor(16) as pool:
                list(pool.map(flush_file, drafts.values()))
            sync_folder(self.folder)  # On macOS, only this empties the drive's cache.
            for digest, draft in drafts.items():
                draft.replace(self.folder / digest)
        except BaseException:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)
            raise
        sync_folder(self.folder)

    def listing(self, version: str) -> Path:
        return self.folder / f"{version}.json"

    def has(self, version: str) -> bool:
        return bool(_VERSION.fullmatch(version)) and self.listing(version).exists()

    def find(self, version: str) -> GameFiles | None:
        return _read(self, version) if self.has(version) else None


@lru_cache(maxsize=16)
def _read(store: Store, version: str) -> GameFiles:
    listing = msgspec.json.decode(store.listing(version).read_bytes(), type=_Listing)
    part = listing.for_server or None
    sources = {name: store.folder / each for name, each in _all_hashes(listing.files, part).items()}
    paths = {name: sources[name] for name in listing.files}
    return GameFiles(version, listing.files, paths, sources, part)
