from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import sqlalchemy as sa

from study_app.design.compiling.studyfile import load_plan
from study_app.design.statuses import Kind
from study_app.storage.models import Participant, now
from study_app.workflow.experimenter import changes
from study_app.workflow.people import enrolment, withdrawal
from study_app.workflow.playing import attempts, matches
from study_app.workflow.procedure import progress
from study_app.workflow.procedure.ordering import balance_of
from tests.support.actors import COMPLETED
from tests.support.studies import exported, stored, write_study

pytestmark = pytest.mark.both_databases


def start(database, study, token, kind="real"):
    person = enrolment.enrol(database, study, token, kind)
    progress.submit_page(database, token, "instructions", None, lambda _: {})
    return person


def finish(database, person, sessions):
    for position in range(1, sessions + 1):
        attempts.record(database, matches.request(database, person, position).id, COMPLETED)


def quick_study(folder, factors="", design=""):
    write_study(folder, factors, more=f"[questions]\nstandard = []\n[design]\n{design}")
    return load_plan(folder).study


def test_pilots_and_dropouts_leave_the_finishers_exactly_balanced(folder, database):
    study = quick_study(folder, "latency_ms = [0, 1, 2, 3]")

    def goes_quiet(database, person):
        with database.write() as tx:
            long_ago = now() - timedelta(minutes=31)
            tx.execute(sa.update(Participant).filter_by(id=person).values(active_at=long_ago))

    for number in range(7):
        start(database, study, f"pilot {number}", "pilot")
    for number in range(16):
        person = start(database, study, str(number))
        if number % 4 == 1:
            (goes_quiet, changes.abandon, withdrawal.withdraw)[number % 3](database, person)
        else:
            finish(database, person, sessions=4)
    finished = [each for each in stored(folder, Participant) if each.status == "finished"]
    assert Counter(each.sequence for each in finished) == dict.fromkeys(range(4), 3)


def test_200_enrolments_from_8_threads_are_exactly_balanced(folder, database):
    study = quick_study(folder)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: start(database, study, str(number)), range(200)))
    everyone = stored(folder, Participant)
    assert Counter(each.sequence for each in everyone) == dict.fromkeys(range(10), 20)
    assert len({each.code for each in everyone}) == 200


def test_an_odd_count_with_repetitions_is_balanced_in_every_position(folder, database):
    study = quick_study(folder, "latency_ms = [0, 1, 2]", "repetitions = 2")
    for number in range(6):
        start(database, study, str(number))
    places = Counter((row["repetition"], row["position"], row["latency_ms"]) for row in exported())
    assert (len(places), set(places.values())) == (18, {2})


@pytest.mark.parametrize(
    ("edit", "goes_on"),
    [
        ({"more": "title = 'New'"}, True),
        ({"network": "capacity = 3"}, True),
        ({"factors": "latency_ms = [0, 100]\njitter_ms = [0]"}, True),
        ({"sound": "off"}, False),
        ({"session_seconds": 9}, False),
    ],
)
def test_only_an_edit_of_what_is_played_starts_a_new_square(folder, visit, database, edit, goes_on):
    write_study(folder)
    visit().gets_ready()
    write_study(folder, **edit)
    with database.read() as tx:
        held = balance_of(database, tx, Kind.REAL, load_plan(folder)).everyone.held
    assert held == goes_on
