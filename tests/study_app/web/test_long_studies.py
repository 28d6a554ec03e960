"""A page must read no more of a long study than of a short one."""

import contextlib

import pytest
import sqlalchemy as sa

from study_app.storage.models import Session
from tests.support.actors import COMPLETED
from tests.support.studies import write_study

pytestmark = pytest.mark.both_databases


@contextlib.contextmanager
def positions_loaded():
    seen = set()

    def note(session, _):
        seen.add(session.position)

    sa.event.listen(Session, "load", note)
    try:
        yield seen
    finally:
        sa.event.remove(Session, "load", note)


@pytest.fixture
def player(folder, visit):
    write_study(folder, "latency_ms = [0, 50, 100]", "[design]\nrepetitions = 100")
    return visit().gets_ready().plays(COMPLETED).rates(3, 3).plays(COMPLETED).rates(3, 3)


def test_playing_and_rating_load_only_the_sessions_nearby(player):
    with positions_loaded() as seen:
        player.plays(COMPLETED).rates(3, 3)
    assert "Session 4/300" in player.html
    assert seen == {2, 3, 4, 5, 300}


def test_the_dashboard_loads_a_page_of_sessions_at_most(player, visit, password):
    with positions_loaded() as seen:
        experimenter = visit().logs_in(password)
    assert "play 3/300" in experimenter.html
    assert seen <= {1, 2, 3, 4, 300}
    with positions_loaded() as seen:
        experimenter.follows("P001")
    assert 'id="session-100"' in experimenter.html
    assert seen == {*range(1, 101), 300}
    html = experimenter.follows("Later sessions").html
    assert [f'id="session-{at}"' in html for at in (100, 101, 200, 201)] == [
        False,
        True,
        True,
        False,
    ]
