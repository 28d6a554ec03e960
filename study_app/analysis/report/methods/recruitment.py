"""Who could take part, where they did, and how they were found and paid."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean

from study_app.analysis.report.methods.topic import Detail
from study_app.analysis.report.text import fixed, gap, symbol
from study_app.analysis.study.data import StudyData
from study_app.design.questions.eligibility import criterion
from study_app.design.statuses import ParticipantStatus
from study_app.design.study import Study
from study_app.design.wording.prose import count, listed
from study_app.results.columns.answer_columns import BY_THE_CHECK, SCREENED_OUT_BY

_PLATFORMS = {"prolific": "Prolific", "sona": "SONA"}


def _criteria(study: Study) -> str:
    return listed(
        f"the answer to “{each.put_into(study.language).text}” had to be {criterion(each)}"
        + " (if it was asked)" * bool(each.rules)
        for each in study.questions["before"]
        if each.eligible
    )


def eligibility(data: StudyData) -> Iterator[str]:
    newest, *earlier = dict.fromkeys(_criteria(plan.study) for plan in data.plans)
    yield f"For someone to be eligible, {newest}." * bool(newest)
    for each in earlier:
        yield f"In an earlier version of the study, {each or 'no question screened anyone'}."
    reasons = [
        why.split(";")
        for row in data.participants
        if row["participant_status"] == ParticipantStatus.SCREENED_OUT
        and (why := row.get(SCREENED_OUT_BY)) not in (None, BY_THE_CHECK)
    ]
    if reasons:
        tally = Counter(name for each in reasons for name in each)
        why = listed(f"{n} by {data.labels(name).noun}" for name, n in tally.most_common())
        overlap = ", where one person can count under several" * (tally.total() > len(reasons))
        people = count(len(reasons), "person", "people")
        yield Detail(f"The questions on eligibility screened out {people} ({why}{overlap}).")
    elif newest:
        yield Detail("The questions on eligibility screened out nobody.")


def site_name(name: str) -> str:
    return f"the site “{name}”" if name else "a machine that had no name yet"


def sites(data: StudyData) -> Iterator[str]:
    enrolled = Counter(row.get("site") or "" for row in data.participants)
    if not any(enrolled):
        return
    analysed = Counter(row["site"] or "" for row in data.people)
    names = sorted(enrolled, key=lambda name: (not name, name))

    each = (
        f"{enrolled[name]} {'at' if name else 'on'} {site_name(name)} ({analysed[name]} analysed)"
        for name in names
    )
    yield Detail(f"Of those who enrolled, there were {listed(each)}.")
    if not names[1:]:
        return
    versions: dict[str, dict[str, None]] = defaultdict(dict)
    for row in data.participants:
        versions[row["site"] or ""][row["study_version"]] = None
    named = [name for name in names if name]
    if len({frozenset(versions[name]) for name in named}) > 1:
        ran = "; ".join(f"{listed(versions[name])} at “{name}”" for name in named)
        yield Detail(f"The sites ran different versions of the study: {ran}.")
    if analysed.keys() - {""} and len(analysed) > 1:
        yield f"We analysed the {count(len(analysed), 'site')} together." * ("" not in analysed)
        yield gap("how the sites' rooms and equipment differed")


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
            limit = f", and {at_most} reached the limit" * bool(at_most)
            yield f"They earned {earned}{limit}."
        if unpriced := len(rows) - len(amounts):
            yield f"That leaves out {unpriced} whose scores were incomplete, or too high to believe."


def recruitment(data: StudyData) -> Iterator[str]:
    platforms = {each.platform for plan in data.plans if (each := plan.study.settings.recruitment)}
    if platforms:
        yield f"They were recruited through {listed(_PLATFORMS[e] for e in sorted(platforms))}."
    yield from bonus_sentences(data)
    yield gap(
        f"how they were {'recruited and ' * (not platforms)}paid, why this many were wanted, and "
        "the ethics board's name and approval number"
    )
