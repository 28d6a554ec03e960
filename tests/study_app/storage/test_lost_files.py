"""The database's files are taken away under a running study, as a sync tool may do."""

import os
import shutil
import sqlite3
import subprocess
import sys

import pytest
import sqlalchemy as sa

from study_app.errors import DatabaseLostError
from study_app.storage.database import Database, rescue, sqlite
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Participant, StudySetting
from study_app.workflow import settings
from tests.support.studies import run, stored, write_study
from tests.support.waiting import eventually

unix = pytest.mark.skipif(sys.platform == "win32", reason="Windows lets nobody take an open file")
MAIN, LOG, INDEX = "study.sqlite", "study.sqlite-wal", "study.sqlite-shm"


def put(database, name, value=1):
    with database.write() as tx:
        settings.put(tx, name, value)


def names(folder):
    return {each.name for each in stored(folder, StudySetting)} - {"seed"}


def copy(source, target):
    """In another process, because closing one of the files would drop this one's locks on it."""
    code = "import shutil, sys; shutil.copyfile(*sys.argv[1:])"
    subprocess.run([sys.executable, "-S", "-c", code, source, target], check=True)


@unix
@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("taken", [[MAIN], [LOG], [INDEX], [MAIN, LOG, INDEX]], ids="+".join)
def test_writes_are_refused_and_the_earlier_ones_rescued(
    folder, database, tmp_path, taken, replace
):
    for name in taken:
        copy(folder.path / name, tmp_path / name)
    with Database(folder) as other:
        put(database, "mine")
        put(other, "theirs")
        for name in taken:
            (folder.path / name).unlink()
            if replace:
                (tmp_path / name).rename(folder.path / name)
        for each in (database, other):
            with pytest.raises(DatabaseLostError, match=r"deleted or replaced .* rescued copy"):
                put(each, "late")
    assert "deleted or replaced" in run("export-results").stderr
    database.close()
    rescue.put_back(folder)
    assert names(folder) == {"mine", "theirs"}


@unix
def test_a_loss_during_the_commit_is_not_acknowledged(folder, database):
    with pytest.raises(DatabaseLostError), database.write() as tx:
        settings.put(tx, "late", 1)
        sa.event.listen(tx, "after_commit", lambda _: (folder.path / LOG).unlink())


@unix
def test_a_new_connection_makes_no_empty_database(folder, database):
    with database.read() as busy:
        busy.connection()
        folder.sqlite_file.unlink()
        with pytest.raises(DatabaseLostError), database.read() as tx:
            tx.connection()
    assert not folder.sqlite_file.exists()


@unix
def test_a_process_that_missed_the_loss_refuses_too(folder, database, tmp_path):
    with Database(folder) as other:
        folder.sqlite_file.rename(tmp_path / MAIN)
        assert not database.is_sound()
        (tmp_path / MAIN).rename(folder.sqlite_file)
        with pytest.raises(DatabaseLostError):
            put(other, "late")


@unix
def test_a_process_from_before_a_rescue_cannot_undo_what_came_after(folder, database):
    with Database(folder):
        folder.sqlite_file.unlink()
        assert not database.is_sound()
        rescue.put_back(folder)
        with Database(folder) as restarted:
            put(restarted, "newer")
    rescue.put_back(folder)
    assert names(folder) == {"newer"}


@unix
@pytest.mark.parametrize("how", ["moved", "deleted", "replaced"])
def test_the_whole_folder_is_taken(folder, database, tmp_path, how):
    put(database, "mine")
    moved = StudyFolder(folder.path.rename(tmp_path / "moved"))
    if how != "moved":
        shutil.rmtree(moved.path)
    if how == "replaced":
        folder.create()
    with pytest.raises(DatabaseLostError, match="folder was moved or replaced"):
        put(database, "late")
    database.close()
    assert not list(folder.path.glob("*"))
    [rescued] = tmp_path.glob("*-rescued-*/*")
    if how != "moved":
        rescued.rename(moved.create().rescued_file)
        rescue.put_back(moved)
    assert names(moved) == {"mine"}


@unix
def test_a_rescue_that_cannot_be_written_here_goes_elsewhere(
    folder, database, tmp_path, monkeypatch
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (folder.path / f"{folder.rescued_file.name}.{os.getpid()}.part").mkdir()
    folder.sqlite_file.unlink()
    with pytest.raises(DatabaseLostError, match="move the copy into"):
        put(database, "late")
    assert len(list(tmp_path.glob("*-rescued-*/study.sqlite-rescued"))) == 1


@unix
@pytest.mark.parametrize("name", [MAIN, LOG])
@pytest.mark.parametrize(
    "content", ["older", b"", b"junk" * 50_000], ids=["older", "empty", "junk"]
)
def test_a_file_that_is_overwritten_in_place_is_noticed(folder, database, tmp_path, name, content):
    copy(folder.path / name, tmp_path / "other")
    if content != "older":
        (tmp_path / "other").write_bytes(content)
    put(database, "first")
    database.scrub()
    put(database, "second")
    put(database, "third")
    copy(tmp_path / "other", folder.path / name)
    with pytest.raises(DatabaseLostError, match="overwritten"):
        put(database, "late")
    with pytest.raises(DatabaseLostError, match="restore --force"):
        Database(folder)


def test_harmless_things_raise_no_alarm(folder, database, tmp_path):
    put(database, "first")
    folder.sqlite_file.touch()
    put(database, "second")
    Database(folder).close()
    database.copy_to(tmp_path / "copy")
    outsider = sqlite3.connect(folder.sqlite_file)
    outsider.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    outsider.close()
    put(database, "third")
    assert names(folder) == {"first", "second", "third"}


def test_checkpoints_keep_the_log_short_and_run_under_the_write_lock(folder, database, monkeypatch):
    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            try:
                rival.executescript("BEGIN IMMEDIATE; ROLLBACK")
                locked.append(False)
            except sqlite3.OperationalError:
                locked.append(True)

    def traced(connection, configure=sqlite._configure):
        connection.set_trace_callback(try_to_write)
        return configure(connection)

    locked, rival = [], sqlite3.connect(folder.sqlite_file, timeout=0)
    monkeypatch.setattr(sqlite, "_configure", traced)
    for number in range(14):
        put(database, "large", chr(ord("a") + number) * 10**6)
    rival.close()
    assert set(locked) == {True}
    assert (folder.path / LOG).stat().st_size < 8 * 2**20
    with database.read() as tx:
        asked = ("wal_autocheckpoint", "synchronous", "fullfsync", "checkpoint_fullfsync")
        assert [tx.scalar(sa.text(f"PRAGMA {name}")) for name in asked] == [0, 2, 1, 1]


@unix
def test_the_pages_refuse_and_the_dashboard_says_why(folder, visit, caplog):
    write_study(folder)
    person = visit().gets_ready().plays()
    rating = person.form(responsiveness=0, consistency=5)
    (folder.path / LOG).unlink()
    assert person.opens(*rating).status == 503
    assert "not saved" in person.html
    assert person.opens("/dashboard").status == 503
    assert "study.sqlite-wal was deleted" in person.html
    assert folder.path.name not in person.html
    assert caplog.text.count("study.sqlite-wal was deleted") == 1


@unix
@pytest.mark.system
def test_a_served_study_says_so_unasked_and_goes_on_after_a_restart(folder, serve, page, password):
    write_study(folder)
    served = serve()
    served.visit().gets_ready()
    page.goto(f"{served.url}dashboard")
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    page.locator("#live").wait_for()
    for path in folder.sqlite_files:
        path.unlink()
    page.locator("#connection").get_by_text("study.sqlite was deleted").wait_for()
    eventually(lambda: "in a rescued copy" in served.output)
    assert served.visit().status == 503
    served.kill_everything()
    assert "Traceback" not in served.output
    assert "goes on from its rescued database" in serve().output
    assert len(stored(folder, Participant)) == 1
