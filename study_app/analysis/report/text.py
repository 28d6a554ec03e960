"""Words and numbers as APA style has them.

A report's text is plain text with a few marks, such as for italics. The marks are characters that
Unicode keeps for a program's own use. Each writer escapes whatever lies between them, so a user's
text stays text.
"""

import enum
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from study_app.analysis.statistics.bootstrap import Interval


class Style(enum.StrEnum):
    PLAIN = ""
    ITALIC = "\ufdd0"
    LOW = "\ufdd1"
    GAP = "\ufdd2"  # what only the author can know
    LINK = "\ufdd3"  # to a table or a figure

    def of(self, text: str, target: str = "") -> str:
        return f"{self}{text}\ufdd5{target}\ufdd6"


_MARKED = re.compile("([\ufdd0-\ufdd3])([^\ufdd0-\ufdd6]*)\ufdd5([a-z0-9_-]*)\ufdd6")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdd6\ufffe\uffff]")


class Span(NamedTuple):
    style: Style
    text: str
    target: str = ""


def spans(text: str) -> Iterator[Span]:
    parts = [
        _UNPRINTABLE.sub(" ", p) if i % 4 != 1 else p for i, p in enumerate(_MARKED.split(text))
    ]
    for index in range(0, len(parts), 4):
        if parts[index]:
            yield Span(Style.PLAIN, parts[index])
        if index + 1 < len(parts):
            yield Span(Style(parts[index + 1]), parts[index + 2], parts[index + 3])


def plain(text: str) -> str:
    return "".join(each.text for each in spans(text))


def gap(what: str) -> str:
    return Style.GAP.of(f"[To fill in: {what}]")


def symbol(name: str) -> str:
    """Latin symbols are in italics, and Greek ones are not."""
    if name == "dz":
        return symbol("d") + Style.LOW.of("z")
    return Style.ITALIC.of(name) if name[0].isascii() else name


ETA = f"η{Style.LOW.of('p')}²"
R_SQUARED = f"{symbol('R')}²"


def fixed(value: float, decimals: int = 2) -> str:
    return f"{value:z,.{decimals}f}".replace("-", "−")


def share(value: float) -> str:
    """A figure that cannot be above 1 has no 0 before its point."""
    return re.sub(r"^(−?)0\.", r"\1.", fixed(value))


def decimals_for(size: float, digits: int = 3) -> int:
    """So many that a number of this size has that many digits."""
    return min(max(digits - 1 - math.floor(math.log10(size)), 0), 12) if size > 0 else 2


def degrees(value: float) -> str:
    return str(round(value)) if abs(value - round(value)) < 1e-6 else f"{value:.2f}"


def p_value(p: float) -> str:
    if p < 0.001 or p > 0.999:
        return "< .001" if p < 0.001 else "> .999"
    if 0.0495 <= p < 0.05:  # so that one below .05 is not shown as it
        return f"{min(p, 0.0499):.4f}"[1:]
    return f"{p:.3f}"[1:]


def p_is(p: float) -> str:
    shown = p_value(p)
    return f"{symbol('p')} {'' if shown[0] in '<>' else '= '}{shown}"


def bounds(ends: Interval, decimals: int = 2) -> str:
    low, high = ("–" if each is None else fixed(each, decimals) for each in ends)
    return f"[{low}, {high}]"


def with_interval(ends: Interval, decimals: int = 2, within: Interval = (None, None)) -> str:
    """What follows an estimate in a sentence. An end that lies outside the range that it was looked
    for `within` is given by that range's limit, as in "95% CI [128, > 400]"."""
    low, high = (
        fixed(end, decimals)
        if end is not None
        else limit is not None and f"{sign} {fixed(limit, decimals)}"
        for end, limit, sign in zip(ends, within, "<>", strict=True)
    )
    if ends == (None, None) or not (low and high):
        return ", with no interval that the data can give"
    return f", 95% CI [{low}, {high}]"


class NumberCell(NamedTuple):
    """A table's cell: its text for a reader, and its values with every digit for the CSV file."""

    text: str
    values: tuple[float | None, ...]


def number_cell(value: float | None, decimals: int = 2) -> NumberCell | None:
    return None if value is None else NumberCell(fixed(value, decimals), (value,))


def share_cell(value: float | None) -> NumberCell | None:
    return None if value is None else NumberCell(share(value), (value,))


def p_cell(p: float | None) -> NumberCell | None:
    return None if p is None else NumberCell(p_value(p), (p,))


def interval_cell(ends: Interval | None, decimals: int = 2) -> NumberCell | None:
    return NumberCell(bounds(ends, decimals), ends) if ends and ends != (None, None) else None


def estimate_cells(value: float | None, ends: Interval | None, decimals: int) -> list[object]:
    return [number_cell(value, decimals), interval_cell(ends, decimals)]


def show(cell: object) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, NumberCell):
        return cell.text
    return fixed(cell) if isinstance(cell, float) else str(cell)
