import hashlib
import json
import sys
import zipfile

import pytest

from study_app.storage.folder import StudyFolder
from study_app.storage.models import StudySetting
from tests.support.studies import exported, replays, run, write_study

MANIFEST = "drizzle-study-backup.json"


@pytest.mark.both_databases
def test_a_backup_taken_mid_write_restores_the_same_rows_and_games(
    folder, database, tmp_path, monkeypatch
):
    write_study(folder, session_seconds=2)
    run("simulate", "--participants", 2)
    rows, games = exported("--kind", "simulated"), replays(folder)
    with database.write() as tx:
        tx.add(StudySetting(name="half done", value=1))
        tx.flush()
        assert run("backup", tmp_path / "b.zip").exit_code == 0
    monkeypatch.setenv("DRIZZLE_INSTANCE", str(tmp_path / "new"))
    assert run("restore", tmp_path / "b.zip").exit_code == 0
    assert exported("--kind", "simulated") == rows
    assert replays(StudyFolder.locate()) == games
    assert [game["problem"] for game in games] == [None] * 4


@pytest.mark.skipif(sys.platform == "win32", reason="A link needs privileges there.")
def test_attempts_that_are_kept_on_another_disk_are_in_a_backup(folder, database, tmp_path):
    (tmp_path / "disk" / "P001").mkdir(parents=True)
    (tmp_path / "disk" / "P001" / "log.txt").write_text("kept", "utf-8")
    folder.attempts.symlink_to(tmp_path / "disk")
    (folder.path / "round").symlink_to(folder.path)
    assert run("backup", tmp_path / "b.zip").stderr == ""
    with zipfile.ZipFile(tmp_path / "b.zip") as backup:
        assert backup.read("attempts/P001/log.txt") == b"kept"
        assert not any(name.startswith("round") for name in backup.namelist())


def test_nothing_is_overwritten_unasked(folder, tmp_path):
    run("init")
    run("backup", tmp_path / "b.zip")
    folder.study_file.write_text("title = 'Later'", "utf-8")
    assert "is not a backup" in run("backup", folder.study_file).stderr
    assert "holds a study already" in run("restore", tmp_path / "b.zip").stderr
    assert run("restore", "--force", tmp_path / "b.zip").exit_code == 0
    [moved] = folder.backups.glob("replaced-*/study.toml")
    assert ("Later" in moved.read_text("utf-8"), "Later" in run("check").stdout) == (True, False)


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ({"format": 2}, "newer"),
        ({"format": 1, "files": {"a": "0"}}, "a has been changed"),
        ({"format": 1, "files": {"../a": hashlib.sha256(b"").hexdigest()}}, "outside the study"),
        ({"format": 1, "links": {"g/../../a": "."}}, "outside the study"),
        ({"format": 1, "links": {"attempts/P001": "."}}, "a link where none can be"),
        ({"format": 1, "links": {"g/a": "..", "G/A/b": "."}}, "a link where none can be"),
        ({"format": 1}, "no database"),
        ([], "not a whole backup"),
    ],
)
def test_a_bad_archive_changes_nothing(folder, tmp_path, manifest, message):
    run("init")
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        for name, data in {MANIFEST: json.dumps(manifest), "a": "", "../a": ""}.items():
            archive.writestr(name, data)
    assert message in run("restore", "--force", tmp_path / "b.zip").stderr
    assert sorted(path.name for path in folder.path.rglob("*") if path.suffix != ".lock") == [
        "consent.md",
        "run",
        "study.toml",
    ]
