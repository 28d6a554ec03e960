"""A report's folder, which may be one of the user's, with files of their own in it.

The report's page names every file beside it, the supplement's too. So it is also the list of the
files that we wrote, and only those are ever removed or handed out. This module imports no plotting
library, because the web process uses it.
"""

import hashlib
import itertools
import re
from pathlib import Path

from drizzle.files import write_durably

PAGE, SUPPLEMENT = "report.html", "supplement.html"
_SUFFIXES = {"figures": (".png", ".pdf", ".svg"), "tables": (".csv", ".tex")}
# A user's text cannot pass for these, because its "<" is escaped.
_NAMED = re.compile(
    r'<(?:figure id="[a-z0-9_-]+" title|meta name="drizzle-exhibit" content)='
    r'"(figures|tables)/([a-z0-9_-]+)"'
)
_BESIDE = re.compile(r'<meta name="drizzle-file" content="([a-z-]+\.[A-Za-z]+) (\w+)">')


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _page(folder: Path) -> str:
    try:
        return (folder / PAGE).read_text("utf-8", "replace")
    except FileNotFoundError:
        return ""


def parts_of(folder: Path) -> list[str]:
    """The paths, within the folder, of the other files of the report that is there."""
    page = _page(folder)
    named = _NAMED.findall(page)
    exhibits = [f"{kind}/{name}{suffix}" for kind, name in named for suffix in _SUFFIXES[kind]]
    return [*dict(_BESIDE.findall(page)), *exhibits]


def remove_report(folder: Path) -> None:
    for name in (*parts_of(folder), PAGE):
        (folder / name).unlink(missing_ok=True)


def remove_strays(folder: Path) -> None:
    """Remove the figures and tables that the page does not name. The folder must be the study's."""
    named = {folder / name for name in parts_of(folder)}
    for kind, suffixes in _SUFFIXES.items():
        for path in folder.glob(f"{kind}/*"):
            if path.suffix in suffixes and path not in named:
                path.unlink(missing_ok=True)


def _set_aside(folder: Path, files: dict[str, bytes]) -> list[Path]:
    """People fill in the gaps of report.docx, and may have an analysis.R of their own."""
    written, kept = dict(_BESIDE.findall(_page(folder))), []
    for name in {*written, *(each for each in files if "/" not in each)} - {PAGE}:
        if (path := folder / name).is_file() and digest(path.read_bytes()) != written.get(name):
            others = (path.with_stem(f"{path.stem}-yours-{n}") for n in itertools.count(1))
            kept.append(path.rename(next(each for each in others if not each.exists())))
    return sorted(kept)


def replace_report(folder: Path, files: dict[str, bytes]) -> list[Path]:
    """It returns the new names of the user's files that were in the way.

    The page is written first, so that a crash leaves no file that it does not name.
    """
    kept = _set_aside(folder, files)
    for name in parts_of(folder):
        (folder / name).unlink(missing_ok=True)
    for kind in _SUFFIXES:
        (folder / kind).mkdir(parents=True, exist_ok=True)
    write_durably(folder / PAGE, files[PAGE])
    for name, data in files.items():
        if name != PAGE:
            (folder / name).write_bytes(data)
    return kept
