"""Folders of installed packages: `node_modules`, and Python's virtual environments.

Unlike other folders, they work only with their links and their hidden files. Pinning and backups
both read them through `walk_packages`, so a folder is the same version after a restore.
"""

import os
import shutil
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

if sys.platform == "win32":
    import _winapi

NODE_MODULES = "node_modules"
_WRITTEN_BY_RUNNING = ("__pycache__", ".cache", ".vite", ".vite-temp", ".git", ".DS_Store")


class Packed(NamedTuple):
    name: str  # its path from the top folder, with `/` between the parts
    path: str
    link: str | None = None  # what it points to, if it is to stay a link


def holds_packages(folder: Path) -> bool:
    return folder.is_dir() if folder.name == NODE_MODULES else _is_environment(folder)


def virtual_environments(folder: Path) -> list[Path]:
    return [each for each in sorted(folder.iterdir()) if _is_environment(each)]


def _is_environment(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg")  # noqa: PTH113 (Path raises if it may not look.)


def walk_packages(folder: Path, name: str, top: Path) -> Iterator[Packed]:
    """All in a folder of packages, which is to be at `name` in a copy of `top`.

    A link to something in either stays a link. So does one to a folder above them, and an
    environment's link to its Python. Any other link gives what it points to, as if that were in its place.
    """
    places = {folder.resolve(): name, top.resolve(): ""}
    pending = [(str(folder), name)]
    while pending:
        path, prefix = pending.pop()
        with os.scandir(path) as found:
            entries = sorted(found, key=lambda each: each.name)
        for entry in (each for each in entries if each.name not in _WRITTEN_BY_RUNNING):
            inner = f"{prefix}/{entry.name}"
            link = _target(Path(entry.path), inner, places) if is_link(entry) else None
            if link or entry.is_file():
                yield Packed(inner, entry.path, link)
            elif entry.is_dir():
                pending.append((entry.path, inner))


def _target(link: Path, name: str, places: dict[Path, str]) -> str | None:
    """None if the link is to be followed. What it points to is then one of the `places`."""
    real = Path(os.path.realpath(link))
    if link.name.startswith("python") and _is_environment(link.parent.parent):
        return str(link.readlink())
    for place, known_as in places.items():
        if real.is_relative_to(place):
            target = Path("/", known_as, real.relative_to(place))
            return Path(os.path.relpath(target, Path("/", name).parent)).as_posix()
    if any(place.is_relative_to(real) for place in places):
        return str(real)
    places[real] = name
    return None


def is_link(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32":
        tag = entry.stat(follow_symlinks=False).st_reparse_tag
        return tag in (stat.IO_REPARSE_TAG_SYMLINK, stat.IO_REPARSE_TAG_MOUNT_POINT)
    else:
        return entry.is_symlink()


def make_link(path: Path, target: str) -> None:
    """On Windows only an administrator may make a link, so it is a junction or a copy there."""
    if sys.platform != "win32":
        path.symlink_to(target)
    elif (path.parent / target).is_dir():
        _winapi.CreateJunction(os.path.normpath(path.parent / target), str(path))
    elif (path.parent / target).is_file():
        shutil.copyfile(path.parent / target, path)
