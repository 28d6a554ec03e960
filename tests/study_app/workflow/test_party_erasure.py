"""An erasure takes someone out of what they shared with a party, and leaves the others their own."""

import shutil
from datetime import timedelta
from unittest.mock import Mock

import pytest

from study_app.analysis.output.freshness import data_stamp
from study_app.design.statuses import Kind
from study_app.storage.database import Database
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Attempt, Presence, now
from study_app.workflow.people import erasure
from study_app.workflow.people.withdrawal import withdraw
from study_app.workflow.together import lobby
from tests.study_app.workflow.test_erasure import holding
from tests.support.parties import NO_QUESTIONS, seated, to_the_lobby, write_party_study
from tests.support.party_games import play_together
from tests.support.studies import exported, run, stored

SECRET = "my-own-secret"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


@pytest.fixture
def played(folder, database):
    """Two parties have finished. The first one's server, and its first seat, know the secret."""
    write_party_study(folder, "latency_ms = [0]", f"on_withdrawal = 'erase'\n{NO_QUESTIONS}")
    for tokens, said in (("ab", SECRET), ("cd", "kept-log")):
        seats = play_together(database, seated(database, tokens))
        write(folder.match(seats[0].match_id) / "log.txt", said)
        write(seats[0].folder / "play-log", said)
        write(seats[1].folder / "play-log", "kept-play")
        with database.write() as tx:
            tx.get_one(Attempt, seats[1].id).detail = said
    with database.write() as tx:
        tx.merge(Presence(participant_id=1, place=SECRET, since=now()))


def others_rows():
    rows = [*exported(), *exported("--table", "attempts")]
    return [row for row in rows if row["participant"] != "P001"]


def test_the_servers_words_go_from_every_copy_even_after_a_kill(
    folder, database, played, tmp_path, monkeypatch
):
    before = [row | {"detail": ""} if SECRET in row.values() else row for row in others_rows()]
    for path in (folder.path / "a.zip", outside := tmp_path / "outside.zip"):
        assert run("backup", path).exit_code == 0
    (replaced := StudyFolder(folder.backups / "replaced-1")).create()
    database.copy_to(replaced.sqlite_file)
    shutil.copytree(folder.attempts, replaced.attempts)

    with monkeypatch.context() as killed:
        killed.setattr(erasure, "finish", Mock(return_value=[]))
        withdraw(database, 1)
        assert run("backup", late := tmp_path / "late.zip").exit_code == 0
    assert "log.txt" in holding(folder) and late.name not in holding(tmp_path)
    erasure.finish(database)
    assert holding(folder) == []
    assert holding(folder, "kept-play") == ["a.zip", *["play-log"] * 4]
    assert holding(folder, "kept-log").count("log.txt") == 2
    assert others_rows() == before

    database.close()
    assert run("restore", outside, "--force").exit_code == 0
    assert holding(folder) == [] and others_rows() == before
    assert [each.name for each in folder.matches.iterdir()] == [folder.match(2).name]


@pytest.mark.both_databases
def test_a_restore_keeps_the_parties_and_nobody_is_still_waiting(
    folder, database, played, tmp_path, monkeypatch
):
    lobby.ask(database, waiter := to_the_lobby(database, "e"))
    write(folder.match(3) / "log.txt", "of a match that the backup's database does not have")
    before = exported("--table", "attempts")
    assert run("backup", backup := tmp_path / "a.zip").exit_code == 0
    monkeypatch.setenv("DRIZZLE_INSTANCE", str((new := StudyFolder(tmp_path / "new")).path))
    assert run("restore", backup).exit_code == 0
    assert exported("--table", "attempts") == before and stored(new, Presence) == []
    assert sorted(each.parent.name for each in new.matches.glob("*/log.txt")) == ["0001", "0002"]
    with Database(new) as restored:
        assert lobby.ask(restored, to_the_lobby(restored, "f")).missing == 1
        assert lobby.ask(restored, waiter) is None


def test_someone_who_only_waits_does_not_make_a_report_out_of_date(folder, database):
    write_party_study(folder)
    waiter, stamps = to_the_lobby(database, "a"), set()
    for second in (0, 10):
        lobby.ask(database, waiter, at=now() + timedelta(seconds=second))
        with database.read() as tx:
            stamps.add(data_stamp(tx, folder, Kind.REAL))
    assert len(stamps) == 1
