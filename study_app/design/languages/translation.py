"""A study's language and its own words: how they are read from its folder, and what is pinned."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import msgspec

from drizzle import DrizzleError
from drizzle.display import PLAIN, Lettering, draw_with, lettering_for
from drizzle.files import check_size
from study_app.design.languages import marked
from study_app.design.languages.catalogues import (
    FOLDER,
    SHIPPED,
    lineage,
    read_catalogue,
    shipped_words,
    tag_of,
)
from study_app.design.questions.question import Question, Stage
from study_app.design.reading.values import lowered, read_value, wrong
from study_app.design.wording.language import Language
from study_app.errors import StudyError

KEY = "language"
_FONTS = (".ttf", ".otf", ".ttc")
_MOST_FONT_MB = 200  # A collection for Chinese, Japanese and Korean may have 120.


class Translation(msgspec.Struct, kw_only=True, dict=True):
    """Like the English words of the pages, their shipped translations belong to the release. Those
    of the questions are part of the instrument, so they are pinned here with the study's own."""

    tag: str = "en"
    words: dict[str, list[str]] = {}
    glyphs: dict[str, bytes] = {}  # from the study's own font

    @cached_property
    def language(self) -> Language:
        return Language(self.tag, {**shipped_words(self.tag), **self.words})

    def lettering(self, sources: Iterable[str | None]) -> Lettering:
        """For games with this code, where they are files."""
        words = self._drawn_words(sources)
        return lettering_for(words, self.glyphs) if words else PLAIN

    def _drawn_words(self, sources: Iterable[str | None]) -> dict[str, str]:
        own = [each.english for source in sources if source for each in marked.drawn_by(source)]
        if not self.language.words:
            return {text: text for text in own if not text.isascii()}
        english = [each.english for each in marked.drawn_by_drizzle()]
        return {text: self.language.gettext(text) for text in english + own}


def read_tag(raw: dict[str, Any]) -> str:
    """From the study file's top table."""
    return require_tag(KEY, read_value(KEY, lowered(raw).get(KEY, "en"), str))


def require_tag(key: str, name: str) -> str:
    if tag := tag_of(name):
        return tag
    raise wrong(key, name, 'a language\'s code, such as "en", "de", "es", "zh" or "pt-BR"')


def own_catalogues(folder: Path, tag: str) -> list[Path]:
    """The study's catalogues that serve this language, the most general first."""
    found: dict[str, Path] = {}
    for path in _files(folder):
        name, _, ending = path.name.lower().partition(".")
        named = tag_of(name)
        if ending.startswith("po") and ending != "pot" and not named:
            raise StudyError(f"{path} must be named after its language, such as {tag}.po.")
        if named in lineage(tag) and ending in ("po.txt", "txt"):
            raise StudyError(f"{path} must be named {named}.po, or it would be ignored.")
        if named in lineage(tag) and ending == "po" and found.setdefault(named, path) != path:
            raise StudyError(f"{found[named]} and {path} are for the same language. Keep one.")
    if (astray := folder / f"{tag}.po").exists():
        raise StudyError(
            f"{astray} must be in the folder {folder / FOLDER}, or it would be ignored."
        )
    return [found[each] for each in lineage(tag) if each in found]


def _files(folder: Path) -> list[Path]:
    # macOS leaves hidden files with the same endings on other systems' disks.
    return sorted((folder / FOLDER).glob("[!.]*"))


def read_translation(folder: Path, tag: str) -> Translation:
    paths = own_catalogues(folder, tag)
    if not (paths or shipped_words(tag) or lineage(tag)[0] == "en"):
        shipped = ", ".join(sorted(path.stem for path in SHIPPED.glob("*.po")))
        raise StudyError(
            f"The study's language is {tag}, and only en, {shipped} are shipped. "
            f"`drizzle-study translate` writes {folder / FOLDER / tag}.po for you to fill in."
        )
    words = {key: forms for path in paths for key, forms in read_catalogue(path, tag).words.items()}
    return Translation(tag=tag, words=dict(sorted(words.items())))


def to_pin(
    read: Translation,
    folder: Path,
    questions: Mapping[Stage, list[Question]],
    sources: list[str | None],
) -> Translation:
    """With the words of these questions, and the glyphs that the study's own fonts give."""
    known = read.language.words
    worded = (text for stage in questions.values() for each in stage for text in each.marked_words)
    asked = {text: list(known[text]) for text in worded if text in known}
    drawn = "".join(read._drawn_words(sources).values())
    glyphs: dict[str, bytes] = {}
    for path in (each for each in _files(folder) if each.suffix.lower() in _FONTS):
        check_size(path, _MOST_FONT_MB)
        status = path.stat()
        glyphs = _from_font(path, (status.st_mtime_ns, status.st_size), drawn) | glyphs
    pinned = Translation(tag=read.tag, words=read.words | asked, glyphs=glyphs)
    try:
        pinned.lettering(sources)
    except DrizzleError as error:
        raise StudyError(f"{folder / FOLDER}: {error}") from None
    return pinned


# A font may be 20 MB, and every newcomer's page reads the study's files again.
@lru_cache(maxsize=8)
def _from_font(path: Path, stamp: tuple[int, int], text: str) -> dict[str, bytes]:
    try:
        return draw_with(path.read_bytes(), text)
    except DrizzleError as error:
        raise StudyError(f"{path}: {error}") from None
