import gzip
import json
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from drizzle import DrizzleError, KeyEvent
from drizzle.match import protocol
from drizzle.match.match import RunningMatch
from drizzle.match.recording import Recording
from drizzle.match.spec import MatchSpec
from study_app.storage import archive
from study_app.storage.database import Database
from study_app.storage.folder import StudyFolder

damage = st.tuples(st.floats(0, 1), st.binary(max_size=4), st.booleans())
UNHARMED = 0.5, b"", False


def damaged(data, where, junk, cut):
    place = int(where * len(data))
    return data[:place] + junk + (b"" if cut else data[place + len(junk) :])


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    folder = StudyFolder(tmp_path_factory.mktemp("study"))
    folder.study_file.write_text("title = 'Mine'", "utf-8")
    with Database(folder) as database:
        archive.back_up(database, target := tmp_path_factory.mktemp("out") / "b.zip")
    return target.read_bytes()


@pytest.fixture(scope="module")
def recording():
    match = RunningMatch(MatchSpec(seed=7, countdown_ticks=0))
    for _ in range(40):
        match.advance()
        match.receive(protocol.Input(match.tick, KeyEvent("up", match.tick % 2 == 0)), 0)
    return match.recording()


@given(damage)
@example(UNHARMED)
def test_a_damaged_recording_is_read_exactly_or_refused(recording, how):
    whole = recording.to_bytes()
    data = damaged(whole, *how)
    try:
        assert Recording.from_bytes(data) == recording
    except DrizzleError as error:
        assert data != whole
        assert "not a whole Drizzle recording" in str(error)


@given(damage)
@example(UNHARMED)
def test_a_recording_with_damaged_json_is_read_as_written_or_refused(recording, how):
    whole = gzip.decompress(recording.to_bytes())
    data = damaged(whole, *how)
    try:
        read = Recording.from_bytes(gzip.compress(data))
    except DrizzleError:
        assert data != whole
    else:
        written = json.loads(data)
        assert (read.score, len(read.inputs)) == (written["score"], len(written["inputs"]))


@pytest.mark.parametrize("field", ["format", "match", "inputs", "checksums", "score"])
def test_a_recording_with_a_field_missing_or_of_the_wrong_type_is_refused(recording, field):
    document = json.loads(gzip.decompress(recording.to_bytes()))
    del document[field]
    for wrong in (document, document | {field: "text"}):
        with pytest.raises(DrizzleError, match="recording"):
            Recording.from_bytes(gzip.compress(json.dumps(wrong).encode()))


@given(damage)
@example(UNHARMED)
def test_a_damaged_backup_restores_whole_or_not_at_all(backup, how):
    with tempfile.TemporaryDirectory() as scratch:
        (source := Path(scratch, "b.zip")).write_bytes(data := damaged(backup, *how))
        folder = StudyFolder(Path(scratch, "study"))
        try:
            archive.restore(source, folder, force=False)
        except DrizzleError:
            assert data != backup
            assert [path.name for path in folder.path.iterdir()] == ["run"]
        else:
            assert folder.study_file.read_text("utf-8") == "title = 'Mine'"
            assert folder.sqlite_file.exists()


def test_a_sound_zip_file_with_a_changed_member_is_refused(backup, tmp_path):
    (tmp_path / "b.zip").write_bytes(backup)
    changed = tmp_path / "changed.zip"
    with zipfile.ZipFile(tmp_path / "b.zip") as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            new.writestr(name, "title = 'Yours'" if name == "study.toml" else old.read(name))
    with pytest.raises(DrizzleError, match=r"study\.toml has been changed"):
        archive.restore(changed, StudyFolder(tmp_path / "study"), force=False)
