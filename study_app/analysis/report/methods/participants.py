"""Who took part, who is left out and why, and what they said of themselves."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean, stdev

from study_app.analysis.dataset import Dataset
from study_app.analysis.inference.everything import Analysis
from study_app.analysis.report.document import Report
from study_app.analysis.report.figures import counts
from study_app.analysis.report.methods.flow import add_flow
from study_app.analysis.report.methods.parties import matching
from study_app.analysis.report.methods.recruitment import eligibility, recruitment, sites
from study_app.analysis.report.methods.topic import Detail, Topic, detail_unless
from study_app.analysis.report.methods.visits import attendance
from study_app.analysis.report.sections.results import left_out_of
from study_app.analysis.report.text import decimals_for, fixed, number_cell, symbol
from study_app.analysis.report.wording import at_levels
from study_app.analysis.study.data import StudyData
from study_app.design.labels import Label
from study_app.design.questions.question import Question
from study_app.design.questions.sets import AGE_YEARS
from study_app.design.wording.numerals import in_full
from study_app.design.wording.prose import count, listed

_MOST_PANELS = 9
# The report tells of this many questions, these first, and of none that got more different answers.
_MOST_TOLD, _FIRST_TOLD, _MOST_ANSWERS = 3, (AGE_YEARS.name, "age", "gender"), 6


def _answers(data: StudyData, question: Question, others: dict[str, str]) -> list[str]:
    rows = (row for row in data.people if row["participant"] not in others)
    cells = (row.get(f"{question.name}_once", row.get(question.name)) for row in rows)
    return [one for cell in cells if cell is not None for one in question.answers_in(str(cell))]


def _summary(label: Label, given: list[str]) -> tuple[list[object], str, str]:
    """A table's row, the mean in words, and the range."""
    numbers = [float(each) for each in given]
    sd, low, high = stdev(numbers) if numbers[1:] else None, min(numbers), max(numbers)
    places = decimals_for(max(abs(low), abs(high)))
    cells = (number_cell(x, places) for x in (fmean(numbers), sd, low, high))
    spread = "" if sd is None else f", {symbol('SD')} = {fixed(sd, places)}"
    return (
        [label.title, len(numbers), *cells],
        f"{symbol('M')} = {fixed(fmean(numbers), places)}{spread}",
        " to ".join(map(in_full, dict.fromkeys((low, high)))),
    )


def _reported(about: dict[str, str]) -> Iterator[str]:
    """`about` has, by question, a phrase such as "gender (“Male”: 4)", but for years a sentence."""
    names = [*(e for e in _FIRST_TOLD if e in about), *(e for e in about if e not in _FIRST_TOLD)]
    told = [name for name in names[:_MOST_TOLD] if not isinstance(about[name], Detail)]
    rest = [name for name in names if name not in told]
    if AGE_YEARS.name in told:
        told.remove(AGE_YEARS.name)
        yield about[AGE_YEARS.name]
    for kind, some in ((str, told), (Detail, rest)):
        yield kind(f"Those analysed reported their {listed(about[e] for e in some)}." * bool(some))


def _add_demographics(topic: Topic, data: StudyData) -> None:
    tallies: dict[str, dict[str, int]] = {}
    about: dict[str, str] = {}
    summaries: list[list[object]] = []
    notes: list[str] = []
    for stage, question, others in data.questions:
        if stage in ("session", "block") or not (given := _answers(data, question, others)):
            continue
        label, said = data.labels(question.name), ""
        if question.options:
            tallies[question.text] = tally = dict.fromkeys(question.options, 0) | Counter(given)
            answers = [f"“{choice}”: {n}" for choice, n in tally.items() if n]
            said = f"{label.noun} ({', '.join(answers)})"
            said = detail_unless(len(answers) <= _MOST_ANSWERS, said)
        if question.is_numeric:
            row, mean, span = _summary(label, given)
            summaries.append(row)
            is_age = question.name == AGE_YEARS.name
            said = f"They were {span} years old ({mean})." if is_age else f"{label.noun} ({mean})"
        if said and stage == "before":
            about[question.name] = said
        notes += map(Detail, left_out_of(f"the answers on {label.noun}", others))
    tables = _add_answers(topic, summaries, tallies)
    all_of = f"For all the answers to the questions that were asked once, see {tables}."
    topic.say(*_reported(about), Detail(all_of * bool(tables)), *notes)


def _add_answers(
    topic: Topic, summaries: list[list[object]], tallies: dict[str, dict[str, int]]
) -> str:
    header = ["Question", symbol("n"), symbol("M"), symbol("SD"), "Lowest", "Highest"]
    numbers = topic.table(
        "asked-once", "Numbers and scores that were asked once.", header, summaries
    )
    rows = (
        [text * (not index), *each]
        for text, tally in tallies.items()
        for index, each in enumerate(tally.items())
    )
    caption = "The answers to the questions that were asked once."
    table = topic.table("demographics", caption, ["Question", "Answer", "Count"], rows)
    if shown := dict(list(tallies.items())[:_MOST_PANELS]):
        which = f"first {_MOST_PANELS} of the " * (len(tallies) > _MOST_PANELS)
        caption = f"The answers to the {which}choices and scales that were asked once."
        topic.supplement.figure("demographics", caption, counts.answers(shown))
    return listed(filter(None, (numbers, table)))


def _groups(dataset: Dataset) -> Iterator[str]:
    if between := [each for each in dataset.factors if each.between]:
        met = dict(zip(dataset.rows.subject.tolist(), dataset.rows.condition.tolist(), strict=True))
        sizes = Counter(at_levels(dataset.conditions[e], between) for e in sorted(met.values()))
        groups = (
            f"{count(n, *dataset.unit) if dataset.party_of else n} {where}"
            for where, n in sizes.items()
        )
        yield Detail(f"The groups had {listed(groups)}.")


def _sessions(data: StudyData) -> Iterator[str]:
    """The report counts those that are left out, and the supplement names them."""
    if late := len(data.after_debrief):
        yield f"We left out {count(late, 'session')} played or rated after the debrief."
    if flagged := len(data.flagged_out):
        yield f"We left out {count(flagged, 'flagged session')}, as the analysis plan said."
    yield from (Detail(each) for each in data.notes if each != data.standing.note)


def _attention(data: StudyData) -> Iterator[str]:
    is_implied = data.standing.table.exclude.attention_failures == 1
    if not is_implied and any(plan.study.attention_checks for plan in data.plans):
        careless = sum(bool(row.get("attention_failures")) for row in data.people)
        yield f"Of those analysed, {careless or 'none'} failed an attention check."


def add_participants(report: Report, data: StudyData, analysis: Analysis) -> None:
    topic, dataset = Topic(report, "Participants"), analysis.dataset
    said = [*add_flow(topic, data, dataset), *attendance(data), *sites(data), *_sessions(data)]
    if data.people:
        said += [*_groups(dataset), *_attention(data)]
    topic.say(*said, *eligibility(data), *(recruitment(data) if data.people else ()))
    _add_demographics(topic, data)
    topic.say(*matching(data))
