"""How often people came, how far apart, and who did not come back."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from study_app.analysis.report.methods.topic import Detail, detail_unless
from study_app.analysis.report.text import fixed
from study_app.analysis.study.data import Row, StudyData
from study_app.design.wording.numerals import in_full
from study_app.design.wording.prose import count, either, listed
from study_app.results.columns.visit_columns import HOURS, VISITS_DONE

_MOST_GAPS_TOLD = 3


def _later_visits(data: StudyData) -> range:
    return range(2, data.plans[0].design.visit_count + 1)


def _gaps(data: StudyData, visit: int) -> list[float]:
    hours = (row.get(f"visit_{visit}_{HOURS}") for row in data.people)
    return [each for each in hours if each is not None]


def visits_begun(data: StudyData, person: Row) -> int:
    return 1 + sum(person[f"visit_{each}_{HOURS}"] is not None for each in _later_visits(data))


def returns(data: StudyData) -> Iterator[tuple[int, int, Counter[str]]]:
    """Of those analysed: each later visit, how many finished it, and why others were lost there."""
    for visit in _later_visits(data) if data.people else ():
        lost = Counter(
            "had not come back"
            if row[f"visit_{visit}_{HOURS}"] is None
            else "had begun but not finished"
            for row in data.people
            if row[VISITS_DONE] == visit - 1
        )
        yield visit, sum(row[VISITS_DONE] >= visit for row in data.people), lost


def attendance(data: StudyData) -> Iterator[str]:
    found = list(returns(data))
    if not any(lost for _, _, lost in found):
        yield "All of those analysed finished every visit." * bool(found)
        return
    for visit, finished, lost in found:
        why = listed(f"{n} {reason}" for reason, n in lost.items())
        said = f"Visit {visit} was finished by {finished or 'none'} of those analysed"
        yield detail_unless(visit == found[-1][0], f"{said}{why and f'; {why}'}.")
    yield "Those who missed a visit were analysed with the sessions that they had played."


def schedule(data: StudyData) -> Iterator[str]:
    if not (later := _later_visits(data)):
        return
    planned = sorted({plan.design.visit_gap_hours or 0 for plan in data.plans})
    apart = f"at least {either(map(in_full, planned))} h apart"
    repeated = ["the check of their computer"] * any(p.study.settings.check for p in data.plans)
    repeated += ["the instructions"]
    repeated += ["the practice"] * any(e.game.session_seconds for e in data.plans[0].practices)
    yield (
        f"The study had {count(later[-1], 'visit')}, "
        f"{apart if any(planned) else 'with no minimum interval'}. Each visit had {listed(repeated)}, "
        "and then all of a participant's conditions."
    )
    if data.plans[0].groups[0].sequences > 1:
        yield Detail(
            "Each visit's order was balanced by itself, and a participant's changed between visits."
        )
    for visit in later:
        if hours := _gaps(data, visit):
            places = 1 if min(hours) >= 1 else 2
            middle, low, high = (fixed(each(hours), places) for each in (median, min, max))
            yield detail_unless(
                len(later) <= _MOST_GAPS_TOLD,
                f"Visit {visit} began a median of {middle} h after the end of visit {visit - 1} "
                f"(range {low} to {high}).",
            )
