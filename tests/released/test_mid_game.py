"""`0.2.0-mid-game` was written by 0.2.0, at database 0008, and has no recordings. Never change it.

Its study has two groups, three sessions each and no questions. P001 has finished. P002 is playing
their second session, and their third is chained to it. P003's practice was interrupted, and P004 has
only consented. P005 had the attempts 10 and 11, and was erased. `continued.zip` is what 0.2.0
exported after it had gone on as the test below does.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from drizzle.engine import digest
from study_app.design.statuses import AttemptStatus
from study_app.storage.database import Database
from study_app.storage.models import Match, Participant, Party
from study_app.workflow.experimenter.versions import current_plan
from study_app.workflow.people import enrolment, withdrawal
from study_app.workflow.playing import attempts, matches
from study_app.workflow.procedure import progress
from tests.released.test_released_studies import tables
from tests.support.actors import COMPLETED
from tests.support.studies import run, stored

RELEASE = Path(__file__).parent / "0.2.0-mid-game"


@pytest.fixture
def database(folder):
    shutil.copytree(RELEASE / "folder", folder.path, dirs_exist_ok=True)
    with Database(folder) as database:
        yield database


def exported(folder):
    run("export-results", "--format", "package", "--output", folder.path.parent / "now.zip")
    return tables(folder.path.parent / "now.zip")


def cells(rows, columns):
    return [[row[column] for column in columns] for row in rows]


def play(database, person, positions):
    for position in positions:
        attempts.record(database, matches.request(database, person, position).id, COMPLETED)


@pytest.mark.both_databases
def test_it_goes_on_with_the_places_and_orders_that_the_release_gave(folder, database):
    now = exported(folder)
    for name, rows in tables(RELEASE / "export.zip").items():
        assert cells(now[name], rows[0]) == cells(rows, rows[0])

    [playing] = attempts.with_status(database, AttemptStatus.PLAYING)
    [chained] = attempts.with_status(database, AttemptStatus.REQUESTED)
    assert (chained.follows, chained.spec.hold is not None) == (playing.match_id, True)
    attempts.record(database, playing.id, COMPLETED)
    assert matches.request(database, 2, 3).id == chained.id
    play(database, 2, [3])
    play(database, 3, range(4))
    for number in (4, 6, 7):
        person = enrolment.enrol(database, current_plan(database).study, f"token {number}")
        progress.submit_page(database, f"token {number}", "instructions", None, lambda _: {})
        play(database, person, range(4))

    then, now = tables(RELEASE / "continued.zip"), exported(folder)
    games = "participant", "position", "attempt", "status", "latency_ms", "time_warp"
    assert cells(now["attempts"], games) == cells(then["attempts"], games)
    places = "participant", "participant_status", "sequence"
    assert cells(now["participants"], places) == cells(then["participants"], places)
    [study_seed] = {each.seed for each in stored(folder, Participant)}
    again = stored(folder)[9]  # P003's second try at the practice
    assert again.seed == digest(f"{study_seed}/P003", 0, 1) % 2**31


def test_the_ids_of_erased_attempts_are_not_given_out_again(database):
    assert matches.request(database, 3, 0).id == 12


def test_an_erasure_empties_the_new_tables_and_the_copy_from_before_them(folder, database):
    withdrawal.withdraw(database, 2)
    assert [each.id for each in stored(folder, Party)] == [1, 3]
    assert [each.id for each in stored(folder, Match)] == [1, 2, 3, 4, 9]
    [path] = folder.backups.glob("study-0008-*.sqlite")
    with closing(sqlite3.connect(path)) as copy:
        people = "SELECT number FROM participants WHERE group_index IS NOT NULL OR sequence >= 0"
        assert copy.execute(people).fetchall() == [(1,)]
        assert [key for (key,) in copy.execute("SELECT id FROM attempts ORDER BY id")] == [
            1,
            2,
            3,
            4,
            9,
        ]
