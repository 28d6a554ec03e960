"""Writing a file so that a crash leaves either all of it or none."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO


def write_durably(path: Path, data: bytes, *, private: bool = False) -> None:
    with writing_durably(path, private=private) as file:
        file.write(data)


@contextlib.contextmanager
def writing_durably(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    draft = path.with_name(f"{path.name}.{os.getpid()}.part")
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            sync_file(file.fileno())
        draft.replace(path)
    except BaseException:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise
    sync_folder(path.parent)


def sync_file(descriptor: int) -> None:
    """Wait until the file would survive a power cut."""
    if sys.platform == "darwin":
        import fcntl

        # There, fsync leaves the data in the drive's cache. Some file systems offer nothing more.
        with contextlib.suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def flush_file(path: Path) -> None:
    """For one of many files that are closed already. On macOS it reaches only the drive's cache."""
    with path.open("r+b", buffering=0) as file:
        os.fsync(file.fileno())


def sync_folder(path: Path) -> None:
    """Wait until the names in the folder would survive a power cut. Windows has no call for it."""
    if sys.platform != "win32":
        folder = os.open(path, os.O_RDONLY)
        try:
            sync_file(folder)
        finally:
            os.close(folder)
