"""Reads numbers with either decimal mark, and never guesses which a file uses."""

import math
import re
from collections.abc import Iterable, Iterator

from drizzle.files.grid import Value, narrow

_LARGEST = 1e100  # whose square still fits a float


def _pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{group} '’]\d{{3}})+)"
    return re.compile(rf"[+-]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)(e[+-]?\d+)?", re.A | re.I)


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_PLAIN = {
    mark: re.compile(rf"-?\d{{1,30}}{fraction}(?:[eE]-\d+|[eE]\+?[0-5]?\d)?", re.ASCII)
    for mark, fraction in {".": r"(?:\.\d+)?", ",": r"(?:,\d+)?", None: ""}.items()
}
_FITS_BOTH = re.compile(r"-?(?:\d{1,30}|[1-9]\d{0,2}[.,]\d{3})", re.ASCII)


def to_number(value: Value, decimal: str) -> float | None:
    if isinstance(value, float):
        return value
    if _PLAIN[decimal].fullmatch(value):
        return float(value.replace(",", "."))
    text = narrow(value).replace("−", "-")
    if not _PATTERNS[decimal].fullmatch(text):
        return None
    number = float(re.sub(rf"[^\deE+{decimal}-]", "", text).replace(",", "."))
    return number if abs(number) < _LARGEST else None


def plain_numbers(values: Iterable[Value], decimal: str | None) -> Iterator[float]:
    """`to_number` for a million values: those written as programs write them, and NaN for the rest."""
    is_plain = _PLAIN[decimal].fullmatch
    return (
        v if isinstance(v, float) else float(v.replace(",", ".")) if is_plain(v) else math.nan
        for v in values
    )


def is_ambiguous(value: Value) -> bool:
    """As 1,234 is: a thousand in some countries, and little more than one in others."""
    point, comma = to_number(value, "."), to_number(value, ",")
    return point is not None and comma is not None and point != comma


def decimal_marks(values: Iterable[Value]) -> Iterator[str]:
    """The mark of each value that shows which it has, as 1,5 and 1,234.5 do."""
    for value in values:
        if isinstance(value, float) or _FITS_BOTH.fullmatch(value):
            continue
        fitting = [mark for mark in _PATTERNS if to_number(value, mark) is not None]
        if len(fitting) == 1:
            yield fitting[0]
