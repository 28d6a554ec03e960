"""The flow of participants, as a figure, a table and sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence

from study_app.analysis.dataset import Dataset
from study_app.analysis.flow import Exit, ParticipantFlow
from study_app.analysis.report.document import see
from study_app.analysis.report.figures import flow as drawing
from study_app.analysis.report.figures.flow import Box
from study_app.analysis.report.methods.recruitment import site_name
from study_app.analysis.report.methods.topic import Detail, Topic
from study_app.analysis.report.methods.visits import returns
from study_app.analysis.report.text import symbol
from study_app.analysis.report.wording import series_name
from study_app.analysis.study.data import StudyData
from study_app.design.statuses import Kind
from study_app.design.wording.prose import capital, count, listed

_EXITS = {
    Exit.DECLINED: "Declined to consent",
    Exit.SCREENED_OUT: "Screened out",
    Exit.WITHDREW: "Withdrew",
    Exit.UNFINISHED: "Did not finish",
    Exit.LEFT_OUT: "Left out",
}
_ALWAYS_SHOWN = Exit.SCREENED_OUT, Exit.WITHDREW
_PASSIVE = _EXITS[Exit.SCREENED_OUT], _EXITS[Exit.LEFT_OUT], "Analysed"
# More would not fit on a page, and are only in the table.
_MOST_PARTS_DRAWN, _MOST_VISITS_DRAWN = 12, 3


def _leaving(flow: ParticipantFlow, *exits: Exit) -> Iterator[Box]:
    for each in exits:
        parts = [(cause.words, n) for cause, n in flow.causes(each).items()]
        if parts or each in _ALWAYS_SHOWN:
            yield Box(_EXITS[each], flow.leaving(each), parts * (each is not Exit.DECLINED), True)


def steps(flow: ParticipantFlow, has_visits: bool) -> Iterator[Box]:
    """Each step is the one before it, less the exits between them."""
    yield Box("Came", flow.came)
    yield from _leaving(flow, Exit.DECLINED, Exit.SCREENED_OUT, Exit.WITHDREW, Exit.UNFINISHED)
    yield Box("Finished visit 1" if has_visits else "Finished", flow.finished)
    yield from _leaving(flow, Exit.LEFT_OUT)
    yield Box("Analysed", flow.analysed)


def _make_up(data: StudyData, dataset: Dataset) -> Iterator[tuple[str, int | None]]:
    """Of those analysed. Each list counts people, and adds up to all of them."""
    if dataset.party_of:
        yield f"In {count(len(dataset.subjects), *dataset.unit)}", None
    if data.people and (between := [each for each in dataset.factors if each.between]):
        names = [series_name(each, between) for each in dataset.conditions]
        met = dict(zip(dataset.rows.who.tolist(), dataset.rows.condition.tolist(), strict=True))
        sizes = Counter(names[each] for each in met.values())
        yield "By group", None
        yield from ((name, sizes[name]) for name in dict.fromkeys(names))
    sites = Counter(row.get("site") or "" for row in data.people)
    if len(sites) > 1:
        yield "By site", None
        yield from ((capital(site_name(name)), sites[name]) for name in sorted(sites))


def _later_visits(data: StudyData) -> Iterator[list[Box]]:
    for visit, finished, lost in returns(data):
        parts = [(capital(why), n) for why, n in lost.items()]
        gone = [Box(f"Had not finished visit {visit}", lost.total(), parts, True)] * bool(lost)
        yield [*gone, Box(f"Finished visit {visit}", finished)]


def _caption(boxes: list[Box]) -> str:
    """It is also the picture's text for those who cannot see it."""
    clauses = (
        f"{f'{each.n:,}' if each.n else 'none'} "
        f"{('was ' if each.n == 1 else 'were ') * (each.title in _PASSIVE)}" + each.title.lower()
        for each in boxes
    )
    return f"The flow of participants: {listed(clauses)}."


def _rows(boxes: list[Box]) -> Iterator[Sequence[object]]:
    for box in boxes:
        yield [box.title, "", box.n]
        yield from (["", words, n] for words, n in box.parts)


def add_flow(topic: Topic, data: StudyData, dataset: Dataset) -> list[str]:
    """It returns the sentences that go with it."""
    *first, last = steps(data.flow, bool(data.plans[0].design.visits))
    parts, visits = list(_make_up(data, dataset)), list(_later_visits(data))
    later = [box for each in visits for box in each]
    drawn = [*first, last._replace(parts=parts * (len(parts) <= _MOST_PARTS_DRAWN))]
    drawn += later * (len(visits) <= _MOST_VISITS_DRAWN)
    figure = topic.report.figure("participant-flow", _caption(drawn), drawing.flow(drawn))
    table = topic.table(
        "participants",
        "The flow of participants.",
        ["Step", "Of whom", symbol("n")],
        _rows([*first, last._replace(parts=parts), *later]),
        "Those who came are those who gave their consent or declined to. Whoever withdrew is "
        "counted there alone, however far they had come.",
    )
    reasons = sorted(data.left_out.items())
    who = topic.table("left-out", "Who is not analysed.", ["Participant", "Why"], reasons)
    return list(_counted(data, dataset, figure, see(table, who)))


def _counted(data: StudyData, dataset: Dataset, figure: str, tables: str) -> Iterator[str]:
    enrolled, kept = len(data.participants), data.flow.analysed
    people = count(
        enrolled, "participant" if data.kind is Kind.REAL else f"{data.kind} participant"
    )
    if kept < enrolled:
        who = f"{f'{kept:,}' if kept else 'none'} of the {people}"
    else:
        who = f"{'all' if kept > 2 else 'the'} {people}"
    together = f", in {count(len(dataset.subjects), *dataset.unit)}" * bool(dataset.party_of)
    if (kept, enrolled) == (0, 1):
        yield f"We did not analyse the only {people.removeprefix('1 ')} who enrolled{see(figure)}."
    else:
        yield f"We analysed {who} who enrolled{together}{see(figure)}."
    yield Detail(f"We analysed those who {listed(data.rules)}.")
    left_out = f"out {enrolled - kept:,}, and kept {kept:,} of the {enrolled:,}"
    yield Detail(f"That left {left_out if enrolled > kept else 'nobody out'}{tables}.")
