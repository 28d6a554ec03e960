"""A party's games, with results that no server made."""

import msgspec

from study_app.storage.models import Participant
from study_app.workflow.playing import attempts, matches
from tests.support.actors import COMPLETED


def play_together(database, people, **result):
    """Gives their next game the same result in each seat. Returns the seats' launches."""
    with database.read() as tx:
        position = tx.get_one(Participant, people[0]).next_step.position
    seats = [matches.request(database, each, position, virtual=True) for each in people]
    for seat in seats:
        attempts.record(database, seat.id, msgspec.structs.replace(COMPLETED, **result))
    return seats
