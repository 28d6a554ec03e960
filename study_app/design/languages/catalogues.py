"""Reads catalogues: gettext's `.po` files of translations, those that are shipped and a study's own.

They are read as they are written, so there is nothing to compile.
"""

import re
from collections import Counter
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileError, PoFileParser

from drizzle.files import excerpt, read_text
from study_app.design.reading.values import show
from study_app.design.wording.language import Words
from study_app.design.wording.words import PLACEHOLDER, TAG
from study_app.errors import StudyError

FOLDER = "languages"
SHIPPED = Path(__file__).parent
MAX_BYTES = 2**20

# Babel takes a line's last character for its closing quote, whatever it is.
_LINE = re.compile(r'(#.*|((msgid|msgid_plural|msgstr(\[\d\])?)\s+)?"([^"\\]|\\.)*+")?')
_KEYWORD = re.compile(r"^(msg[\w\[\]]+)\s*")  # Babel needs one plain space after it.
_NEAR_PLACEHOLDER = re.compile(r"%\(\w*\)?\w?")


class Catalogue(NamedTuple):
    words: dict[str, list[str]]
    listed: frozenset[str]  # every English string in the file, translated or not
    fuzzy: list[str]  # Their translations are marked as drafts, which gettext does not use.


def tag_of(name: str) -> str | None:
    """The usual way to write a language's name, such as `pt-BR` for `pt_br`. None if it is unknown."""
    if not re.fullmatch(r"[a-z]{2,3}([-_][a-z0-9]{2,4}){0,2}", name := name.strip(), re.I | re.A):
        return None
    try:
        tag = str(Locale.parse(name.replace("-", "_"))).replace("_", "-")
    except (ValueError, UnknownLocaleError):
        return None
    return "zh-Hans" if tag == "zh" else tag


def lineage(tag: str) -> list[str]:
    """The tags whose catalogues serve this one, the most general first: `de`, then `de-CH`."""
    parts = tag.split("-")
    return ["-".join(parts[: n + 1]) for n in range(len(parts))]


@cache
def shipped_words(tag: str) -> Words:
    paths = [path for each in lineage(tag) if (path := SHIPPED / f"{each}.po").exists()]
    return read_catalogue(paths[-1], tag).words if paths else {}


def read_catalogue(path: Path, tag: str) -> Catalogue:
    if path.stat().st_size > MAX_BYTES:
        raise StudyError(f"{path} is larger than 1 MB, which no catalogue needs.")
    return _parse(read_text(path), path, tag)


class _Entries(Catalog):
    """Babel's own catalogue would drop the second of two entries for one string, and say nothing."""

    def __init__(self, tag: str) -> None:
        super().__init__(tag.replace("-", "_"))
        self.entries: list[Message] = []

    def __setitem__(self, id: object, message: Message) -> None:
        if message.id:  # The header is not needed: the study file names the language.
            self.entries.append(message)


@lru_cache(maxsize=16)  # Every newcomer's page reads the study's files again.
def _parse(text: str, path: Path, tag: str) -> Catalogue:
    lines = [_KEYWORD.sub(r"\1 ", line.strip()) for line in text.split("\n")]
    _check_lines(lines, path)
    catalog = _Entries(tag)
    try:
        PoFileParser(catalog, ignore_obsolete=True, abort_invalid=True).parse(lines)
    except PoFileError as error:
        cause = str(error).rpartition(" on ")[0]
        if "offset" in cause:
            cause = f"{tag} has {catalog.num_plurals} plural forms, and this entry has more"
        raise StudyError(f"{path}, line {error.lineno + 1}: {cause}.") from None
    words, listed, fuzzy = {}, set(), []
    for entry in catalog.entries:
        english = entry.id if isinstance(entry.id, str) else entry.id[0]
        forms = [entry.string] if isinstance(entry.string, str) else list(entry.string or ())
        listed.add(english)
        # Spanish has a third plural form, for millions, which most editors do not know of.
        while len(forms) > 2 and not forms[-1]:
            forms.pop()
        if not any(form.strip() for form in forms):
            continue
        if entry.fuzzy:
            fuzzy.append(english)
            continue
        if problem := "is translated twice" * (english in words) or _problem(english, forms, entry):
            quoted = excerpt(show(english))
            raise StudyError(f"{path}, line {entry.lineno}: {quoted} {excerpt(problem)}.")
        words[english] = forms
    return Catalogue(words, frozenset(listed), fuzzy)


def _check_lines(lines: list[str], path: Path) -> None:
    last = "msgstr"
    for number, line in enumerate([*lines, 'msgid ""'], 1):
        if not _LINE.fullmatch(line):
            raise StudyError(
                f'{path}, line {number}: a line must be msgid "…", msgstr "…", more text in quotes, '
                'or a # comment. The quotes must be straight ones, and one within the text is \\".'
            )
        if not line.startswith("msg"):
            continue
        keyword = line.split()[0]
        follows_id = last.startswith("msgid")
        if (
            follows_id
            if keyword == "msgid"
            else not (follows_id or ("[" in keyword and "[" in last))
        ):
            raise StudyError(
                f"{path}, line {min(number, len(lines))}: each msgid must be followed by one msgstr."
            )
        last = keyword


def _problem(english: str, forms: list[str], entry: Message) -> str | None:
    # A plural form may spell its number out, as in "once more".
    optional = {"%(num)s"} if entry.pluralizable else set()
    needed = {found[0] for found in PLACEHOLDER.finditer(english)}
    for form in forms:
        given = set(_NEAR_PLACEHOLDER.findall(form))
        if not form.strip():
            return "has a plural form that is empty"
        if unknown := given - needed - optional:
            known = ", ".join(sorted(needed | optional)) or "none"
            return f"has no placeholder {min(unknown)}. It has {known}"
        if lacking := needed - given - optional:
            return f"needs the placeholder {min(lacking)} in its translation"
        if lost := Counter(TAG.findall(english)) - Counter(TAG.findall(form)):
            return f"needs the tag {min(lost)} in its translation"
    return None
