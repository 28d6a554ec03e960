"""Who took part, who is left out and why, and what they said of themselves."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean, stdev

from study_app.analysis.inference.everything import Analysis
from study_app.analysis.report.document import Report, see
from study_app.analysis.report.figures import counts
from study_app.analysis.report.methods.eligibility import eligibility
from study_app.analysis.report.methods.parties import matching
from study_app.analysis.report.methods.payment import bonus_sentences
from study_app.analysis.report.methods.sites import sites
from study_app.analysis.report.methods.visits import attendance, returns
from study_app.analysis.report.sections.results import left_out_of
from study_app.analysis.report.text import (
    capital,
    count,
    decimals_for,
    fixed,
    gap,
    listed,
    number_cell,
    symbol,
)
from study_app.analysis.report.wording import at_levels
from study_app.analysis.study.data import StudyData
from study_app.analysis.study.selection import EXCLUDED
from study_app.design.questions.question import Question
from study_app.design.questions.sets import AGE_YEARS
from study_app.design.statuses import Kind
from study_app.design.wording.numerals import in_full

_PLATFORMS = {"prolific": "Prolific", "sona": "SONA"}
# As they end "3 were left out: 1 ... and 2 ...", whatever the number.
_IN_THE_PAST = {"has not finished": "had not finished"}
_MOST_PANELS = 9


def flow(data: StudyData) -> Iterator[str]:
    enrolled, lost = len(data.participants), _losses(data)
    kind = "" if data.kind is Kind.REAL else f"{data.kind} "
    declined = f", and {count(data.declined, 'other')} declined to consent" * bool(data.declined)
    yield f"In all, {count(enrolled, kind + 'participant')} enrolled{declined}."
    yield f"We analysed those who {listed(data.rules)}."
    why = "; ".join(f"{n} {reason}" for reason, n in lost.items())
    yield (
        f"That left out {lost.total()} ({why}), and kept {enrolled - lost.total()} of the {enrolled}"
        if lost
        else "That left nobody out"
    )


def _losses(data: StudyData) -> Counter[str]:
    reasons = (each.partition(":")[0] for each in data.left_out.values())
    return Counter(_IN_THE_PAST.get(each, each) for each in reasons)


def _add_flow(report: Report, data: StudyData) -> str:
    lost, enrolled = _losses(data), len(data.participants)
    stages = [f"Enrolled: {enrolled}", f"Analysed: {len(data.people)}"]
    losses = [[f"{capital(reason)}: {n}" for reason, n in lost.items()]]
    if data.declined:
        stages.insert(0, f"Asked for consent: {enrolled + data.declined}")
        losses.insert(0, [f"Declined: {data.declined}"])
    for visit, finished, gone in returns(data):
        stages.append(f"Finished visit {visit}: {finished}")
        losses.append([f"{capital(reason)}: {n}" for reason, n in gone.items()])
    figure = ""
    if any(losses):
        figure = report.figure(
            "participant-flow", "The flow of participants.", counts.flow(stages, losses)
        )
    row = [enrolled, lost.pop("withdrew", 0), lost.pop(EXCLUDED, 0), lost.total()]
    header = ["Enrolled", "Withdrawn", "Excluded", "Unfinished, or other reason", "Analysed"]
    table = report.table(
        "participants", "The participants.", header, [[*row, len(data.people)]], aside=True
    )
    reasons = sorted(data.left_out.items())
    who = report.table(
        "left-out", "Who is not analysed.", ["Participant", "Why"], reasons, aside=True
    )
    return see(figure, who or table)


def _answers(data: StudyData, question: Question, others: dict[str, str]) -> list[str]:
    rows = (row for row in data.people if row["participant"] not in others)
    cells = (row.get(f"{question.name}_once", row.get(question.name)) for row in rows)
    return [one for cell in cells if cell is not None for one in question.answers_in(str(cell))]


def _add_demographics(report: Report, data: StudyData) -> None:
    paragraph = report.say()
    tallies: dict[str, dict[str, int]] = {}
    summaries = []
    for stage, question, others in data.questions:
        if stage in ("session", "block") or not (given := _answers(data, question, others)):
            continue
        label, is_about_them = data.labels(question.name), stage == "before"
        if question.options:
            tallies[question.text] = tally = dict.fromkeys(question.options, 0) | Counter(given)
            if is_about_them and not question.is_numeric:
                said = listed(f"“{choice}” ({n})" for choice, n in tally.items() if n)
                paragraph.add(f"For {label.noun}, the answers were {said}.")
        if question.is_numeric:
            numbers = [float(each) for each in given]
            sd, low, high = stdev(numbers) if numbers[1:] else None, min(numbers), max(numbers)
            places = decimals_for(max(abs(low), abs(high)))
            values = (fmean(numbers), sd, low, high)
            summaries.append([label.title, len(numbers), *(number_cell(x, places) for x in values)])
            spread = "" if sd is None else f", {symbol('SD')} = {fixed(sd, places)}"
            mean = f"{symbol('M')} = {fixed(fmean(numbers), places)}{spread}"
            if question.name == AGE_YEARS.name:
                ages = " to ".join(map(in_full, dict.fromkeys((low, high))))
                paragraph.add(f"They were {ages} years old ({mean}).")
            else:
                paragraph.add(f"For {label.noun}, {mean}." * is_about_them)
        paragraph.add(*left_out_of(f"the answers on {label.noun}", others))
    caption = "The answers to the questions that were asked once."
    header = ["Question", symbol("n"), symbol("M"), symbol("SD"), "Lowest", "Highest"]
    numbers_table = report.table(
        "asked-once", "Numbers and scores that were asked once.", header, summaries
    )
    rows = (
        [text * (not index), *each]
        for text, tally in tallies.items()
        for index, each in enumerate(tally.items())
    )
    table = report.table("demographics", caption, ["Question", "Answer", "Count"], rows, aside=True)
    if shown := dict(list(tallies.items())[:_MOST_PANELS]):
        which = f"first {_MOST_PANELS} of the " * (len(tallies) > _MOST_PANELS)
        caption = f"The answers to the {which}choices and scales that were asked once."
        report.figure("demographics", caption, counts.answers(shown), aside=True)
    paragraph.add(
        f"For all the answers, see {listed(filter(None, (numbers_table, table)))}."
        * bool(table or numbers_table)
    )


def add_participants(report: Report, data: StudyData, analysis: Analysis) -> None:
    dataset = analysis.dataset
    report.heading("Participants", 2)
    paragraph = report.say()
    *first, last = flow(data)
    paragraph.add(*first, f"{last}{_add_flow(report, data)}.", *eligibility(data))
    paragraph.add(*data.notes, *attendance(data), *sites(data))
    if dataset.party_of:
        paragraph.add(f"Those analysed made up {count(len(dataset.subjects), *dataset.unit)}.")
    if not data.people:
        report.say(*matching(data))
        return
    between = [each for each in dataset.factors if each.between]
    met = dict(zip(dataset.rows.subject.tolist(), dataset.rows.condition.tolist(), strict=True))
    if between:
        sizes = Counter(
            at_levels(dataset.conditions[each], between) for each in sorted(met.values())
        )
        groups = (
            f"{count(n, *dataset.unit) if dataset.party_of else n} {where}"
            for where, n in sizes.items()
        )
        paragraph.add(f"The groups had {listed(groups)}.")
    if any(plan.study.attention_checks for plan in data.plans):
        careless = sum(bool(row.get("attention_failures")) for row in data.people)
        paragraph.add(f"Of those analysed, {careless or 'none'} failed an attention check.")
    platforms = {each.platform for plan in data.plans if (each := plan.study.settings.recruitment)}
    if platforms:
        paragraph.add(
            f"They were recruited through {listed(_PLATFORMS[each] for each in sorted(platforms))}."
        )
    paragraph.add(
        *bonus_sentences(data),
        gap(
            f"how they were {'recruited and ' * (not platforms)}paid, and why this many were wanted"
        ),
        gap("which ethics board approved the study, and under what number"),
    )
    report.say(*matching(data))
    _add_demographics(report, data)
