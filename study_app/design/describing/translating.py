"""Helps a researcher to translate: the file to start from, and what `check` says of it."""

import difflib
from collections.abc import Iterator, Sequence
from pathlib import Path

from babel.messages.plurals import get_plural
from babel.messages.pofile import normalize

from drizzle import DrizzleError
from drizzle.files import excerpt, read_text, write_durably
from drizzle.games import read_source
from study_app.design.languages import marked
from study_app.design.languages.catalogues import FOLDER, read_catalogue, shipped_words, tag_of
from study_app.design.languages.marked import Marked
from study_app.design.languages.translation import Translation, own_catalogues
from study_app.design.reading.values import show
from study_app.design.study import Study

_ADVICE = """\
# This study's own words. Write yours between the quotes of a msgstr, and leave each msgid as it is.
# A string whose msgstr is empty keeps its shipped translation, or else its English.
# Keep every placeholder, such as %(code)s, and every tag, such as <strong>.
"""
_HEADER = """\
msgid ""
msgstr ""
"Language: {name}\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Plural-Forms: {plurals}\\n"
"""
_LISTED = 5


def write_catalogue(folder: Path, tag: str) -> tuple[Path, int]:
    """Add the strings that the study's catalogue lacks to its end. Returns it, and their number."""
    shipped, forms = shipped_words(tag), get_plural(tag.replace("-", "_")).num_plurals
    path = next(
        (each for each in own_catalogues(folder, tag) if tag_of(each.stem) == tag),
        folder / FOLDER / f"{tag}.po",
    )
    if path.exists():
        listed = read_catalogue(path, tag).listed
        text = read_text(path).rstrip() + "\n"
    else:
        text, listed = _ADVICE + header(tag), frozenset()
    lacking = [each for each in _strings(folder) if each.english not in listed]
    for each in lacking:
        notes = [f"Shipped: {form}" for form in shipped.get(each.english, ())]
        text += "\n" + entry(each, [""] * forms, notes)
    if lacking:
        path.parent.mkdir(exist_ok=True)
        write_durably(path, text.encode())
    return path, len(lacking)


def header(tag: str) -> str:
    name = tag.replace("-", "_")
    return _HEADER.format(name=name, plurals=get_plural(name).plural_forms)


def entry(string: Marked, forms: Sequence[str], notes: Sequence[str] = ()) -> str:
    lines = [f"#. {line}".strip() for note in (string.where, *notes) for line in note.split("\n")]
    parts = {"msgid": string.english}
    if string.plural:
        parts["msgid_plural"] = string.plural
        parts |= {f"msgstr[{number}]": form for number, form in enumerate(forms)}
    else:
        parts["msgstr"] = forms[0]
    lines += [f"{keyword} {normalize(text, width=0)}" for keyword, text in parts.items()]
    return "\n".join(lines) + "\n"


def _strings(folder: Path) -> list[Marked]:
    """The package's, and those that the games in the study's folder draw."""
    found = {each.english: each for each in marked.all_marked()}
    for path in sorted(folder.glob("[!.]*.py")):
        try:
            found |= {each.english: each for each in marked.drawn_by(read_source(path))}
        except SyntaxError as error:
            raise DrizzleError(f"{path}, line {error.lineno}: {error.msg}.") from None
    return list(found.values())


def language_notes(folder: Path, study: Study) -> Iterator[str]:
    """None of this stops a study, because a release may add or reword a string while one runs."""
    if study.translation == Translation():
        return
    language = study.language
    own = {
        path: read_catalogue(path, language.tag) for path in own_catalogues(folder, language.tag)
    }
    shipped = " Its shipped words are model-translated." if shipped_words(language.tag) else ""
    yield f"Language: {language.locale.english_name} ({language.tag}).{shipped}"
    known = [each.english for each in _strings(folder)]
    for path, catalogue in own.items():
        yield f"  Strings of your own in {path}: {len(catalogue.words)}"
        for text in catalogue.fuzzy:
            yield f"  Not used, because it is marked as fuzzy: {excerpt(show(text))}"
        for text in (each for each in catalogue.words if each not in known):
            near = "".join(
                f" Did you mean {show(e)}?" for e in difflib.get_close_matches(text, known, 1)
            )
            yield f"  Not used, because no page has it: {excerpt(show(text))}.{near}"
    english = [each for each in known if each not in language.words]
    if english and language.locale.language != "en":
        some = ", ".join(map(show, sorted(english, key=len)[:_LISTED]))
        yield f"  Strings that are still in English: {len(english)}, such as {some}"
