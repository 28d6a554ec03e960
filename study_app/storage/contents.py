"""What a backup takes of a study's folder, apart from the database."""

import contextlib
import os
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from drizzle.files import holds_packages, make_link, walk_packages
from study_app.design.chosen_game import PINNED
from study_app.storage import drafts
from study_app.storage.folder import StudyFolder

NOT_THE_STUDY = ("run", "backups", "reports", "__pycache__", "copies.json")
_OURS = (StudyFolder(Path()).attempts.name, PINNED, *NOT_THE_STUDY)


@dataclass
class Contents:
    """By name. A game's server may need its links and its empty folders, which a zip file loses."""

    files: dict[str, Path] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)


def contents_of(folder: StudyFolder) -> Contents:
    contents = Contents()
    for path in sorted(folder.path.iterdir()):
        is_passing = path.name.startswith((".", folder.sqlite_file.name))
        # A restored copy must not share the database.
        if not (is_passing or path.name in NOT_THE_STUDY or path == folder.postgres_file):
            _add(contents, path, path.name, folder.path.resolve())
    return contents


def _add(contents: Contents, path: Path, name: str, top: Path) -> None:
    if drafts.is_draft(path.name):
        return
    if path.is_file():
        if path.suffix != ".part":
            contents.files[name] = path
    elif holds_packages(path):
        for each in walk_packages(path, name, top):
            if each.link:
                contents.links[each.name] = each.link
            else:
                contents.files[each.name] = Path(each.path)
    elif path.is_symlink() and ("/" in name or top.is_relative_to(path.resolve())):
        # One at the top is followed: the attempts may be on another disk, or a game in its own repository.
        if _is_in_a_game(name) and path.resolve().is_relative_to(top):
            target = os.path.relpath(path.resolve(), path.parent.resolve())
            contents.links[name] = Path(target).as_posix()
    elif path.is_dir():
        try:
            inner = sorted(path.iterdir())
        except (FileNotFoundError, PermissionError):  # It was just erased, or is lost+found.
            return
        if _is_in_a_game(name) and not inner:
            contents.folders.append(name)
        for child in inner:
            _add(contents, child, f"{name}/{child.name}", top)


def _is_in_a_game(name: str) -> bool:
    parts = PureWindowsPath(name).parts
    return len(parts) > 1 and parts[0].lower() not in _OURS


def require_safe(links: dict[str, str]) -> None:
    """Nothing that a restore or the study writes may be led elsewhere by a link in a backup."""
    names = {PureWindowsPath(name) for name in links}  # These ignore letter case.
    for name in links:
        if not _is_in_a_game(name) or names.intersection(PureWindowsPath(name).parents):
            raise ValueError(f"it has a link where none can be, {name}")


def make_links(folder: StudyFolder, links: dict[str, str]) -> None:
    """Call this with the files in their last place, because a link on Windows holds a whole path."""
    for name, target in links.items():
        with contextlib.suppress(FileExistsError):
            (folder.path / name).parent.mkdir(parents=True, exist_ok=True)
            make_link(folder.path / name, target)
