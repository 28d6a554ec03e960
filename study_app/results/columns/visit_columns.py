"""The columns of a study that people come to several times."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from study_app.design.settings import VISIT
from study_app.design.statuses import ParticipantStatus
from study_app.design.study import Study
from study_app.results.columns.column import Cell, Column, ColumnType, Source
from study_app.storage.models import Participant, Visit

VISITS_DONE, HOURS, PLACE = "visits_done", "hours_since_last_visit", "position_in_visit"

_ALSO = {
    "participant_status": "Or between_visits: they have yet to come back.",
    "position": "It runs on from one visit to the next.",
    "block": "It starts again in each visit.",
    "repetition": "It starts again in each visit.",
    "sequence": "It is that of their first visit. Each later one moves on to another.",
    "check_tries": "They are those of their latest visit.",
}


def hours_before(visits: Sequence[Visit], number: int) -> float | None:
    if not 1 < number <= len(visits):
        return None
    last, this = visits[number - 2 : number]
    assert last.ended_at
    return round((this.began_at - last.ended_at).total_seconds() / 3600, 4)


def _place(source: Source) -> Cell:
    session = source.session
    if session is None or session.is_practice:
        return None
    earlier = sum(each.visit < session.visit for each in source.participant.ordered_sessions)
    return session.position - earlier


def _next_from(source: Source) -> Cell:
    is_between = source.participant.status is ParticipantStatus.BETWEEN_VISITS
    return source.participant.due_at if is_between else None


_GAP = "from the end of the visit before to the start of"
_OF_SESSION = [
    Column(VISIT, "integer", "Which of their visits it was in, from 1.", lambda s: s.session.visit),
    Column(PLACE, "integer", "Its place in that visit's order, from 1.", _place),
    Column(
        HOURS,
        "number",
        f"The hours {_GAP} this one. Empty in the first.",
        lambda s: hours_before(s.participant.visits, s.session.visit),
    ),
]
_DONE = Column(
    VISITS_DONE, "integer", "How many visits they finished.", lambda s: s.participant.visits_done
)
_NEXT = Column(
    "next_visit_from", "datetime", "Between visits: when they may come back, in UTC.", _next_from
)


def _record(number: int, with_ids: bool) -> Iterator[Column]:
    def column(
        name: str, kind: ColumnType, description: str, value: Callable[[Participant], Cell]
    ) -> Column:
        def cell(source: Source) -> Cell:
            return value(source.participant) if source.participant.visit >= number else None

        return Column(f"visit_{number}_{name}", kind, description, cell)

    at, this = number - 1, f"visit {number}"
    if at:
        yield column(
            "began_at", "datetime", f"When {this} began, in UTC.", lambda p: p.visits[at].began_at
        )
        yield column(
            HOURS, "number", f"The hours {_GAP} {this}.", lambda p: hours_before(p.visits, number)
        )
    yield column(
        "ended_at", "datetime", f"When {this} ended, in UTC.", lambda p: p.visits[at].ended_at
    )

    def platform_id(name: str) -> Column:
        about = f"The {name} in the link that {this} began by. Empty if that was no new link."
        return column(f"prolific_{name.lower()}", "string", about, lambda p: p.links[at].get(name))

    if at and with_ids:
        yield from map(platform_id, ("STUDY_ID", "SESSION_ID"))


class VisitColumns(NamedTuple):
    """By the tables that they stand in."""

    of_session: Sequence[Column] = ()
    standing: Sequence[Column] = ()  # what decides whether someone is analysed
    record: Sequence[Column] = ()  # for the table of participants

    @property
    def names(self) -> set[str]:
        return {each.name for part in self for each in part}

    def explained(self, column: Column) -> Column:
        """Some of the columns that every study has need a further sentence."""
        return column.saying_also(_ALSO) if self.standing else column


def visit_columns(studies: Sequence[Study], with_ids: bool = False) -> VisitColumns:
    if (count := max(study.settings.design.visit_count for study in studies)) == 1:
        return VisitColumns()
    record = (each for number in range(count) for each in _record(number + 1, with_ids))
    return VisitColumns(_OF_SESSION, [_DONE], [*record, _NEXT])
