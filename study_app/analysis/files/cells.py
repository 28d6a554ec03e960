"""What a cell means: a number, yes or no, or that there is no answer."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from drizzle.files import (
    Value,
    as_text,
    decimal_marks,
    folded,
    is_ambiguous,
    narrow,
    plain_numbers,
    to_number,
)
from study_app.analysis.files.columns import FILE, SLOT, FileColumn, Sheet, key_of
from study_app.analysis.files.options import FileOptions, quoted
from study_app.analysis.statistics import Bools, Floats
from study_app.errors import StudyError

_NO_VALUE = re.compile(
    r"""|[-–—]{1,2}|n/?a|n\.a\.|nan|null|none|missing|\[\]  # typed, or by Python and PsychoPy
    |<na>|na_\w+_                                           # R
    |\.[a-z_]?|\$?sysmis                                    # Stata, SAS and SPSS
    |\#n/?[adv]|\#[^\d\s\#].*[!?]                           # SPSS's #NULL!, and Excel's errors
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Excel writes true and false in its own language.
_TRUE = ("true", "on", "yes", "wahr", "vrai", "verdadero")
_FALSE = ("false", "off", "no", "falsch", "faux", "falso")
SWITCHES = dict.fromkeys(_TRUE, True) | dict.fromkeys(_FALSE, False)
_YES = ("y", "t", "ja", "oui", "sí", "si", "hit", "correct", "right", "success")
_NO = ("n", "f", "nein", "non", "miss", "incorrect", "wrong", "failure")
_ANSWERS = SWITCHES | dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)

_CODES = [-1, -7, -8, -9, 9] + [
    sign * int(digits)
    for sign in (1, -1)
    for length in range(2, 7)
    for digits in ("7" * length, "8" * length, *("9" * (length - 1) + last for last in "789"))
]


def is_blank(value: Value) -> bool:
    return isinstance(value, str) and bool(_NO_VALUE.fullmatch(narrow(value)))


def is_blank_label(value: Value) -> bool:
    """A level may well be called none, and a person Nan."""
    return is_blank(value) and folded(value) != "none" and value != "Nan"


def yes_or_no(value: Value) -> bool | None:
    number = to_number(value, ".")
    number = to_number(value, ",") if number is None else number
    return bool(number) if number in (0, 1) else _ANSWERS.get(folded(value))


class _Missing(NamedTuple):
    words: set[str]
    codes: set[float]


class Cells:
    """Reads a file's numbers, with its own decimal mark and codes for no answer."""

    def __init__(
        self,
        columns: Sequence[FileColumn],
        sheet: Sheet,
        decimal: str | None,
        options: FileOptions,
    ) -> None:
        """Each --missing is a value, or is COL=VALUE and holds for that column alone."""
        self._separator, self._names = sheet.separator, set(map(key_of, sheet.header))
        self._results = [each.name for each in columns if each.name not in options.factors]
        self._told: dict[str, list[str]] = defaultdict(list)
        for each in options.missing:
            name, is_own, value = each.partition("=")
            is_own = is_own if key_of(name) in map(key_of, sheet.named) else ""
            self._told[key_of(name) if is_own else ""].append((value if is_own else each).strip())
        marks = decimal_marks(value for each in columns for value in each.values)
        self.decimal = decimal or next(marks, None)

    def _missing(self, column: FileColumn) -> _Missing:
        told = [*self._told[""], *self._told[key_of(column.name)]]
        codes = (to_number(each.replace(",", "."), ".") for each in told)
        return _Missing(set(map(folded, told)), {each for each in codes if each is not None})

    def missing_test(self, column: FileColumn) -> Callable[[Value], bool]:
        words, codes = self._missing(column)
        if not words:
            return is_blank
        mark = self.decimal or "."
        return lambda x: is_blank(x) or folded(x) in words or to_number(x, mark) in codes

    def _numbers(self, column: FileColumn) -> Floats:
        """The values that are plainly numbers, and NaN for the others."""
        mark = self.decimal or ("." if self._separator == "," else None)
        return np.fromiter(plain_numbers(column.values, mark), float, len(column.values))

    def _plain(self, column: FileColumn) -> tuple[Floats, dict[int, Value]]:
        """The values that are plainly numbers, and by their codes the others that are not missing."""
        found, is_missing = self._numbers(column), self.missing_test(column)
        rest = ((code, column.values[code]) for code in np.flatnonzero(np.isnan(found)).tolist())
        others = {code: value for code, value in rest if not is_missing(value)}
        found[np.isin(found, np.array(list(self._missing(column).codes), float))] = np.nan
        return found, others

    def lacking(self, column: FileColumn) -> Bools:
        """The rows with no answer."""
        found, others = self._plain(column)
        found[list(others)] = 0
        return np.asarray(np.isnan(found)[column.codes])

    def _is_in_doubt(self, value: Value) -> bool:
        # Where commas separate the cells, a point is a decimal point.
        plain = self._separator == "," and "," not in str(value)
        return self.decimal is None and not plain and is_ambiguous(value)

    def in_doubt(self, column: FileColumn) -> list[int]:
        """The codes of the numbers such as 1,234, unless the decimal mark is known."""
        codes = np.flatnonzero(np.isnan(self._numbers(column))).tolist() if not self.decimal else []
        return [code for code in codes if self._is_in_doubt(column.values[code])]

    def with_numbers(self, column: FileColumn) -> list[Value]:
        """Its values, with each number read as one."""
        found: list[Value] = self._numbers(column).tolist()
        for code, value in enumerate(column.values):
            if found[code] != found[code]:
                is_number = to_number(value, self.decimal or ".") is not None
                found[code] = self.number(column, code) if is_number else value
        return found

    def number(self, column: FileColumn, code: int) -> float:
        value = column.values[code]
        if self._is_in_doubt(value):
            point, comma = (as_text(to_number(value, mark) or 0.0) for mark in ".,")
            raise StudyError(
                f"{column.place(code)}: {value} could have a decimal mark or a thousands mark. "
                f'If it means {point}, add --decimal "." to the command. If it means {comma}, add '
                '--decimal "," instead.'
            )
        if (number := to_number(value, self.decimal or ".")) is None:
            mark = f" with the file's decimal mark ({self.decimal})" if self.decimal else ""
            raise self.refusal(column, code, f"is not a number{mark}")
        return number

    def _option(self, column: FileColumn, value: str) -> str:
        """What is a code in one column may be a result in another."""
        has_rivals = any(each != column.name for each in self._results)
        return f"--missing {quoted(f'{column.name}={value}' if has_rivals else value)}"

    def refusal(self, column: FileColumn, code: int, fault: str) -> StudyError:
        """--missing is advised only for a cell that holds no result, and belongs in its column."""
        text = as_text(column.values[code])
        if key_of(text) in self._names and to_number(text, ".") is None:
            advice = (
                "It is the name of a column. If this row is a header, the columns under it may be in "
                "another order, so put it at the top of a file of its own, and name both files."
            )
        elif self._has_only_words(column, code):
            advice = "That column has no numbers, nor both yes and no. Is it the right one?"
        elif to_number(text, ".") in _CODES or not re.search(r"\d", text):
            advice = f"If it stands for no answer, add {self._option(column, text[:60])}. If not, mend it."
        else:
            advice = "Mend it."
        shown = repr(text[:60]) if to_number(text, self.decimal or ".") is None else text
        return StudyError(f"{column.place(code)}: {shown} {fault}. {advice}")

    def _has_only_words(self, column: FileColumn, code: int) -> bool:
        """Of the column in the file that has this value, which in a wide table is one of several."""
        slots = column.numbers % FILE // SLOT
        values = column.take(slots == slots[(column.codes == code).argmax()]).values
        has_both = {True, False} <= set(map(yes_or_no, values))
        return not (has_both or any(re.search(r"\d", as_text(each)) for each in values))

    def results(self, column: FileColumn, *, are_real: bool = False) -> tuple[Floats, bool]:
        """Each row's value or NaN, and whether they are yes and no. If they `are_real`, no number
        is suspected of being a code."""
        found, given = self._plain(column)
        numbers = np.flatnonzero(~np.isnan(found))
        # A "miss" among times is no answer to a question of yes or no.
        in_words = any(folded(each) in _ANSWERS for each in given.values()) and (
            np.isin(found[numbers], (0, 1, *_CODES)).all()
        )
        if in_words:
            for code in sorted([*given, *numbers.tolist()]):
                if (answer := yes_or_no(column.values[code])) is None:
                    fault = "is neither yes nor no, as others in this column are"
                    raise self.refusal(column, code, fault)
                found[code] = answer
        else:
            found[list(given)] = [self.number(column, code) for code in given]
            if not are_real and "none" not in self._missing(column).words:
                self._refuse_codes(column, found)
        known = found[~np.isnan(found)]
        is_binary = in_words or (np.isin(known, (0, 1)).all() and len(set(known)) == 2)
        return found[column.codes], bool(is_binary)

    def _refuse_codes(self, column: FileColumn, found: Floats) -> None:
        """A usual code for no answer, such as -99, that lies far from all the other values."""
        is_code = np.isin(found, _CODES)
        if not len(others := found[~is_code & ~np.isnan(found)]):
            return
        low, high = others.min(), others.max()

        def is_suspect(value: float) -> bool:
            is_far = max(low - value, value - high) > max(1.5 * (high - low), 0.1 * abs(value), 2)
            is_short = high <= (7 if low == 1 else 5) and len(set(others)) > 2
            return bool(
                is_far
                or (value <= -7 and low >= 0)
                or (value == 9 and is_short and (others % 1 == 0).all())
            )

        if not (codes := [x for x in np.flatnonzero(is_code).tolist() if is_suspect(found[x])]):
            return
        # Once one is called real, no other is asked about. So the message names them all.
        first, *more = dict.fromkeys(f"{found[code]:g}" for code in codes)
        also = "".join(
            f" If {each} is such a code, also add {self._option(column, each)}." for each in more
        )
        raise StudyError(
            f"{column.place(codes[0])}: {first} is a usual code for no answer, and the other values "
            f"lie from {low:g} to {high:g}. If it is such a code, add {self._option(column, first)}. "
            f"If it is a real value, add {self._option(column, 'none')}.{also}"
        )
