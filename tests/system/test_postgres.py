"""What only PostgreSQL has. The tests marked `both_databases` run on it too."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from study_app.errors import StudyError
from study_app.results.tables import Tables
from study_app.storage.database import Database, claim
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Participant
from study_app.workflow import settings
from tests.support.studies import QUESTIONS, exported, run, stored, write_study
from tests.support.waiting import eventually

pytestmark = pytest.mark.system


def everything(folder):
    with Database(folder) as database, database.read() as tx:
        return {
            name: list(table.rows) for name, table in Tables(tx, folder, "simulated").all().items()
        }


def test_a_study_moves_to_postgres_and_back_whole(folder, postgres, tmp_path, monkeypatch):
    write_study(folder, more=QUESTIONS)
    run("simulate", "--participants", 2)
    before = everything(folder)
    with Database(folder):
        postgres.give_database(folder)
        assert "Stop it" in run("check").stderr
    assert everything(folder) == before
    [aside] = folder.backups.iterdir()
    assert not folder.sqlite_file.exists()

    assert run("simulate", "--participants", 1).exit_code == 0
    after = everything(folder)
    run("backup", tmp_path / "b.zip")
    shutil.copy(aside, folder.sqlite_file)
    with pytest.raises(StudyError, match=r"Both .* hold participants"):
        Database(folder)

    monkeypatch.setenv("DRIZZLE_INSTANCE", str(tmp_path / "back"))
    run("restore", tmp_path / "b.zip")
    assert not StudyFolder.locate().postgres_file.exists()
    assert (everything(StudyFolder.locate()), len(after["participants"])) == (after, 3)


def test_an_encoding_that_would_lose_answers_is_refused(folder, postgres):
    postgres.give_database(folder, "ENCODING 'LATIN1'")
    assert "--encoding UTF8" in run("check").stderr


def test_web_processes_share_a_study_through_a_crash_of_the_database(folder, postgres, serve):
    postgres.give_database(folder)
    write_study(folder, "latency_ms = [0, 50, 100, 150]")
    served = serve("--workers", 3)
    with ThreadPoolExecutor(8) as pool:
        people = list(pool.map(lambda _: served.visit().gets_ready(), range(24)))
    assert sorted(each.sequence for each in stored(folder, Participant)) == sorted([0, 1, 2, 3] * 6)

    person = people[0].plays_live()
    rating = person.form(responsiveness=0, consistency=5)
    postgres.crash()
    try:
        assert person.opens(*rating).status == 503
    finally:
        postgres.start()
    assert person.opens(*rating).plays_live().step == "rate"
    assert [row["consistency"] for row in exported() if row["consistency"]] == ["5"]
    assert "Traceback" not in served.output


def test_a_copied_folder_cannot_use_the_database_but_a_moved_one_can(folder, postgres, tmp_path):
    postgres.give_database(folder)
    with (
        Database(folder) as first,
        Database(folder) as second,
        first.claim(),
        pytest.raises(StudyError, match="Another machine"),
    ):
        second.claim().__enter__()
    copy = StudyFolder(shutil.copytree(folder.path, tmp_path / "copy"))
    with pytest.raises(StudyError, match="its own database") as refusal:
        Database(copy)
    with copy.postgres_file.open("a", encoding="utf-8") as file:
        file.write(str(refusal.value).splitlines()[-1])
    Database(copy).close()
    with pytest.raises(StudyError, match="its own database"):
        Database(folder)


def claimants(database):
    with database.read() as tx:
        held = "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted"
        return tx.scalars(sa.text(held)).all()


def cut_off(database, pid):
    with database.read() as tx:
        tx.execute(sa.select(sa.func.pg_terminate_backend(pid)))


def test_an_idle_claim_is_taken_again_after_its_connection_ends(folder, postgres, monkeypatch):
    monkeypatch.setattr(claim, "_RENEW_S", 0.05)
    postgres.give_database(folder)
    with Database(folder) as database:
        with database.claim():
            [old] = claimants(database)
            cut_off(database, old)
            eventually(lambda: set(claimants(database)) - {old})
        eventually(lambda: not claimants(database))


def test_an_orchestrator_whose_claim_was_taken_writes_nothing(folder, postgres, monkeypatch):
    monkeypatch.setattr(claim, "_RENEW_S", 3600)
    postgres.give_database(folder)
    with Database(folder) as first, Database(folder) as second, first.claim():
        cut_off(second, *claimants(second))
        with second.claim(), pytest.raises(StudyError, match="Another machine"), first.write():
            pass
        with first.write() as tx:
            settings.put(tx, "again", 1)
        assert len(claimants(second)) == 1


def test_both_ends_notice_a_silent_connection(folder, postgres):
    postgres.give_database(folder)
    with Database(folder) as database, database.read() as tx:
        ours = tx.connection().connection.driver_connection.info.get_parameters()
        assert tx.scalar(sa.text("SHOW tcp_keepalives_idle")) == ours["keepalives_idle"] == "15"
