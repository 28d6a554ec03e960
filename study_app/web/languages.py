"""Gives each participant's page the language of their version of the study."""

import html
import re
from functools import lru_cache

from flask import Flask, g
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from study_app.design.languages import marked
from study_app.design.wording import words
from study_app.design.wording.language import ENGLISH, Language


def _gettext(text: str, /, **values: object) -> Markup:
    if values:
        language = words.language()
        markup = _as_markup(language.gettext(text), text)
        runs_leftwards = language.is_right_to_left and text in language.words
        return Markup(_set_apart(markup) if runs_leftwards else markup) % values
    return _without_values(words.language(), text)


def _set_apart(markup: str) -> str:
    """A code, such as 23456-ABCDE, and a telephone number must not take their sentence's direction."""
    markup = markup.replace("%(whom)s", "<bdi>%(whom)s</bdi>")
    return re.sub(r"<(strong|code)>(?=%\()", r'<\1 dir="auto">', markup)


@lru_cache(maxsize=4096)
def _without_values(language: Language, text: str) -> Markup:
    return Markup(_as_markup(language.gettext(text), text)) % {}


def _ngettext(singular: str, plural: str, count: int, /, **values: object) -> Markup:
    chosen = words.language().ngettext(singular, plural, count)
    return Markup(_as_markup(chosen, singular, plural)) % {"num": count, **values}


def _as_markup(translation: str, *originals: str) -> str:
    """Jinja trusts a translation as HTML and as a format. Only the original's tags are let through."""
    if translation in originals:
        return translation
    safe = html.escape(translation)
    original = "".join(originals)
    for tag in words.TAG.findall(original):
        safe = safe.replace(html.escape(tag), tag)
    safe = safe.replace("%", "%%")
    for found in words.PLACEHOLDER.finditer(original):
        safe = safe.replace(f"%{found[0]}", found[0])
    return safe


def _language_of_page() -> Language:
    """A page that is shown without `g.study` sets `g.language`. The dashboard sets neither."""
    known = g.__dict__  # Each use of `g` costs a look-up, and a page asks for every word.
    language: Language = (
        known["study"].language if "study" in known else known.get("language", ENGLISH)
    )
    return language


def _words_for_scripts() -> Markup:
    language = words.language()
    return _as_data(language) if language.words else Markup()


@lru_cache(maxsize=32)
def _as_data(language: Language) -> Markup:
    used = {each.english: language.gettext(each.english) for each in marked.in_scripts()}
    data = htmlsafe_json_dumps(used, ensure_ascii=False)
    return Markup('<script type="application/json" id="words">{}</script>').format(data)


def add_languages(app: Flask) -> None:
    app.jinja_env.add_extension("jinja2.ext.i18n")
    app.jinja_env.newstyle_gettext = True  # type: ignore[attr-defined]
    app.jinja_env.globals.update(_=_gettext, gettext=_gettext, ngettext=_ngettext)
    app.jinja_env.filters["signed"] = lambda number: words.language().signed(number)
    app.jinja_env.policies["ext.i18n.trimmed"] = True
    app.jinja_env.globals.update(language=words.language, words_for_scripts=_words_for_scripts)

    @app.before_request
    def speak() -> None:
        g.language_before = words.IN_FORCE.set(_language_of_page)

    @app.teardown_request
    def stop_speaking(_: BaseException | None) -> None:
        if before := g.pop("language_before", None):
            words.IN_FORCE.reset(before)
