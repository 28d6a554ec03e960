from datetime import timedelta

import pytest
import sqlalchemy as sa

from study_app.storage.models import Attempt, now
from study_app.workflow.playing import waiting
from tests.support.studies import stored, write_study

pytestmark = pytest.mark.both_databases


def test_someone_who_left_the_queue_holds_nobody_up_and_can_have_their_place_back(
    folder, visit, database, monkeypatch
):
    def first_was_seen(minutes_ago):
        with database.write() as tx:
            seen_at = now() - timedelta(minutes=minutes_ago)
            tx.execute(sa.update(Attempt).filter_by(id=1).values(seen_at=seen_at))

    monkeypatch.setattr(waiting, "_AWAY", timedelta(minutes=5))
    write_study(folder)
    first, second = (visit().gets_ready().submits() for _ in range(2))
    assert second.game_state()["place"] == 2
    first_was_seen(6)
    assert (second.game_state()["place"], waiting.next_in_line(database)[0].id) == (1, 2)
    assert (first.game_state()["place"], second.game_state()["place"]) == (1, 2)
    assert waiting.next_in_line(database)[0].id == 1

    second.follows("Withdraw").submits()
    first_was_seen(31)
    assert waiting.next_in_line(database) == []
    assert (stored(folder)[0].end_reason, "nothing is lost" in first.reloads().html) == (
        "no_client",
        True,
    )
