"""Reads and writes numbers as people type them, with a decimal point or a decimal comma."""

import re
import unicodedata
from decimal import Decimal

from drizzle.files import is_ambiguous, narrow, to_number
from study_app.design.wording.words import _, language

_NUMBER = re.compile(r"[+-]?(\d{1,15}([.,]\d*)?|[.,]\d+)", re.ASCII)
_ARABIC_POINT = "\u066b"
_SIGNS = str.maketrans({"。": ".", "−": "-", "\u060c": ",", _ARABIC_POINT: "."})
# Keyboards for right-to-left scripts, and text that is copied, bring marks of direction with them.
_UNSEEN = re.compile(r"[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def plain_digits(typed: str) -> str:
    """With 0 to 9 for any script's decimal digits, and no wide forms. A ² is no such digit."""
    text = narrow(_UNSEEN.sub("", typed))
    return re.sub(r"\d", lambda found: str(unicodedata.decimal(found[0])), text)


def in_full(number: float) -> str:
    """Every digit and no exponent: 1000000 for 1e+06, and 2.5 for 2.50."""
    return format(Decimal(str(number)).normalize(), "f")


def to_type(number: float) -> str:
    """The number as `read_number` accepts it. A last zero shows that 1.2340 is no thousand."""
    text = in_full(number)
    return f"{text}0" if is_ambiguous(text) else text


def as_shown(number: float) -> str:
    """As a participant would type it, with their language's decimal mark."""
    return language().decimal(to_type(number))


def read_number(typed: str) -> int | float:
    """Raises a ValueError, whose message is for the participant, unless it has just one meaning."""
    text = plain_digits(typed).strip().translate(_SIGNS)
    mark = "," if "," in text else "."
    number = to_number(text, mark) if _NUMBER.fullmatch(text) else None
    if number is None:
        raise ValueError(
            _(
                "Please give a number, such as 12 or %(example)s, with no thousands mark.",
                example=as_shown(3.5),
            )
        )
    if is_ambiguous(text) and _ARABIC_POINT not in typed:  # That one never marks thousands.
        ways = {
            "typed": text,
            "whole": text.replace(mark, ""),
            "part": to_type(number).replace(".", mark),
        }
        raise ValueError(
            _(
                "%(typed)s can be read in two ways. If the comma marks thousands, write %(whole)s. "
                "If it marks decimals, write %(part)s.",
                **ways,
            )
            if mark == ","
            else _(
                "%(typed)s can be read in two ways. If the point marks thousands, write %(whole)s. "
                "If it marks decimals, write %(part)s.",
                **ways,
            )
        )
    return int(number) if number.is_integer() else number


def range_in_words(low: float | None, high: float | None) -> str:
    """What follows "a number", such as "from 0 to 168". It is empty if there is no limit."""
    if low is None:
        return "" if high is None else f"of at most {to_type(high)}"
    if high is None:
        return f"of at least {to_type(low)}"
    return f"from {to_type(low)} to {to_type(high)}"
