"""The list of bonuses to pay, and their columns in the participants table.

Prolific's bulk payment takes lines of `<participant id>,<amount>`, with the amount as a decimal in
the study's currency. The list names people, so it is in no workbook, package or anonymous export.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from drizzle.files import check_size, read_text
from study_app.design.joining.payment import PaymentTable
from study_app.design.statuses import UNDER_WAY
from study_app.design.study import Study
from study_app.errors import StudyError
from study_app.results.columns.column import Cell, Column, Source, Table
from study_app.storage.models import Participant
from study_app.workflow.people.bonuses import awaits_score, bonus_of

BONUSES = "bonuses"
_MOST_AT_ONCE = 200  # in one of Prolific's bulk payments
_LINE = re.compile(r"\s*([^,\s]+)\s*,\s*(\d{1,12}(?:\.\d{1,4})?)\s*")
_LIST = [
    Column("id", "string", "The recruitment id or, in a lab, the participant.", itemgetter(0)),
    Column("amount", "string", "The bonus, as a decimal.", itemgetter(1)),
]


def _cell(source: Source, part: str) -> Cell:
    number = getattr(bonus_of(source.participant), part, None)
    return None if number is None else float(number)


def bonus_columns(studies: Sequence[Study]) -> list[Column]:
    tables = [payment for each in studies if (payment := each.settings.payment)]
    currencies = " or ".join(dict.fromkeys(each.currency for each in tables if each.currency))
    return [
        Column(
            "bonus_points",
            "number",
            "The sum of their scores so far, without the practice. A game that is to be redone "
            "counts until it is played again.",
            lambda source: _cell(source, "points"),
        ),
        Column(
            "bonus",
            "number",
            f"What those points earn{f', in {currencies},' * bool(currencies)} by the rule of their "
            "study_version. Empty if it has none, if a score has yet to be typed, or if there is no "
            "bonus_max and the amount is too large to believe.",
            lambda source: _cell(source, "amount"),
        ),
    ] * bool(tables)


class Payroll(NamedTuple):
    table: Table
    remarks: list[str]  # what it comes to, and who is not on it


class _Due(NamedTuple):
    code: str
    recruitment_id: str | None
    amount: Decimal
    payment: PaymentTable

    def __str__(self) -> str:
        return f"{self.code} ({self.payment.written(self.amount)})"


def read_paid(paths: Iterable[Path]) -> dict[str, Decimal]:
    """By id, the sum in some earlier lists. Only the researcher knows which of them were paid."""
    paid: dict[str, Decimal] = defaultdict(Decimal)
    for path in dict.fromkeys(each.resolve() for each in paths):
        check_size(path, 10)
        for number, line in enumerate(read_text(path).splitlines(), 1):
            if found := _LINE.fullmatch(line):
                paid[found[1].lower()] += Decimal(found[2])
            elif line.strip():
                raise StudyError(
                    f"{path}: line {number} is not an id, a comma and an amount, as in a list of "
                    "bonuses."
                )
    return paid


def payroll(people: Iterable[Participant], paid: Mapping[str, Decimal] = {}) -> Payroll:
    due: list[_Due] = []
    left_out: dict[str, list[str]] = defaultdict(list)
    has_ids = False
    for person in people:
        has_ids |= bool(person.recruitment_id or person.recruitment_hash)
        found = _due_to(person, paid)
        if isinstance(found, str):
            left_out[found].append(person.code)
        else:
            due.append(found)
    if has_ids:  # One line that the platform does not know would make it refuse them all.
        left_out["they have no recruitment id, so pay them in another way"] = [
            str(each) for each in due if not each.recruitment_id
        ]
        due = [each for each in due if each.recruitment_id]
    rows: list[list[Cell]] = [
        [each.recruitment_id or each.code, f"{each.amount:f}"] for each in due
    ]
    reasons = (f"Left out, because {why}: {', '.join(c)}" for why, c in left_out.items() if c)
    remarks = [*_totals(due, has_ids), *reasons]
    if due and not paid:
        remarks.append(
            "The list has everyone so far. Keep each list that you pay: export-results --table "
            "bonuses --paid LIST then gives only what is still owed."
        )
    return Payroll(Table(_LIST, rows, is_for_pasting=True), remarks)


def _due_to(person: Participant, paid: Mapping[str, Decimal]) -> _Due | str:
    """Or else why nothing is."""
    payment, bonus = person.study.settings.payment, bonus_of(person)
    if not payment:
        return "their version of the study promised no bonus"
    if bonus is None:
        return "their scores and ids were erased"
    if person.status in UNDER_WAY:
        return "they may still earn more (to pay one who will not return, mark them as abandoned)"
    if awaits_score(person):
        return "one of their scores has yet to be typed on the dashboard"
    if bonus.amount is None:
        return (
            f"their bonus would be over {payment.written(payment.most_unasked)} with no bonus_max, "
            "so look at their scores"
        )
    if not bonus.amount:
        return "they earned nothing"
    owed = bonus.amount - paid.get((person.recruitment_id or person.code).lower(), 0)
    if owed <= 0:
        return "they have been paid"
    return _Due(person.code, person.recruitment_id, owed.quantize(payment.cent), payment)


def _totals(due: Sequence[_Due], has_ids: bool) -> Iterator[str]:
    by_currency = defaultdict(list)
    for each in due:
        by_currency[each.payment.currency].append(each)
    for same in by_currency.values():
        total = same[0].payment.written(sum((each.amount for each in same), Decimal(0)))
        largest = max(same, key=lambda each: each.amount)
        yield f"Bonuses: {len(same)}, of {total} in all. The largest is for {largest}."
    named = {name: same for name, same in by_currency.items() if name}
    if len(named) > 1:
        for name, same in named.items():
            yield f"Warning: the currencies differ. In {name}: {', '.join(e.code for e in same)}"
    if has_ids and len(due) > _MOST_AT_ONCE:
        yield f"Prolific takes up to {_MOST_AT_ONCE} lines at once, so paste the list in parts."
    if not due:
        yield "No bonus is due."
