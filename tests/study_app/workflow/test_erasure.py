"""Whatever the study says is erased is in no file of its folder, and everyone else's data stays."""

import errno
import io
import os
import random
import shutil
import sqlite3
import zipfile
from contextlib import closing, suppress
from pathlib import Path
from unittest.mock import Mock

import pytest
import sqlalchemy as sa

from study_app.storage import archive, drafts, erased_rows
from study_app.storage.database import Database, sqlite
from study_app.storage.models import Answer, Change, Participant
from study_app.workflow.experimenter import changes
from study_app.workflow.people import erasure
from study_app.workflow.people.withdrawal import withdraw
from tests.support.studies import exported, run, stored, write_study
from tests.support.waiting import eventually

ERASE = "on_withdrawal = 'erase'\n[[questions.before]]\nname = 'a'\ntext = 'b'\ntype = 'text'"
HALF_WAY = Path(__file__).parents[2] / "released/0.1.0-half-way/study"


@pytest.fixture
def leaver(folder, visit):
    write_study(folder, "latency_ms = [0]", ERASE)
    person = visit().gets_ready(q_a="my-own-secret")
    visit().gets_ready(q_a="kept-answer")
    for code, text in (("P001", "my-own-secret"), ("P002", "kept-recording")):
        folder.attempt(code, 1, 1).mkdir(parents=True)
        (folder.attempt(code, 1, 1) / "log").write_text(text, "utf-8")
    return person


def holding(place, text="my-own-secret"):
    """The files that have the text, packed or not."""

    def has(data):
        if not zipfile.is_zipfile(io.BytesIO(data)):
            return text.encode() in data
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return any(has(archive.read(name)) for name in archive.namelist())

    # Closing the log's index here would drop this process's locks on it.
    files = (each for each in Path(place).rglob("*") if not each.name.endswith(("-shm", ".lock")))
    return sorted(each.name for each in files if each.is_file() and has(each.read_bytes()))


def left(database):
    return [str(each) for each in erasure.finish(database) if not each.is_elsewhere]


def test_only_a_code_and_two_times_are_left_and_the_withdrawal_is_logged(folder, database, leaver):
    changes.resume_code(database, 1)
    leaver.opens("/withdraw").submits()
    person = stored(folder, Participant)[0]
    values = {each.name: getattr(person, each.name) for each in Participant.__table__.columns}
    assert {k: v for k, v in values.items() if v and k not in erased_rows.KEPT} == {
        "status": "withdrawn",
        "erased": True,
        "active_at": person.ended_at,
        "ended_at": person.ended_at,
    }
    last = stored(folder, Change)[-1]
    assert (last.action, last.participant_id) == ("withdrew", 1)


def test_every_copy_in_the_folder_loses_the_person_and_nobody_else(
    folder, database, leaver, tmp_path, monkeypatch
):
    (replaced := folder.backups / "replaced-1").mkdir(parents=True)
    (folder.path / "old").mkdir()
    for path in (folder.path / "a.zip", folder.backups / "b.zip", folder.path / "old/c.zip"):
        assert run("backup", path).exit_code == 0
    database.copy_to(folder.backups / "study-0007-1.sqlite")
    for path in folder.sqlite_files[:2]:  # as a crash leaves them
        shutil.copy(path, replaced)
    shutil.copytree(folder.attempts, replaced / "attempts")
    for place in (folder.path, folder.backups, folder.run_file("")):
        (place / ".backup-killed").mkdir()
        database.copy_to(place / ".backup-killed/study.sqlite")

    withdraw(database, 1)
    assert (holding(folder), erasure.finish(database)) == ([], [])
    assert holding(folder.backups, "kept-answer") == [
        "b.zip",
        "study-0007-1.sqlite",
        "study.sqlite",
    ]
    assert holding(folder.backups, "kept-recording") == ["b.zip", "log"]
    monkeypatch.setenv("DRIZZLE_INSTANCE", str(tmp_path / "new"))
    assert run("restore", folder.path / "a.zip").exit_code == 0
    assert [row["q_a"] for row in exported("--table", "participants")] == ["", "kept-answer"]


def test_the_copy_from_before_an_upgrade_loses_them_too(folder):
    shutil.copytree(HALF_WAY, folder.path, dirs_exist_ok=True)
    with closing(sqlite3.connect(folder.sqlite_file)) as old, old:
        old.execute("""UPDATE versions SET document = replace(document, '"keep"', '"erase"')""")
        old.execute("UPDATE participants SET notes = 'my-own-secret' WHERE number = 1")
        others = set(old.execute("SELECT * FROM answers WHERE participant_id > 1"))
    with Database(folder) as database:
        assert len(holding(folder.backups)) == 1
        withdraw(database, 1)
    assert holding(folder) == []
    assert stored(folder, Participant)[4].passed == {}  # whom an earlier release erased
    with closing(sqlite3.connect(next(folder.backups.glob("*.sqlite")))) as copy:
        assert set(copy.execute("SELECT * FROM answers")) == others
        assert copy.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]


def test_another_studys_participant_of_the_same_code_is_left_alone(folder, database, leaver):
    shutil.copytree(HALF_WAY, other := folder.backups / "replaced-1")
    before = {each: each.read_bytes() for each in other.rglob("*") if each.is_file()}
    withdraw(database, 1)
    assert {each: each.read_bytes() for each in other.rglob("*") if each.is_file()} == before


def test_no_piece_of_a_row_stays_in_a_page_that_it_was_moved_from(folder, database, visit):
    write_study(folder, "latency_ms = [0]", ERASE)
    for _ in range(6):
        visit().consents()
    chance = random.Random(1)
    rows = [
        {"participant_id": who, "position": place, "question": f"<{who}>" * chance.randrange(1, 60)}
        for place, who in enumerate(chance.choices(range(1, 7), k=3000))
    ]
    with database.write() as tx:
        tx.execute(sa.insert(Answer).values(value=0), rows)
    for who in range(1, 6):
        withdraw(database, who)
        assert holding(folder, f"<{who}>" * 3) == []


@pytest.mark.both_databases
def test_it_waits_for_an_export_without_holding_anyone_up(
    folder, database, leaver, experimenter, monkeypatch
):
    """No connection here waits for a lock, so one that was held up would fail."""
    monkeypatch.setattr(sqlite, "_WAIT_S", 0)
    with database.read() as export:
        assert len(export.scalars(sa.select(Answer)).all()) > 1
        withdraw(database, 1)
        assert "Your data is being erased" in leaver.opens("/done").html
        assert "is still reading" in experimenter.reloads().html
        assert ", and being erased" in experimenter.opens("/dashboard/participants/1").html
    assert "Your data has been erased" in leaver.reloads().html
    assert ("earlier copies" in leaver.html) == database.is_on_server
    assert ", and erased" in experimenter.reloads().html
    assert holding(folder) == []
    if database.is_on_server:
        assert "write-ahead log" in experimenter.html
        with database.read() as tx:
            page = "SELECT pg_read_binary_file(pg_relation_filepath('answers'))"
            tx.execute(sa.text("CHECKPOINT"))
            data = tx.scalar(sa.text(page))
        assert (b"kept-answer" in data, b"my-own-secret" in data) == (True, False)


def test_a_file_that_cannot_be_deleted_is_named_until_it_can(folder, database, leaver, monkeypatch):
    (report := folder.report("real") / "log").parent.mkdir(parents=True)
    report.write_text("my-own-secret", "utf-8")
    unlink = os.unlink

    def in_use(path, **keywords):
        if Path(path).name == "log":
            raise PermissionError(13, "It is open in another program")
        unlink(path, **keywords)

    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", in_use)
        patch.setattr(Path, "unlink", lambda path, missing_ok=False: path.exists() and in_use(path))
        withdraw(database, 1)
        said = left(database)
    assert len(said) == 2
    assert f"{folder.attempts / 'P001'} cannot be deleted: It is open" in said[0]
    assert str(report) in said[1]
    assert (left(database), holding(folder)) == ([], [])


def test_a_damaged_copy_is_named_and_not_touched(folder, database, leaver):
    folder.backups.mkdir()
    run("backup", cut := folder.backups / "b.zip")
    database.copy_to(junk := folder.backups / "study-1.sqlite")
    cut.write_bytes(cut.read_bytes()[:-100])
    junk.write_bytes(b"junk" * 2000 + junk.read_bytes())
    before = cut.read_bytes(), junk.read_bytes()
    withdraw(database, 1)
    for path, text in zip((cut, junk), left(database), strict=True):
        assert f"Nobody can be erased from {path}" in text
    assert (cut.read_bytes(), junk.read_bytes()) == before
    cut.unlink(), junk.unlink()
    assert left(database) == []


@pytest.mark.parametrize("mishap", [OSError(errno.ENOSPC, "No room"), KeyboardInterrupt()])
@pytest.mark.parametrize("step", ["_pack", "sync_file"])
def test_a_backup_is_as_it_was_if_its_rewriting_fails(
    folder, database, leaver, monkeypatch, mishap, step
):
    run("backup", backup := folder.path / "b.zip")
    with zipfile.ZipFile(backup, "a") as packed:
        packed.writestr("notes.txt", "added-by-its-owner")
    before, made_at = backup.read_bytes(), backup.stat().st_mtime_ns
    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr(archive, step, Mock(side_effect=mishap))
        withdraw(database, 1)
        assert [f"{backup} cannot be rewritten: No room" in each for each in left(database)] == [1]
    assert backup.read_bytes() == before
    assert (left(database), holding(folder), backup.stat().st_mtime_ns) == ([], [], made_at)
    assert holding(folder, "added-by-its-owner") == ["b.zip"]


def test_a_backup_has_no_recording_that_waits_to_be_deleted(
    database, leaver, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        erasure, "remove_folder", Mock(side_effect=PermissionError(13, "It is open"))
    )
    withdraw(database, 1)
    (place := tmp_path / "disk").mkdir()
    assert "is not finished" in run("backup", place / "b.zip").stderr
    assert (holding(place), holding(place, "kept-recording")) == ([], ["b.zip"])


def test_a_backup_under_way_is_waited_for_and_a_killed_one_is_cleared(database, leaver, tmp_path):
    (place := tmp_path / "disk").mkdir()
    database.copy_to(snapshot := tmp_path / "study.sqlite")
    for _ in range(2):
        (place / ".backup-killed").mkdir(exist_ok=True)
        shutil.copy(snapshot, place / ".backup-killed")
        if not (place / "b.zip").exists():
            run("backup", place / "b.zip")
            assert [each.name for each in place.iterdir()] == ["b.zip"]
    with drafts.scratch_folder(place):
        withdraw(database, 1)
        assert left(database) == [
            f"The erasure of P001 is not finished. A backup is being made in {place}."
        ]
    assert (left(database), [each.name for each in place.iterdir()]) == ([], ["b.zip"])


def test_copies_elsewhere_are_named_until_they_are_dealt_with(
    database, leaver, experimenter, tmp_path
):
    run("backup", backup := tmp_path / "b.zip")
    for name, kind in (("real.csv", "real"), ("again.csv", "real"), ("pilot.csv", "pilot")):
        run("export-results", "--output", tmp_path / name, "--kind", kind)
    experimenter.opens("/dashboard/results.csv")
    withdraw(database, 1)
    said = run("export-results", "--output", tmp_path / "again.csv").stderr
    for text in (said, experimenter.opens("/dashboard").html):
        copies = text.partition("only you can delete")[2]
        assert str(backup) in copies
        assert "download from the dashboard" in copies
        assert [f"{name}.csv" in copies for name in ("real", "again", "pilot")] == [1, 0, 0]
    assert "earlier copies" in leaver.opens("/done").html
    assert "only you can delete" not in experimenter.submits("/dashboard/settle").html
    assert "earlier copies" not in leaver.reloads().html
    assert erasure.finish(database) == []


@pytest.mark.parametrize("into", ["the same folder", "a new one"])
def test_a_restore_does_not_bring_them_back(folder, tmp_path, monkeypatch, into):
    shutil.copytree(HALF_WAY, folder.path, dirs_exist_ok=True)
    with closing(sqlite3.connect(folder.sqlite_file)) as old, old:
        old.execute("""UPDATE versions SET document = replace(document, '"keep"', '"erase"')""")
        old.execute("UPDATE participants SET notes = 'my-own-secret' WHERE number = 1")
    run("backup", tmp_path / "b.zip")
    with Database(folder) as database:
        withdraw(database, 1)
    place = folder.path if into == "the same folder" else tmp_path / "new"
    monkeypatch.setenv("DRIZZLE_INSTANCE", str(place))
    assert run("restore", "--force", tmp_path / "b.zip").exit_code == 0
    assert holding(place) == []
    assert [(place / "attempts" / code).exists() for code in ("P001", "P002")] == [False, True]
    assert {row["participant"] for row in exported()} == {"P002", "P003"}


@pytest.mark.system
def test_a_running_study_finishes_the_job_by_itself(folder, serve):
    write_study(folder, "latency_ms = [0]", ERASE)
    person = serve().visit().gets_ready(q_a="my-own-secret")
    with Database(folder) as database, database.read() as export:
        export.scalars(sa.select(Answer)).all()
        person.opens("/withdraw").submits()
        assert b"my-own-secret" in b"".join(each.read_bytes() for each in folder.sqlite_files[:2])
    eventually(lambda: not holding(folder))
