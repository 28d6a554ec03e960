"""Makes a table's rows from its columns, and from what those read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeVar

from study_app.results.columns import timelines
from study_app.results.columns.column import Cell, Column, Source, Table
from study_app.results.columns.game_names import told_apart
from study_app.workflow.playing.summary import result_of

T = TypeVar("T")


def table_of(chosen: list[Column], sources: Iterable[object]) -> Table:
    rows = ([column.value(source) for column in chosen] for source in sources)
    return Table(told_apart(chosen), rows)


_Happening = tuple[list[Cell], int, T]  # the cells that name its attempt, its entry, and itself


def numbered(start: list[Cell], happenings: Iterable[T]) -> Iterator[_Happening[T]]:
    return ((start, entry, each) for entry, each in enumerate(happenings, 1))


def timeline_of(shared: list[Column], own: list[Column], found: Iterable[_Happening[T]]) -> Table:
    """A row for each thing that happened in a game, after the columns that name its attempt."""
    readers = [column.value for column in own]
    rows = ([*start, entry, *[read(each) for read in readers]] for start, entry, each in found)
    return Table(told_apart([*shared, timelines.ENTRY, *own]), rows)


def sessions_of(source: Source) -> Iterator[Source]:
    sessions = source.participant.ordered_sessions
    block_ends = {(each.visit, each.block): each.position for each in sessions}
    met = Counter[object]()
    for session in sessions:
        condition = session.visit, frozenset(session.condition.items())
        met[condition] += 1
        yield source._replace(
            session=session,
            attempt=result_of(session),
            treatment=session.treatment,
            repetition=met[condition],
            block_end=block_ends[session.visit, session.block],
        )
