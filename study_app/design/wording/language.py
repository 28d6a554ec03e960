"""A language: its translations, its plural rule, and how it writes numbers and dates."""

import gettext
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cache

from babel import Locale, dates, numbers
from babel.messages.plurals import get_plural

Words = Mapping[str, Sequence[str]]
"""Each English string with its translation, or with one for each plural form."""


@cache
def _locale_and_plural_rule(tag: str) -> tuple[Locale, Callable[[int], int]]:
    locale = Locale.parse(tag, sep="-")
    return locale, gettext.c2py(get_plural(locale).plural_expr)


class Language:
    def __init__(self, tag: str, words: Words) -> None:
        self.tag, self.words = tag, words
        self.locale, self._form = _locale_and_plural_rule(tag)
        self.is_right_to_left = self.locale.text_direction == "rtl"

    def gettext(self, text: str) -> str:
        return self.words.get(text, (text,))[0]

    def ngettext(self, singular: str, plural: str, count: int) -> str:
        if forms := self.words.get(singular):
            return forms[min(self._form(count), len(forms) - 1)]
        return singular if count == 1 else plural

    def decimal(self, written: str) -> str:
        """A number that is written with a point, with this language's mark in its place."""
        return self.signed(written).replace(".", numbers.get_decimal_symbol(self.locale))

    def signed(self, written: str) -> str:
        """Among words that run from right to left, -3 would show as 3- without an unseen mark."""
        return "\u200e" * (self.is_right_to_left and written.startswith("-")) + written

    def number(self, value: float) -> str:
        """With every decimal, and with thousands marks."""
        return numbers.format_decimal(value, locale=self.locale, decimal_quantization=False)

    def date(self, moment: datetime) -> str:
        # English speakers disagree on whether the day or the month comes first.
        style = "yyyy-MM-dd" if self.tag == "en" else "long"
        return dates.format_date(moment, style, self.locale)


ENGLISH = Language("en", {})
