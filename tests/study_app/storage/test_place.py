from pathlib import PurePosixPath, PureWindowsPath
from types import SimpleNamespace

import psutil
import pytest

from study_app.storage.folder import StudyFolder
from study_app.storage.place import on_network, unsafe_place_warning
from tests.support.studies import run, write_study


@pytest.mark.parametrize(
    ("inside", "warns"),
    [
        ("Dropbox (Lab)/studies", True),
        ("OneDrive - A University/Documents", True),
        ("Library/CloudStorage/Box-Box", True),
        ("Library/Mobile Documents/com~apple~CloudDocs", True),
        ("Google Drive", True),
        ("nextcloud", True),
        ("Documents", False),
        ("not in Dropbox", False),
    ],
)
def test_a_synced_folder_is_known_by_its_name(tmp_path, inside, warns):
    assert bool(unsafe_place_warning(StudyFolder(tmp_path / inside / "study").create())) == warns


@pytest.mark.parametrize(
    ("path", "warns"),
    [
        (PureWindowsPath(r"\\server\share\study"), True),
        (PureWindowsPath(r"\\?\UNC\server\share\study"), True),
        (PureWindowsPath(r"\\?\C:\study"), False),
        (PureWindowsPath(r"C:\study"), False),
        (PureWindowsPath(r"Z:\study"), True),
        (PurePosixPath("/home/me/study"), True),
        (PurePosixPath("/home/local/study"), False),
        (PurePosixPath("/homely/study"), False),
    ],
)
def test_a_network_drive_is_known_by_its_mount(monkeypatch, path, warns):
    mounts = [
        ("/", "ext4", "rw"),
        ("/home", "autofs", "rw"),
        ("/home", "nfs4", "rw"),
        ("/home/local", "ext4", "rw,errors=remount-ro"),
        ("C:\\", "NTFS", "rw,fixed"),
        ("Z:\\", "NTFS", "rw,remote"),
    ]
    found = [SimpleNamespace(mountpoint=at, fstype=kind, opts=opts) for at, kind, opts in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: found)
    assert bool(on_network(path)) == warns


def test_check_warns_and_still_passes(folder):
    write_study(folder)
    assert "Warning" not in run("check").stderr
    (folder.path.parent / ".stfolder").mkdir()
    checked = run("check")
    assert (checked.exit_code, "in the synced folder" in checked.stderr) == (0, True)
