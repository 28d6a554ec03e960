"""The files of a game that has a server, which needs more of its folder than a browser does."""

import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from drizzle.browser_games import files
from drizzle.browser_games.files import GameFiles, ServerPart, Stamp
from drizzle.errors import GameError
from drizzle.files import NODE_MODULES, holds_packages, walk_packages

MOST_FILES = 100_000
# What tools leave behind, or the server itself when it is run by hand.
_NO_PART = re.compile(
    r"\.(git|hg|svn|idea|vs|vscode|cache|\w+_cache|parcel-cache|ds_store|_.*|.*\.sw[a-p])"
    r"|__pycache__|.*\.log|nohup\.out|" + "|".join(map(re.escape, files.LEFT_BY_SYSTEMS)),
    re.IGNORECASE,
)
# Every newcomer's page looks for edits, and packages are thousands of files that seldom change.
_PACKAGES_FRESH_S = 10


@dataclass(eq=False)
class _Packages:
    files: dict[str, tuple[str, Stamp]] = field(default_factory=dict)  # the path of each
    links: dict[str, str] = field(default_factory=dict)


_Entry = tuple[str, Path, Stamp | _Packages | None]  # None for an empty folder
_seen: dict[tuple[Path, str], tuple[_Packages, Stamp, float]] = {}


def scan_with_server(folder: Path, home: Path) -> GameFiles:
    """The version that is in a folder now. `home` is the study's folder, or any above the game's.

    Node also looks for packages in the folders above, so the nearest up to `home` are part of it.
    """
    try:
        entries = list(_walk(folder, "", folder))
        above = (each / NODE_MODULES for each in folder.parents if each.is_relative_to(home))
        packages = next(filter(holds_packages, above), None)
        if packages and not (folder / NODE_MODULES).exists():
            entries.append((NODE_MODULES, packages, _packages(packages, NODE_MODULES, folder)))
        return _version(folder, tuple(entries))
    except OSError as error:
        raise GameError(f"Cannot read {error.filename}: {error.strerror}.") from None


def _walk(folder: Path, prefix: str, top: Path) -> Iterator[_Entry]:
    paths = [each for each in sorted(folder.iterdir()) if not _NO_PART.fullmatch(each.name)]
    if prefix and not paths:
        yield prefix.rstrip("/"), folder, None
    for path in paths:
        name = prefix + path.name
        if holds_packages(path):
            yield name, path, _packages(path, name, top)
            continue
        if path.is_symlink() and not path.exists():
            raise GameError(f"{path} is a link to {path.readlink()}, which is not there.")
        files.require_inside(path, top.resolve())
        if path.is_dir():
            yield from _walk(path, f"{name}/", top)
        elif path.is_file():
            yield name, path, files.stamp(path)


def _packages(folder: Path, name: str, top: Path) -> _Packages:
    """The same object for as long as nothing in the folder has changed."""
    before, stamp, at = _seen.get((top, name), (None, None, 0))
    folders_stamp = files.stamp(folder)
    if before and stamp == folders_stamp and time.monotonic() - at < _PACKAGES_FRESH_S:
        return before
    found = _Packages()
    for each in walk_packages(folder, name, top):
        if each.link:
            found.links[each.name] = each.link
        else:
            found.files[each.name] = each.path, files.stamp(each.path)
            files.require_within_limits(top, len(found.files), MOST_FILES, 0)
    if before and (before.files, before.links) == (found.files, found.links):
        found = before
    _seen[top, name] = found, folders_stamp, time.monotonic()
    return found


@lru_cache(maxsize=8)
def _version(folder: Path, entries: tuple[_Entry, ...]) -> GameFiles:
    found: dict[str, tuple[str | Path, Stamp]] = {}
    part = ServerPart()
    for name, path, what in entries:
        if isinstance(what, _Packages):
            found |= what.files
            part.links |= {files.tidy(each): target for each, target in what.links.items()}
        elif what:
            found[name] = path, what
        else:
            part.folders.append(files.tidy(name))
    size = sum(stamp[0] for _, stamp in found.values())
    files.require_within_limits(folder, len(found), MOST_FILES, size)
    environments = tuple(
        name.removesuffix("pyvenv.cfg") for name in found if name.endswith("/pyvenv.cfg")
    )
    served: dict[str, str] = {}
    sources = {}
    for name, (source, stamp) in found.items():
        digest = files.hash_of(os.fspath(source), stamp)
        is_hidden = "/." in f"/{name}" or name.startswith(environments)
        (part.files if is_hidden else served)[files.tidy(name)] = digest
        sources[files.tidy(name)] = Path(source)
    return GameFiles.of(served, sources, part)
