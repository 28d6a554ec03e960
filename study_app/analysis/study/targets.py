"""Finds the events that Fitts' law needs. Our pointing task records them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from study_app.results.columns.timelines import events_of
from study_app.results.tables import Tables

FIELDS = ("target_distance", "target_size", "movement_time_s")
_TRIES = 20


def targets_in(tables: Tables) -> Iterator[dict[str, Any]]:
    """The events of the games that count, beside each game's options, participant and position.

    Recordings are slow to read. So a game is given up on if none of its first attempts has one.
    """
    tried, having = Counter[str](), set[str]()
    for source in tables.counted():
        assert source.session and source.treatment
        game = source.treatment.game
        if game.name not in having and tried[game.name] >= _TRIES:
            continue
        where = {"participant": source.participant.code, "position": source.session.position}
        for _, played in tables.logs.recordings([source]):
            tried[game.name] += 1
            for event in events_of(played):
                if event.name == "target" and event.fields.keys() >= set(FIELDS):
                    having.add(game.name)
                    yield {**game.options, **event.fields, **where}
