"""The limit on one participant's sessions."""

import pytest

from study_app.design.compiling import design_table
from study_app.design.compiling.studyfile import load_plan
from study_app.design.statuses import ParticipantStatus
from study_app.design.steps.step import DONE
from study_app.errors import StudyError
from study_app.storage.models import Participant
from study_app.workflow.experimenter.versions import current_plan
from tests.support.actors import COMPLETED
from tests.support.studies import write_study

FACTORS = f"latency_ms = {[*range(11)]}"


def test_the_limit_counts_only_the_sessions_of_one_group(folder):
    factors = f"latency_ms = {[*range(10)]}\ntime_warp = [false, true]"
    write_study(folder, factors, "[design]\nrepetitions = 100\nbetween = 'time_warp'")
    assert load_plan(folder).session_count == design_table.MAX_SESSIONS


def test_a_running_study_goes_on_above_the_limit_but_cannot_grow(
    folder, database, visit, monkeypatch
):
    write_study(folder, FACTORS, "[design]\nrepetitions = 91")
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(design_table, "MAX_SESSIONS", 20_000)
        player = visit().gets_ready()
    assert "Session 2/1001" in player.plays(COMPLETED).rates(3, 3).html
    assert "Session 1/1001" in visit().gets_ready().html
    write_study(folder, FACTORS, "[design]\nrepetitions = 92")
    with pytest.raises(StudyError, match="1,012 sessions"):
        current_plan(database)


def test_someone_who_has_left_has_no_step_however_many_sessions_are_pending(
    folder, database, visit
):
    write_study(folder)
    visit().gets_ready()
    with database.write() as tx:
        person = tx.get_one(Participant, 1)
        person.status = ParticipantStatus.WITHDRAWN
        assert person.sessions
        assert person.next_step is DONE
