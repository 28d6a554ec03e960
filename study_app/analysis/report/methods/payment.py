"""The methods' sentences about a bonus."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from study_app.analysis.report.text import fixed, symbol
from study_app.analysis.study.data import StudyData


def bonus_sentences(data: StudyData) -> Iterator[str]:
    """One for each rule, since an edit of the study may have changed it."""
    rows_by_rule = defaultdict(list)
    for row in data.people:
        if payment := data.payments.get(row["study_version"]):
            rows_by_rule[payment.rule].append((payment, row["bonus"]))
    for rule, rows in rows_by_rule.items():
        payment = rows[0][0]
        some = len(rows) < len(data.people)
        who = f"{len(rows)} of them" if some else "them"
        yield f"Before the first game, we promised {who} a bonus of {rule}."
        if amounts := [amount for _, amount in rows if amount is not None]:
            mean = f"{fixed(fmean(amounts), 2)} {payment.currency}".strip()
            at_most = amounts.count(payment.bonus_max)
            low, high = payment.written(min(amounts)), payment.written(max(amounts))
            earned = (
                f"{low} each" if low == high else f"from {low} to {high} ({symbol('M')} = {mean})"
            )
            yield f"They earned {earned}{f', and {at_most} reached the limit' * bool(at_most)}."
        if unpriced := len(rows) - len(amounts):
            yield f"That leaves out {unpriced} whose scores were incomplete, or too high to believe."
