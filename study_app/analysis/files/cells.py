"""What a cell means: a number, yes or no, or that there is no answer."""

import re
from collections.abc import Iterable, Sequence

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
from study_app.analysis.files.sheets import FileColumn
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


class Cells:
    """Reads a file's numbers, with its own decimal mark and codes for no answer."""

    def __init__(
        self,
        columns: Iterable[FileColumn],
        separator: str,
        decimal: str | None,
        missing: Sequence[str],
    ) -> None:
        self._separator, self._words = separator, {folded(each.strip()) for each in missing}
        self._codes = {to_number(each.strip().replace(",", "."), ".") for each in missing} - {None}
        marks = decimal_marks(value for each in columns for value in each.values)
        self.decimal = decimal or next(marks, None)

    def is_missing(self, value: Value) -> bool:
        if is_blank(value) or not self._words:
            return is_blank(value)
        number = to_number(value, self.decimal or ".")
        return folded(value) in self._words or number in self._codes

    def _plain(self, column: FileColumn) -> tuple[Floats, dict[int, Value]]:
        """The values that are plainly numbers, and by their codes the others that are not missing."""
        mark = self.decimal or ("." if self._separator == "," else None)
        found = np.fromiter(plain_numbers(column.values, mark), float, len(column.values))
        rest = ((code, column.values[code]) for code in np.flatnonzero(np.isnan(found)).tolist())
        others = {code: value for code, value in rest if not self.is_missing(value)}
        found[np.isin(found, np.array(list(self._codes), float))] = np.nan
        return found, others

    def lacking(self, column: FileColumn) -> Bools:
        """The rows with no answer."""
        found, others = self._plain(column)
        found[list(others)] = 0
        return np.asarray(np.isnan(found)[column.codes])

    def number(self, column: FileColumn, code: int) -> float:
        value = column.values[code]
        # Where commas separate the cells, a point is a decimal point.
        plain = self._separator == "," and "," not in str(value)
        if self.decimal is None and not plain and is_ambiguous(value):
            raise StudyError(
                f"{column.place(code)}: {value} could have a decimal mark or a thousands mark. "
                "Say which is the decimal mark, with --decimal . or --decimal ,"
            )
        if (number := to_number(value, self.decimal or ".")) is None:
            mark = f" with the file's decimal mark ({self.decimal})" if self.decimal else ""
            raise StudyError(
                f"{column.place(code)}: {str(value)[:60]!r} is not a number{mark}. Mend it or "
                "empty it. If it stands for no answer, name it with --missing."
            )
        return number

    def results(self, column: FileColumn) -> tuple[Floats, bool]:
        """Each row's value or NaN, and whether they are yes and no."""
        found, given = self._plain(column)
        in_words = any(folded(each) in _ANSWERS for each in given.values())
        if in_words:
            for code in sorted([*given, *np.flatnonzero(~np.isnan(found)).tolist()]):
                value = column.values[code]
                if (answer := yes_or_no(value)) is None:
                    raise StudyError(
                        f"{column.place(code)}: {as_text(value)[:60]!r} is neither yes nor no, as "
                        "others in this column are. Mend it, or name it with --missing."
                    )
                found[code] = answer
        else:
            found[list(given)] = [self.number(column, code) for code in given]
            if "none" not in self._words:
                _refuse_codes(column, found)
        known = found[~np.isnan(found)]
        is_binary = in_words or (np.isin(known, (0, 1)).all() and len(set(known)) == 2)
        return found[column.codes], bool(is_binary)


def _refuse_codes(column: FileColumn, found: Floats) -> None:
    """A usual code for no answer, such as -99, that lies far from all the other values."""
    is_code = np.isin(found, _CODES)
    if not len(others := found[~is_code & ~np.isnan(found)]):
        return
    low, high = others.min(), others.max()
    for code in np.flatnonzero(is_code).tolist():
        value = found[code]
        is_far = max(low - value, value - high) > max(1.5 * (high - low), 0.1 * abs(value), 2)
        on_a_short_scale = (
            high <= (7 if low == 1 else 5) and len(set(others)) > 2 and (others % 1 == 0).all()
        )
        if is_far or (value <= -7 and low >= 0) or (value == 9 and on_a_short_scale):
            raise StudyError(
                f"{column.place(code)}: {value:g} is a usual code for no answer, and the other values "
                f"lie from {low:g} to {high:g}. If it is such a code, add --missing {value:g}. "
                "If it is a real value, add --missing none."
            )
