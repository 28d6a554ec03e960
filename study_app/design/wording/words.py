"""Marks the words that a participant sees, and puts them into the study's language.

A study's language is in force while its plan is compiled, and while one of its participant's pages
is served. Everywhere else these functions give English.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from study_app.design.wording.language import ENGLISH, Language

TAG = re.compile(r"</?[a-z][^<>]*>")
PLACEHOLDER = re.compile(r"%\((\w+)\)s")

# It holds a function, because a request learns only on its way which version of the study it serves.
IN_FORCE: ContextVar[Callable[[], Language]] = ContextVar("language", default=lambda: ENGLISH)


def language() -> Language:
    return IN_FORCE.get()()


@contextmanager
def speaking(chosen: Language) -> Iterator[None]:
    before = IN_FORCE.set(lambda: chosen)
    try:
        yield
    finally:
        IN_FORCE.reset(before)


def N_(text: str) -> str:
    """Marks a constant, and leaves it in English. Pass it to `_` where it is shown."""
    return text


def _(text: str, /, **values: object) -> str:
    return _fill(language().gettext(text), values)


def translated(text: str) -> str:
    """A whole text, such as a game's instructions. It keeps the line breaks round it."""
    return text.replace(text.strip(), language().gettext(text.strip()))


def ngettext(singular: str, plural: str, num: int, /, **values: object) -> str:
    return _fill(language().ngettext(singular, plural, num), {"num": num, **values})


def _fill(text: str, values: dict[str, object]) -> str:
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text)
