"""Finds the file that a text names, and refuses one that would not show on every system.

Each error's message follows the address, as in "cat.png is not in the study's folder."
"""

import difflib
import re
import unicodedata
from html import unescape
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from markdown_it.common.utils import unescapeAll

from drizzle.browser_games import hash_of, stamp, tidy
from study_app.design.chosen_game import PINNED
from study_app.design.media.formats import FORMATS, MOST_MB, ending_of
from study_app.errors import StudyError

_ELSEWHERE = re.compile(r"//|(?!file:|data:)[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_DATA = ("attempts", "backups", PINNED, "reports", "run", "__pycache__")
_COPY_IT = 'Copy the file into the study\'s folder, and name it as in "pictures/target.png".'


def find(home: Path, address: str) -> Path:
    """An address is a name as it stands, or else one with the escapes of Markdown or of a URL."""
    if _ELSEWHERE.match(address):
        raise StudyError(f"is on another host, which would learn who takes part. {_COPY_IT}")
    if address.lower().startswith("data:"):
        raise StudyError(f"is no file's name. {_COPY_IT}")
    errors = []
    for name in dict.fromkeys([address, unquote(unescape(address)), unquote(unescapeAll(address))]):
        try:
            return locate(home, name)
        except StudyError as error:
            errors.append(error)
    raise next((each for each in errors if not isinstance(each, _MissingError)), errors[0])


class _MissingError(StudyError):
    pass


def locate(home: Path, name: str) -> Path:
    """Each part of the name is looked for in a listing, so that every system gives one answer."""
    written = PureWindowsPath(unicodedata.normalize("NFC", name.strip()))
    if written.anchor or ".." in written.parts or name.lower().startswith(("file:", "~/")):
        raise StudyError(f"is outside the study's folder. {_COPY_IT}")
    _require_place(written.parts)
    path = home
    for depth, part in enumerate(written.parts):
        present = {tidy(each.name): each for each in path.iterdir()} if path.is_dir() else {}
        if part not in present:
            raise _missing(written.parts, depth, sorted(present))
        path = present[part]
    real, top = path.resolve(), home.resolve()
    if not real.is_relative_to(top):
        raise StudyError(f"is a link that leads out of the study's folder. {_COPY_IT}")
    _require_place(real.relative_to(top).parts)
    if not path.is_file():
        raise _MissingError("is no file.")
    return path


def _require_place(parts: tuple[str, ...]) -> None:
    if parts and parts[0].lower() in _DATA:
        raise StudyError(
            f"is among the study's data, which is never shown. Move it out of {parts[0]}."
        )
    if parts and parts[0].startswith("."):
        raise StudyError(f"is hidden, so no backup would hold it. Take the dot off {parts[0]}.")


def _missing(parts: tuple[str, ...], depth: int, present: list[str]) -> StudyError:
    def with_part(other: str) -> str:
        return "/".join([*parts[:depth], other, *parts[depth + 1 :]])

    part = parts[depth]
    if alike := [each for each in present if each.casefold() == part.casefold()]:
        return StudyError(
            f"differs in letter case from {with_part(alike[0])}, so some systems would not find "
            "it. Write it as the file is named."
        )
    close = (f" Did you mean {with_part(e)}?" for e in difflib.get_close_matches(part, present, 1))
    return _MissingError(f"is not in the study's folder.{''.join(close)}")


def require_showable(path: Path) -> None:
    ending, size = ending_of(path.name), path.stat().st_size
    if ending not in FORMATS:
        raise StudyError(
            f"is of a type that not every browser shows. Save it as one of: {', '.join(FORMATS)}."
        )
    if size > MOST_MB * 10**6:
        raise StudyError(f"has {size / 10**6:.1f} MB, and may have {MOST_MB} MB at most.")
    if not FORMATS[ending].fits(path):
        needs = " An SVG's first tag needs its xmlns." * (ending == "svg")
        raise StudyError(
            f"is no {FORMATS[ending].medium} of the type {ending}, whatever its name says. "
            f"Save it again in that format.{needs}"
        )


def digest_of(path: Path) -> str:
    return hash_of(str(path), stamp(path))
