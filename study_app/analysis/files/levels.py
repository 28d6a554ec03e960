"""A factor's levels, and their order."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drizzle.files import as_text, folded, narrow, to_number
from study_app.analysis.files.cells import SWITCHES, Cells, is_blank_label
from study_app.analysis.files.columns import FileColumn
from study_app.analysis.statistics import Ints
from study_app.design.factors import level_key
from study_app.design.treatment import Level
from study_app.errors import StudyError

_WITH_UNIT = re.compile(r"(\d{1,9}(?:[.,]\d{1,2})?) ?([^\W\d_][^\W\d]*|%)")  # such as 100 ms
_NUMBER = re.compile(r"(\d{1,15}(?:[.,]\d+)?)", re.ASCII)
FROM_LEAST = (
    *(
        "none",
        "no",
        "off",
        "without",
        "control",
        "baseline",
        "reference",
        "very low",
        "low",
        "small",
        "short",
    ),
    *("slow", "easy", "mid", "medium", "moderate", "normal", "hard", "fast", "long", "large"),
    *("high", "very high"),
)


class Levels(NamedTuple):
    name: str
    levels: list[Level]
    codes: Ints  # each row's place among them
    unit: str


def require_filled(column: FileColumn) -> None:
    for code, value in enumerate(column.values):
        if is_blank_label(value):
            raise StudyError(
                f"{column.place(code)}: it is empty or marked as missing. Fill it in. Delete the row "
                "only if it holds nobody's result."
            )


def natural(text: str) -> list[tuple[float, str]]:
    """A key by which lag50 comes before lag100."""
    parts = _NUMBER.split(folded(text))
    return [(float(p.replace(",", ".")), "") if i % 2 else (0, p) for i, p in enumerate(parts)]


def is_amount(text: str) -> bool:
    """As 100 and 100ms are."""
    return to_number(text.replace(",", "."), ".") is not None or bool(_WITH_UNIT.fullmatch(text))


def is_no_amount(text: str) -> bool:
    """As none is, which may well be a level beside 100."""
    return folded(text) in FROM_LEAST[: FROM_LEAST.index("very low")]


def _whole(number: float) -> int | float:
    return int(number) if number.is_integer() else number


def _meanings(column: FileColumn, cells: Cells) -> tuple[list[Level], str]:
    """Spellings that differ only in letter case or width are one level."""
    spellings: dict[str, str] = {}
    texts = [spellings.setdefault(folded(text), text) for text in map(as_text, column.values)]
    if all(folded(each) in SWITCHES for each in texts):
        return [SWITCHES[folded(each)] for each in texts], ""
    if all(to_number(each, cells.decimal or ".") is not None for each in column.values):
        return [_whole(cells.number(column, code)) for code in range(len(texts))], ""
    measures = {
        each: _WITH_UNIT.fullmatch(narrow(each)) for each in texts if folded(each) != "none"
    }
    amounts = {text: _whole(float(m[1].replace(",", "."))) for text, m in measures.items() if m}
    units = {folded(m[2]): m[2] for m in measures.values() if m}
    is_clear = len(measures) == len(set(texts)) or 0 not in amounts.values()  # None stands for 0.
    are_units = all(each[0].isalpha() or each == "%" for each in units)  # unlike the ⁴ of 2⁴
    if len(amounts) == len(measures) and len(units) == 1 and are_units and is_clear:
        return [amounts.get(each, 0) for each in texts], units.popitem()[1]
    return list(texts), ""


def _shared_order(codes: Ints, people: Ints) -> list[int] | None:
    """The order in which the levels first come for each participant, if it is the same for all."""
    count = codes.max() + 1
    orders: dict[int, list[int]] = {}
    for row in np.sort(np.unique(people * count + codes, return_index=True)[1]).tolist():
        orders.setdefault(int(people[row]), []).append(int(codes[row]))
    longest = max(orders.values(), key=len)
    agree = all(own == [each for each in longest if each in own] for own in orders.values())
    return longest if agree and len(longest) == count else None


def read_levels(
    column: FileColumn, cells: Cells, people: Ints | None, listed: Sequence[str]
) -> Levels:
    """Numbers are sorted, also inside words. Other words keep an order that all `people` share.
    But that of a study file goes first, if it has `listed` them all."""
    require_filled(column)
    meanings, unit = _meanings(column, cells)
    found = {level: place for place, level in enumerate(dict.fromkeys(meanings))}
    codes, levels = np.array([found[each] for each in meanings])[column.codes], list(found)
    if not isinstance(levels[0], str):
        order = sorted(range(len(levels)), key=lambda place: levels[place])
    elif set(keys := list(map(level_key, levels))) <= set(listed):
        order = sorted(range(len(levels)), key=lambda place: listed.index(keys[place]))
    else:
        words = [folded(each) for each in levels]
        ranks = [FROM_LEAST.index(w) if w in FROM_LEAST else len(FROM_LEAST) for w in words]
        order = sorted(range(len(words)), key=lambda place: (ranks[place], natural(words[place])))
        if people is not None and len({_NUMBER.sub("", each) for each in words}) > 1:
            order = _shared_order(codes, people) or order
    return Levels(column.name, [levels[each] for each in order], np.argsort(order)[codes], unit)


def refuse_slip(column: FileColumn, found: Levels, people: Ints, *, between: bool) -> None:
    """A level that has few rows, and that few people have, is likely mistyped."""
    counts = np.bincount(found.codes)
    holders = np.bincount(np.unique(people * len(counts) + found.codes) % len(counts))
    few = holders == 1 if between else 2 * holders < len(np.unique(people))
    for rare in np.flatnonzero(few & (5 * counts <= counts.max())).tolist():
        row = (found.codes == rare).argmax()
        rows = "1 row" if counts[rare] == 1 else f"{counts[rare]} rows"
        raise StudyError(
            f"{column.place(column.codes[row])}: the level {found.levels[rare]!r} is in {rows}, and "
            f"{found.levels[counts.argmax()]!r} in {counts.max()}. Mend it if it is a slip. If it "
            "is a real level, it has too few rows to be tested, so delete them."
        )
