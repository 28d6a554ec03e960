"""Which files are meant, and what is named after them."""

import glob
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from drizzle.files import check_size
from study_app.analysis.files.cells import is_blank_label
from study_app.analysis.files.options import quoted
from study_app.analysis.files.people import identity
from study_app.analysis.files.sheets import MOST_MB
from study_app.errors import StudyError

MOST_FILES = 10_000


def find_files(typed: Sequence[Path], notes: list[str]) -> list[Path]:
    """Each once. A pattern is expanded here too, because a shell on Windows leaves that undone."""
    found: dict[str, Path] = {}
    for path in (each for one in typed for each in _expanded(one)):
        if (key := os.path.normcase(path.resolve())) in found:
            notes.append(f"{path} is named twice, and is read once.")
        found.setdefault(key, path)
    if len(found) > MOST_FILES:
        raise StudyError(f"There are {len(found):,} files, and the most is {MOST_FILES:,}.")
    for path in found.values():
        check_size(path, MOST_MB)
    if (size_mb := sum(each.stat().st_size for each in found.values()) / 1e6) > MOST_MB:
        raise StudyError(f"The files have {size_mb:,.1f} MB in all, and the most is {MOST_MB} MB.")
    return list(found.values())


def _expanded(path: Path) -> list[Path]:
    if path.is_dir():
        example = quoted((path / "*.csv").as_posix())
        raise StudyError(f"{path} is a folder. Name its files, as in {example}.")
    if path.exists():
        return [path]
    if not glob.has_magic(str(path)):
        raise StudyError(f"The file {path} does not exist.")
    # The brackets of a folder that is called "Study [2027]" are no pattern.
    folder = next((each for each in path.parents if each.is_dir()), path.parents[-1])
    names = glob.glob(str(path.relative_to(folder)), root_dir=folder, recursive=True)  # noqa: PTH207
    files = sorted(folder / each for each in names)  # Path.glob would take hidden files too.
    # Excel keeps a file that begins so beside each that it has open.
    if not (found := [x for x in files if x.is_file() and not x.name.startswith("~$")]):
        raise StudyError(f"No file matches {path}.")
    return found


def folder_of(paths: Sequence[Path]) -> Path:
    """The innermost that holds them all."""
    try:
        return Path(os.path.commonpath([each.parent.resolve() for each in paths]))
    except ValueError:  # They are on several drives.
        return Path()


def people_named_after(paths: Sequence[Path]) -> list[str]:
    """Files of one name also go by their folders and endings."""
    counts, folder = Counter(identity(each.stem) for each in paths), folder_of(paths)
    names, seen = [], Counter[str]()
    for path in paths:
        name, whole = path.stem, path.parent.resolve() / path.name
        if counts[identity(name)] > 1 or is_blank_label(name):
            name = (whole.relative_to(folder) if whole.is_relative_to(folder) else whole).as_posix()
        seen[key := identity(name)] += 1
        names.append(name if seen[key] == 1 else f"{name} ({seen[key]})")
    return names


def report_folder(typed: Sequence[Path]) -> Path:
    """It is named after the one file, or else after the folder that holds them."""
    paths = find_files(typed, [])
    return Path(f"{folder_of(paths).name or 'files' if paths[1:] else paths[0].stem}-report")
