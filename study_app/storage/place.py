"""Tells whether a study's folder is on a network drive or in a folder that a tool syncs.

SQLite's write-ahead log needs memory that all its users share, which a network drive cannot give.
A sync tool copies and replaces the database and its log one at a time, though they are one whole.
"""

import os
import re
from pathlib import Path, PurePath

import psutil

from study_app.design.reading.files import is_present
from study_app.storage.folder import StudyFolder

_REMOTE_TYPES = re.compile(
    r"nfs\d*|cifs|smb\w*|afpfs|afs|webdav|davfs|9p|drvfs|vboxsf|ceph|lustre|gpfs|beegfs"
    r"|fuse\.(sshfs|rclone|s3fs|gcsfuse|glusterfs|gvfsd-fuse|vmhgfs-fuse)"
)
# The tools' own names for their folders, such as "OneDrive - A University" or "Dropbox (Lab)".
_SYNCED_NAMES = re.compile(
    r"(Dropbox|OneDrive|Google ?Drive|My Drive|Shared drives|iCloud ?Drive|Nextcloud|ownCloud"
    r"|Seafile|pCloud ?Drive|SynologyDrive|Box Sync)( ?- ?.+| \(.+\))?"
    r"|CloudStorage|Mobile Documents",
    re.IGNORECASE,
)
# What they leave at the top of a folder that has any other name. Dropbox's `.dropbox` is no sign,
# because it also keeps its settings under that name in the home folder.
_SYNCED_SIGNS = ".dropbox.cache", ".stfolder", ".nextcloudsync.log", ".owncloudsync.log"


def unsafe_place_warning(folder: StudyFolder) -> str | None:
    if is_present(folder.postgres_file):
        return None
    if not (where := on_network(folder.path) or _synced(folder.path)):
        return None
    return (
        f"Warning: {folder.path} is {where}, where its database can be damaged and answers lost. "
        "Move the study to a folder on this machine's own disk that nothing syncs, and copy the "
        "files of `drizzle-study backup` elsewhere instead."
    )


def on_network(path: PurePath) -> str | None:
    if re.match(r"\\\\(?![?.]\\[A-Za-z]:)", path.drive):  # A mapped drive resolves to this too.
        return f"on the network drive {path.drive}"
    mounts = [
        each for each in psutil.disk_partitions(all=True) if path.is_relative_to(each.mountpoint)
    ]
    # The deepest mount holds the folder, and of two at one place the later covers the earlier.
    mount = max(reversed(mounts), key=lambda each: len(each.mountpoint), default=None)
    if mount and (_REMOTE_TYPES.fullmatch(mount.fstype) or "remote" in mount.opts.split(",")):
        return f"on a network or shared drive ({mount.fstype})"
    return None


def _synced(path: Path) -> str | None:
    for each in (path, *path.parents):
        signs = (os.path.lexists(each / name) for name in _SYNCED_SIGNS)
        if _SYNCED_NAMES.fullmatch(each.name) or any(signs) or _is_in_icloud(each):
            return f"in the synced folder {each}"
    return None


def _is_in_icloud(path: Path) -> bool:
    """macOS can sync Desktop and Documents where they are, and then links to them from iCloud."""
    link = path.parent / "Library/Mobile Documents/com~apple~CloudDocs" / path.name
    return path.name in ("Desktop", "Documents") and os.path.islink(link)  # noqa: PTH114
